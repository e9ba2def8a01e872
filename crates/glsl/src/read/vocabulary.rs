//! GLSL's own names for an editor, from the rows that the reader judges by.

use shadewright_base::index::{self, Vocabulary, WordKind};
use shadewright_ir::Space;

use super::directives::Settings;
use crate::language::{
    BuiltinType, Dialect, ENTRY_ATTRIBUTES, Entry, Meaning, Overload, Source, Variable, Word, builtin_type_name,
    meanings_of,
};

const HINTS: &str = "unroll dont_unroll loop flatten dont_flatten branch dependency_infinite dependency_length";

#[derive(Debug)]
pub(super) struct Builtins(Dialect);

impl Builtins {
    pub(super) fn of(settings: &Settings<'_>) -> Self {
        Self(settings.widest_dialect())
    }

    fn kind(&self, meaning: Meaning) -> Option<WordKind> {
        let (gate, kind) = match meaning {
            Meaning::Word(gate, Word::Keyword(_)) => (gate, WordKind::Keyword),
            Meaning::Word(gate, Word::Type(_)) => (gate, WordKind::Type),
            Meaning::Word(..) => return None,
            Meaning::Variable(gate, id) => match id.get().source {
                Source::Constant(_) | Source::WorkgroupSize => (gate, WordKind::Constant),
                _ => (gate, WordKind::Variable),
            },
            Meaning::Function(rows) => {
                (rows.get().iter().find(|row| is_callable(&self.0, row))?.gate, WordKind::Function)
            }
            Meaning::Layout(gate, _) => (gate, WordKind::Qualifier),
            Meaning::Extension(id) => (id.gate(), WordKind::Extension),
        };
        self.0.opens(gate).then_some(kind)
    }

    /// A row may be that of the block which the name is a member of.
    fn variable(&self, name: &str, mut row: &Variable) -> String {
        let storage = match (row.source, row.space) {
            (Source::Constant(_) | Source::WorkgroupSize, _) => "const",
            (_, Space::Input) => "in",
            (_, Space::Output) => "out",
            _ => "uniform",
        };
        if let (Source::Block(_, members), "") = (row.source, row.name.get()) {
            row = members.members().iter().find(|member| member.name.get() == name).unwrap_or(row);
        }
        let ty =
            if let Source::Block(block, _) = row.source { block.get().into() } else { builtin_type_name(row.ty.get()) };
        let rest = match (row.length, row.source) {
            (Some(0), _) => "[]".into(),
            (Some(length), _) => format!("[{length}]"),
            (_, Source::Constant([value, ..])) if ty == "int" || ty == "uint" => format!(" = {value}"),
            _ => String::new(),
        };
        format!("{storage} {ty} {name}{rest}")
    }
}

impl Vocabulary for Builtins {
    fn words(&self) -> Vec<index::Word> {
        let words = |entry: &'static Entry| {
            let (name, kinds) = (entry.name(), entry.meanings().iter().filter_map(|&meaning| self.kind(meaning)));
            kinds.map(move |kind| index::Word {
                signature: self.signatures(name, 1).pop().unwrap_or_default(),
                ..index::Word::plain(name, kind)
            })
        };
        let attributes = HINTS.split(' ').chain(ENTRY_ATTRIBUTES.map(|row| row.0));
        let attributes = attributes.map(|name| index::Word::plain(name, WordKind::Attribute));
        Entry::all().iter().flat_map(words).chain(attributes).collect()
    }

    fn signatures(&self, name: &str, most: usize) -> Vec<String> {
        let mut all = Vec::new();
        for meaning in meanings_of(name) {
            match *meaning {
                Meaning::Variable(gate, id) if self.0.opens(gate) => all.push(self.variable(name, id.get())),
                Meaning::Function(rows) => {
                    let open = rows.get().iter().filter(|row| is_callable(&self.0, row));
                    all.extend(open.take(most).map(|row| builtin_signature(name, row)));
                }
                _ => {}
            }
        }
        // Two gates may open one signature.
        let mut seen = rustc_hash::FxHashSet::default();
        all.retain(|signature| seen.insert(signature.clone()));
        all
    }
}

#[inline]
pub(super) fn is_callable(dialect: &Dialect, row: &Overload) -> bool {
    let can_compute = |ty| match ty {
        BuiltinType::Plain(ty) => ty.component().is_none_or(|scalar| dialect.lacks_arithmetic(scalar).is_none()),
        _ => true,
    };
    dialect.opens(row.gate) && row.params().iter().all(|param| can_compute(param.ty.get()))
}

pub(super) fn builtin_signature(name: &str, row: &Overload) -> String {
    let params = row
        .params()
        .iter()
        .map(|param| if param.role.is_out() { "out " } else { "" }.to_string() + &builtin_type_name(param.ty.get()));
    format!("{} {name}({})", builtin_type_name(row.result.get()), params.collect::<Vec<_>>().join(", "))
}
