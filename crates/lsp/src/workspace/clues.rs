//! What a file's name and words suggest, where no setting says how to read it.

use shadewright::{Language, Stage};

fn extension(path: &str) -> String {
    path.rsplit('/').next().and_then(|name| name.rsplit_once('.')).map_or(String::new(), |(_, it)| it.to_lowercase())
}

fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter))
}

fn has_directive(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| text[..at].trim_end_matches([' ', '\t']).ends_with('#'))
}

pub(super) fn has_version(text: &str) -> bool {
    has_directive(text, "version")
}

pub(super) fn has_function(text: &str, name: &str) -> bool {
    text.match_indices(name)
        .any(|(at, _)| text[..at].ends_with([' ', '\t', '\n']) && text[at + name.len()..].trim_start().starts_with('('))
}

fn has_hlsl_words(text: &str) -> bool {
    ["SV_", "[[vk::", "cbuffer ", "register(", "numthreads", "[shader("].iter().any(|word| text.contains(word))
}

pub(super) fn has_shader_name(path: &str) -> bool {
    Language::from_path(path).is_some_and(|language| language != Language::SpirV)
}

/// Of a file with a shader's name. C#, F#, Haskell and models have the extensions of stages too.
pub(super) fn is_shader(path: &str, text: &str) -> bool {
    Stage::from_name(&extension(path)).is_none()
        || has_version(text)
        || has_word(text, "gl_Position")
        || text.contains("gl_Frag")
        || text.contains("SV_")
        || extension(path).len() > 2 && has_function(text, "main")
}

/// `stated` is the editor's name for the language, which counts unless the extension names one outright.
pub(super) fn language(path: &str, stated: &str, text: &str) -> Language {
    let named = Language::from_path(path).filter(|_| Stage::from_name(&extension(path)).is_none());
    match (named, stated) {
        _ if text.starts_with("swir ") => Language::Ir,
        (Some(Language::SpirV) | None, "hlsl") => Language::Hlsl,
        (Some(Language::SpirV) | None, "wgsl") => Language::Wgsl,
        (Some(Language::SpirV) | None, "swir") => Language::Ir,
        (Some(Language::SpirV) | None, _) if !has_version(text) && has_hlsl_words(text) => Language::Hlsl,
        (Some(Language::SpirV) | None, _) => Language::Glsl,
        (Some(language), _) => language,
    }
}

/// Whether a file is best read inside a shader that includes it, if there is one.
pub(super) fn may_be_header(path: &str, language: Language, entry: Option<&str>, text: &str) -> bool {
    match language {
        Language::Glsl => !has_version(text),
        Language::Hlsl => {
            !matches!(extension(path).as_str(), "hlsl" | "fx") && Stage::from_path(path).is_none()
                || !has_function(text, entry.unwrap_or("main"))
        }
        _ => false,
    }
}

/// Whether what may be a header may be meant as a shader too: HLSL whose entry points have other names, or GLSL whose
/// `#version` the host adds.
pub(super) fn may_be_whole(path: &str, text: &str) -> bool {
    Stage::from_path(path).is_some() || matches!(extension(path).as_str(), "hlsl" | "fx") || has_function(text, "main")
}

/// The words that only one stage of GLSL has, the surest first.
const TELLING_WORDS: [(Stage, &[&str]); 12] = [
    (Stage::Mesh, &["SetMeshOutputsEXT", "max_primitives"]),
    (Stage::Task, &["EmitMeshTasksEXT"]),
    (Stage::Compute, &["local_size_x", "local_size_x_id", "gl_GlobalInvocationID", "gl_LocalInvocationID"]),
    (Stage::Geometry, &["EmitVertex", "EmitStreamVertex", "max_vertices"]),
    (Stage::TessEvaluation, &["gl_TessCoord"]),
    (Stage::TessControl, &["gl_out", "gl_TessLevelOuter"]),
    (Stage::Intersection, &["reportIntersectionEXT"]),
    (Stage::AnyHit, &["ignoreIntersectionEXT", "terminateRayEXT"]),
    (Stage::ClosestHit, &["hitAttributeEXT", "rayPayloadInEXT"]),
    (Stage::Callable, &["callableDataInEXT"]),
    (Stage::RayGeneration, &["rayPayloadEXT", "gl_LaunchIDEXT"]),
    (Stage::Vertex, &["gl_Position", "gl_VertexIndex", "gl_VertexID", "gl_PointSize"]),
];

/// The stage of a GLSL shader, unless the compiler will find it in the path or the text.
pub(super) fn glsl_stage(path: &str, text: &str) -> Option<Stage> {
    if Stage::from_path(path).is_some() || has_word(text, "shader_stage") {
        return None;
    }
    let by_words =
        || TELLING_WORDS.iter().find(|(_, words)| words.iter().any(|word| has_word(text, word))).map(|row| row.0);
    let by_name = || path.rsplit('/').next()?.rsplit(['.', '_', '-']).nth(1).and_then(Stage::from_name);
    Some(by_words().or_else(by_name).unwrap_or(Stage::Fragment))
}
