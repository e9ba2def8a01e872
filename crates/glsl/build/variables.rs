//! Built-in variables, constants and blocks.

use std::collections::BTreeMap;

use crate::gates::gate;
use crate::rows::{expand, rows};
use crate::tables::Tables;
use crate::types::{named, type_id};

/// The names and `Variable`s of each block's members.
type Blocks = BTreeMap<String, Vec<(String, String)>>;

pub(crate) fn variables(text: &str, tables: &mut Tables) {
    let mut blocks = Blocks::new();
    for (gate_text, row) in rows(text) {
        for row in expand(row) {
            let (declaration, source) = row.split_once(" = ").unwrap_or((&row, ""));
            let words: Vec<&str> = declaration.split(' ').collect();
            let gate = gate(gate_text, tables);
            if let ["member", block, rest @ ..] = &words[..] {
                let member = variable("out", rest, source, &gate, &blocks, tables);
                blocks.entry(block.to_string()).or_default().push(member);
                continue;
            }
            let (name, row) = variable(words[0], &words[1..], source, &gate, &blocks, tables);
            let meaning = format!("Meaning::Variable({gate}, VariableId({}))", tables.push("VARIABLES: Variable", row));
            let block = words.iter().find(|word| blocks.contains_key(**word));
            // A block is found by its own name too, when it is redeclared.
            let mut names: Vec<&str> = block.copied().into_iter().collect();
            match block {
                Some(block) if name.is_empty() => names.extend(blocks[*block].iter().map(|member| member.0.as_str())),
                _ => names.push(&name),
            }
            names.into_iter().for_each(|name| tables.names.define(name, meaning.clone()));
        }
    }
}

fn variable(
    storage: &str,
    words: &[&str],
    source: &str,
    gate: &str,
    blocks: &Blocks,
    tables: &mut Tables,
) -> (String, String) {
    let (mut precision, mut io, mut words) = ("empty()".to_string(), "empty()", words);
    while let [word @ ("lowp" | "mediump" | "highp" | "patch" | "perprimitive"), rest @ ..] = words {
        match *word {
            "patch" => io = "PATCH",
            "perprimitive" => io = "PER_PRIMITIVE",
            _ => precision = word.to_uppercase(),
        }
        words = rest;
    }
    let declarator = words.get(1).copied().unwrap_or("");
    let (name, length) = match declarator.trim_end_matches(']').split_once('[') {
        Some((name, "")) => (name, "Some(0)".into()),
        Some((name, length)) => (name, format!("Some({length})")),
        None => (declarator, "None".into()),
    };
    let (ty, source) = match blocks.get(words[0]) {
        Some(members) => {
            let members = tables.run("MEMBERS: Variable", members.iter().map(|member| member.1.clone()).collect());
            ("void", format!("Block({}, {members})", tables.names.text(words[0])))
        }
        None => (words[0], source_of(source)),
    };
    let space = match storage {
        "in" => "Input",
        "out" => "Output",
        "const" => "Private",
        "uniform" => "Handle",
        _ => panic!("`{storage}` is no storage"),
    };
    let (text, ty) = (tables.names.text(name), type_id(named(ty).unwrap_or_else(|| panic!("bad type `{ty}`")), tables));
    let row = format!(
        "Variable {{ name: {text}, gate: {gate}, space: Space::{space}, ty: {ty}, length: {length}, \
         precision: Flags::{precision}, io: IoFlags::{io}, source: Source::{source} }}"
    );
    (name.into(), row)
}

fn source_of(text: &str) -> String {
    let numbers: Result<Vec<i32>, _> = text.split(' ').map(str::parse).collect();
    match (text.strip_prefix(':'), numbers) {
        (Some(variant), _) => variant.into(),
        (_, Ok(mut numbers)) => {
            numbers.resize(3, 0);
            format!("Constant({numbers:?})")
        }
        _ => format!("Builtin(Builtin::{text})"),
    }
}
