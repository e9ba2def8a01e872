//! What all the data files share: comments, gate lines and braces.

/// Each row, with the gate that it stands under.
pub(crate) fn rows(text: &str) -> Vec<(&str, &str)> {
    let mut gate = "";
    let mut rows = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix('@') {
            Some(words) => gate = words,
            None => rows.push((gate, line)),
        }
    }
    rows
}

/// Every way to choose from the braces, with `$1` and so on replaced by the choices.
pub(crate) fn expand(text: &str) -> Vec<String> {
    expand_from(text, 1)
}

fn expand_from(text: &str, group: u32) -> Vec<String> {
    let Some((before, rest)) = text.split_once('{') else { return vec![text.into()] };
    let (choices, after) = rest.split_once('}').unwrap_or_else(|| panic!("open brace in `{text}`"));
    let chosen = |choice| format!("{before}{choice}{after}").replace(&format!("${group}"), choice);
    choices.split(',').flat_map(|choice| expand_from(&chosen(choice), group + 1)).collect()
}

/// The words of a row, each with its braces expanded.
pub(crate) fn words(text: &str) -> Vec<String> {
    text.split_whitespace().flat_map(expand).collect()
}

pub(crate) fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
