//! Going to a definition, a declaration or an included file.

use serde_json::Value;
use shadewright_base::index::{Definition, Include};
use shadewright_base::{CompactSort, Span};

use super::View;
use crate::analysis::Place;
use crate::protocol::{Reply, Session};
use crate::workspace::key_of;

pub(super) fn definition(session: &mut Session, params: &Value) -> Reply {
    go(session, params, |definition| if definition.body.is_none() { definition.span } else { definition.body })
}

pub(super) fn declaration(session: &mut Session, params: &Value) -> Reply {
    go(session, params, |definition| definition.span)
}

fn go(session: &mut Session, params: &Value, span_of: fn(&Definition) -> Span) -> Reply {
    let (view, offset) = session.spot(params)?;
    let unit = &view.unit;
    let mut places: Vec<Place> = match unit.meanings_at(view.file, offset) {
        Some((_, meanings)) => {
            meanings.into_iter().filter_map(|id| unit.place_of(id, span_of(unit.definition(id)))).collect()
        }
        None => included_at(&view, offset).map(|(_, file)| Place::new(file, 0..0)).into_iter().collect(),
    };
    places.compact_sort();
    places.dedup();
    Ok(places.into_iter().map(|place| session.location(unit, place)).collect())
}

/// The path of the `#include` at an offset, and the file that it leads to.
pub(super) fn included_at(View { unit, file }: &View, offset: u32) -> Option<(Place, usize)> {
    unit.index.includes.iter().find_map(|Include { span, path, .. }| {
        let place = unit.expanded(*span).filter(|it| it.file == *file && (it.start..=it.end).contains(&offset))?;
        Some((place, unit.file(&key_of(path.as_ref()?))?))
    })
}
