//! Prints a plan as a header for C11 and C++.

use std::fmt::Write;

use super::names::Rules;
use super::plan::{Base, Plan, Shape};
use crate::reflect::Scalar;

pub(super) const RULES: Rules = Rules { is_reserved, has_macros: true };

/// The keywords of both languages, and the macros and functions of the headers that this one includes, of compilers, and
/// of Windows.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl complex concept const const_cast consteval constexpr constinit continue contract_assert \
    decltype default delete do double dynamic_cast else enum errno explicit export extern false far float for friend goto \
    i386 if import inline int interface linux long module mutable namespace near new noexcept not not_eq nullptr offsetof \
    operator or or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof \
    small static static_assert static_cast std struct switch template this thread_local throw true try typedef typeid \
    typename typeof typeof_unqual union unix unreachable unsigned using virtual void volatile while xor xor_eq NDEBUG NULL";

fn is_reserved(name: &str) -> bool {
    let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let ends = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
    RESERVED.split(' ').any(|word| word == name)
        || name.ends_with("_t") && starts(&["int", "uint", "char", "wchar", "size", "ptrdiff", "max_align", "nullptr"])
        || starts(&["INT", "UINT", "SIZE", "PTRDIFF", "SIG_ATOMIC", "WCHAR", "WINT"])
            && ends(&["_MIN", "_MAX", "_WIDTH", "_C"])
}

pub(super) fn write(plan: &Plan) -> String {
    let mut text = String::from("// Written by Shadewright from a shader. Do not edit.\n#pragma once\n\n");
    text += "#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n";
    text += if plan.constants.is_empty() { "" } else { "\n" };
    plan.constants.iter().for_each(|(name, value)| _ = writeln!(text, "#define {name} {value}u"));
    for record in &plan.records {
        let name = &record.name;
        _ = writeln!(text, "\ntypedef struct {name} {{");
        record
            .fields
            .iter()
            .for_each(|field| _ = writeln!(text, "    {};", declarator(plan, &field.shape, &field.name)));
        _ = writeln!(text, "}} {name};");
        _ = writeln!(text, "static_assert(sizeof({name}) == {}, \"the size of {name}\");", record.size);
        for field in record.fields.iter().filter(|field| !field.is_padding) {
            let (field, offset) = (&field.name, field.offset);
            _ = writeln!(
                text,
                "static_assert(offsetof({name}, {field}) == {offset}, \"the offset of {name}.{field}\");"
            );
        }
    }
    text += if plan.aliases.is_empty() { "" } else { "\n" };
    plan.aliases.iter().for_each(|(name, shape)| _ = writeln!(text, "typedef {};", declarator(plan, shape, name)));
    text
}

fn declarator(plan: &Plan, shape: &Shape, name: &str) -> String {
    let base = match shape.base {
        // With `struct`, C++ lets a member have the name of a type.
        Base::Struct(index) => format!("struct {}", plan.records[index].name),
        Base::Scalar(Scalar::F32) => "float".into(),
        Base::Scalar(Scalar::F64) => "double".into(),
        Base::Scalar(scalar @ (Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)) => {
            format!("int{}_t", 8 * scalar.size())
        }
        Base::Scalar(scalar) => format!("uint{}_t", 8 * scalar.size()),
    };
    shape.lengths.iter().fold(format!("{base} {name}"), |text, length| format!("{text}[{length}]"))
}
