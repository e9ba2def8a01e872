//! Which diagnostics a tool would give, and the form that it gives them in.

use std::fmt::Write;

use shadewright::{Diagnostic, Location, Severity, Style};

use crate::Tool;

/// The vendors whose extensions glslang knows.
const VENDORS: [&str; 14] =
    ["3DL", "AMD", "ANDROID", "ARB", "ARM", "EXT", "GOOGLE", "INTEL", "KHR", "NV", "NVX", "OES", "OVR", "QCOM"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Ignored,
    Warning,
    Error,
}

#[derive(Default)]
pub(crate) struct Messages {
    pub(crate) hides_warnings: bool,
    pub(crate) warnings_are_errors: bool,
    /// What becomes of warnings by name. The last counts.
    pub(crate) levels: Vec<(String, Level)>,
    /// Whether even errors go unsaid.
    pub(crate) is_silent: bool,
    /// Whether glslang names each input.
    pub(crate) names_inputs: bool,
    /// Whether glslang's places have columns, and whole paths.
    pub(crate) has_columns: bool,
    pub(crate) has_whole_paths: bool,
    /// Where dxc's messages go, if not to standard error.
    pub(crate) file: Option<String>,
}

impl Messages {
    /// Drops the warnings that the tool would not give, since some builds fail on any, and makes errors of those that
    /// are to be. Tells whether no error is left.
    pub(crate) fn select(&self, tool: Tool, diagnostics: &mut Vec<Diagnostic>) -> bool {
        let has_failed = count(diagnostics, Severity::Error) > 0;
        diagnostics.retain_mut(|diagnostic| {
            let Some(name) = diagnostic.name.filter(|_| diagnostic.severity == Severity::Warning) else {
                return diagnostic.severity == Severity::Error;
            };
            let is_the_tools = match name {
                "#warnings" | "extra-tokens" => true,
                "conversion" | "effects-syntax" => tool == Tool::Dxc,
                // One that the tool has and the shader does not use is no matter. After an error, it may be the cause.
                "unsupported-extension" => has_failed || !names_vendor(&diagnostic.message),
                _ => false,
            };
            let level = match self.levels.iter().rfind(|(known, _)| known == name || known == "everything") {
                _ if !is_the_tools || self.hides_warnings => Level::Ignored,
                Some(&(_, level)) => level,
                None if self.warnings_are_errors => Level::Error,
                None => Level::Warning,
            };
            if level == Level::Error {
                diagnostic.severity = Severity::Error;
            }
            level != Level::Ignored
        });
        count(diagnostics, Severity::Error) == 0
    }

    /// The lines for one diagnostic.
    pub(crate) fn spell(&self, tool: Tool, diagnostic: &Diagnostic) -> String {
        let (place, severity) = (self.place(tool, diagnostic), diagnostic.severity.to_string());
        let mut bare = diagnostic.clone();
        (bare.location, bare.input) = (None, None);
        let text = bare.render(Style::Short).split_off(severity.len() + ": ".len());
        match tool {
            Tool::Glslc => format!("{place}{severity}: {text}\n"),
            Tool::Glslang => format!("{}: {place}{text}\n", severity.to_uppercase()),
            Tool::Dxc => {
                let flag = diagnostic.name.map(|name| format!(" [-W{name}]")).unwrap_or_default();
                let mut lines = format!("{place}{severity}: {text}{flag}\n");
                for label in &diagnostic.labels {
                    let _ = writeln!(lines, "{}: note: {}", label.location, printable(&label.message));
                }
                lines
            }
        }
    }

    fn place(&self, tool: Tool, diagnostic: &Diagnostic) -> String {
        let path = |path: &str| match std::path::absolute(path) {
            Ok(whole) if self.has_whole_paths && !path.starts_with('<') => printable(&whole.to_string_lossy()),
            _ => printable(path),
        };
        match (&diagnostic.location, &diagnostic.input) {
            (Some(Location { path: file, line, column, .. }), _) if tool == Tool::Dxc || self.has_columns => {
                format!("{}:{line}:{column}: ", path(file))
            }
            (Some(location), _) => format!("{}:{}: ", path(&location.path), location.line),
            (None, Some(input)) => format!("{}: ", path(input)),
            (None, None) => String::new(),
        }
    }
}

/// The line for a mistake in the arguments, or for a file that cannot be read or written.
pub(crate) fn complaint(tool: Tool, message: &str) -> String {
    let message = printable(message);
    match tool {
        Tool::Glslc => format!("glslc: error: {message}\n"),
        Tool::Glslang => format!("glslang: Error: {message}\n"),
        Tool::Dxc => format!("dxc failed : {message}\n"),
    }
}

/// glslc's last line.
pub(crate) fn summary(diagnostics: &[Diagnostic]) -> String {
    let counted = |severity| match count(diagnostics, severity) {
        0 => None,
        count => Some(format!("{count} {severity}{}", if count == 1 { "" } else { "s" })),
    };
    let parts: Vec<String> = [Severity::Warning, Severity::Error].into_iter().filter_map(counted).collect();
    if parts.is_empty() { String::new() } else { parts.join(" and ") + " generated.\n" }
}

pub(crate) fn count(diagnostics: &[Diagnostic], severity: Severity) -> usize {
    diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
}

pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

fn names_vendor(message: &str) -> bool {
    message.split_once("GL_").and_then(|(_, name)| name.split_once('_')).is_some_and(|(it, _)| VENDORS.contains(&it))
}
