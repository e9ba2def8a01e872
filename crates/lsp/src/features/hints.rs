//! Inlay hints: the offsets of the members of buffers, and the numbers that the compiler chooses.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use shadewright_base::index::DefinitionKind;

use crate::analysis::Fact;
use crate::protocol::{Reply, Session};

pub(super) fn hints(session: &mut Session, params: &Value) -> Reply {
    let view = session.view(params)?;
    let (unit, file, offsets) = (&*view.unit, view.file(), session.offsets(view.file(), params));
    let (facts, tokens) = (unit.facts(&session.workspace.buffers), file.tokens());
    let mut labels: BTreeMap<u32, Vec<String>> = BTreeMap::new();
    for (id, definition) in unit.index.definitions.entries() {
        let own = facts.of(definition.span);
        let is_buffer =
            own.iter().any(|fact| matches!(fact, Fact::Number { owner: Some(owner), .. } if owner == unit.name(id)));
        let label = |fact: &Fact| match *fact {
            Fact::Bytes { .. } if is_buffer || definition.kind == DefinitionKind::Type => None,
            Fact::Bytes { offset: Some(offset), padding: 0, is_supposed: false, .. } => {
                Some(format!("offset {offset}"))
            }
            Fact::Bytes { offset: Some(offset), padding, is_supposed: false, .. } => {
                Some(format!("offset {offset}, padding {padding}"))
            }
            Fact::Number { ref text, ref owner, is_automatic: true, .. } => Some(
                owner
                    .as_ref()
                    .filter(|&owner| owner != unit.name(id))
                    .map_or(text.clone(), |owner| format!("{owner}: {text}")),
            ),
            _ => None,
        };
        for label in own.iter().filter_map(label) {
            let place = unit.expanded(definition.span).filter(|it| it.file == view.file);
            let Some(name) = place.and_then(|place| tokens.word_at(place.start)) else { continue };
            let last = tokens.declaration_end(name, false);
            let end = tokens.get(last + 1).filter(|it| it.is_any_of(";,")).unwrap_or(&tokens[last]).end;
            let known = labels.entry(end).or_default();
            known.extend((!known.contains(&label)).then_some(label));
        }
    }
    let hint = |(&offset, labels): (&u32, &Vec<String>)| {
        let position = Value::from(file.text.position(offset, session.client.encoding));
        json!({ "position": position, "label": labels.join(" | "), "paddingLeft": true })
    };
    Ok(labels.iter().filter(|(offset, _)| (offsets.start..=offsets.end).contains(offset)).map(hint).collect())
}
