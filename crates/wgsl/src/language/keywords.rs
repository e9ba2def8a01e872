//! The words that cannot name anything.

use super::words;

words! {
    enum Keyword {
        Alias = "alias", Break = "break", Case = "case", Const = "const", ConstAssert = "const_assert",
        Continue = "continue", Continuing = "continuing", Default = "default", Diagnostic = "diagnostic",
        Discard = "discard", Else = "else", Enable = "enable", False = "false", Fn = "fn", For = "for", If = "if",
        Let = "let", Loop = "loop", Override = "override", Requires = "requires", Return = "return", Struct = "struct",
        Switch = "switch", True = "true", Var = "var", While = "while",
    }
}

/// Whether a word that is no keyword is kept for the future.
#[rustfmt::skip]
pub(crate) fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "NULL" | "Self" | "abstract" | "active" | "alignas" | "alignof" | "as" | "asm" | "asm_fragment"
        | "async" | "attribute" | "auto" | "await" | "become" | "cast" | "catch" | "class" | "co_await"
        | "co_return" | "co_yield" | "coherent" | "column_major" | "common" | "compile" | "compile_fragment"
        | "concept" | "const_cast" | "consteval" | "constexpr" | "constinit" | "crate" | "debugger"
        | "decltype" | "delete" | "demote" | "demote_to_helper" | "do" | "dynamic_cast" | "enum" | "explicit"
        | "export" | "extends" | "extern" | "external" | "fallthrough" | "filter" | "final" | "finally"
        | "friend" | "from" | "fxgroup" | "get" | "goto" | "groupshared" | "highp" | "impl" | "implements"
        | "import" | "inline" | "instanceof" | "interface" | "layout" | "lowp" | "macro" | "macro_rules"
        | "match" | "mediump" | "meta" | "mod" | "module" | "move" | "mut" | "mutable" | "namespace" | "new"
        | "nil" | "noexcept" | "noinline" | "nointerpolation" | "non_coherent" | "noncoherent"
        | "noperspective" | "null" | "nullptr" | "of" | "operator" | "package" | "packoffset" | "partition"
        | "pass" | "patch" | "pixelfragment" | "precise" | "precision" | "premerge" | "priv" | "protected"
        | "pub" | "public" | "readonly" | "ref" | "regardless" | "register" | "reinterpret_cast" | "require"
        | "resource" | "restrict" | "self" | "set" | "shared" | "sizeof" | "smooth" | "snorm" | "static"
        | "static_assert" | "static_cast" | "std" | "subroutine" | "super" | "target" | "template" | "this"
        | "thread_local" | "throw" | "trait" | "try" | "type" | "typedef" | "typeid" | "typename" | "typeof"
        | "union" | "unless" | "unorm" | "unsafe" | "unsized" | "use" | "using" | "varying" | "virtual"
        | "volatile" | "wgsl" | "where" | "with" | "writeonly" | "yield"
    )
}

/// WGSL's word for one that those who come from GLSL or HLSL write.
pub(crate) fn counterpart(word: &str) -> Option<&'static str> {
    Some(match word {
        "float" => "f32",
        "int" => "i32",
        "uint" => "u32",
        "float2" => "vec2f",
        "float3" => "vec3f",
        "float4" => "vec4f",
        "mat2" | "float2x2" => "mat2x2f",
        "mat3" | "float3x3" => "mat3x3f",
        "mat4" | "float4x4" => "mat4x4f",
        "lerp" => "mix",
        "frac" => "fract",
        "inversesqrt" | "rsqrt" => "inverseSqrt",
        "dFdx" | "ddx" => "dpdx",
        "dFdy" | "ddy" => "dpdy",
        "texture" | "texture2D" => "textureSample",
        "texelFetch" => "textureLoad",
        "barrier" => "workgroupBarrier",
        _ => return None,
    })
}
