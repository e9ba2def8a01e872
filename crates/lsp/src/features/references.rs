//! Finding all the places that name one thing, in all the shaders that share its file.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::{Value, json};
use shadewright_base::index::{DefinitionId, DefinitionKind};

use super::View;
use super::navigation::included_at;
use crate::analysis::{Occurrence, Place, Unit};
use crate::protocol::{Params, Reply, Session};
use crate::workspace::{Key, key_of};

/// Where a name starts, in terms that all shaders share.
pub(super) type Site = (Key, u32);

pub(super) fn site(unit: &Unit, place: Place) -> Site {
    (unit.files[place.file].key.clone(), place.start)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// The thing itself, in its own shader.
    Shader,
    /// The thing itself, wherever its declaration is included.
    Workspace,
    /// Also all that shares a written name with it, as two locals do that one macro names.
    Entangled,
}

/// One thing, which each shader knows by ids of its own.
#[derive(Default)]
pub(super) struct Found {
    pub(super) units: Vec<(Rc<Unit>, BTreeSet<DefinitionId>)>,
    /// Each with one of the units that has it.
    pub(super) sites: BTreeMap<Site, (usize, Occurrence)>,
}

impl Found {
    pub(super) fn new(session: &mut Session, view: &View, meanings: &[DefinitionId], reach: Reach) -> Self {
        let mut found =
            Self { units: vec![(view.unit.clone(), meanings.iter().copied().collect())], ..Self::default() };
        // The sites by which one shader's definitions lead to another's.
        let (mut anchors, mut searched) = (BTreeSet::<Site>::new(), BTreeSet::<Key>::new());
        loop {
            let (known, mut paths) = (anchors.len(), Vec::new());
            for (number, (unit, ids)) in found.units.iter_mut().enumerate() {
                widen(unit, ids, &anchors);
                for &occurrence in unit.names().occurrences.iter().filter(|it| ids.contains(&it.definition)) {
                    let (site, file) = (site(unit, occurrence.place), &unit.files[occurrence.place.file]);
                    if occurrence.is_declaration || reach == Reach::Entangled {
                        anchors.insert(site.clone());
                        paths.extend(
                            (reach != Reach::Shader && searched.insert(file.key.clone())).then(|| file.path.clone()),
                        );
                    }
                    found.sites.entry(site).or_insert((number, occurrence)).1.is_declaration |=
                        occurrence.is_declaration;
                }
            }
            for unit in paths.iter().flat_map(|path| session.workspace.units_with(path)) {
                if found.units.iter().all(|(known, _)| !Rc::ptr_eq(known, &unit)) {
                    found.units.push((unit, BTreeSet::new()));
                }
            }
            if anchors.len() == known {
                return found;
            }
        }
    }
}

/// Adds what stands at the anchors. All macros of one name are one thing.
fn widen(unit: &Unit, ids: &mut BTreeSet<DefinitionId>, anchors: &BTreeSet<Site>) {
    let places = anchors.iter().filter_map(|(key, start)| Some(Place::new(unit.file(key)?, *start..*start)));
    ids.extend(places.flat_map(|place| unit.names().at(place)).map(|it| it.definition));
    let is_macro = |id: &DefinitionId| unit.definition(*id).kind == DefinitionKind::Macro;
    if let Some(first) = ids.iter().copied().find(is_macro) {
        ids.extend(unit.names().named(unit, unit.name(first)).iter().copied().filter(is_macro));
    }
}

pub(super) fn references(session: &mut Session, params: &Value) -> Reply {
    let (view, offset) = session.spot(params)?;
    let Some((_, meanings)) = view.unit.meanings_at(view.file, offset) else {
        return Ok(includes_of(session, &view, offset));
    };
    let found = Found::new(session, &view, &meanings, Reach::Workspace);
    let wanted =
        found.sites.values().filter(|(_, it)| !it.is_declaration || params.is_set("/context/includeDeclaration"));
    let mut places: BTreeMap<Site, Value> = BTreeMap::new();
    for &(number, Occurrence { place, .. }) in wanted {
        let unit = &found.units[number].0;
        places.insert(site(unit, place), session.location(unit, place));
    }
    // A use that `##` made is shown at the call of its macro.
    for (unit, ids) in &found.units {
        let made =
            unit.names().unwritten.iter().filter(|(id, span)| ids.contains(id) && *span != unit.definition(*id).span);
        places.extend(
            made.filter_map(|&(_, span)| unit.expanded(span)).map(|it| (site(unit, it), session.location(unit, it))),
        );
    }
    Ok(places.into_values().collect())
}

/// Every `#include` of the file that the one at an offset leads to.
fn includes_of(session: &mut Session, view: &View, offset: u32) -> Value {
    let Some(header) = included_at(view, offset).map(|(_, file)| &view.unit.files[file]) else { return json!([]) };
    let mut places = BTreeMap::new();
    for unit in session.workspace.units_with(&header.path).iter().chain([&view.unit]) {
        let its =
            unit.index.includes.iter().filter(|it| it.path.as_ref().is_some_and(|path| key_of(path) == header.key));
        places
            .extend(its.filter_map(|it| unit.expanded(it.span)).map(|it| (site(unit, it), session.location(unit, it))));
    }
    places.into_values().collect()
}

pub(super) fn highlights(session: &mut Session, params: &Value) -> Reply {
    const READ: u8 = 2;
    const WRITE: u8 = 3;
    let (view, offset) = session.spot(params)?;
    let Some((_, meanings)) = view.unit.meanings_at(view.file, offset) else { return Ok(json!([])) };
    let found = Found::new(session, &view, &meanings, Reach::Shader);
    let highlight = |&(_, it): &(usize, Occurrence)| {
        let rest = view.file().text.slice(it.place.end..it.place.end + 16).trim_start();
        let operator = rest.trim_start_matches(['+', '-', '*', '/', '%', '&', '|', '^']);
        let is_assigned = operator.starts_with('=') && !operator.starts_with("==")
            || ["++", "--", "<<=", ">>="].iter().any(|it| rest.starts_with(it));
        json!({ "range": session.range(&view.unit, it.place), "kind": if it.is_declaration || is_assigned { WRITE } else { READ } })
    };
    Ok(found.sites.values().filter(|(_, it)| it.place.file == view.file).map(highlight).collect())
}
