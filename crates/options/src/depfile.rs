//! Dependency files, in the syntax that Make and Ninja share.

/// The line that says which files `target` was made from, or why there can be none.
pub fn rule(target: &str, dependencies: &[String]) -> Result<String, String> {
    // In a target, `%` would make this a pattern.
    let escaped = escape(target).filter(|_| !target.contains('%')).ok_or_else(|| unspellable(target))?;
    Ok(format!("{escaped}:{}", prerequisites(dependencies)?))
}

/// The rest of a rule's line, after its colon.
pub fn prerequisites(dependencies: &[String]) -> Result<String, String> {
    let mut line = String::new();
    for path in dependencies {
        line.push(' ');
        line += &escape(path).ok_or_else(|| unspellable(path))?;
    }
    Ok(line + "\n")
}

fn unspellable(path: &str) -> String {
    format!("a dependency file cannot name `{path}`: Make or Ninja would not read it as a path")
}

/// `None` if the path holds what Make takes for a recipe, an assignment or a pattern, with no escape that Ninja knows.
fn escape(path: &str) -> Option<String> {
    let mut escaped = String::with_capacity(path.len());
    let mut backslashes = 0;
    for (offset, c) in path.char_indices() {
        match c {
            ';' | '=' | '|' | '*' | '?' | char::REPLACEMENT_CHARACTER => return None,
            _ if c.is_control() => return None,
            ':' if cfg!(windows) && offset == 1 => {}
            ' ' => escaped.extend(std::iter::repeat_n('\\', backslashes + 1)),
            '#' | ':' if backslashes > 0 => return None,
            '#' | ':' => escaped.push('\\'),
            '$' => escaped.push('$'),
            _ => {}
        }
        escaped.push(c);
        backslashes = if c == '\\' { backslashes + 1 } else { 0 };
    }
    (backslashes == 0).then_some(escaped)
}

#[cfg(test)]
mod tests {
    use super::rule;

    #[test]
    fn special_characters_are_escaped() {
        let paths = ["a b.glsl", "#c:d", "$(shell e)", r"f\ g"].map(String::from);
        assert_eq!(rule("out put", &paths).unwrap(), "out\\ put: a\\ b.glsl \\#c\\:d $$(shell\\ e) f\\\\\\ g\n");
    }

    #[test]
    fn what_cannot_be_escaped_is_refused() {
        for path in ["a;b", "a=b", "a\nb:", "a|b", "*.h", "a\\"] {
            assert!(rule("out", &[path.into()]).is_err(), "{path}");
        }
        assert!(rule("%.spv", &[]).is_err());
    }
}
