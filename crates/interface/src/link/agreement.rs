//! Checks that the stages which share a resource declare it alike.

use shadewright_base::{CompactSort, Diagnostic, Span};
use shadewright_ir::{Global, Image, Module, Type};

use super::Findings;
use super::compare::{Comparer, Field, Side};
use super::names::is_declared_alike;
use super::resources::{Item, host_name};
use crate::type_name;

/// Compares each stage's declaration with those of the stages before it. A stage's own aliases are its business.
pub(super) fn check(modules: &[Module], group: &[(Item, bool)], findings: &mut Findings) {
    let mut stages = group.to_vec();
    stages.compact_sort_by_key(|&(item, is_used)| (item.stage, !is_used));
    let aliased = |pair: &[(Item, bool)]| pair.iter().filter(|(_, is_used)| *is_used).count() > 1;
    let stages: Vec<_> =
        stages.chunk_by(|a, b| a.0.stage == b.0.stage).filter(|own| !aliased(own)).map(|own| own[0]).collect();
    for (position, &(item, is_used)) in stages.iter().enumerate() {
        let both_used = stages[..position].iter().filter(|&&(_, is_also_used)| is_used && is_also_used);
        if let Some((other, (error, span, label))) =
            both_used.filter_map(|&(other, _)| Some((other, clash(modules, other, item)?))).next()
        {
            findings.push(item.stage, error, Some((other.stage, span, label)));
        }
    }
}

/// The error at the second declaration, and the place and label in the first.
fn clash(modules: &[Module], a: Item, b: Item) -> Option<(Diagnostic, Span, String)> {
    let ([first, second], [x, y]) = ([a, b].map(|it| &modules[it.stage]), [a, b].map(|it| it.global(modules)));
    let (writer, name) = (first.entry_points[0].stage.description(), host_name(second, y).unwrap_or("unnamed"));
    let side = |module: &Module, global: &Global| Side { ty: module.types.innermost(global.ty), layout: global.layout };
    let mut comparer = Comparer::new(first, second);
    if x.layout.and(y.layout).is_some()
        && let Some((there, here)) = comparer.clash(side(first, x), side(second, y))
    {
        let describe = |module: &Module, Field { member, offset, .. }: Field<'_>| {
            let name = member.name.map(|name| format!("`{}`, ", &module.names[name])).unwrap_or_default();
            format!("{name}a `{}` at offset {offset}", type_name(module, member.ty))
        };
        let (own, other) = (describe(second, here), describe(first, there));
        let is_by_strides = own == other;
        let error = Diagnostic::error(
            here.member.span,
            format!("the buffer `{name}` has {own}, where the {writer} shader has {other}"),
        );
        let error =
            if is_by_strides { error.note("they differ in a stride, or in the order of a matrix") } else { error };
        return Some((
            error.help("declare it alike in both stages, or give each its own binding"),
            there.member.span,
            other,
        ));
    }
    let image = |module: &Module, ty: Type| {
        let image = module.types.as_image(module.types.innermost(ty))?;
        Some(Image { depth: false, format: None, ..image })
    };
    let agrees = match (image(first, x.ty), image(second, y.ty)) {
        _ if first.api_is_opengl && second.api_is_opengl && host_name(first, x) == Some(name) => {
            is_declared_alike(modules, a, b)
        }
        (Some(there), Some(here)) => there == here,
        _ => true,
    };
    let error =
        Diagnostic::error(y.span, format!("`{name}` has another type than the {writer} shader gives that resource"));
    (!agrees).then(|| (error, x.span, format!("the {writer} shader's declaration")))
}
