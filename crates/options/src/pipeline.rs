//! How the stages of a pipeline are named, as inputs and as outputs.

use std::fmt;

use shadewright::reflect::HostOptions;
use shadewright::{Diagnostic, Files, Language, Module, Pipeline, Stage, Target};

use crate::reading::stage;
use crate::{HostLanguage, Reading};

/// `FILE[:STAGE[:ENTRY]]`.
#[derive(Clone, Debug)]
pub struct StageFile {
    pub path: String,
    pub stage: Option<Stage>,
    pub entry: Option<String>,
}

impl StageFile {
    /// A path may hold colons too, so it ends at the first that a stage's name, or a second colon, follows.
    pub fn parse(text: &str) -> Result<Self, String> {
        for (at, _) in text.match_indices(':') {
            let (path, rest) = (&text[..at], &text[at + 1..]);
            let (word, entry) = rest.split_once(':').unwrap_or((rest, ""));
            let stage = match stage(word) {
                Ok(stage) => Some(stage),
                Err(_) if word.is_empty() => None,
                Err(stages) if Language::from_path(path).is_some() => {
                    return Err(format!("`{word}` is no stage; {stages}"));
                }
                Err(_) => continue,
            };
            return Ok(Self { path: path.into(), stage, entry: (!entry.is_empty()).then(|| entry.into()) });
        }
        Ok(Self { path: text.into(), stage: None, entry: None })
    }

    /// The options for reading it, where the flags give these.
    pub fn reading(&self, flags: &Reading) -> Reading {
        Reading {
            stage: self.stage.or(flags.stage),
            entry: self.entry.clone().or(flags.entry.clone()),
            ..flags.clone()
        }
    }
}

impl fmt::Display for StageFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text =
            format!("{}:{}:{}", self.path, self.stage.map_or("", Stage::name), self.entry.as_deref().unwrap_or(""));
        f.write_str(text.trim_end_matches(':'))
    }
}

/// Reads and links stages, each with the bytes of its file. The warnings of reading join the pipeline's, or the errors.
pub fn link(
    stages: &[(&StageFile, &[u8])],
    flags: &Reading,
    files: &dyn Files,
    target: &Target,
) -> Result<Pipeline, Vec<Diagnostic>> {
    let (mut modules, mut found) = (Vec::new(), Vec::new());
    let mut report = |diagnostics: &[Diagnostic]| {
        // A file that has several stages is read for each.
        let new: Vec<Diagnostic> = diagnostics.iter().filter(|it| !found.contains(*it)).cloned().collect();
        found.extend(new);
    };
    for (stage, bytes) in stages {
        let source =
            stage.reading(flags).source(&stage.path, bytes, files).hlsl(flags.hlsl.options().allow_overlaps(true));
        let module = Module::read_for(&source, target);
        report(module.as_ref().map_or_else(|error| error.diagnostics(), Module::warnings));
        modules.extend(module);
    }
    if modules.len() < stages.len() {
        return Err(found);
    }
    let pipeline = shadewright::link(&modules, target);
    report(pipeline.as_ref().map_or_else(|error| error.diagnostics(), |pipeline| &pipeline.warnings));
    let Ok(mut pipeline) = pipeline else { return Err(found) };
    pipeline.warnings = found;
    Ok(pipeline)
}

/// `vert.spv` and so on. Ray tracing can have several of a stage, and the later ones are numbered from 2.
pub fn stage_file_names(stages: &[Stage], language: Language) -> Vec<String> {
    let name =
        |(index, stage): (usize, &Stage)| match stages[..index].iter().filter(|&earlier| earlier == stage).count() {
            0 => format!("{}.{}", stage.name(), language.extension()),
            earlier => format!("{}{}.{}", stage.name(), earlier + 1, language.extension()),
        };
    stages.iter().enumerate().map(name).collect()
}

/// The name and contents of each file that a pipeline is written as.
pub fn pipeline_files(pipeline: &Pipeline, hosts: &[HostLanguage], options: &HostOptions) -> Vec<(String, Vec<u8>)> {
    let (stages, reflection): (Vec<Stage>, _) =
        (pipeline.stages.iter().map(|it| it.stage).collect(), &pipeline.reflection);
    let code = stage_file_names(&stages, reflection.target.language)
        .into_iter()
        .zip(pipeline.stages.iter().map(|it| it.output.to_bytes()));
    let hosts = hosts.iter().map(|host| (format!("host.{}", host.extension()), host.write(reflection, options).into()));
    code.chain([("reflection.json".into(), reflection.to_json().into())]).chain(hosts).collect()
}
