//! Keywords, type names, reserved words and layout qualifiers.

use crate::gates::gate;
use crate::rows::{self, capitalized, rows};
use crate::tables::Tables;
use crate::types::{named, type_id};

pub(crate) fn words(text: &str, tables: &mut Tables) {
    let mut keywords = String::new();
    for (gate_text, row) in rows(text) {
        let (gate, words) = (gate(gate_text, tables), rows::words(row));
        for word in &words[1..] {
            let class = match words[0].as_str() {
                "keyword" => {
                    let variant: String = word.trim_end_matches("EXT").split('_').map(capitalized).collect();
                    keywords += &format!("{variant},");
                    format!("Keyword(Keyword::{variant})")
                }
                "type" => {
                    format!("Type({})", type_id(named(word).unwrap_or_else(|| panic!("bad type `{word}`")), tables))
                }
                "reserved" => "Reserved".into(),
                other => panic!("`{other}` is no kind of word"),
            };
            tables.names.define(word, format!("Meaning::Word({gate}, Word::{class})"));
        }
    }
    tables.code +=
        &format!("#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)] pub(crate) enum Keyword {{ {keywords} }}\n");
}

pub(crate) fn layouts(text: &str, tables: &mut Tables) {
    for (gate_text, row) in rows(text) {
        let (front, key) = row.split_once(" : ").unwrap_or_else(|| panic!("no key in `{row}`"));
        let (names, sites) = front.split_once(' ').unwrap_or_else(|| panic!("no sites in `{row}`"));
        let sites: String = sites.split(' ').map(|site| format!(".union(Sites::{site})")).collect();
        let (gate, takes_value) = (gate(gate_text, tables), names.ends_with('='));
        for name in rows::expand(names.trim_end_matches('=')) {
            let format: String = name.split('_').map(capitalized).collect();
            let key = if key == "Format" { format!("Format(Format::{format})") } else { key.into() };
            let row = format!(
                "LayoutRow {{ sites: Sites::empty(){sites}, takes_value: {takes_value}, key: LayoutKey::{key} }}"
            );
            let index = tables.push("LAYOUTS: LayoutRow", row);
            // Desktop GLSL takes these in any letter case.
            let lower = name.to_lowercase();
            for spelling in [Some(&name), Some(&lower).filter(|&lower| *lower != name)].into_iter().flatten() {
                tables.names.define(spelling, format!("Meaning::Layout({gate}, LayoutRowId({index}))"));
            }
        }
    }
}
