//! The preprocessor alone. The second half of an input is also a header, under the name `a.h`.

#![no_main]

use shadewright_base::{Diagnostics, Index, Interner, MemoryFiles, Sources, decode};
use shadewright_front::TokenKind;
use shadewright_front::preprocess::{Context, Dialect, Directive, Input, preprocess};

struct Language {
    is_strict: bool,
}

impl Dialect for Language {
    fn directive(&mut self, directive: Directive<'_>) -> bool {
        matches!(directive.name, "version" | "extension" | "pragma")
    }

    fn predefined(&self, name: &str) -> Option<i64> {
        (name == "__VERSION__").then_some(450)
    }

    fn reserved_macro(&self, name: &str) -> Option<&'static str> {
        name.starts_with("GL_").then_some("it is reserved")
    }

    fn line_names_next_line(&self) -> bool {
        self.is_strict
    }

    fn is_strict(&self) -> bool {
        self.is_strict
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = MemoryFiles::default();
    files.0.insert("a.h".into(), bytes[bytes.len() / 2..].into());
    let defines = [("F(x)".into(), "x ## x".into())];
    let input = Input { path: "input", text: &decode(bytes), defines: &defines, include_folders: &[], files: &files };
    let (mut names, mut sources, mut diagnostics, mut index) = <(Interner, Sources, Diagnostics, Index)>::default();
    let context =
        Context { names: &mut names, sources: &mut sources, diagnostics: &mut diagnostics, index: Some(&mut index) };
    let output = preprocess(&input, &mut Language { is_strict: bytes.len().is_multiple_of(2) }, context);
    assert_eq!(output.tokens.last().map(|token| token.kind), Some(TokenKind::End));
    assert!(output.is_complete || diagnostics.has_errors());
    let places = output.tokens.iter().take(256).map(|token| token.span);
    for span in places.chain(diagnostics.as_slice().iter().map(|it| it.span)).filter(|span| !span.is_none()) {
        assert!(sources.position(span).is_some(), "each token and message has a place");
        _ = (sources.text(span), sources.frames(span).count());
    }
});
shadewright_fuzz::mutate_with!(shadewright_fuzz::text::mutate);
