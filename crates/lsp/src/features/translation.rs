//! The current file in another language: as a request of the server's own, and as commands that any editor can run.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use shadewright::{Language, Output};

use super::View;
use crate::protocol::{Failure, Params, Reply, Session, uri};
use crate::workspace::target_of;

const COMMAND: &str = "shadewright.show.";
const TARGETS: [(&str, &str); 5] =
    [("glsl", "GLSL"), ("hlsl", "HLSL"), ("wgsl", "WGSL"), ("spv", "SPIR-V"), ("ir", "the text IR")];

pub(crate) fn commands() -> Vec<String> {
    TARGETS.iter().map(|(target, _)| format!("{COMMAND}{target}")).collect()
}

/// The code actions that run the commands on the document of a request.
pub(super) fn actions(params: &Value) -> impl Iterator<Item = Value> {
    let argument = json!({ "textDocument": params["textDocument"], "position": params["range"]["start"] });
    TARGETS.iter().map(move |(target, name)| {
        let title = format!("Show as {name}");
        json!({ "title": title, "kind": "source", "command": { "title": title, "command": format!("{COMMAND}{target}"), "arguments": [argument] } })
    })
}

/// Writes the translation to a file of the server's own, and has the editor open that.
pub(super) fn execute(session: &mut Session, params: &Value) -> Reply {
    let command = params.text("/command")?;
    let target =
        command.strip_prefix(COMMAND).ok_or_else(|| Failure::invalid(format!("there is no command `{command}`")))?;
    let mut request = params["arguments"][0].clone();
    request.text("/textDocument/uri")?;
    request["options"] = json!({ "to": target });
    let translation = translate(session, &request)?;
    let cannot = |error: std::io::Error| Failure::refused(format!("cannot write the translation: {error}"));
    let folder = match &mut session.scratch {
        Some(folder) => folder,
        none => none.insert(tempfile::Builder::new().prefix("shadewright-").tempdir().map_err(cannot)?),
    };
    let file = folder.path().join(translation.text("/name")?.replace(['/', '\\', ':'], "_"));
    std::fs::write(&file, translation.text("/text")?).map_err(cannot)?;
    let uri = uri::from_path(&file.to_string_lossy().replace('\\', "/"));
    session.ask("window/showDocument", json!({ "uri": uri, "takeFocus": true }));
    Ok(Value::Null)
}

pub(super) fn translate(session: &mut Session, params: &Value) -> Reply {
    let (view, (target, language)) = (session.view(params)?, target_of(&params["options"]).map_err(Failure::invalid)?);
    let offset = params.position("/position").map_or(0, |it| view.file().text.offset(it, session.client.encoding));
    let (entry, stage) = entry(&view, params["options"]["entry"].as_str(), offset, language);
    let output = view.unit.recipe.with_source(&session.workspace.buffers.watched(), |source| {
        shadewright::compile(&entry.into_iter().fold(source, shadewright::Source::entry), &target)
    });
    let output = output.map_err(|error| Failure::refused(error.to_string()))?;
    let (text, language) =
        output.text().map_or_else(|| (disassembly(&output), "spvasm"), |text| (text.into(), language.extension()));
    let own = view.unit.recipe.path.rsplit('/').next().unwrap_or_default();
    let stage = stage
        .filter(|stage| language == "glsl" && !own.ends_with(&format!(".{stage}")))
        .map(|it| format!(".{it}"))
        .unwrap_or_default();
    Ok(json!({ "text": text, "language": language, "name": format!("{own}{stage}.{language}") }))
}

/// The entry point to ask for, and its stage if that is known. Where one must be chosen, it is the last that starts
/// before the cursor.
fn entry<'a>(
    View { unit, file }: &'a View,
    asked: Option<&'a str>,
    offset: u32,
    target: Language,
) -> (Option<&'a str>, Option<&'static str>) {
    let marked =
        unit.module.entry_points.iter().map(|it| (&unit.module.names[it.name], it.span, Some(it.stage.name())));
    let evident = unit.index.evident_entries.iter().map(|&id| (unit.name(id), unit.definition(id).span, None));
    let all: Vec<_> = marked.chain(evident).filter(|it| asked.is_none_or(|asked| asked == it.0)).collect();
    let text = &unit.files[*file].text;
    let is_before =
        |span| unit.expanded(span).is_some_and(|it| it.file == *file && text.line_of(it.start) <= text.line_of(offset));
    let Some(&(name, _, stage)) = all.iter().rfind(|it| is_before(it.1)).or(all.first()) else { return (asked, None) };
    let must_choose = stage.is_none() || all.len() > 1 && target == Language::Glsl;
    (asked.or(must_choose.then_some(name)), stage)
}

/// What `spirv-dis` makes of it or, without that, each instruction's name and words.
fn disassembly(output: &Output) -> String {
    let disassemble = || {
        let mut command = Command::new("spirv-dis");
        let mut child = command
            .args(["--no-color", "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        // It reads all before it writes anything. If it has ended early, its status tells.
        let _ = child.stdin.take()?.write_all(&output.to_bytes());
        let result = child.wait_with_output().ok().filter(|result| result.status.success())?;
        String::from_utf8(result.stdout).ok()
    };
    disassemble().unwrap_or_else(|| listing(output.words().unwrap_or_default()))
}

fn listing(words: &[u32]) -> String {
    const HEADER_WORDS: usize = 5;
    let mut text = String::from("; The operands are bare words. With spirv-dis on the PATH, they are spelt out.\n");
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    while let Some((instruction @ [first, ..], after)) =
        rest.first().and_then(|first| rest.split_at_checked((first >> 16) as usize))
    {
        let name = spirv::Op::from_u32(first & 0xFFFF).map_or("Unknown".into(), |op| format!("{op:?}"));
        let operands: String = instruction[1..].iter().map(|word| format!(" {word}")).collect();
        // Writing to a string cannot fail.
        let _ = writeln!(text, "Op{name}{operands}");
        rest = after;
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn without_a_disassembler_each_instruction_is_named() {
        let listing = super::listing(&[0x0723_0203, 0x10000, 0, 2, 0, 0x2_0011, 1, 0x2_0013, 1]);
        assert_eq!(listing.lines().skip(1).collect::<Vec<_>>(), ["OpCapability 1", "OpTypeVoid 1"]);
    }
}
