//! HLSL's part of preprocessing: its pragmas and predefined macros.

use shadewright_base::Diagnostic;
use shadewright_front::preprocess::{Dialect, Directive};
use shadewright_ir::{Major, Stage};

use super::Options;
use super::words::stage_named;

pub(super) struct Directives<'a> {
    options: &'a Options<'a>,
    /// Each `#pragma pack_matrix`, with the number of tokens before it.
    pub(super) majors: Vec<(usize, Major)>,
    pub(super) stage: Option<Stage>,
}

impl<'a> Directives<'a> {
    pub(super) fn new(options: &'a Options<'a>) -> Self {
        Self { options, majors: Vec::new(), stage: None }
    }
}

/// The number that the `__SHADER_STAGE_` macros give a stage. Ray tracing stages are compiled as libraries.
fn stage_number(stage: Option<Stage>) -> i64 {
    match stage {
        Some(Stage::Fragment) => 0,
        Some(Stage::Vertex) => 1,
        Some(Stage::Geometry) => 2,
        Some(Stage::TessControl) => 3,
        Some(Stage::TessEvaluation) => 4,
        Some(Stage::Compute) => 5,
        Some(Stage::Mesh) => 13,
        Some(Stage::Task) => 14,
        _ => 6,
    }
}

impl Dialect for Directives<'_> {
    fn directive(&mut self, directive: Directive<'_>) -> bool {
        let Directive { name, span, arguments, position, names, diagnostics, .. } = directive;
        let words: Vec<&str> = arguments.iter().take(5).map(|token| token.text(names)).collect();
        match (name, &words[..]) {
            // The IR's matrices are HLSL's transposed.
            ("pragma", ["pack_matrix", "(", "row_major", ")"]) => self.majors.push((position, Major::Column)),
            ("pragma", ["pack_matrix", "(", "column_major", ")"]) => self.majors.push((position, Major::Row)),
            ("pragma", ["pack_matrix", ..]) => {
                let warning = Diagnostic::warning(span, "this `#pragma pack_matrix` is ignored");
                diagnostics.push(warning.help("it takes `(row_major)` or `(column_major)`"));
            }
            ("pragma", ["shader_stage", "(", stage, ")"]) => match stage_named(stage) {
                None => diagnostics.error(span, format!("`{stage}` is not a stage")),
                stage => self.stage = stage,
            },
            ("pragma", _) => {}
            _ => return false,
        }
        true
    }

    fn predefined(&self, name: &str) -> Option<i64> {
        let Options { settings, stage, default_stage, spirv_version, .. } = *self.options;
        Some(match name.strip_prefix("__")? {
            "hlsl_dx_compiler" => 1,
            "HLSL_VERSION" if settings.is_2018 => 2018,
            "HLSL_VERSION" => 2021,
            "HLSL_ENABLE_16_BIT" if settings.has_16_bit_types => 1,
            "SHADER_TARGET_MAJOR" => settings.model.map_or(6, |model| model.0.into()),
            "SHADER_TARGET_MINOR" => settings.model.map_or(8, |model| model.1.into()),
            "SHADER_TARGET_STAGE" => stage_number(stage.or(default_stage)),
            "SHADER_STAGE_LIBRARY" => stage_number(None),
            "DXC_VERSION_MAJOR" => 1,
            "DXC_VERSION_MINOR" => 8,
            "DXC_VERSION_RELEASE" => 2505,
            "DXC_VERSION_COMMITS" => 0,
            "spirv__" => 1,
            "SPIRV_MAJOR_VERSION__" => spirv_version.0.into(),
            "SPIRV_MINOR_VERSION__" => spirv_version.1.into(),
            other => stage_number(Some(stage_named(other.strip_prefix("SHADER_STAGE_")?)?)),
        })
    }

    fn reserved_macro(&self, _: &str) -> Option<&'static str> {
        None
    }

    fn line_names_next_line(&self) -> bool {
        true
    }
}
