//! Puts the declarations of a module in an order in which each comes after those that it names.

use shadewright_base::{Diagnostic, Diagnostics, IdVec, Interner, Symbol};

use super::syntax::tree::{DeclarationId, DeclarationKind, ExprKind, Tree};

pub(super) struct Order {
    /// Otherwise as in the source. A second declaration of a name is left out.
    pub(super) sorted: Vec<DeclarationId>,
    pub(super) by_name: IdVec<Symbol, Option<DeclarationId>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    Open,
    Done,
}

pub(super) fn sort(tree: &Tree, names: &Interner, diagnostics: &mut Diagnostics) -> Order {
    let mut by_name: IdVec<Symbol, Option<DeclarationId>> = IdVec::filled(None, names.count());
    let mut states = IdVec::filled(State::Waiting, tree.declarations.len());
    for (id, name) in tree.declarations.entries().filter_map(|(id, it)| Some((id, it.name?))) {
        let first = *by_name[name.symbol].get_or_insert(id);
        if let Some(earlier) = tree.declarations[first].name.filter(|_| first != id) {
            let error = Diagnostic::error(name.span, format!("`{}` is already declared", &names[name.symbol]));
            diagnostics.push(error.label(earlier.span, "first declared here"));
            states[id] = State::Done;
        }
    }
    let mut sorted = Vec::with_capacity(tree.declarations.len());
    // Each open declaration, with its next mention.
    let mut open = Vec::new();
    for root in tree.declarations.ids() {
        if states[root] == State::Waiting {
            states[root] = State::Open;
            open.push((root, tree.declarations[root].mentions.start));
        }
        while let Some((id, next)) = open.last_mut() {
            if *next == tree.declarations[*id].mentions.end {
                states[*id] = State::Done;
                sorted.push(*id);
                open.pop();
                continue;
            }
            let mention = tree.exprs[tree.mentions[*next]].kind;
            *next += 1;
            let ExprKind::Name(symbol) = mention else { continue };
            match by_name[symbol].map(|used| (used, states[used])) {
                Some((used, State::Waiting)) => {
                    states[used] = State::Open;
                    open.push((used, tree.declarations[used].mentions.start));
                }
                Some((used, State::Open)) if !diagnostics.is_full() => {
                    diagnostics.push(cycle(tree, names, &open, used))
                }
                _ => {}
            }
        }
    }
    Order { sorted, by_name }
}

#[cold]
fn cycle(tree: &Tree, names: &Interner, open: &[(DeclarationId, usize)], first: DeclarationId) -> Diagnostic {
    const SHOWN: usize = 8;
    let path = &open[open.iter().rposition(|&(id, _)| id == first).unwrap_or(0)..];
    let name = |id: DeclarationId| tree.declarations[id].name.map_or("", |name| &names[name.symbol]);
    let place = |next: usize| tree.exprs[tree.mentions[next - 1]].span;
    let message = match tree.declarations[first].kind {
        DeclarationKind::Function(_) => format!("`{}` leads back to itself, and WGSL has no recursion", name(first)),
        _ => format!("`{}` is defined in terms of itself", name(first)),
    };
    let error = Diagnostic::error(place(path[path.len() - 1].1), message);
    path.windows(2).take(SHOWN).fold(error, |error, pair| {
        error.label(place(pair[0].1), format!("`{}` uses `{}`", name(pair[0].0), name(pair[1].0)))
    })
}
