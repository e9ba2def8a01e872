//! Renaming, which either keeps the meaning of every shader that it touches or says where it would not.
//!
//! The edit is tried before it is given: each shader is read again with it, and every name must still lead where it did.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::{Map, Value, json};
use shadewright::Language;
use shadewright_base::index::{Definition, DefinitionId, DefinitionKind};

use super::View;
use super::references::{Found, Reach, Site, site};
use crate::analysis::{Line, Place, Recipe, TokenKind, Tokens, Unit};
use crate::protocol::{Failure, Params, Reply, Session};
use crate::workspace::Key;

fn target(session: &mut Session, params: &Value) -> Reply<(View, Place, Vec<DefinitionId>)> {
    let (view, offset) = session.spot(params)?;
    // GLSL may declare its built-ins again.
    let is_builtin = |place| view.unit.recipe.language == Language::Glsl && view.unit.text(place).starts_with("gl_");
    let found = view.unit.meanings_at(view.file, offset).filter(|&(place, _)| !is_builtin(place));
    let (place, meanings) =
        found.ok_or_else(|| Failure::refused("only a name that the shader declares can be renamed"))?;
    Ok((view, place, meanings))
}

pub(super) fn prepare(session: &mut Session, params: &Value) -> Reply {
    let (view, place, _) = target(session, params)?;
    Ok(json!({ "range": session.range(&view.unit, place), "placeholder": view.unit.text(place) }))
}

pub(super) fn rename(session: &mut Session, params: &Value) -> Reply {
    let (view, place, meanings) = target(session, params)?;
    let old = view.unit.text(place);
    let new = new_name(params.text("/newName")?, old, view.unit.recipe.language)?;
    let found = Found::new(session, &view, &meanings, Reach::Entangled);
    let refusal = |why: String| Failure::refused(format!("cannot rename `{old}`: {why}"));
    for (unit, ids) in found.units.iter().filter(|(_, ids)| !ids.is_empty()) {
        check_is_all_found(session, &found, unit, ids).map_err(refusal)?;
        check_headers_left_out(session, &found, unit, ids).map_err(refusal)?;
    }
    let mut edits: BTreeMap<&Key, (&Unit, Vec<Place>)> = BTreeMap::new();
    for ((key, _), &(number, occurrence)) in &found.sites {
        let unit = &*found.units[number].0;
        let (first, places) = edits.entry(key).or_insert((unit, Vec::new()));
        places.push(Place { file: first.file(key).unwrap_or_default(), ..occurrence.place });
    }
    let (mut buffers, mut changes) = (session.workspace.buffers.clone(), Map::new());
    for (unit, places) in edits.values() {
        let file = &unit.files[places[0].file];
        buffers.set(file.key.clone(), file.text.edited(places.iter().map(|place| (place.range(), new.as_str()))));
        let edit = |&place: &Place| json!({ "range": session.range(unit, place), "newText": new });
        changes.insert(session.uri(file), places.iter().map(edit).collect());
    }
    for (before, _) in &found.units {
        let after = Unit::read(with_entry_renamed(before, &found, old, &new), &buffers, before.manner);
        if after.has_errors && !before.has_errors {
            let error = after.diagnostics.iter().find(|it| it.severity == shadewright_base::Severity::Error);
            let place =
                error.and_then(|it| after.expanded(it.span)).map(|it| format!(" at {}", session.describe(&after, it)));
            return Err(refusal(format!(
                "with `{new}` there would be an error{}: {}",
                place.unwrap_or_default(),
                error.map_or("", |it| &it.message)
            )));
        }
        check_meanings(session, before, &after, &new).map_err(refusal)?;
    }
    Ok(json!({ "changes": changes }))
}

/// An entry point that the settings name is looked for under its new name. The user has to change them likewise.
fn with_entry_renamed(unit: &Unit, found: &Found, old: &str, new: &str) -> Recipe {
    let mut recipe = unit.recipe.clone();
    let is_function = found
        .sites
        .values()
        .any(|&(number, it)| found.units[number].0.definition(it.definition).kind == DefinitionKind::Function);
    if is_function && recipe.options.entry.as_deref() == Some(old) {
        recipe.options.entry = Some(new.into());
    }
    recipe
}

/// A label of the text IR keeps its sigil.
fn new_name(given: &str, old: &str, language: Language) -> Reply<String> {
    let sigil = &old[..old.len() - old.trim_start_matches(['%', '@', '$', '^', '#', '&']).len()];
    let name = given.strip_prefix(sigil).unwrap_or(given);
    let is_letter =
        |it: char| it == '_' || it.is_ascii_alphanumeric() || language == Language::Wgsl && it.is_alphanumeric();
    let is_name =
        !name.is_empty() && name.chars().all(is_letter) && (!sigil.is_empty() || !name.starts_with(char::is_numeric));
    is_name.then(|| format!("{sigil}{name}")).ok_or_else(|| Failure::refused(format!("`{given}` is not a name")))
}

/// Refuses if the thing may also be named where no edit would reach.
fn check_is_all_found(
    session: &Session,
    found: &Found,
    unit: &Unit,
    ids: &BTreeSet<DefinitionId>,
) -> Result<(), String> {
    if let Some(&(_, span)) = unit.names().unwritten.iter().find(|(id, _)| ids.contains(id)) {
        return Err(match (unit.spelt(span), unit.expanded(span)) {
            (Some(place), _) if unit.text(place) == "operator" => "it is an operator".into(),
            (Some(place), Some(call)) => {
                format!(
                    "`##` makes the name at {}, for the call at {}",
                    session.describe(unit, place),
                    session.describe(unit, call)
                )
            }
            _ => "the defines of the settings or the project name it too".into(),
        });
    }
    let is_settled = |place| is_settled(found, site(unit, place));
    if let Some(&(_, place)) = unit.names().doubtful.iter().find(|(id, place)| ids.contains(id) && !is_settled(*place))
    {
        return Err(format!(
            "the name also stands at {}, in code that is never used, and may mean something else there",
            session.describe(unit, place)
        ));
    }
    let Some(name) = ids.first().map(|&id| unit.name(id)) else { return Ok(()) };
    for (file, tokens) in unit
        .files
        .iter()
        .enumerate()
        .filter(|(_, it)| it.text.as_str().contains(name))
        .map(|(at, it)| (at, it.tokens()))
    {
        let left_out = unit.left_out(file);
        for at in tokens.words_in(0..u32::MAX).filter(|&at| tokens.spelling(at) == name) {
            let place = Place::new(file, tokens[at].range());
            let is_left_out = left_out.iter().any(|range| range.contains(&place.start));
            let is_suspect = is_left_out
                || unit.has_errors
                    && unit.meanings_at(file, place.start).is_some_and(|(_, it)| it.iter().any(|id| ids.contains(id)));
            if is_suspect && !is_settled(place) && ids.iter().any(|&id| may_mean(unit, id, file, at)) {
                let why = if is_left_out { "that the preprocessor leaves out" } else { "with an error" };
                return Err(format!("the name also stands at {}, in code {why}", session.describe(unit, place)));
            }
        }
    }
    Ok(())
}

/// Refuses if a header that is included only under other defines has the name.
fn check_headers_left_out(
    session: &mut Session,
    found: &Found,
    unit: &Unit,
    ids: &BTreeSet<DefinitionId>,
) -> Result<(), String> {
    let Some(&id) = ids.iter().find(|&&id| !unit.is_local(id)) else { return Ok(()) };
    for header in session.workspace.headers_left_out(unit) {
        let tokens = &header.tokens;
        let is_suspect = |&at: &usize| {
            tokens.spelling(at) == unit.name(id)
                && may_mean_outer(unit.definition(id), tokens, at)
                && !is_settled(found, (header.key.clone(), tokens[at].start))
        };
        if let Some(at) = tokens.words_in(0..u32::MAX).find(is_suspect) {
            let place = session.describe_offset(&header.path, &header.text, tokens[at].start);
            return Err(format!("the name also stands at {place}, in a header that the preprocessor leaves out"));
        }
    }
    Ok(())
}

/// Whether any of the shaders knows what a name means. One may have read what another has not.
fn is_settled(found: &Found, (key, start): Site) -> bool {
    found.units.iter().any(|(unit, _)| {
        unit.file(&key).is_some_and(|file| !unit.names().at(Place::new(file, start..start)).is_empty())
    })
}

/// As [`may_mean`], for what is no local.
fn may_mean_outer(definition: &Definition, tokens: &Tokens, at: usize) -> bool {
    definition.kind == DefinitionKind::Macro
        || matches!(tokens[at].line, Line::Code | Line::Define)
            && (definition.parent.is_some() || !tokens.follows(at, "."))
}

/// Whether a word that no reader has seen could name a definition, under other defines.
fn may_mean(unit: &Unit, id: DefinitionId, file: usize, at: usize) -> bool {
    let (definition, tokens) = (unit.definition(id), unit.files[file].tokens());
    let owner = definition.parent.map(|parent| unit.definition(parent));
    match tokens[at].line {
        _ if !unit.is_local(id) => may_mean_outer(definition, tokens, at),
        Line::Condition | Line::Include | Line::OtherDirective => false,
        _ if tokens.follows(at, ".") || owner.is_none_or(|owner| owner.kind == DefinitionKind::Macro) => false,
        line => function_around(unit, id).is_some_and(|(own, range)| {
            let is_within = own == file && range.contains(&tokens[at].start);
            is_within || line == Line::Define && is_free_in_called_macro(unit, (file, at), (own, range))
        }),
    }
}

/// The text of the function that declares a local, from the end of what comes before it.
fn function_around(unit: &Unit, id: DefinitionId) -> Option<(usize, Range<u32>)> {
    let function = unit.definition(unit.definition(id).parent?);
    let name = unit.expanded(if function.body.is_none() { function.span } else { function.body })?;
    let (tokens, scope) = (unit.files[name.file].tokens(), unit.expanded(unit.definition(id).scope)?);
    let before = tokens[..tokens.before(name.start)].iter().rfind(|it| it.is_any_of(";}") && it.line == Line::Code);
    Some((name.file, before.map_or(0, |it| it.end)..scope.end.max(name.end)))
}

/// Whether a word in a `#define` is none of its parameters, and a function names that macro.
fn is_free_in_called_macro(unit: &Unit, (file, at): (usize, usize), (own, function): (usize, Range<u32>)) -> bool {
    let (tokens, callers) = (unit.files[file].tokens(), unit.files[own].tokens());
    let Some(name) = (0..at).rfind(|&it| tokens[it].kind == TokenKind::Directive).map(|directive| directive + 1) else {
        return false;
    };
    let has_parameters = tokens.get(name + 1).is_some_and(|it| it.is_any_of("(") && it.start == tokens[name].end);
    let mut parameters = (name + 2..=at).take_while(|&it| has_parameters && !tokens[it].is_any_of(")"));
    !parameters.any(|it| tokens.spelling(it) == tokens.spelling(at))
        && callers.words_in(function).any(|it| callers.spelling(it) == tokens.spelling(name))
}

/// Both readings go the same way unless a name has come to mean something else, so their lists must agree.
fn check_meanings(session: &Session, before: &Unit, after: &Unit, new: &str) -> Result<(), String> {
    let (old_uses, new_uses) = (&before.index.uses, &after.index.uses);
    let same = old_uses.iter().zip(new_uses).take_while(|(old, new)| old.definition == new.definition).count();
    let is_same =
        same == old_uses.len().max(new_uses.len()) && before.index.definitions.len() == after.index.definitions.len();
    let has_new_errors = before.manner.is_forgiving && after.diagnostics.len() > before.diagnostics.len();
    if is_same && !has_new_errors && before.index.skipped.len() == after.index.skipped.len() {
        return Ok(());
    }
    let (unit, uses) = if new_uses.len() < old_uses.len() { (before, old_uses) } else { (after, new_uses) };
    Err(match uses.get(same).and_then(|it| unit.spelt(it.span)) {
        Some(place) => format!("with `{new}`, the name at {} would mean something else", session.describe(unit, place)),
        None => format!("`{new}` is in use already"),
    })
}
