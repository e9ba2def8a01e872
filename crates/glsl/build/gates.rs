//! Gates, and the two files that are made of little else: extensions and features.

use std::fmt::Write;

use crate::rows::{rows, words};
use crate::tables::Tables;

/// In the order of the IR's `Stage`.
const STAGES: [&str; 14] = [
    "vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall",
];
/// In the order of the bits of `Version::bit`.
const DESKTOP: [u32; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
const ES: [u32; 4] = [100, 300, 310, 320];
const COMPATIBILITY: u32 = 1 << 17;
const VULKAN: u32 = 1 << 18;

fn version_bits(range: &str, versions: &[u32]) -> Option<u32> {
    let (first, last) = range.split_once('-').unwrap_or((range, "999"));
    let range = first.parse().ok()?..=last.parse().ok()?;
    Some((0..versions.len()).filter(|&bit| range.contains(&versions[bit])).map(|bit| 1 << bit).sum())
}

fn extension_set(names: &[String], tables: &Tables) -> String {
    let mut bits = [0u64; 3];
    for name in names {
        let bit =
            tables.extensions.iter().position(|known| known == name).unwrap_or_else(|| panic!("unknown `{name}`"));
        bits[bit / 64] |= 1 << (bit % 64);
    }
    format!("Extensions({bits:?})")
}

/// The `GateId` of a gate's words.
pub(crate) fn gate(text: &str, tables: &mut Tables) -> String {
    let (mut versions, mut stages, mut apis, mut extensions) = (0u32, 0u32, 3u32, Vec::new());
    for word in words(text) {
        if let Some(bits) = version_bits(&word, &DESKTOP) {
            versions |= bits;
        } else if let Some(bits) = word.strip_prefix("es").and_then(|range| version_bits(range, &ES)) {
            versions |= bits << DESKTOP.len();
        } else if let Some(bit) = STAGES.iter().position(|&stage| stage == word) {
            stages |= 1 << bit;
        } else {
            match word.as_str() {
                "compat" => versions |= COMPATIBILITY,
                "vulkan" => versions |= VULKAN,
                "!vulkan" => apis = 2,
                "!opengl" => apis = 1,
                _ => extensions.push(word),
            }
        }
    }
    if versions == 0 && extensions.is_empty() {
        versions = COMPATIBILITY - 1;
    }
    let places = if stages == 0 { (1 << STAGES.len()) - 1 } else { stages } | apis << STAGES.len();
    let number = |name: &String| tables.extensions.iter().position(|known| known == name);
    let first = [0, 1].map(|position| extensions.get(position).and_then(number).unwrap_or(255));
    let extensions = extension_set(&extensions, tables);
    let gate = format!("Gate {{ versions: {versions}, places: {places}, first: {first:?}, extensions: {extensions} }}");
    format!("GateId({})", tables.intern("GATES: Gate", gate))
}

pub(crate) fn extensions(text: &str, tables: &mut Tables) {
    let mut all: Vec<(&str, String, Vec<String>)> = Vec::new();
    for (gate_text, row) in rows(text) {
        let (names, implied) = row.split_once('>').unwrap_or((row, ""));
        // What an extension turns on stands above it, and so is complete.
        let of =
            |name: String| all.iter().find(|row| row.1 == name).unwrap_or_else(|| panic!("`{name}` is late")).2.clone();
        let implied: Vec<String> = words(implied).into_iter().flat_map(of).collect();
        all.extend(words(names).into_iter().map(|name| (gate_text, name.clone(), [&implied[..], &[name]].concat())));
    }
    tables.extensions = all.iter().map(|row| row.1.clone()).collect();
    for (gate_text, name, enables) in all {
        let (name, gate, enables) = (format!("GL_{name}"), gate(gate_text, tables), extension_set(&enables, tables));
        let row = format!("Extension {{ name: {}, gate: {gate}, enables: {enables} }}", tables.names.text(&name));
        let index = tables.push("EXTENSIONS: Extension", row);
        tables.names.define(&name, format!("Meaning::Extension(ExtensionId({index}))"));
    }
}

pub(crate) fn features(text: &str, tables: &mut Tables) {
    let mut variants = String::new();
    for (_, row) in rows(text) {
        let [name, what, gate_text] = row.split('"').collect::<Vec<_>>()[..] else { panic!("bad feature `{row}`") };
        let row = format!("({}, {})", gate(gate_text.trim_start_matches([' ', '@']), tables), tables.names.text(what));
        tables.push("FEATURES: (GateId, Text)", row);
        let _ = write!(variants, "{name},");
    }
    let _ =
        writeln!(tables.code, "#[derive(Clone, Copy, Debug, PartialEq, Eq)] pub(crate) enum Feature {{ {variants} }}");
}
