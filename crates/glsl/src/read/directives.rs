//! `#version`, `#extension` and `#pragma`, and the macros that GLSL predefines.

use shadewright_base::{Diagnostic, Diagnostics, Sources, Span};
use shadewright_front::preprocess::{self, Directive};
use shadewright_ir::Stage;
use smallvec::SmallVec;

use super::Options;
use crate::language::{Api, Dialect, Extensions, Feature, GateId, Meaning, Version, meanings_of};

/// What the directives and options of a whole shader come to.
#[derive(Debug)]
pub(crate) struct Settings<'a> {
    /// With no extension on.
    pub(super) dialect: Dialect,
    /// The extensions that are on from each token's position.
    pub(super) extensions: Vec<(usize, Extensions)>,
    pub(super) entry: Option<&'a str>,
    /// The `#version` or the start of the file, for mistakes of the shader as a whole.
    pub(super) start: Span,
    /// What only a linker could object to is no error.
    pub(super) is_unlinked: bool,
    pub(super) vulkan_memory_model: bool,
    pub(super) all_invariant: bool,
}

impl Settings<'_> {
    /// With every extension that the shader turns on anywhere.
    pub(super) fn widest_dialect(&self) -> Dialect {
        let mut widest = self.dialect;
        self.extensions.iter().for_each(|&(_, on)| widest.extensions.set(on, true));
        widest
    }
}

pub(super) struct Directives<'a> {
    options: Options<'a>,
    settings: Settings<'a>,
    is_compatibility: bool,
    stage: Option<Stage>,
    /// A version or extension was refused, so that most of what follows would be reported too.
    is_unreadable: bool,
}

impl<'a> Directives<'a> {
    pub(super) fn new(options: &Options<'a>) -> Self {
        let version = options.version.unwrap_or(Version { number: 110, is_es: false });
        let api = options.api_for(version, false);
        let settings = Settings {
            dialect: Dialect::new(version, false, api, Stage::Vertex),
            extensions: Vec::new(),
            entry: options.entry,
            start: Span::NONE,
            is_unlinked: false,
            vulkan_memory_model: false,
            all_invariant: false,
        };
        Self { options: *options, settings, is_compatibility: false, stage: None, is_unreadable: false }
    }

    /// The rules that the shader is being read under, and whether its version has the other's too.
    pub(super) fn api(&self) -> (Api, bool) {
        (self.settings.dialect.api, self.settings.dialect.version.suits_vulkan())
    }

    pub(super) fn finish(self, sources: &Sources, diagnostics: &mut Diagnostics) -> Option<Settings<'a>> {
        let mut settings = self.settings;
        let Dialect { version, api, .. } = settings.dialect;
        if self.is_unreadable && !diagnostics.is_forgiving() {
            return None;
        }
        let has_version = !settings.start.is_none();
        if !has_version {
            settings.start = sources.files.first().map_or(Span::NONE, |file| Span::new(file.start, file.start));
        }
        let start = settings.start;
        settings.is_unlinked = self.options.is_unlinked && api == Api::OpenGl;
        if api == Api::Vulkan && !version.suits_vulkan() {
            let error =
                Diagnostic::error(start, "GLSL for Vulkan needs `#version 140`, `#version 310 es` or a later one");
            diagnostics.push(if has_version { error } else { error.fix("state the version", start, "#version 450\n") });
            return None;
        }
        let Some(stage) = self.options.stage.or(self.stage).or(self.options.default_stage) else {
            let help = "use an extension such as `.frag`, pass `--stage`, or write `#pragma shader_stage(fragment)`";
            diagnostics.push(Diagnostic::error(start, "the shader's stage is not known").help(help));
            return None;
        };
        settings.dialect = Dialect::new(version, self.is_compatibility, api, stage);

        let widest = settings.widest_dialect();
        match stage_feature(stage).filter(|&feature| !widest.has(feature)) {
            Some(feature) => diagnostics.push(widest.refusal(feature.gate(), feature.description(), start)),
            None => return Some(settings),
        }
        diagnostics.is_forgiving().then_some(settings)
    }

    fn version(&mut self, directive: &Directive<'_>, words: &[&str]) -> Result<(), Box<Diagnostic>> {
        let error = |message: String| Diagnostic::error(directive.span, message);
        if !self.settings.start.is_none() {
            return Err(error("the version is stated twice".into())
                .label(self.settings.start, "first stated here")
                .into());
        }
        self.is_unreadable = true;
        let known = || Version::all().map(|version| version.to_string()).collect::<Vec<_>>().join(", ");
        let version = words.first().and_then(|word| Version::from_number(word.parse().ok()?));
        let version =
            version.ok_or_else(|| error("unknown version of GLSL".into()).note(format!("there are {}", known())))?;
        match (&words[1..], version.is_es && version.number > 100) {
            ([], false) | (["es"], true) => {}
            (["core" | "compatibility"], false) if version.number >= 150 => {}
            _ => {
                let error = error(format!("version {} has no such profile", version.number));
                return Err(error.fix("write", directive.span, format!("#version {version}")).into());
            }
        }
        self.is_unreadable = false;
        self.is_compatibility = words.get(1) == Some(&"compatibility") && self.options.version.is_none();
        let version = self.options.version.unwrap_or(version);
        let api = self.options.api_for(version, self.is_compatibility);
        self.settings.dialect = Dialect::new(version, self.is_compatibility, api, Stage::Vertex);
        self.settings.start = directive.span;
        if !directive.is_first {
            return Err(error("`#version` must come before everything but comments".into()).into());
        }
        Ok(())
    }

    fn extension(&mut self, directive: &Directive<'_>, words: &[&str]) -> Result<(), Box<Diagnostic>> {
        let &[name, ":", behavior @ ("require" | "enable" | "warn" | "disable")] = words else {
            let error = Diagnostic::error(directive.span, "expected `#extension NAME : BEHAVIOR`");
            return Err(error.note("the behaviors are `require`, `enable`, `warn` and `disable`").into());
        };
        let (span, dialect) = (directive.arguments[0].span, self.settings.dialect);
        let mut on = self.settings.extensions.last().map_or(Extensions::default(), |last| last.1);
        match (name, find_extension(name)) {
            ("all", _) if behavior == "disable" => on = Extensions::default(),
            ("all", _) if behavior == "warn" => {}
            ("all", _) => return Err(Diagnostic::error(span, "`all` can only take `warn` or `disable`").into()),
            // Shaders for Vulkan mix the extensions of desktop GLSL and ESSL.
            (_, Some((gate, enables))) if dialect.opens(gate) || dialect.is_vulkan() => {
                on.set(enables, behavior != "disable")
            }
            _ if behavior == "disable" => {}
            (_, known) => {
                let (message, is_required) = (format!("extension not supported: {name}"), behavior == "require");
                let report =
                    if is_required { Diagnostic::error(span, message) } else { Diagnostic::warning(span, message) };
                let report = report.named("unsupported-extension");
                self.is_unreadable |= is_required;
                return Err(known
                    .into_iter()
                    .fold(report, |report, (gate, _)| report.note(dialect.refusal(gate, "it", span).message))
                    .into());
            }
        }
        self.settings.extensions.push((directive.position, on));
        Ok(())
    }

    fn pragma(&mut self, directive: &Directive<'_>, words: &[&str]) -> Result<(), Box<Diagnostic>> {
        match *words {
            ["shader_stage", "(", name, ")"] => {
                let span = directive.arguments[2].span;
                let stage =
                    pragma_stage(name).ok_or_else(|| Diagnostic::error(span, format!("unknown stage `{name}`")))?;
                if *self.stage.get_or_insert(stage) != stage {
                    return Err(Diagnostic::error(span, "an earlier `#pragma shader_stage` names another stage").into());
                }
            }
            ["use_vulkan_memory_model"] => self.settings.vulkan_memory_model = true,
            ["STDGL", "invariant", "(", "all", ")"] => self.settings.all_invariant = true,
            _ => {}
        }
        Ok(())
    }
}

impl preprocess::Dialect for Directives<'_> {
    fn directive(&mut self, directive: Directive<'_>) -> bool {
        let words: SmallVec<[&str; 8]> = directive.arguments.iter().map(|token| token.text(directive.names)).collect();
        let outcome = match directive.name {
            "version" => self.version(&directive, &words),
            "extension" => self.extension(&directive, &words),
            "pragma" => self.pragma(&directive, &words),
            _ => return false,
        };
        if let Err(diagnostic) = outcome {
            directive.diagnostics.push(*diagnostic);
        }
        true
    }

    fn predefined(&self, name: &str) -> Option<i64> {
        let dialect = &self.settings.dialect;
        let Version { number, is_es } = dialect.version;
        let is_defined = match name {
            "__VERSION__" => return Some(number.into()),
            "VULKAN" => return dialect.is_vulkan().then_some(100),
            "GL_ES" => is_es,
            "GL_FRAGMENT_PRECISION_HIGH" => is_es || number >= 130,
            "GL_core_profile" => !is_es && number >= 150,
            "GL_compatibility_profile" => self.is_compatibility,
            _ if name.contains("_SHADER") => {
                let stage = self.options.stage.or(self.stage).or(self.options.default_stage);
                dialect.is_vulkan() && stage.is_some_and(|stage| stage_macro(stage) == name)
            }
            _ => name.starts_with("GL_") && find_extension(name).is_some_and(|(gate, _)| dialect.opens(gate)),
        };
        is_defined.then_some(1)
    }

    fn reserved_macro(&self, name: &str) -> Option<&'static str> {
        match name {
            "__VERSION__" => Some("it is predefined"),
            _ => name.starts_with("GL_").then_some("names that start with `GL_` are reserved"),
        }
    }

    fn preamble(&self) -> &str {
        self.options.preamble
    }

    fn is_strict(&self) -> bool {
        self.settings.dialect.has(Feature::StrictPreprocessor)
    }

    fn line_names_next_line(&self) -> bool {
        self.settings.dialect.has(Feature::LineNamesNextLine)
    }
}

fn find_extension(name: &str) -> Option<(GateId, Extensions)> {
    meanings_of(name).iter().find_map(|meaning| match meaning {
        Meaning::Extension(id) => Some((id.gate(), id.enables())),
        _ => None,
    })
}

fn stage_feature(stage: Stage) -> Option<Feature> {
    Some(match stage {
        Stage::Vertex | Stage::Fragment => return None,
        Stage::Geometry => Feature::GeometryStage,
        Stage::TessControl | Stage::TessEvaluation => Feature::TessellationStages,
        Stage::Compute => Feature::ComputeStage,
        Stage::Task | Stage::Mesh => Feature::MeshStages,
        _ => Feature::RayStages,
    })
}

/// These come with `GL_EXT_spirv_intrinsics`, whether it is on or not.
fn stage_macro(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "GL_VERTEX_SHADER",
        Stage::TessControl => "GL_TESSELLATION_CONTROL_SHADER",
        Stage::TessEvaluation => "GL_TESSELLATION_EVALUATION_SHADER",
        Stage::Geometry => "GL_GEOMETRY_SHADER",
        Stage::Fragment => "GL_FRAGMENT_SHADER",
        Stage::Compute => "GL_COMPUTE_SHADER",
        Stage::Task => "GL_TASK_SHADER_EXT",
        Stage::Mesh => "GL_MESH_SHADER_EXT",
        Stage::RayGeneration => "GL_RAY_GENERATION_SHADER_EXT",
        Stage::Intersection => "GL_INTERSECTION_SHADER_EXT",
        Stage::AnyHit => "GL_ANY_HIT_SHADER_EXT",
        Stage::ClosestHit => "GL_CLOSEST_HIT_SHADER_EXT",
        Stage::Miss => "GL_MISS_SHADER_EXT",
        Stage::Callable => "GL_CALLABLE_SHADER_EXT",
    }
}

fn pragma_stage(name: &str) -> Option<Stage> {
    Some(match name {
        "vertex" => Stage::Vertex,
        "tesscontrol" => Stage::TessControl,
        "tesseval" => Stage::TessEvaluation,
        "geometry" => Stage::Geometry,
        "fragment" => Stage::Fragment,
        "compute" => Stage::Compute,
        "raygen" => Stage::RayGeneration,
        "intersect" | "intersection" => Stage::Intersection,
        "anyhit" => Stage::AnyHit,
        "closest" | "closesthit" => Stage::ClosestHit,
        "miss" => Stage::Miss,
        "callable" => Stage::Callable,
        _ => return Stage::from_name(name),
    })
}
