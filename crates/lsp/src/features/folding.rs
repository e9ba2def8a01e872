//! What can be folded: brackets, the branches of `#if`, runs of comments and runs of includes.

use serde_json::{Value, json};

use shadewright_base::CompactSort;

use crate::analysis::{Line, TokenKind};
use crate::protocol::{Reply, Session};

pub(super) fn ranges(session: &mut Session, params: &Value) -> Reply {
    let view = session.view(params)?;
    let (text, tokens) = (&view.file().text, view.file().tokens());
    // The first and last lines, and the kind. The line of a closing bracket or directive stays in sight.
    let mut folds: Vec<(u32, u32, Option<&str>)> = Vec::new();
    let (mut braces, mut parentheses, mut branches, mut includes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let line = text.line_of(token.start);
        let mut close =
            |open: &mut Vec<u32>, kind| folds.extend(open.pop().map(|first| (first, line.saturating_sub(1), kind)));
        match token.kind {
            TokenKind::Mark(b'{') => braces.push(line),
            TokenKind::Mark(b'(') => parentheses.push(line),
            TokenKind::Mark(b'}') => close(&mut braces, None),
            TokenKind::Mark(b')') => close(&mut parentheses, None),
            TokenKind::Directive if token.line == Line::Include => includes.push((line, line)),
            TokenKind::Directive => {
                let name = tokens.spelling(at)[1..].trim_start();
                if matches!(name, "elif" | "else" | "endif") {
                    close(&mut branches, Some("region"));
                }
                branches.extend(matches!(name, "if" | "ifdef" | "ifndef" | "elif" | "else").then_some(line));
            }
            _ => {}
        }
    }
    let starts_line = |offset| text.slice(text.line(text.line_of(offset)).start..offset).trim_start().is_empty();
    let comments = tokens
        .comments
        .iter()
        .filter(|it| starts_line(it.start))
        .map(|it| (text.line_of(it.start), text.line_of(it.end)));
    for (lines, kind) in [(comments.collect(), "comment"), (includes, "imports")] {
        let runs = lines.chunk_by(|one, next| one.1 + 1 == next.0);
        folds.extend(runs.map(|run| (run[0].0, run[run.len() - 1].1, Some(kind))));
    }
    folds.retain(|&(first, last, _)| first < last);
    folds.compact_sort();
    let to_json = |(first, last, kind): (u32, u32, Option<&str>)| match kind {
        Some(kind) => json!({ "startLine": first, "endLine": last, "kind": kind }),
        None => json!({ "startLine": first, "endLine": last }),
    };
    Ok(folds.into_iter().map(to_json).collect())
}
