//! Signature help: the overloads of the call that the cursor is in, and which argument it is at.

use std::ops::Range;

use serde_json::{Value, json};
use shadewright::Language;
use shadewright_base::index::{DefinitionId, DefinitionKind};

use super::{View, hover};
use crate::analysis::{Call, Place, Unit};
use crate::protocol::{Reply, Session};

const MOST_BUILTINS: usize = 128;

struct Signature {
    label: String,
    definition: Option<DefinitionId>,
}

pub(super) fn help(session: &mut Session, params: &Value) -> Reply {
    let (view, offset) = session.spot(params)?;
    let (unit, tokens, encoding) = (&*view.unit, view.file().tokens(), session.client.encoding);
    let mut calls = tokens.calls(offset).map(|call| (signatures(session, &view, &call, offset), call));
    let Some((signatures, call)) = calls.find(|(signatures, _)| !signatures.is_empty()) else { return Ok(Value::Null) };
    let chosen = unit.names().around(view.file, tokens[call.callee].start).first().map(|it| it.definition);
    let has_room = |it: &Signature| parameters(&it.label).len() > call.argument;
    let active = signatures.iter().position(|it| chosen.is_some() && it.definition == chosen && has_room(it));
    let to_json = |Signature { label, definition }: &Signature| {
        let offsets = |range: Range<usize>| json!({ "label": [encoding.width(&label[..range.start]), encoding.width(&label[..range.end])] });
        let mut json =
            json!({ "label": label, "parameters": parameters(label).into_iter().map(offsets).collect::<Value>() });
        if let Some(comment) = definition.and_then(|id| hover::comment(unit, unit.expanded(unit.definition(id).span)?))
        {
            json["documentation"] = json!({ "kind": "plaintext", "value": comment });
        }
        json
    };
    Ok(json!({
        "signatures": signatures.iter().map(to_json).collect::<Value>(),
        "activeSignature": active.or_else(|| signatures.iter().position(has_room)).unwrap_or(0),
        "activeParameter": call.argument,
    }))
}

fn signatures(session: &Session, view: &View, call: &Call, offset: u32) -> Vec<Signature> {
    let (unit, tokens) = (&*view.unit, view.file().tokens());
    let (name, start) = (tokens.spelling(call.callee), tokens[call.callee].start);
    let is_qualified = tokens.follows(call.callee, ".")
        || call.callee > 1 && tokens.follows(call.callee, ":") && tokens.follows(call.callee - 1, ":");
    if unit.names().around(view.file, start).iter().any(|it| it.is_declaration) {
        return Vec::new();
    }
    let named = unit.names().named(unit, name).iter().copied();
    let visible = named.filter(|&id| !is_qualified && unit.is_visible(id, view.file, start));
    let mut all: Vec<Signature> =
        visible.filter_map(|id| Some(Signature { label: label(unit, id)?, definition: Some(id) })).collect();
    let mut labels = Vec::new();
    if unit.recipe.language == Language::Hlsl && all.is_empty() {
        let offers = unit.offers(Place::new(view.file, start..offset), &session.workspace.buffers).into_iter();
        labels
            .extend(offers.filter(|offer| offer.name == name && offer.detail.contains('(')).map(|offer| offer.detail));
    }
    if labels.is_empty() {
        let is_in_vk =
            tokens.spelling(call.callee.wrapping_sub(3)) == "vk" && tokens.spelling(call.callee.wrapping_sub(4)) == "[";
        let name = if is_in_vk { format!("vk::{name}") } else { name.into() };
        labels.extend(
            unit.index
                .vocabulary
                .iter()
                .flat_map(|it| it.signatures(&name, MOST_BUILTINS))
                .filter(|it| it.contains('(')),
        );
    }
    all.extend(labels.into_iter().map(|label| Signature { label, definition: None }));
    all
}

/// That of a function, of a macro with parameters, or of a struct's constructor.
fn label(unit: &Unit, id: DefinitionId) -> Option<String> {
    let (definition, name) = (unit.definition(id), unit.name(id));
    match definition.kind {
        DefinitionKind::Function => Some(definition.detail.clone()),
        DefinitionKind::Macro => {
            let head = definition.detail.strip_prefix("#define ")?.split_inclusive(')').next()?;
            head.strip_prefix(name)?.starts_with('(').then(|| head.into())
        }
        DefinitionKind::Type if unit.recipe.language != Language::Hlsl => {
            let members: Vec<String> =
                hover::members_of(unit, id).map(|member| hover::declaration(unit, member)).collect();
            (!members.is_empty()).then(|| format!("{name}({})", members.join(", ")))
        }
        _ => None,
    }
}

/// The parts of a label between its first parentheses.
fn parameters(label: &str) -> Vec<Range<usize>> {
    let Some(opening) = label.find('(') else { return Vec::new() };
    let (mut all, mut start, mut depth) = (Vec::new(), opening + 1, 0);
    for (at, byte) in label.bytes().enumerate().skip(start) {
        match byte {
            b',' | b')' if depth == 0 => {
                let first = at - label[start..at].trim_start().len();
                all.extend((first < at).then_some(first..at));
                start = at + 1;
                if byte == b')' {
                    break;
                }
            }
            b'(' | b'<' | b'[' => depth += 1,
            b')' | b'>' | b']' => depth -= 1,
            _ => {}
        }
    }
    all
}
