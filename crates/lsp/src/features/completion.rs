//! What could stand at the cursor. The editor narrows the list down to what has been typed.

use std::ops::Range;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};
use shadewright::{DiskFiles, Files, Language};
use shadewright_base::index::{CURSOR, DefinitionId, DefinitionKind, Offer, Word, WordKind};

use super::View;
use crate::analysis::{Context, Place, Unit};
use crate::protocol::{Reply, Session};

const DIRECTIVES: &str = "define undef if ifdef ifndef elif else endif include line error warning pragma";

struct Item {
    label: String,
    /// The protocol's `CompletionItemKind`.
    kind: u8,
    detail: String,
}

fn item_kind(kind: WordKind) -> u8 {
    match kind {
        WordKind::Method => 2,
        WordKind::Function => 3,
        WordKind::Member => 5,
        WordKind::Variable => 6,
        WordKind::Extension => 9,
        WordKind::Attribute | WordKind::Qualifier => 10,
        WordKind::Keyword => 14,
        WordKind::Semantic | WordKind::BuiltinValue => 20,
        WordKind::Constant => 21,
        WordKind::Type => 22,
    }
}

impl From<Offer> for Item {
    fn from(Offer { name, kind, detail }: Offer) -> Self {
        Self { label: name, kind: item_kind(kind), detail }
    }
}

impl From<&Word> for Item {
    fn from(word: &Word) -> Self {
        Self { label: word.name.into(), kind: item_kind(word.kind), detail: word.signature.clone() }
    }
}

fn plain(name: &'static str, kind: WordKind) -> Item {
    Item::from(&Word::plain(name, kind))
}

fn declared(unit: &Unit, id: DefinitionId) -> Item {
    let definition = unit.definition(id);
    let kind = match definition.kind {
        DefinitionKind::Type => WordKind::Type,
        DefinitionKind::Function => WordKind::Function,
        DefinitionKind::Constant | DefinitionKind::Macro => WordKind::Constant,
        _ => WordKind::Variable,
    };
    Item { label: unit.name(id).into(), kind: item_kind(kind), detail: definition.detail.clone() }
}

pub(super) fn complete(session: &mut Session, params: &Value) -> Reply {
    let (view, offset) = session.spot(params)?;
    let (unit, file, buffers) = (&*view.unit, view.file(), &session.workspace.buffers);
    let (range, context) = file.tokens().context(offset, file.text.as_str());
    let place = Place::new(view.file, range.clone());
    // A character such as `:` or `/` asks for a list only where it starts one.
    let is_unasked = params["context"]["triggerKind"] == 2 && unit.recipe.language != Language::Ir;
    let stage = file.tokens().marked_stage(offset);
    let words = || unit.words().iter().filter(|word| stage.is_none_or(|stage| word.is_in(stage.name())));
    let mut items: Vec<Item> = match context {
        Context::Nothing => Vec::new(),
        Context::Name { .. } if is_unasked => Vec::new(),
        Context::Name { has_qualifiers } => {
            // A scope that is never closed ends at its last token, and only HLSL's reader knows what its namespaces hold.
            let needs_cursor =
                unit.recipe.language == Language::Hlsl || unit.has_errors && unit.recipe.language != Language::Ir;
            let marked = needs_cursor.then(|| unit.with_cursor(place, buffers));
            let builtins =
                words().filter(|word| stands_alone(word) || has_qualifiers && word.kind == WordKind::Qualifier);
            let mut items = in_scope(marked.as_ref().unwrap_or(unit), &file.key, range.start);
            items.extend(builtins.map(Item::from));
            items
        }
        Context::Include(path) => files(unit, &file.path, &path),
        Context::Directive => {
            let own = if unit.recipe.language == Language::Glsl { "version extension" } else { "" };
            DIRECTIVES.split(' ').chain(own.split_whitespace()).map(|name| plain(name, WordKind::Keyword)).collect()
        }
        Context::Component => ["x", "y", "z", "w"].map(|name| plain(name, WordKind::Member)).into(),
        Context::Macro => unit
            .index
            .definitions
            .ids()
            .filter(|&id| unit.definition(id).kind == DefinitionKind::Macro)
            .map(|id| declared(unit, id))
            .collect(),
        Context::Member => unit.offers(place, buffers).into_iter().map(Item::from).collect(),
        Context::Qualified => {
            let is_in_vk = file.text.slice(0..range.start).ends_with("vk::");
            let builtins =
                words().filter(|word| is_in_vk && word.kind == WordKind::Function && word.signature.contains("vk::"));
            unit.offers(place, buffers).into_iter().map(Item::from).chain(builtins.map(Item::from)).collect()
        }
        Context::Word(kind, typed) => words()
            .filter(|word| word.kind == kind)
            .filter_map(|word| Some(Item { label: word.name.strip_prefix(typed)?.into(), ..word.into() }))
            .collect(),
    };
    let mut seen = FxHashSet::default();
    items.retain(|item| item.label != CURSOR && seen.insert(item.label.clone()));
    Ok(items.into_iter().enumerate().map(|(rank, item)| to_json(session, &view, &range, rank, item)).collect())
}

fn to_json(session: &Session, view: &View, range: &Range<u32>, rank: usize, item: Item) -> Value {
    let mut json = json!({ "kind": item.kind, "sortText": format!("{rank:05}") });
    // An editor would not count a sigil as part of the word that it replaces.
    if view.unit.recipe.language == Language::Ir {
        json["textEdit"] =
            json!({ "range": view.file().text.range(range.clone(), session.client.encoding), "newText": item.label });
    }
    if !item.detail.is_empty() {
        json["detail"] = item.detail.into();
    }
    json["label"] = item.label.into();
    json
}

/// Whether one of the language's words needs nothing before it.
fn stands_alone(word: &Word) -> bool {
    match word.kind {
        WordKind::Function => !word.signature.contains("vk::"),
        kind => matches!(kind, WordKind::Keyword | WordKind::Type | WordKind::Variable | WordKind::Constant),
    }
}

/// The user's names, the nearest first: locals, members, and then the others.
fn in_scope(unit: &Unit, key: &str, offset: u32) -> Vec<Item> {
    let Some(file) = unit.file(key) else { return Vec::new() };
    let is_being_typed =
        |id| unit.expanded(unit.definition(id).span).is_some_and(|it| (it.file, it.start) == (file, offset));
    let visible =
        unit.index.definitions.ids().rev().filter(|&id| unit.is_visible(id, file, offset) && !is_being_typed(id));
    let (locals, others): (Vec<_>, Vec<_>) = visible.partition(|&id| unit.is_local(id));
    let [locals, others] = [locals, others].map(|ids| ids.into_iter().map(|id| declared(unit, id)));
    locals.chain(unit.index.offers.iter().cloned().map(Item::from)).chain(others).collect()
}

/// The names in the folder that a half-typed `#include` has reached.
fn files(unit: &Unit, includer: &str, typed: &str) -> Vec<Item> {
    const FILE: u8 = 17;
    const FOLDER: u8 = 19;
    let beside = includer.rsplit_once('/').map(|(folder, _)| folder);
    let folders = beside.into_iter().chain(unit.recipe.include_folders());
    let mut items = Vec::new();
    for folder in folders.map(|folder| format!("{folder}/{}", typed.rsplit_once('/').map_or("", |(inner, _)| inner))) {
        for name in DiskFiles::new().list(&folder).into_iter().filter(|name| !name.starts_with('.')) {
            let kind = if std::path::Path::new(&folder).join(&name).is_dir() { FOLDER } else { FILE };
            items.push(Item { label: name, kind, detail: String::new() });
        }
    }
    items
}
