//! Reports the inputs that have no output, or that do not suit theirs.

use shadewright_base::{Diagnostic, closest};
use shadewright_ir::{IoFlags, Language, Module, Scalar, Stage};

use super::Findings;
use super::compare::{Comparer, Side};
use crate::ports::Port;
use crate::type_name;

pub(super) struct Judge<'a, 'f> {
    pub(super) before: &'a Module,
    pub(super) after: &'a Module,
    /// That of `before`.
    pub(super) index: usize,
    pub(super) outputs: &'a [Port<'a>],
    pub(super) comparer: Comparer<'a>,
    pub(super) findings: &'f mut Findings,
}

impl Judge<'_, '_> {
    fn writer(&self) -> &'static str {
        self.before.entry_points[0].stage.description()
    }

    pub(super) fn pair(&mut self, output: &Port<'_>, input: &Port<'_>) {
        let Some((here, there)) = self.clash(output, input) else { return };
        let message = format!("{} is {here}, but the {} shader's output is {there}", input.quoted(), self.writer());
        let mut error = Diagnostic::error(input.span, message);
        if let Some(location) = input.usual.filter(|_| output.name != input.name && output.usual == input.usual) {
            error = error.note(format!("both are at location {location}"));
        }
        self.findings.push(self.index + 1, error, Some((self.index, output.span, format!("this is {there}"))));
    }

    /// What the input is and what the output is, if they cannot be one variable.
    pub(super) fn clash(&mut self, output: &Port<'_>, input: &Port<'_>) -> Option<(String, String)> {
        let languages = [self.before, self.after].map(|module| module.language);
        // Direct3D lets a stage read the first components of an output.
        let is_prefix = languages.iter().all(|it| matches!(it, Language::Hlsl(_)))
            && output.ty.is_vector()
            && (1..output.ty.rows()).any(|size| input.ty == output.ty.with_size(size));
        if !is_prefix && !self.comparer.is_same_type(Side::plain(output.ty), Side::plain(input.ty)) {
            let [here, there] =
                [(self.after, input), (self.before, output)].map(|(module, port)| type_name(module, port.ty));
            let other = if here == there { "another " } else { "" };
            return Some((format!("`{here}`"), format!("{other}`{there}`")));
        }
        let (given, taken) = (output.io.flags, input.io.flags);
        let rate = |flags: IoFlags| match flags {
            _ if flags.contains(IoFlags::PATCH) => "for each patch",
            _ if flags.contains(IoFlags::PER_PRIMITIVE) => "for each primitive",
            _ => "for each vertex",
        };
        // HLSL's pixel shaders have no way to say it.
        let is_implied = given.contains(IoFlags::PER_PRIMITIVE) && matches!(languages[1], Language::Hlsl(_));
        if rate(given) != rate(taken) && !is_implied {
            return Some((rate(taken).into(), rate(given).into()));
        }
        let interpolation = |flags: IoFlags| match flags {
            _ if flags.contains(IoFlags::FLAT) => "flat",
            _ if flags.contains(IoFlags::NO_PERSPECTIVE) => "interpolated without perspective",
            _ => "interpolated with perspective",
        };
        let is_interpolated = self.after.entry_points[0].stage == Stage::Fragment
            && matches!(self.after.types.innermost(input.ty).component(), Some(Scalar::F16 | Scalar::F32))
            && !(given | taken).intersects(IoFlags::PER_PRIMITIVE | IoFlags::PER_VERTEX);
        // In the other languages, an output that says nothing leaves it to the input.
        let must_agree = given.intersects(IoFlags::FLAT | IoFlags::NO_PERSPECTIVE)
            || languages.iter().all(|it| matches!(it, Language::Wgsl | Language::Essl(_) | Language::Glsl(..430)));
        (is_interpolated && must_agree && interpolation(given) != interpolation(taken))
            .then(|| (interpolation(taken).into(), interpolation(given).into()))
    }

    pub(super) fn report_missing(&mut self, input: &Port<'_>) {
        if self.findings.list.len() >= shadewright_base::limits::DIAGNOSTICS && self.findings.has_errors() {
            return;
        }
        let wanted = match (input.io.location, &input.semantic) {
            (Some(location), _) => format!(" at location {location}"),
            (_, Some(semantic)) => format!(" with the semantic `{semantic}`"),
            _ => " of that name".into(),
        };
        let message = format!("{} is read, but the {} shader has no output{wanted}", input.quoted(), self.writer());
        let near = input.name.and_then(|name| closest(name, self.outputs.iter().filter_map(|port| port.name)));
        let is_namesake = |port: &&Port<'_>| {
            port.name.is_some() && port.name == input.name || port.semantic.is_some() && port.semantic == input.semantic
        };
        let likely = self
            .outputs
            .iter()
            .find(is_namesake)
            .or_else(|| self.outputs.iter().find(|port| near.is_some() && port.name == near));
        let (span, label) = match likely.map(|port| (port, port.io.location.filter(|_| input.io.location.is_some()))) {
            Some((port, Some(location))) => (port.span, format!("this is at location {location}")),
            Some((port, None)) if let Some(semantic) = &port.semantic => {
                (port.span, format!("this has the semantic `{semantic}`"))
            }
            Some((port, None)) => (port.span, "this has a similar name".into()),
            None => (self.before.entry_points[0].span, format!("the {} shader", self.writer())),
        };
        self.findings.push(self.index + 1, Diagnostic::error(input.span, message), Some((self.index, span, label)));
    }
}
