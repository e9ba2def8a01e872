//! Breaks long lines, where their expressions hold together least.

const WIDTH: usize = 120;
/// A break before this column would leave too much of its line empty.
const EARLIEST: usize = 40;
const CONTINUATION: &str = "        ";

/// What a line may go on with, from the loosest.
const OPERATORS: [&[&str]; 6] = [
    &["? ", ": "],
    &["|| "],
    &["&& "],
    &["| ", "^ ", "& ", "== ", "!= ", "< ", "<= ", "> ", ">= ", "<< ", ">> "],
    &["+ ", "- "],
    &["* ", "/ ", "% "],
];

/// A space that can end a line.
#[derive(Clone, Copy)]
struct Break {
    at: usize,
    /// Its depth in brackets, and how tightly it binds there.
    cost: (u32, usize),
}

/// The text with its long lines broken at spaces. Directives, comment lines and strings stay whole.
pub fn wrap_lines(text: String) -> String {
    if text.split('\n').all(|line| line.len() <= WIDTH) {
        return text;
    }
    let mut out = String::with_capacity(text.len() + text.len() / 8);
    for line in text.split_inclusive('\n') {
        let code = line.trim_start_matches(' ');
        if line.len() <= WIDTH + 1 || code.starts_with(['#', '/']) {
            out.push_str(line);
        } else {
            wrap(&line[..line.len() - code.len()], code, &mut out);
        }
    }
    out
}

fn wrap(indent: &str, code: &str, out: &mut String) {
    let breaks = breaks_of(code);
    let (mut start, mut ahead, mut margin) = (0, &breaks[..], indent.len());
    out.push_str(indent);
    while margin < WIDTH - EARLIEST && margin + code[start..].trim_end().len() > WIDTH && !ahead.is_empty() {
        let before = |column: usize| ahead.partition_point(|it| margin + it.at - start <= column);
        // If none lies in the best part of the line, the nearest will do.
        let end = before(WIDTH).max(1);
        let chosen = (before(EARLIEST).min(end - 1)..end).rev().min_by_key(|&index| ahead[index].cost).unwrap_or(0);
        out.extend([&code[start..ahead[chosen].at], "\n", indent, CONTINUATION]);
        (start, ahead, margin) = (ahead[chosen].at + 1, &ahead[chosen + 1..], indent.len() + CONTINUATION.len());
    }
    out.push_str(&code[start..]);
}

fn breaks_of(code: &str) -> Vec<Break> {
    let (mut breaks, mut depth, mut in_choice) = (Vec::new(), 0u32, false);
    for (at, byte) in code.bytes().enumerate() {
        match byte {
            b'"' => break,
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b'?' => in_choice = true,
            b' ' if code[..at].ends_with([',', ';']) => breaks.push(Break { at, cost: (depth, 0) }),
            b' ' if code[..at].ends_with(" =") => breaks.push(Break { at, cost: (depth, OPERATORS.len() + 1) }),
            // Any other colon leads to a semantic or a register.
            b' ' if in_choice || !code[at..].starts_with(" :") => {
                let rank = OPERATORS.iter().position(|signs| signs.iter().any(|sign| code[at + 1..].starts_with(sign)));
                breaks.extend(rank.map(|rank| Break { at, cost: (depth, rank + 1) }));
            }
            _ => {}
        }
    }
    breaks
}

#[cfg(test)]
mod tests {
    use super::wrap_lines;

    #[test]
    fn a_line_breaks_outside_brackets_and_before_its_loosest_operator() {
        let term = "first_of_the_factors * f(an_argument + another, the_last)";
        let text = format!("{{\n    x = {term} + {term} - {term};\n}}\n");
        let more = "\n            ";
        assert_eq!(wrap_lines(text), format!("{{\n    x = {term}{more}+ {term}{more}- {term};\n}}\n"));
    }

    #[test]
    fn directives_strings_and_long_names_stay_whole() {
        let words = "one, two + three ".repeat(10);
        for text in [format!("#define {words}\n"), format!("f(\"{words}\");\n"), format!("{};\n", "n".repeat(200))] {
            assert_eq!(wrap_lines(text.clone()), text);
        }
    }
}
