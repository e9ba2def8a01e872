//! A whole run of a tool: from its arguments to its files, messages and exit status.

use std::collections::BTreeMap;

use shadewright::{Diagnostic, Files, Output, Severity};
use shadewright_options::{depfile, library_path};

use crate::compile::compile;
use crate::messages::{complaint, count, printable, summary};
use crate::request::{Job, Request, Rule, Step};
use crate::tools::{self, Parsed};
use crate::words::{self, Words};
use crate::{Compiled, Tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// The process that a tool runs in. The path `-` is standard input or output, and a failure is a message.
pub trait Host {
    fn files(&self) -> &dyn Files;

    fn load(&self, path: &str) -> Result<Vec<u8>, String>;

    /// Writes a file, unless it is one of `sources`.
    fn save(&self, path: &str, bytes: &[u8], sources: &[String]) -> Result<(), String>;

    fn say(&self, stream: Stream, text: &str);
}

/// Runs a tool, and gives its exit status.
pub fn run(tool: Tool, arguments: &[String], host: &dyn Host) -> u8 {
    let attempt = || {
        let arguments = expand_response_files(tool, arguments, host)?;
        match tools::parse(tool, Words::new(&arguments.iter().map(String::as_str).collect::<Vec<_>>(), None))? {
            Parsed::Request(request) => Run::new(&request, host).all(),
            Parsed::Answer(text) => host.save("-", text.as_bytes(), &[]).map(|()| 0),
        }
    };
    attempt().unwrap_or_else(|message| tool.refuse(&message, host))
}

impl Tool {
    /// Reports wrong arguments, or a file that cannot be read or written, and gives the exit status.
    pub fn refuse(self, message: &str, host: &dyn Host) -> u8 {
        host.say(Stream::Error, &complaint(self, message));
        1
    }
}

/// Only dxc takes `@FILE`.
fn expand_response_files(tool: Tool, arguments: &[String], host: &dyn Host) -> Result<Vec<String>, String> {
    let mut all = Vec::with_capacity(arguments.len());
    for argument in arguments {
        match argument.strip_prefix('@').filter(|_| tool == Tool::Dxc) {
            Some(path) => all.extend(words::split(&shadewright_base::decode(&host.load(path)?))),
            None => all.push(argument.clone()),
        }
    }
    Ok(all)
}

struct Run<'a> {
    request: &'a Request,
    host: &'a dyn Host,
    /// Those of all jobs so far.
    diagnostics: Vec<Diagnostic>,
    /// What has been read, or will be.
    sources: Vec<String>,
    /// The text of each dependency file.
    rules: BTreeMap<&'a str, String>,
}

impl<'a> Run<'a> {
    fn new(request: &'a Request, host: &'a dyn Host) -> Self {
        let sources = request.jobs.iter().map(|job| job.input.clone()).collect();
        Self { request, host, diagnostics: Vec::new(), sources, rules: BTreeMap::new() }
    }

    fn all(mut self) -> Result<u8, String> {
        let Request { tool, step, jobs, messages, .. } = self.request;
        let (mut outputs, mut log) = (Vec::new(), String::new());
        for job in jobs {
            let path = if job.input == "-" { "<stdin>".into() } else { library_path(job.input.as_ref()) };
            let Compiled { output, diagnostics } =
                compile(self.request, job, &path, &self.host.load(&job.input)?, self.host.files());
            self.log(&mut log, &path, &diagnostics);
            self.diagnostics.extend(diagnostics);
            outputs.extend(output.map(|output| (job, output)));
        }
        let has_failed = count(&self.diagnostics, Severity::Error) > 0;
        match tool {
            Tool::Glslc => log += &summary(&self.diagnostics),
            // Its inputs are one program.
            Tool::Glslang if has_failed && *step == Step::Compile => {
                outputs.clear();
                log += "SPIR-V is not generated for failed compile or link\n";
            }
            _ => {}
        }
        match &messages.file {
            Some(file) => self.host.save(file, log.as_bytes(), &self.sources)?,
            None if log.is_empty() => {}
            None if *tool == Tool::Glslang && *step != Step::Preprocess => self.host.say(Stream::Output, &log),
            None => self.host.say(Stream::Error, &log),
        }
        outputs.iter().try_for_each(|(job, output)| self.save(job, output))?;
        self.rules.iter().try_for_each(|(file, rules)| self.host.save(file, rules.as_bytes(), &self.sources))?;
        Ok(if has_failed { self.failure() } else { 0 })
    }

    fn log(&self, log: &mut String, path: &str, diagnostics: &[Diagnostic]) {
        let Request { tool, step, messages, .. } = self.request;
        if messages.is_silent {
            return;
        }
        let is_terse = *step == Step::Check && self.request.jobs.len() == 1 && diagnostics.is_empty();
        if messages.names_inputs && !is_terse && *step != Step::Preprocess {
            log.extend([&printable(if path == "<stdin>" { "stdin" } else { path }), "\n"]);
        }
        log.extend(diagnostics.iter().map(|diagnostic| messages.spell(*tool, diagnostic)));
        if let (Tool::Glslang, errors @ 1..) = (tool, count(diagnostics, Severity::Error)) {
            *log += &format!("ERROR: {errors} compilation errors.  No code generated.\n\n");
        }
    }

    fn save(&mut self, job: &'a Job, output: &Output) -> Result<(), String> {
        self.sources.extend_from_slice(output.dependencies());
        if let Some(Rule { file, target, is_spelt }) = &job.rule {
            let rule = match is_spelt {
                true => format!("{target}:{}", depfile::prerequisites(output.dependencies())?),
                false => depfile::rule(&library_path(target.as_ref()), output.dependencies())?,
            };
            *self.rules.entry(file).or_default() += &rule;
        }
        job.outputs.iter().try_for_each(|(path, form)| self.host.save(path, &form.spell(output), output.dependencies()))
    }

    /// The status for a shader that is in error. glslang tells a failure to compile from one to link.
    fn failure(&self) -> u8 {
        let mut errors = self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        match self.request.tool {
            Tool::Glslang if errors.all(|error| error.name == Some("no-entry-point")) => 3,
            Tool::Glslang => 2,
            Tool::Glslc | Tool::Dxc => 1,
        }
    }
}
