//! Prints a plan as items of Rust.

use std::fmt::Write;

use super::names::Rules;
use super::plan::{Base, Plan, Record, Shape};
use crate::reflect::Scalar;

pub(super) const RULES: Rules = Rules { is_reserved, has_macros: false };

/// The keywords of every edition, and the names that the text relies on.
const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return self Self static struct super trait \
    true try type typeof unsafe unsized use virtual where while yield f32 f64 i8 i16 i32 i64 u8 u16 u32 u64 usize";

fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word == name)
}

pub(super) fn write(plan: &Plan, derives_bytemuck: bool) -> String {
    let mut text = String::from("// Written by Shadewright from a shader. Do not edit.\n");
    text += if plan.constants.is_empty() { "" } else { "\n" };
    plan.constants.iter().for_each(|(name, value)| _ = writeln!(text, "pub const {name}: u32 = {value};"));
    plan.records.iter().for_each(|it| record(plan, it, derives_bytemuck, &mut text));
    for (name, shape) in &plan.aliases {
        _ = writeln!(text, "\n#[allow(non_camel_case_types)]\npub type {name} = {};", type_name(plan, shape));
    }
    text
}

fn record(plan: &Plan, Record { name, size, fields }: &Record, derives_bytemuck: bool, text: &mut String) {
    let bytemuck = if derives_bytemuck { ", ::bytemuck::Pod, ::bytemuck::Zeroable" } else { "" };
    _ = writeln!(text, "\n#[repr(C)]\n#[derive(Clone, Copy, Debug, PartialEq{bytemuck})]");
    _ = writeln!(
        text,
        "#[allow(non_camel_case_types, non_snake_case, clippy::upper_case_acronyms)]\npub struct {name} {{"
    );
    fields.iter().for_each(|field| _ = writeln!(text, "    pub {}: {},", field.name, type_name(plan, &field.shape)));
    _ = writeln!(text, "}}\n\nimpl {name} {{\n    pub const ZERO: Self = Self {{");
    fields.iter().for_each(|field| _ = writeln!(text, "        {}: {},", field.name, zero(plan, &field.shape)));
    *text += "    };\n}\n\nconst _: () = {\n";
    _ = writeln!(text, "    assert!(::core::mem::size_of::<{name}>() == {size});");
    for field in fields.iter().filter(|field| !field.is_padding) {
        _ = writeln!(text, "    assert!(::core::mem::offset_of!({name}, {}) == {});", field.name, field.offset);
    }
    *text += "};\n";
}

fn arrays(base: String, shape: &Shape) -> String {
    shape.lengths.iter().rfold(base, |element, length| format!("[{element}; {length}]"))
}

fn type_name(plan: &Plan, shape: &Shape) -> String {
    match shape.base {
        Base::Struct(index) => arrays(plan.records[index].name.clone(), shape),
        Base::Scalar(scalar) => arrays(format!("{scalar:?}").to_lowercase(), shape),
    }
}

fn zero(plan: &Plan, shape: &Shape) -> String {
    match shape.base {
        Base::Struct(index) => arrays(format!("{}::ZERO", plan.records[index].name), shape),
        Base::Scalar(Scalar::F32 | Scalar::F64) => arrays("0.0".into(), shape),
        Base::Scalar(_) => arrays("0".into(), shape),
    }
}
