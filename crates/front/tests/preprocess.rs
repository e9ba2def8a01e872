//! The preprocessor, text in and text out.

use expect_test::expect;
use shadewright_base::{Diagnostics, Index, Interner, MemoryFiles, Sources, limits};
use shadewright_front::TokenKind;
use shadewright_front::preprocess::{Context, Dialect, Directive, Input, Output, preprocess};

/// Knows `#version` and `#pragma`, and logs them.
#[derive(Default)]
struct Language {
    version: i64,
    log: Vec<String>,
}

impl Dialect for Language {
    fn directive(&mut self, directive: Directive<'_>) -> bool {
        let Directive { name, position, is_first, .. } = directive;
        let words: Vec<_> = directive.arguments.iter().map(|token| token.text(directive.names)).collect();
        self.log.push(format!("{name} {} at {position}, first: {is_first}", words.join(" ")));
        if name == "version" {
            self.version = words[0].parse().unwrap();
        }
        matches!(name, "version" | "pragma")
    }

    fn predefined(&self, name: &str) -> Option<i64> {
        (name == "__VERSION__").then_some(self.version)
    }

    fn reserved_macro(&self, name: &str) -> Option<&'static str> {
        name.starts_with("GL_").then_some("it is reserved")
    }

    fn line_names_next_line(&self) -> bool {
        self.version != 140
    }
}

struct Run {
    output: Output,
    language: Language,
    names: Interner,
    sources: Sources,
    diagnostics: Diagnostics,
    index: Index,
}

impl Run {
    fn new(text: &str, files: &MemoryFiles, defines: &[(&str, &str)]) -> Self {
        let defines: Vec<_> = defines.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let input = Input { path: "src/main", text, defines: &defines, include_folders: &["lib".into()], files };
        let (mut language, mut names, mut sources, mut diagnostics, mut index) =
            <(Language, Interner, Sources, Diagnostics, Index)>::default();
        let context = Context {
            names: &mut names,
            sources: &mut sources,
            diagnostics: &mut diagnostics,
            index: Some(&mut index),
        };
        let output = preprocess(&input, &mut language, context);
        assert_eq!(output.tokens.last().unwrap().kind, TokenKind::End);
        Self { output, language, names, sources, diagnostics, index }
    }

    /// The tokens, unless there was a fatal error, and then a line for each diagnostic.
    fn text(&self) -> String {
        let words = self.output.tokens.iter().map(|token| token.text(&self.names));
        let mut text: String = if self.output.is_complete {
            words.collect::<Vec<_>>().join(" ").trim_end().into()
        } else {
            "fatal".into()
        };
        for diagnostic in self.diagnostics.as_slice() {
            let at = self.sources.position(diagnostic.span).unwrap();
            text += &format!("\n{}:{} {:?}: {}", at.line, at.column, diagnostic.severity, diagnostic.message);
        }
        text
    }

    fn paths(&self) -> Vec<&str> {
        self.sources.files.iter().map(|file| file.path.as_str()).collect()
    }
}

fn run(text: &str) -> Run {
    Run::new(text, &MemoryFiles::default(), &[])
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(run(text).text(), expected, "{text:?}");
}

#[track_caller]
fn check_says(run: &Run, words: &str) {
    let [only] = run.diagnostics.as_slice() else { panic!("not one diagnostic: {:?}", run.diagnostics) };
    assert!(format!("{only:?}").contains(words), "{only:?}");
}

#[test]
fn tokens_are_as_long_as_they_can_be() {
    check("a+++b<<=c>>=d^^e...f..g::h", "a ++ + b <<= c >>= d ^^ e ... f . . g :: h");
    check(
        "1e+5 0xE+1 1.0.xx 1..x .5f 2u.x 0x1.8p-3 1.e-2lf",
        "1e+5 0xE + 1 1.0 . xx 1. . x .5f 2u . x 0x1.8p-3 1.e-2lf",
    );
    check(r#""a\"//b" "\\" c"#, r#""a\"//b" "\\" c"#);
    check("\u{FEFF}a/*/ é\0 */b/c // d\r\x1A\x1A\n", "a b / c");
}

#[test]
fn a_splice_may_stand_anywhere_with_any_line_end() {
    let text = "#define F(a, ...) a##1 \"é\\\"\" __VA_ARGS__\n#if 0\n\"/*\" /*\n#else*/\n#else\nF(long_name, 1e+5) /* c */ <<= .5\n#endif";
    let expected = "long_name1 \"é\\\"\" 1e+5 <<= .5";
    for line_end in ["\n", "\r\n", "\r"] {
        let splice = format!("\\{line_end}");
        for (at, _) in text.char_indices() {
            let (before, after) = (text[..at].replace('\n', line_end), text[at..].replace('\n', line_end));
            check(&format!("{before}{splice}{after}"), expected);
        }
    }
}

#[test]
fn a_comment_that_swallows_a_line_is_pointed_out_in_live_code() {
    check("a // \\\nb\nc", "a c\n1:6 Warning: this comment ends in a backslash, so the next line is part of it");
    check_says(&run("// \u{FFFD}\\\r\nb"), "Shift-JIS");
    check("#if 0\n// \\\n#endif\n#endif\nc", "c");
}

#[test]
fn expansions_are_rescanned_as_in_c() {
    check("#define a a b\n#define b a\na b", "a a a b");
    check("#define f(x) x*g\n#define g(x) f(x)\nf(2)(9)", "2 * 9 * g");
    check("#define F(x) [x]\n#define N F\nN\n(1) N; F(F(F))(2)", "[ 1 ] F ; [ [ F ] ] ( 2 )");
    check("#define I(x) x\n#define S I(S) 1\nI(I(S))", "S 1");
    check("#define I(x) x\n#define O I(O\nO)", "O");
    check("#define E\n#define F() 1\n#define I(x) x\nF E () I(F E ())", "F ( ) 1");
    check("#define F (x) x\nF", "( x ) x");
    check("#define H #\nH define X\nX", "# define X X");
    check("#define F(x) x\nF\n#define G 1\nG", "F 1");
}

#[test]
fn arguments_may_hold_brackets_lines_and_directives() {
    check("#define F(a, b) b a\nF((1, 2),\n#if defined(F) && F(1, 1 +)\nyes\n#else\nno,\n#endif\n)", "yes ( 1 , 2 )");
    check("#define F(a) a a\nF(\n#undef F\n1) F(2)", "1 1 F ( 2 )");
    check("#define V(a, ...) a(__VA_ARGS__)\nV(f) V(f, 1, (2, 3))", "f ( ) f ( 1 , ( 2 , 3 ) )");
    check("#define V(a, ...) f(a, ##__VA_ARGS__)\nV(1) V(1, 2)", "f ( 1 ) f ( 1 , 2 )");
}

#[test]
fn pasting_and_quoting_take_arguments_unexpanded() {
    let macros = "#define C(a, b, c) [a##b##c]\n#define S(x) #x\n#define X(x) S(x)\n#define N 4\n#define N1 one\n";
    check(
        &format!("{macros}C(,,) C(a,,c) C(,,N) C(N,1,) C(<,<,=) C(1,.,5) C(a b,c d,e)"),
        "[ ] [ ac ] [ 4 ] [ one ] [ <<= ] [ 1.5 ] [ a bc de ]",
    );
    check(&format!("{macros}S( N  +\n\"a\\n\" ) X(a N) S()"), r#""N + \"a\\n\"" "a 4" """#);
}

#[test]
fn conditions_have_the_arithmetic_of_c() {
    for truth in [
        "1 + 2 * 3 == 7 && 7 / 2 == 3 && -7 % 2 == -1 && (6 & 3 | 8 ^ 1) == 11",
        "0x1F == 31 && 017 == 15 && 1u == 1U && 1 << 40 > 0",
        "-1 < 0 && -1 > 0u && -1 >> 70 == -1 && 1 << 64 == 0 && ~0u >> 63 == 1",
        "(-9223372036854775807 - 1) / -1 < 0 && 18446744073709551615 > 0",
        "1 || 1 / 0",
        "!(0 && 1 % 0) && (1 ? 2 : 1 / 0) == 2 && (0 ? 1 : 0 ? 2 : 3) >= 3",
        "!unknown && defined D && defined(__LINE__) && !defined unknown && D",
    ] {
        check(&format!("#define D defined(D)\n#if {truth}\nyes\n#else\nno\n#endif"), "yes");
    }
}

#[test]
fn one_branch_is_live_and_the_others_may_hold_anything() {
    check("#if 0\nit's \"open\n#bad\n#if (\n#else\n#endif\n#elif 1\na\n#elif 1/0\nb\n#else\nc\n#endif", "a");
    check("#\n#ifdef A\na\n /**/ # /**/ else\nb\n#endif\n#ifndef A\nc\n#endif", "b c");
}

#[test]
fn line_directives_renumber() {
    check(
        "__LINE__ __FILE__\n#define L __LINE__\n#line 2 * 5 7\nL __FILE__\n#line L \"a.x\"\nL __FILE__",
        "1 0 10 7 11 \"a.x\"",
    );
    check("#version 140\n#line 10\n__LINE__", "11");
    check("#define L __LINE__\n#define F(a) L a\nF(__LINE__\n\n)", "5 3");
    let run = run("#line 5 \"b\"\r\n  x");
    assert_eq!(run.sources.position(run.output.tokens[0].span).unwrap().to_string(), "b:5:3");
}

#[test]
fn the_language_gets_its_directives_and_predefines_lazily() {
    let text = "// A note.\n#version 450\n__VERSION__ F(A)\n#pragma A(1)\n#version 460\n__VERSION__";
    let run = Run::new(text, &MemoryFiles::default(), &[("F(x)", "x\n+"), ("B", "\\"), ("A", "2")]);
    assert_eq!(run.text(), "450 2 + 460");
    let log = ["version 450 at 0, first: true", "pragma A ( 1 ) at 3, first: false", "version 460 at 3, first: false"];
    assert_eq!(run.language.log, log);
    assert_eq!(run.paths(), ["src/main", "<command line>"]);
}

#[test]
fn mistakes_are_reported_one_each() {
    let text = [
        "#define A 1 + 2\n#define A 1  +  2\n#define A 3\n#define GL_X\n#undef __LINE__\n#define\n#define B(a, a)",
        "#define B(a\n#define B(a) #b\n#define B ##\n#define P(a, b) a##b\nP(+, -) P(x)\n#defin X\n#endif",
        "#if 1 / 0\n#elif 1.5\n#elif\n#elif G(1)\n#elif 1 = 1\n#elif defined(A\n#else x\n#else\n#endif",
        "#line -1\n#warning don't  go\n@ \u{A0} \u{201C} \u{202E} \"open",
    ];
    expect![[r#"
        + - xx
        3:9 Error: the macro `A` is redefined differently
        4:9 Error: cannot define `GL_X`: it is reserved
        5:8 Error: cannot undefine `__LINE__`: the preprocessor gives it its value
        6:8 Error: expected the name of a macro, found the end of the line
        7:14 Error: two parameters are named `a`
        8:12 Error: expected `,` or `)`, found the end of the line
        9:14 Error: `#` must be followed by a parameter
        10:11 Error: `##` needs a token on each side
        12:1 Error: pasting `+` and `-` does not make one token
        12:9 Error: the macro `P` takes 2 arguments, but is given 1
        13:2 Error: unknown directive `#defin`
        14:1 Error: this `#endif` has no `#if`
        15:7 Error: division by zero in a directive
        16:7 Error: `1.5` is not an integer, and the preprocessor has no other numbers
        17:6 Error: expected an expression, found the end of the line
        18:7 Error: `G` is not a macro that takes arguments
        19:9 Error: expected an operator, found `=`
        20:16 Error: expected `)`, found the end of the line
        21:7 Warning: extra tokens after `#else` are ignored
        22:1 Error: `#else` cannot follow `#else`
        24:7 Error: a number in `#line` must be from 0 to 2147483647
        25:1 Warning: #warning don't go
        26:1 Error: the character `@` cannot stand in code
        26:3 Error: a no-break space (U+00A0) cannot stand in code
        26:5 Error: the curly quote `“` (U+201C) cannot stand in code
        26:7 Error: an invisible character (U+202E) cannot stand in code
        26:9 Error: this string has no closing quote"#]]
    .assert_eq(&run(&text.join("\n")).text());
}

#[test]
fn fatal_errors_stop_the_run() {
    check("#error no  way\n@", "fatal\n1:1 Error: #error no way");
    check("a /* b", "fatal\n1:3 Error: this comment is never closed");
    check("#if 1\n#if 0\n#endif", "fatal\n1:1 Error: this conditional has no `#endif`");
    check("#define F(x)\nF(", "fatal\n2:1 Error: this call of the macro `F` has no closing `)`");
    check("#include \"x\"\n@", "fatal\n1:10 Error: cannot find the included file `x`");
    check_says(&run("#\0v\0e\0"), "UTF-16");
    check_says(&run("\u{FFFD}@\0"), "binary");
}

#[test]
fn includes_are_searched_from_the_nearest_folder() {
    let files = MemoryFiles::from([
        ("src/a", "src_a"),
        ("lib/a", "\u{FEFF}lib_a // No line end."),
        ("src/new/b", "#include \"a\"\n#include \"c\""),
        ("src/new/c", "new_c"),
        ("src/c", "src_c"),
        ("lib/Two", ""),
        ("lib/twO", ""),
    ]);
    let run = |text| Run::new(text, &files, &[]);
    assert_eq!(run("#include \"new\\b\"\n#include <a>\nx").text(), "src_a new_c lib_a x");
    assert_eq!(run("#define S(x) #x\n#define A <a>\n#include S(c)\n#include A").text(), "src_c lib_a");
    assert_eq!(run("#include \"NEW/C\"\n#include \"../Lib/A\"").paths(), ["src/main", "src/new/c", "lib/a"]);
    check_says(&run("#include <two>"), "`lib/Two`, `lib/twO`");
}

#[test]
fn guarded_files_are_read_once() {
    let files = MemoryFiles::from([
        ("src/once", "#pragma once\nonce"),
        ("src/guard", "// A note.\n#if !defined(G)\n#define G\nguard\n#endif\n"),
        ("src/tail", "#ifndef T\n#define T\n#endif\ntail"),
        ("src/else", "#ifndef E\n#define E\n#else\nagain\n#endif"),
    ]);
    let names = ["once", "./once", "x/../once", "ONCE", "guard", "guard", "tail", "tail", "else", "else", "main"];
    let text = names.map(|name| format!("#include \"{name}\"\n")).concat();
    let run = Run::new(&format!("#pragma once\n{text}#undef G\n#include \"guard\""), &files, &[]);
    assert_eq!(run.text(), "once guard tail tail again guard");
    assert_eq!(run.paths().iter().filter(|&&path| path == "src/guard").count(), 2);
}

#[test]
fn spans_and_the_index_lead_back_to_the_text() {
    let text = "#define F(x) x + 1\n#ifndef F\ndead\n#endif\nF(a)\n#undef F";
    let Run { output, sources, index, .. } = run(text);
    let texts: Vec<_> = output.tokens.iter().map(|token| sources.text(token.span).unwrap()).collect();
    assert_eq!(texts, ["a", "F(a)", "F(a)", ""]);
    assert_eq!(sources.spelt(output.tokens[1].span).unwrap().start as usize, text.find('+').unwrap());
    let definition = index.definition_at(&sources, "src/main", text.find("F(a)").unwrap() as u32).unwrap();
    assert_eq!(index.definitions[definition].detail, "#define F(x) x + 1");
    assert_eq!(index.uses_of(&sources, definition).len(), 3);
    assert_eq!(sources.text(index.skipped[0]), Some("dead\n"));
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

/// Macros `M1` to `M{count}`, in whose body `@` is the one before.
fn chain(first: &str, head: &str, body: &str, count: usize) -> String {
    let link = |at: usize| format!("#define M{}{head} {}\n", at + 1, body.replace('@', &format!("M{at}")));
    format!("#define M0{head} {first}\n{}M{count}{head}", (0..count).map(link).collect::<String>())
}

/// A test's thread has the 2 MiB of stack that the limits promise to fit.
#[test]
fn input_past_a_limit_is_refused() {
    let every_precedence = "1||1&&1|1^1&1==1<1<<1+1*(";
    for (text, limit) in [
        (chain("1", "", "@", 1000), limits::MACRO_DEPTH),
        (format!("#define I(x) x\n{}", chain("1", "", "I(@)", 1000)), limits::MACRO_DEPTH),
        (chain("", "", "@ @", 48), limits::TOKENS),
        (format!("#define T(x) x x\n{}", nested("T(", "x", ")", 48)), limits::TOKENS),
        (format!("#define I(x) x\n{}", nested("I(", "x", ")", 50_000)), limits::NESTING),
        (format!("#define C(x) x##x\n#define D(x) C(x)\n{}", nested("D(", "x", ")", 48)), limits::TOKEN_BYTES),
        (format!("#define S(x) #x\n#define D(x) S(x)\n{}", nested("D(", "x", ")", 48)), limits::STRING_BYTES),
        (nested("#if 1\n", "", "#endif\n", 1000), limits::NESTING),
        (format!("#if {}\n#endif", nested(every_precedence, "1", ")", 1000)), limits::NESTING),
        ("9".repeat(2000), limits::TOKEN_BYTES),
        ("#include \"main\"".into(), limits::INCLUDE_DEPTH),
    ] {
        check_says(&run(&text), &format!("the limit is {limit}"));
    }
    let doubling =
        |at| (format!("lib/{at}"), format!("#include <{}>\n", at + 1).repeat(2 * usize::from(at < 40)).into());
    let files = MemoryFiles((0..=40).map(doubling).collect());
    check_says(&Run::new("#include <0>", &files, &[]), &format!("the limit is {}", limits::INCLUDES));
    check(&format!("#define I(x) x\n{}", nested("I(", "x", ")", limits::NESTING)), "x");
}

#[test]
fn any_jumble_of_tokens_ends_with_valid_spans() {
    let parts: Vec<_> =
        "\n#define |\n#if |\n#elif |\n#else|\n#endif|\n#line |\n#undef |\n#include |\n|\r|\\\n|\\|A|B|A(|B(x,...)|x|\
        (|)|,|#|##|defined |__VA_ARGS__|__LINE__|__FILE__|1|.|\"|é|/|*|<|>| | "
            .split('|')
            .collect();
    let mut state = 1_u64;
    for _ in 0..20_000 {
        let mut pick = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            parts[(state >> 33) as usize % parts.len()]
        };
        let text = "#define B(x, ...) x##__VA_ARGS__ #x A\n".to_owned() + &(0..20).map(|_| pick()).collect::<String>();
        let run = run(&text);
        let errors = run.diagnostics.as_slice().iter().map(|diagnostic| diagnostic.span);
        let mut spans = run.output.tokens.iter().map(|token| token.span).chain(errors);
        assert!(spans.all(|span| run.sources.text(span).is_some()), "{text:?}");
    }
}
