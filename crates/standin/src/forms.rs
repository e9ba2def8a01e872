//! The forms in which the tools write a module: as it is, or as numbers for a C compiler.

use shadewright::Output;

const BANNER: &str = concat!("// Written by Shadewright ", env!("CARGO_PKG_VERSION"));

#[derive(Clone)]
pub(crate) enum Form {
    /// Binary SPIR-V, or preprocessed text.
    Plain,
    /// glslc's `-mfmt=num`.
    Numbers,
    /// glslc's `-mfmt=c`.
    Initializer,
    /// glslang's `-x`.
    IndentedNumbers,
    /// glslang's `--vn`, with the array's name.
    WordArray(String),
    /// dxc's `-Fh`, likewise.
    ByteArray(String),
}

impl Form {
    pub(crate) fn spell(&self, output: &Output) -> Vec<u8> {
        let Some(words) = output.words() else { return output.to_bytes() };
        let rows = |length, indent| table(words.iter().map(|word| format!("{word:#010x}")), length, ",", indent);
        match self {
            Self::Plain => return output.to_bytes(),
            Self::Numbers => format!("{}\n", rows(4, "")),
            Self::Initializer => format!("{{{}}}\n", rows(4, "")),
            Self::IndentedNumbers => format!("\t{BANNER}\n{}\n", rows(8, "\t")),
            Self::WordArray(name) => {
                format!("\t{BANNER}\n\t #pragma once\nconst uint32_t {name}[] = {{\n{}\n}};\n", rows(8, "\t"))
            }
            Self::ByteArray(name) => {
                let bytes = table(output.to_bytes().iter().map(|byte| format!("{byte:#04x}")), 12, ", ", "  ");
                format!("{BANNER}\n\nconst unsigned char {name}[] = {{\n{bytes}\n}};\n")
            }
        }
        .into()
    }
}

/// Rows of `length` numbers, with no comma or line end after the last.
fn table(numbers: impl Iterator<Item = String>, length: usize, separator: &str, indent: &str) -> String {
    let numbers: Vec<String> = numbers.collect();
    numbers.chunks(length).map(|row| format!("{indent}{}", row.join(separator))).collect::<Vec<_>>().join(",\n")
}
