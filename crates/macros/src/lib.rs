//! [`include_shader!`] compiles a shader with [Shadewright](shadewright) while your crate is built.

#![warn(missing_docs)]

use std::path::{self, Path};
use std::{env, fmt::Write};

use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};
use shadewright::{DiskFiles, Files, Output, Style};
use shadewright_options::library_path;

/// Compiles a shader, and gives its SPIR-V as a `&'static [u32]` or, for another target, its text as a `&'static str`.
///
/// The first argument is the file. The others are flags of `shadewright compile` for reading and writing. The file and
/// the folders of `-I` start at the folder of your `Cargo.toml`.
///
/// ```
/// use shadewright_macros::include_shader;
///
/// const SPIRV: &[u32] = include_shader!("tests/shaders/fill.comp", "-DVALUE=7", "-O");
/// const WGSL: &str = include_shader!("tests/shaders/fill.comp", "-DVALUE=7", "--to=wgsl");
/// assert_eq!(SPIRV[0], 0x0723_0203);
/// assert!(WGSL.contains("@compute"));
/// ```
///
/// Your crate is built again when the shader, or a file that it includes, has changed. An error in the shader is an error
/// of the build, and shows the shader's line. A warning comes as Rust's `deprecated` lint, the only one that a macro can
/// raise.
#[proc_macro]
pub fn include_shader(input: TokenStream) -> TokenStream {
    let (code, span) = match arguments(input) {
        Ok((arguments, span)) => (compile(&arguments).map(|output| expression(&output)), span),
        Err(span) => (Err("expected a file and then flags, each a string literal".into()), span),
    };
    let code = code.unwrap_or_else(|message| format!("::core::compile_error!({})", Literal::string(&message)));
    placed(code.parse().expect("the code has only literals from outside"), span)
}

/// The strings, and the place of the first; or the place of a mistake.
fn arguments(input: TokenStream) -> Result<(Vec<String>, Span), Span> {
    let (mut strings, mut first) = (Vec::new(), None);
    for (position, token) in input.into_iter().map(unwrapped).enumerate() {
        first.get_or_insert(token.span());
        match &token {
            TokenTree::Punct(comma) if position % 2 == 1 && *comma == ',' => {}
            _ if position % 2 == 0
                && let Ok(string) = litrs::StringLit::try_from(&token) =>
            {
                strings.push(string.value().into())
            }
            _ => return Err(token.span()),
        }
    }
    Ok((strings, first.ok_or_else(Span::call_site)?))
}

/// What another macro passes on comes in unseen brackets.
fn unwrapped(token: TokenTree) -> TokenTree {
    let TokenTree::Group(group) = &token else { return token };
    match <[TokenTree; 1]>::try_from(group.stream().into_iter().collect::<Vec<_>>()) {
        Ok([only]) if group.delimiter() == Delimiter::None => unwrapped(only),
        _ => token,
    }
}

fn compile(arguments: &[String]) -> Result<Output, String> {
    let flags: Vec<&str> = arguments[1..].iter().map(String::as_str).collect();
    let (mut reading, target) = shadewright_options::parse(&flags)?;
    let package = env::var_os("CARGO_MANIFEST_DIR").ok_or("`CARGO_MANIFEST_DIR` is not set; build with Cargo")?;
    // Paths start where the compiler runs, as its own do, so that debug information does not tell where the checkout is.
    let package = Path::new(&package);
    let package = env::current_dir().ok().and_then(|here| package.strip_prefix(here).ok()).unwrap_or(package);
    let in_package = |path: &str| library_path(&package.join(path)).into_owned();
    reading.include_folders.iter_mut().for_each(|folder| *folder = in_package(folder));

    let (path, files) = (in_package(&arguments[0]), DiskFiles::new());
    let code = files.read(&path).map_err(|error| format!("cannot read `{path}`: {error}"))?;
    shadewright::compile(&reading.source(&path, &code, &files), &target).map_err(|error| {
        let text = error.to_string();
        text.strip_prefix("error: ").map_or_else(|| format!("the shader is in error\n{text}"), String::from)
    })
}

fn expression(output: &Output) -> String {
    let mut code = String::from("{");
    for file in output.dependencies() {
        // This makes Cargo watch the file. The bytes do not reach the program.
        let whole = path::absolute(file).map_or_else(|_| file.clone(), |path| path.to_string_lossy().into());
        let _ = write!(code, "const _: &[u8] = ::core::include_bytes!({});", Literal::string(&whole));
    }
    for warning in output.warnings() {
        let note = Literal::string(&warning.render(Style::Short));
        let _ = write!(code, "const _: () = {{ #[deprecated(note = {note})] const SHADER: () = (); SHADER }};");
    }
    let _ = match output.words() {
        Some(words) => write!(code, "const WORDS: &[u32] = &{words:?}; WORDS"),
        None => write!(code, "{}", Literal::string(output.text().unwrap_or_default())),
    };
    code + "}"
}

/// Makes Rust show errors and warnings at the file's name, and lets its lints pass over the rest.
fn placed(code: TokenStream, span: Span) -> TokenStream {
    let place = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), placed(group.stream(), span)).into();
        }
        token.set_span(token.span().located_at(span));
        token
    };
    code.into_iter().map(place).collect()
}
