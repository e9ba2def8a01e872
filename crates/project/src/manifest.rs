//! The manifest, which leads from each permutation to its files.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::job::Job;
use crate::matrix::Value;

pub(crate) const FILE_NAME: &str = "manifest.json";

/// Raised when a field is removed or changes its meaning, and not when one is added.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    target: &'a str,
    defines: BTreeMap<&'a str, serde_json::Value>,
    files: BTreeMap<String, String>,
}

/// Each job comes with its files: the name that each has within it, and its path from the output folder.
pub(crate) fn write<'a>(jobs: impl Iterator<Item = (&'a Job<'a>, BTreeMap<String, String>)>) -> String {
    let line = |(job, files): (&Job<'_>, _)| {
        let defines = job.unit.matrix.values(&job.permutation).map(|(name, value)| (name, json(value))).collect();
        let entry = Entry { name: &job.unit.name, target: &job.unit.target_name, defines, files };
        format!("\n    {}", serde_json::to_string(&entry).expect("every key is a string"))
    };
    format!(
        "{{\n  \"version\": {VERSION},\n  \"outputs\": [{}\n  ]\n}}\n",
        jobs.map(line).collect::<Vec<_>>().join(",")
    )
}

fn json(value: &Value) -> serde_json::Value {
    match value {
        &Value::Switch(on) => on.into(),
        Value::Number(text) if let Ok(number) = text.parse::<serde_json::Number>() => number.into(),
        Value::Number(text) | Value::Text(text) => text.as_str().into(),
    }
}
