//! Built-in functions: each generic row becomes all of its concrete signatures.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::gates::gate;
use crate::rows::{capitalized, expand, rows};
use crate::tables::Tables;
use crate::types::{Shape, matrix, named, type_id, vector};

/// One choice for all that is generic in a row.
#[derive(Clone, Copy)]
struct Instance<'a> {
    scalar: &'a str,
    columns: u32,
    rows: u32,
    shape: Option<Shape>,
    is_storage: bool,
}

impl Instance<'_> {
    fn type_of(self, word: &str) -> String {
        let Instance { scalar, columns, rows, .. } = self;
        let width = &scalar[1..];
        match word {
            "S" => vector(scalar, 1),
            "S2" | "S3" | "S4" => vector(scalar, word[1..].parse().expect("a digit")),
            "T" | "V" | "Mc" => vector(scalar, rows),
            "bT" | "bV" => vector("Bool", rows),
            "iT" => vector("I32", rows),
            "sT" | "sV" => vector(&format!("I{width}"), rows),
            "nT" => vector(&format!("U{width}"), rows),
            "M" | "N" => matrix(scalar, columns, rows),
            "Mt" => matrix(scalar, rows, columns),
            "Mr" => vector(scalar, columns),
            _ => self.image_type(word).or_else(|| named(word)).unwrap_or_else(|| panic!("bad type `{word}`")),
        }
    }

    fn image_type(self, word: &str) -> Option<String> {
        let shape = self.shape?;
        let coordinates = shape.coordinates(self.is_storage);
        Some(match word {
            "gsampler" | "gtexture" | "gimage" => shape.of(&word[1..], self.scalar),
            "texel" => vector(self.scalar, if shape.shadow { 1 } else { 4 }),
            "P" if shape.shadow => vector("F32", (coordinates + 1).clamp(3, 4)),
            "C" | "P" => vector("F32", coordinates),
            "iC" => vector("I32", coordinates),
            "A" => vector("F32", shape.axes),
            "iA" => vector("I32", shape.axes),
            "Q" => vector("F32", if shape.shadow { 4 } else { shape.axes + 1 }),
            "size" => vector("I32", shape.extents()),
            _ => return None,
        })
    }

    /// The roles and types that one parameter of a row stands for.
    fn params(self, text: &str) -> Vec<(String, String)> {
        let has_samples = self.shape.is_some_and(|shape| shape.multisampled);
        match (text, text.split_once(' ')) {
            ("scoped", _) => ["constant int"; 3].iter().flat_map(|text| self.params(text)).collect(),
            ("texelat", _) => {
                ["iC", "sample int"][..1 + usize::from(has_samples)].iter().flat_map(|text| self.params(text)).collect()
            }
            (_, Some((role, ty))) => vec![(capitalized(role), self.type_of(ty))],
            (ty, None) => vec![("In".into(), self.type_of(ty))],
        }
    }
}

fn instances<'a>(signature: &str, scalars: &'a [String], shapes: &[Shape]) -> Vec<Instance<'a>> {
    let has = |wanted: &[&str]| signature.split(|c: char| !c.is_alphanumeric()).any(|word| wanted.contains(&word));
    let sizes: Vec<(u32, u32)> = if has(&["T", "sT", "nT"]) {
        (1..=4).map(|size| (1, size)).collect()
    } else if has(&["V", "sV", "N"]) {
        (2..=4).map(|size| (size, size)).collect()
    } else if has(&["M"]) {
        (2..=4).flat_map(|columns| (2..=4).map(move |rows| (columns, rows))).collect()
    } else {
        vec![(1, 1)]
    };
    let shapes: Vec<Option<Shape>> =
        if shapes.is_empty() { vec![None] } else { shapes.iter().copied().map(Some).collect() };
    let mut all = Vec::new();
    for scalar in scalars {
        for &shape in shapes.iter().filter(|shape| scalar == "F32" || !shape.is_some_and(|shape| shape.shadow)) {
            all.extend(sizes.iter().map(|&(columns, rows)| Instance {
                scalar,
                columns,
                rows,
                shape,
                is_storage: has(&["gimage"]),
            }));
        }
    }
    all
}

fn action(text: &str) -> String {
    match (text.strip_prefix(':'), text.trim_end_matches(']').split_once('[')) {
        (Some(variant), _) => format!("Action::{variant}"),
        (_, Some((op, variant))) if variant.contains("::") => format!("Action::Op(Op::{op}, {variant} as u8)"),
        (_, Some((op, number))) => format!("Action::Op(Op::{op}, {number})"),
        _ => format!("Action::Op(Op::{text}, 0)"),
    }
}

pub(crate) fn functions(text: &str, tables: &mut Tables) {
    // With each overload, whether it is of a rare scalar: those go last, behind the ones that most calls find.
    let mut overloads: BTreeMap<String, Vec<(bool, String)>> = BTreeMap::new();
    let mut seen = HashSet::new();
    let mut actions: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
    let (mut scalars, mut shapes) = (Vec::new(), Vec::new());
    for (gate_text, row) in rows(text) {
        if let Some(list) = row.strip_prefix("for ") {
            shapes = list.split(' ').filter_map(Shape::parse).collect();
            scalars = list.split(' ').filter(|word| Shape::parse(word).is_none()).map(capitalized).collect();
            if scalars.is_empty() {
                scalars = ["F32", "I32", "U32"].map(String::from).into();
            }
            continue;
        }
        let gate = gate(gate_text, tables);
        for row in expand(row).iter().flat_map(|row| with_and_without_option(row)) {
            let parts = row.split_once(") = ").and_then(|(head, action)| Some((head.split_once('(')?, head, action)));
            let ((head, params), signature, action_text) = parts.unwrap_or_else(|| panic!("bad signature `{row}`"));
            let (result, name) = head.split_once(' ').unwrap_or_else(|| panic!("no result in `{row}`"));
            let action = tables.intern("ACTIONS: Action", action(action_text));
            actions.entry(name.into()).or_default().insert(action);
            for instance in instances(signature, &scalars, &shapes) {
                let params = params.split(", ").filter(|text| !text.is_empty()).flat_map(|text| instance.params(text));
                let params =
                    params.map(|(role, ty)| format!("Param {{ role: Role::{role}, ty: {} }}", type_id(ty, tables)));
                let params: Vec<String> = params.collect();
                let (params, result) = (tables.run("PARAMS: Param", params), type_id(instance.type_of(result), tables));
                if seen.insert((name.to_string(), params.clone(), gate.clone())) {
                    let overload =
                        format!("Overload {{ gate: {gate}, params: {params}, result: {result}, action: {action} }}");
                    overloads.entry(name.into()).or_default().push((!instance.scalar.ends_with("32"), overload));
                }
            }
        }
    }
    for (name, mut rows) in overloads {
        rows.sort_by_key(|&(is_rare, _)| is_rare);
        let run = tables.run("OVERLOADS: Overload", rows.into_iter().map(|(_, row)| row).collect());
        for action in &actions[&name] {
            let row = format!("({action}, {}, Overloads({run}))", tables.names.text(&name));
            tables.push("FUNCTIONS_BY_ACTION: (u16, Text, Overloads)", row);
        }
        tables.names.define(&name, format!("Meaning::Function(Overloads({run}))"));
    }
}

fn with_and_without_option(row: &str) -> Vec<String> {
    match row.split_once(", [").and_then(|(before, rest)| Some((before, rest.split_once("])")?))) {
        Some((before, (option, after))) => vec![format!("{before}){after}"), format!("{before}, {option}){after}")],
        None => vec![row.into()],
    }
}
