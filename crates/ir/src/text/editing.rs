//! What an editor shows of the IR: the words of the text form, and the values of constants in any language.

use std::fmt::Write;

use shadewright_base::index::{Vocabulary, Word, WordKind};

use crate::{Const, ConstKind, Module, Op, Scalar, Space, Value};

/// A value is cut off after about so many bytes.
const LONGEST_VALUE: usize = 200;

/// The numbers of a constant, or of a specialization constant's default, with parentheses around those of each composite.
pub fn show_value(module: &Module, value: Value) -> Option<String> {
    let mut text = String::new();
    show(module, module.default_value(value)?, &mut text)?;
    Some(text)
}

fn show(module: &Module, constant: Const, text: &mut String) -> Option<()> {
    match module.constants.kind(constant) {
        ConstKind::Scalar(number) => match number.scalar {
            Scalar::Bool => write!(text, "{}", number.integer() != 0),
            Scalar::F64 => write!(text, "{:?}", number.float()),
            Scalar::F16 | Scalar::F32 => write!(text, "{:?}", number.float() as f32),
            _ => write!(text, "{}", number.integer()),
        }
        .ok()?,
        ConstKind::Composite(parts) => {
            text.push('(');
            for (position, &part) in parts.iter().enumerate() {
                text.push_str(if position == 0 { "" } else { ", " });
                if text.len() > LONGEST_VALUE {
                    text.push('…');
                    break;
                }
                show(module, part, text)?;
            }
            text.push(')');
        }
        ConstKind::Zero => text.push_str("(0, …)"),
        ConstKind::Undefined => return None,
    }
    Some(())
}

#[derive(Debug)]
pub(super) struct TextVocabulary;

impl Vocabulary for TextVocabulary {
    fn words(&self) -> Vec<Word> {
        let keywords = super::parse::keywords().chain(Space::ALL.iter().map(|space| space.name()));
        let types = Scalar::ALL.iter().map(|scalar| Word::plain(scalar.name(), WordKind::Type));
        let operations = Op::ALL.iter().map(|op| Word::plain(op.name(), WordKind::Function));
        keywords.map(|word| Word::plain(word, WordKind::Keyword)).chain(types).chain(operations).collect()
    }

    fn signatures(&self, _: &str, _: usize) -> Vec<String> {
        Vec::new()
    }
}
