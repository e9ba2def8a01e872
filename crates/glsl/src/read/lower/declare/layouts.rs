//! The items of `layout(...)`: finding each in the table, and working out its value.

use shadewright_base::{Diagnostic, Span, Symbol, closest};
use shadewright_front::syntax::{ExprId, ExprKind};
use smallvec::SmallVec;

use super::qualifiers::Qualifiers;
use crate::language::{Entry, Feature, LayoutKey, Meaning, Sites, meanings_of};
use crate::read::lower::Lowering;
use crate::read::syntax::QualifierKind;

#[derive(Clone, Copy, Debug)]
pub(super) struct LayoutItem {
    pub(super) key: LayoutKey,
    /// Zero if it takes none.
    pub(super) value: u32,
    pub(super) span: Span,
}

/// A later item overrides an earlier one.
#[derive(Debug, Default)]
pub(super) struct LayoutItems(pub(super) SmallVec<[LayoutItem; 4]>);

impl LayoutItems {
    pub(super) fn item(&self, key: LayoutKey) -> Option<&LayoutItem> {
        self.0.iter().rfind(|item| item.key == key)
    }

    pub(super) fn value(&self, key: LayoutKey) -> Option<u32> {
        self.item(key).map(|item| item.value)
    }

    pub(super) fn find<T>(&self, pick: impl Fn(LayoutKey) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(|item| pick(item.key))
    }
}

impl Lowering<'_> {
    /// The items that may stand at `site`; the others are reported. `what` is as in "an input".
    pub(super) fn layouts(&mut self, qualifiers: &Qualifiers, site: Sites, what: &str) -> LayoutItems {
        let mut layouts = LayoutItems::default();
        for qualifier in &self.unit.qualifiers[qualifiers.list] {
            if let QualifierKind::LayoutItem(name, value) = qualifier.kind {
                layouts.0.extend(self.layout_item(name, value, qualifier.span, site, what));
            }
        }
        layouts
    }

    /// Whether an item stands among the qualifiers, for where it decides what is being declared.
    pub(super) fn has_layout(&mut self, qualifiers: &Qualifiers, key: LayoutKey) -> bool {
        self.unit.qualifiers[qualifiers.list].iter().any(|qualifier| {
            let QualifierKind::LayoutItem(name, _) = qualifier.kind else { return false };
            self.layout_meanings(name)
                .iter()
                .any(|meaning| matches!(meaning, Meaning::Layout(_, row) if row.get().key == key))
        })
    }

    fn layout_meanings(&mut self, name: Symbol) -> &'static [Meaning] {
        match self.meanings(name) {
            [] if !self.dialect.is_es() || self.dialect.is_vulkan() => {
                meanings_of(&self.text(name).to_ascii_lowercase())
            }
            meanings => meanings,
        }
    }

    fn layout_item(
        &mut self,
        name: Symbol,
        value: Option<ExprId>,
        span: Span,
        site: Sites,
        what: &str,
    ) -> Option<LayoutItem> {
        let rows = self.layout_meanings(name).iter().filter_map(|meaning| match *meaning {
            Meaning::Layout(gate, row) => Some((gate, row.get())),
            _ => None,
        });
        let dialect = self.dialect;
        let fitting = rows.clone().filter(|(_, row)| row.sites.intersects(site));
        let error = match (fitting.clone().find(|&(gate, _)| dialect.opens(gate)), value) {
            (Some((_, row)), None) if !row.takes_value => return Some(LayoutItem { key: row.key, value: 0, span }),
            (Some((_, row)), Some(value)) if row.takes_value => {
                if !matches!(self.unit.tree.exprs[value].kind, ExprKind::Number(_) | ExprKind::Error) {
                    self.require(Feature::LayoutExpressions, self.span_of(value));
                }
                let number = self.constant_u32(value, "a layout qualifier's value")?;
                return Some(LayoutItem { key: row.key, value: number, span: span.to(self.span_of(value)) });
            }
            (Some(_), None) => Diagnostic::error(span, format!("`{}` needs a value", self.text(name))),
            (Some(_), Some(_)) => Diagnostic::error(span, format!("`{}` takes no value", self.text(name))),
            (None, _) => match fitting.max_by_key(|&(gate, _)| dialect.is_near(gate)) {
                Some((gate, _)) => dialect.refusal(gate, &format!("`{}` on {what}", self.text(name)), span),
                None if rows.count() > 0 => {
                    Diagnostic::error(span, format!("`{}` cannot qualify {what}", self.text(name)))
                }
                None => self.unknown_layout(name, span),
            },
        };
        self.report(error);
        None
    }

    #[cold]
    fn unknown_layout(&self, name: Symbol, span: Span) -> Diagnostic {
        let is_layout = |entry: &&Entry| entry.meanings().iter().any(|meaning| matches!(meaning, Meaning::Layout(..)));
        let near = closest(self.text(name), Entry::all().iter().filter(is_layout).map(Entry::name));
        Diagnostic::error(span, format!("unknown layout qualifier `{}`", self.text(name))).did_you_mean(near)
    }
}
