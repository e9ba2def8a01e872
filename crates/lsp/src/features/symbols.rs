//! The outline of a file, and the search for a name in the whole workspace.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::{Value, json};
use shadewright_base::CompactSort;
use shadewright_base::index::{DefinitionId, DefinitionKind};

use super::references::site;
use crate::analysis::{Place, Unit};
use crate::protocol::{Params, Reply, Session};
use crate::workspace::key_of;

const MOST_RESULTS: usize = 512;
/// Deeper declarations are listed at this level, since JSON is written by recursion.
const DEEPEST: usize = 16;

/// The protocol's `SymbolKind`.
fn symbol_kind(unit: &Unit, id: DefinitionId) -> u8 {
    let definition = unit.definition(id);
    let is_in = |keyword| definition.parent.is_some_and(|parent| unit.definition(parent).detail.starts_with(keyword));
    match definition.kind {
        DefinitionKind::Type if definition.detail.starts_with("namespace ") => 3,
        DefinitionKind::Type if definition.detail.starts_with("enum ") => 10,
        DefinitionKind::Type => 23,
        DefinitionKind::Function if is_in("struct ") => 6,
        DefinitionKind::Function => 12,
        DefinitionKind::Member => 8,
        DefinitionKind::Constant if is_in("enum ") => 22,
        DefinitionKind::Constant | DefinitionKind::Macro => 14,
        DefinitionKind::Global | DefinitionKind::Local | DefinitionKind::Parameter => 13,
    }
}

/// All that is declared outside functions, in order, and each once.
fn outer_definitions(unit: &Unit) -> Vec<(Place, DefinitionId)> {
    let is_outer = |&id: &DefinitionId| {
        !unit.is_local(id) && unit.definition(id).parent.is_none_or(|parent| !unit.is_local(parent))
    };
    let place = |id| {
        let definition = unit.definition(id);
        Some((unit.expanded(if definition.body.is_none() { definition.span } else { definition.body })?, id))
    };
    let mut all: Vec<_> = unit.index.definitions.ids().filter(is_outer).filter_map(place).collect();
    all.compact_sort();
    all.dedup_by_key(|(place, id)| (*place, unit.definition(*id).name));
    all
}

/// The whole declaration around a name.
fn extent(unit: &Unit, place: Place) -> Range<u32> {
    let tokens = unit.files[place.file].tokens();
    let Some(name) = tokens.word_at(place.start) else { return place.range() };
    tokens[tokens.declaration_start(name)].start.min(place.start)
        ..tokens[tokens.declaration_end(name, true)].end.max(place.end)
}

fn information(session: &Session, unit: &Unit, place: Place, id: DefinitionId) -> Value {
    let mut symbol =
        json!({ "name": unit.name(id), "kind": symbol_kind(unit, id), "location": session.location(unit, place) });
    unit.definition(id).parent.into_iter().for_each(|parent| symbol["containerName"] = unit.name(parent).into());
    symbol
}

pub(super) fn in_document(session: &mut Session, params: &Value) -> Reply {
    let view = session.view(params)?;
    let unit = &*view.unit;
    let definitions = outer_definitions(unit).into_iter().filter(|(place, _)| place.file == view.file);
    if !session.client.has_outlines {
        return Ok(definitions.map(|(place, id)| information(session, unit, place, id)).collect());
    }
    // The symbols that may still get children, with their extents. The first stands for the file.
    let mut open = vec![(0..u32::MAX, json!({ "children": [] }))];
    for (place, id) in definitions {
        let range = extent(unit, place);
        close_while(&mut open, |outer, depth| range.start <= outer.start || outer.end < range.end || depth > DEEPEST);
        let symbol = json!({
            "name": unit.name(id),
            "detail": unit.definition(id).detail,
            "kind": symbol_kind(unit, id),
            "range": session.range(unit, Place::new(view.file, range.clone())),
            "selectionRange": session.range(unit, place),
            "children": [],
        });
        open.push((range, symbol));
    }
    close_while(&mut open, |_, _| true);
    Ok(open[0].1["children"].take())
}

fn close_while(open: &mut Vec<(Range<u32>, Value)>, is_over: impl Fn(&Range<u32>, usize) -> bool) {
    while let depth @ 2.. = open.len()
        && let Some((_, symbol)) = open.pop_if(|(range, _)| is_over(range, depth))
    {
        open[depth - 2].1["children"].as_array_mut().expect("every symbol has the list").push(symbol);
    }
}

/// Whether the query's letters stand in the name in order, in any case.
fn matches(query: &str, name: &str) -> bool {
    let mut letters = name.chars().flat_map(char::to_lowercase);
    query.chars().all(|wanted| letters.any(|it| it == wanted))
}

pub(super) fn in_workspace(session: &mut Session, params: &Value) -> Reply {
    let query = params.text("/query")?.to_lowercase();
    let (mut read, mut seen, mut symbols) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for path in session.workspace.all_paths() {
        if read.contains(&key_of(&path)) {
            continue;
        }
        let shader = session.workspace.shader(&path);
        let unit = session.workspace.indexed(&shader);
        read.extend(unit.files.iter().map(|file| file.key.clone()));
        for (place, id) in outer_definitions(&unit) {
            let name = unit.name(id);
            if matches(&query, name) && seen.insert((site(&unit, place), name.to_owned())) {
                let rank = (!name.to_lowercase().contains(&query), name.len());
                symbols.push((rank, information(session, &unit, place, id)));
            }
        }
        // Sorted as they come, so that a large workspace takes no more memory than a small one.
        symbols.compact_sort_by_key(|symbol| symbol.0);
        symbols.truncate(MOST_RESULTS);
        session.workspace.tidy();
    }
    Ok(symbols.into_iter().map(|(_, symbol)| symbol).collect())
}
