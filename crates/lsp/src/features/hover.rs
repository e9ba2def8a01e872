//! What is shown of the name under the pointer.
//!
//! All that comes from a shader goes in a fenced block that nothing in it can end, so it stays text.

use serde_json::{Value, json};
use shadewright::Language;
use shadewright_base::index::{DefinitionId, DefinitionKind, WordKind};

use super::View;
use super::navigation::included_at;
use crate::analysis::{Fact, Line, Manner, Place, Unit};
use crate::protocol::{Reply, Session};

const SIGNATURES_SHOWN: usize = 12;
const MEMBERS_SHOWN: usize = 32;
/// A longer block is cut off.
const LONGEST_BLOCK: usize = 4000;

enum Block {
    Code(String),
    Text(String),
}

pub(super) fn hover(session: &mut Session, params: &Value) -> Reply {
    let (view, offset) = session.spot(params)?;
    let unit = &*view.unit;
    let found = match (unit.meanings_at(view.file, offset), included_at(&view, offset)) {
        (Some((place, meanings)), _) => Some((place, of_definition(session, unit, place, meanings[0]))),
        (_, Some((place, file))) => Some((place, vec![Block::Text(unit.files[file].path.clone())])),
        _ => of_builtin(session, &view, offset),
    };
    let Some((place, blocks)) = found else { return Ok(Value::Null) };
    let has_markdown = session.client.has_markdown;
    let shown: Vec<String> = blocks.iter().map(|block| show(block, unit.recipe.language, has_markdown)).collect();
    let contents = json!({ "kind": if has_markdown { "markdown" } else { "plaintext" }, "value": shown.join("\n\n") });
    Ok(json!({ "contents": contents, "range": session.range(unit, place) }))
}

fn show(block: &Block, language: Language, has_markdown: bool) -> String {
    let (text, tag) = match block {
        Block::Code(text) => (text, language.extension()),
        Block::Text(text) => (text, "text"),
    };
    let is_hidden = |it: char| {
        it.is_control() && !matches!(it, '\n' | '\t') || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let (kept, cut) = text.split_at(text.floor_char_boundary(LONGEST_BLOCK));
    let text = kept.replace(is_hidden, "\u{fffd}") + if cut.is_empty() { "" } else { "…" };
    let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    if has_markdown { format!("{fence}{tag}\n{text}\n{fence}") } else { text }
}

/// The head of a declaration, in the source's language.
pub(super) fn declaration(unit: &Unit, id: DefinitionId) -> String {
    let (definition, name) = (unit.definition(id), unit.name(id));
    let detail = &definition.detail;
    let head = match (definition.kind, unit.recipe.language) {
        (DefinitionKind::Function | DefinitionKind::Macro | DefinitionKind::Type, _) => detail.clone(),
        _ if detail.is_empty() => name.into(),
        (_, Language::Ir) if detail.contains(name) => detail.clone(),
        (_, Language::Wgsl | Language::Ir) => format!("{name}: {detail}"),
        (kind, _) => {
            let (element, sizes) =
                detail.split_at(detail.find('[').filter(|_| detail.ends_with(']')).unwrap_or(detail.len()));
            format!("{}{element} {name}{sizes}", if kind == DefinitionKind::Constant { "const " } else { "" })
        }
    };
    definition.value.as_ref().map_or(head.clone(), |value| format!("{head} = {value}"))
}

pub(super) fn members_of(unit: &Unit, id: DefinitionId) -> impl Iterator<Item = DefinitionId> {
    let members = unit
        .index
        .definitions
        .entries()
        .filter(move |(_, it)| it.parent == Some(id) && it.kind == DefinitionKind::Member);
    members.map(|(member, _)| member)
}

fn of_definition(session: &Session, unit: &Unit, place: Place, id: DefinitionId) -> Vec<Block> {
    let (definition, members) = (unit.definition(id), members_of(unit, id).collect::<Vec<_>>());
    let mut code = declaration(unit, id);
    if !members.is_empty() {
        let end = if matches!(unit.recipe.language, Language::Glsl | Language::Hlsl) { ';' } else { ',' };
        let lines =
            members.iter().take(MEMBERS_SHOWN).map(|&member| format!("    {}{end}\n", declaration(unit, member)));
        let (head, remark) = code.split_at(code.find(" //").unwrap_or(code.len()));
        let more = if members.len() > MEMBERS_SHOWN { "    …\n" } else { "" };
        code = format!("{head} {{{remark}\n{}{more}}}", lines.collect::<String>());
    }
    let mut blocks = vec![Block::Code(code)];
    if definition.kind == DefinitionKind::Macro {
        blocks.extend(answer(session, unit, place).map(|expansion| Block::Code(format!("// expands to\n{expansion}"))));
    }
    let facts = facts(session, unit, id, members.last().copied());
    blocks.extend((!facts.is_empty()).then(|| Block::Text(facts.join("\n"))));
    let comments =
        [definition.span, definition.body].into_iter().filter_map(|span| comment(unit, unit.expanded(span)?));
    blocks.extend(comments.take(1).map(Block::Text));
    blocks
}

/// What the reader says of the call whose name is at a place.
fn answer(session: &Session, unit: &Unit, place: Place) -> Option<String> {
    let manner = Manner { focus: unit.span(place), ..unit.manner };
    Unit::read(unit.recipe.clone(), &session.workspace.buffers, manner).index.answer
}

fn facts(session: &Session, unit: &Unit, id: DefinitionId, last_member: Option<DefinitionId>) -> Vec<String> {
    let (all, definition) = (unit.facts(&session.workspace.buffers), unit.definition(id));
    let is_whole = |fact: &&Fact| matches!(fact, Fact::Bytes { offset: None, .. });
    let own = all.of(definition.span);
    // Where a buffer is wrapped in a block, the block's one member has the variable's span.
    let is_buffer =
        own.iter().any(|fact| matches!(fact, Fact::Number { owner: Some(owner), .. } if owner == unit.name(id)));
    let own = own.iter().filter(|fact| !is_whole(fact) && (!is_buffer || matches!(fact, Fact::Number { .. })));
    let whole = last_member.into_iter().flat_map(|member| all.of(unit.definition(member).span)).filter(is_whole);
    let line = |fact: &Fact| match fact {
        Fact::Bytes { offset, size, align, stride, padding, within, is_supposed } => {
            let part =
                |name, number: Option<u32>| number.map(|number| format!("{name} {number}, ")).unwrap_or_default();
            let (offset, stride) = (part("offset", *offset), part("stride", *stride));
            let within = if *is_supposed { format!("as in {within}") } else { format!("in {within}") };
            format!("{offset}size {size}, {stride}alignment {align}, padding {padding} ({within})")
        }
        Fact::Number { text, owner, space, is_automatic } => {
            let owner =
                owner.as_deref().filter(|&owner| owner != unit.name(id)).or(space.is_stage_io().then(|| space.name()));
            format!(
                "{}{text}{}",
                owner.map(|it| format!("{it}: ")).unwrap_or_default(),
                if *is_automatic { " (automatic)" } else { "" }
            )
        }
    };
    whole.chain(own).map(line).collect()
}

/// The comment on the lines just above a declaration or, failing that, the one at the end of its line.
pub(super) fn comment(unit: &Unit, place: Place) -> Option<String> {
    let (text, tokens) = (&unit.files[place.file].text, unit.files[place.file].tokens());
    let name = tokens.word_at(place.start)?;
    let (start, comments) = (tokens[tokens.declaration_start(name)].start, &tokens.comments);
    let starts_line = |offset| {
        text.slice(text.line(text.line_of(offset)).start..offset).trim_start_matches(['\u{feff}', ' ', '\t']).is_empty()
    };
    // What stands later on a line, as a parameter does, has no claim to the comments of that line.
    starts_line(start).then_some(())?;
    let (end, mut next) = (comments.partition_point(|it| it.end <= start), start);
    let above = comments[..end].iter().rev().take_while(|it| {
        let is_just_above =
            text.line_of(it.end) + 1 == text.line_of(next) && text.slice(it.end..next).trim().is_empty();
        next = it.start;
        is_just_above && starts_line(it.start)
    });
    let chosen = match above.count() {
        0 => std::slice::from_ref(
            comments[end..]
                .iter()
                .find(|it| it.start > place.start)
                .filter(|it| text.line_of(it.start) == text.line_of(place.start))?,
        ),
        count => &comments[end - count..end],
    };
    let lines = chosen.iter().flat_map(|it| {
        let whole = text.slice(it.clone());
        let inner = whole.strip_prefix("/*").map_or(whole, |inner| inner.strip_suffix("*/").unwrap_or(inner));
        inner
            .lines()
            .map(|line| line.trim().trim_start_matches(['/', '*', '!']))
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
    });
    Some(lines.collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()).filter(|comment| !comment.is_empty())
}

fn of_builtin(session: &Session, View { unit, file }: &View, offset: u32) -> Option<(Place, Vec<Block>)> {
    let tokens = unit.files[*file].tokens();
    let at = tokens.word_at(offset).filter(|&at| matches!(tokens[at].line, Line::Code | Line::Define))?;
    let is_in_vk = at >= 4 && tokens.spelling(at - 3) == "vk" && tokens.spelling(at - 4) == "[";
    let (place, name) = (
        Place::new(*file, tokens[at].range()),
        format!("{}{}", if is_in_vk { "vk::" } else { "" }, tokens.spelling(at)),
    );
    let is_call = unit.words_named(&name).any(|word| matches!(word.kind, WordKind::Function | WordKind::Method));
    // GLSL's `length` of an array is not that of a vector.
    (!is_call || !tokens.follows(at, ".") || unit.recipe.language == Language::Hlsl).then_some(())?;
    // A member may have the name of a function.
    (!is_call || matches!(tokens.spelling(at + 1), "(" | "<")).then_some(())?;
    let mut signatures = unit.index.vocabulary.as_ref()?.signatures(&name, SIGNATURES_SHOWN + 1);
    let chosen = is_call.then(|| answer(session, unit, place)).flatten();
    if signatures.len() > SIGNATURES_SHOWN || chosen.is_some() && unit.recipe.language == Language::Glsl {
        signatures.truncate(if chosen.is_some() { 0 } else { SIGNATURES_SHOWN });
    }
    let blocks = chosen.into_iter().chain((!signatures.is_empty()).then(|| signatures.join("\n")));
    Some((place, blocks.map(Block::Code).collect::<Vec<_>>())).filter(|(_, blocks)| !blocks.is_empty())
}
