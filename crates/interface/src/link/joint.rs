//! Pairs the outputs of one stage with the inputs of the next, and judges each pair.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{Diagnostic, closest};
use shadewright_ir::{Ancestry, GlobalId, IoFlags, Language, Module, Scalar, Space, Stage};

use super::Findings;
use super::compare::{Comparer, Side};
use crate::ports::{Port, ports};
use crate::{Host, Usage, type_name};

/// What must become of two neighbouring stages. Variables are known by their ancestry, which outlasts the passes.
#[derive(Debug, Default)]
pub struct Joint {
    /// Each output, with the input that it feeds.
    pub(super) pairs: Vec<(Ancestry, Ancestry)>,
    /// The blocks that are not paired as a whole, so that each member must become a variable.
    pub split_outputs: FxHashSet<Ancestry>,
    pub split_inputs: FxHashSet<Ancestry>,
    /// What goes away, once those blocks are split.
    pub unread_outputs: FxHashSet<Ancestry>,
    pub unread_inputs: FxHashSet<Ancestry>,
    /// The inputs that take only the first components of their outputs, with the outputs' sizes.
    pub narrow_inputs: FxHashMap<Ancestry, u32>,
}

impl Joint {
    /// That between the module at `index` and the next. With `keeps_unused`, only what nothing can feed goes away.
    pub fn between(modules: &[Module], index: usize, host: Host, keeps_unused: bool, findings: &mut Findings) -> Self {
        let (before, after) = (&modules[index], &modules[index + 1]);
        let (outputs, inputs) =
            (ports(before, &before.entry_points[0], Space::Output), ports(after, &after.entry_points[0], Space::Input));
        let usage = &Usage::of_entry_points(after)[0];
        let is_read = |port: &Port<'_>| {
            port.member.map_or(usage.of(port.variable).is_some(), |it| usage.has_member(port.variable, it))
        };
        let mut judge =
            Judge { before, after, index, outputs: &outputs, comparer: Comparer::new(before, after), findings };
        let mut sources = find_sources(&outputs, &inputs);
        for (input, source) in inputs.iter().zip(&mut sources) {
            match *source {
                Some(output) if is_read(input) => judge.pair(&outputs[output], input),
                None if is_read(input) => judge.report_missing(input),
                Some(output) if keeps_unused && judge.clash(&outputs[output], input).is_none() => {}
                _ => *source = None,
            }
        }
        let is_kept = |port: &Port<'_>| keeps_unused || port.io.feedback_offset.is_some();
        Self::plan([before, after], [&outputs, &inputs], &sources, is_kept, matches!(host, Host::Direct3D { .. }))
    }

    fn plan(
        [before, after]: [&Module; 2],
        [outputs, inputs]: [&[Port<'_>]; 2],
        sources: &[Option<usize>],
        is_kept: impl Fn(&Port<'_>) -> bool,
        splits_all: bool,
    ) -> Self {
        let mut joint = Self::default();
        let whole = if splits_all { FxHashSet::default() } else { whole_blocks(outputs, inputs, sources) };
        let identify = |module: &Module, port: &Port<'_>, is_whole: bool, split: &mut FxHashSet<Ancestry>| {
            let own = module.globals[port.variable].ancestry;
            let Some(member) = port.member.filter(|_| !is_whole) else { return own };
            split.insert(own);
            own.with_part(member as usize)
        };
        let mut readers = vec![None; outputs.len()];
        for (input, source) in inputs.iter().zip(sources) {
            let is_whole = source.is_some_and(|output| whole.contains(&outputs[output].variable));
            let own = identify(after, input, is_whole, &mut joint.split_inputs);
            let Some(output) = *source else {
                joint.unread_inputs.insert(own);
                continue;
            };
            readers[output] = Some(own);
            if input.ty.is_numeric() && input.ty != outputs[output].ty {
                joint.narrow_inputs.insert(own, outputs[output].ty.rows());
            }
        }
        let touched = outputs.iter().zip(&readers).filter(|(port, reader)| reader.is_some() || !is_kept(port));
        let touched: FxHashSet<GlobalId> = touched.map(|(port, _)| port.variable).collect();
        for (output, reader) in outputs.iter().zip(readers) {
            let is_whole = whole.contains(&output.variable) || !splits_all && !touched.contains(&output.variable);
            let own = identify(before, output, is_whole, &mut joint.split_outputs);
            match reader {
                Some(input) => joint.pairs.push((own, input)),
                None if !is_kept(output) => _ = joint.unread_outputs.insert(own),
                None => {}
            }
        }
        joint.pairs.dedup();
        joint
    }
}

/// The output blocks that feed an input block which is declared just as they are.
fn whole_blocks(outputs: &[Port<'_>], inputs: &[Port<'_>], sources: &[Option<usize>]) -> FxHashSet<GlobalId> {
    let (mut whole, mut start) = (FxHashSet::default(), 0);
    for block in inputs.chunk_by(|a, b| a.variable == b.variable) {
        let own = &sources[start..start + block.len()];
        start += block.len();
        let Some(first) = own[0].filter(|_| block[0].member.is_some()) else { continue };
        let is_alike = |(offset, input): (usize, &Port<'_>)| {
            let form = |port: &Port<'_>| {
                (port.member, port.io.location, port.io.component, port.io.flags - IoFlags::INVARIANT)
            };
            let output = own[offset].filter(|&it| it == first + offset).map(|it| &outputs[it]);
            output.is_some_and(|it| {
                it.variable == outputs[first].variable && form(it) == form(input) && it.name == input.name
            })
        };
        let has_more = outputs.get(first + block.len()).is_some_and(|next| next.variable == outputs[first].variable);
        if !has_more && block.iter().enumerate().all(is_alike) {
            whole.insert(outputs[first].variable);
        }
    }
    whole
}

/// What two ports are paired by, from the surest to the least.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Location(u32, u32),
    Semantic(&'a str),
    Name(Option<&'a str>, &'a str),
    /// A name in capitals, or a semantic whose index is zero.
    Word(String),
}

const ROUNDS: usize = 6;

fn key<'a>(port: &'a Port<'_>, round: usize) -> Option<Key<'a>> {
    let component = port.io.component.unwrap_or(0);
    Some(match round {
        0 => Key::Location(port.io.location?, component),
        1 => Key::Semantic(port.semantic.as_deref()?),
        2 => Key::Name(port.block, port.name?),
        3 => Key::Name(None, port.name?),
        4 => match &port.semantic {
            Some(semantic) => Key::Word(semantic.strip_suffix('0')?.into()),
            None => Key::Word(port.name?.to_ascii_uppercase()),
        },
        _ => Key::Location(port.usual?, component),
    })
}

/// Whether a round may pair these. What both sides state is never overruled by a later round.
fn may_pair(output: &Port<'_>, input: &Port<'_>, round: usize) -> bool {
    let located = [output, input].iter().filter(|port| port.io.location.is_some()).count();
    let with_semantics = [output, input].iter().filter(|port| port.semantic.is_some()).count();
    match round {
        0 => true,
        _ if located == 2 => false,
        1 => true,
        _ if with_semantics == 2 => false,
        2 => true,
        3 => output.block.is_none() || input.block.is_none(),
        4 => with_semantics == 1,
        _ => located == 1,
    }
}

/// For each input, the index of its output.
fn find_sources(outputs: &[Port<'_>], inputs: &[Port<'_>]) -> Vec<Option<usize>> {
    let (mut sources, mut is_taken) = (vec![None; inputs.len()], vec![false; outputs.len()]);
    for round in 0..ROUNDS {
        let free = outputs.iter().enumerate().filter(|&(index, _)| !is_taken[index]).rev();
        let mut free: FxHashMap<Key<'_>, usize> =
            free.filter_map(|(index, port)| Some((key(port, round)?, index))).collect();
        for (input, source) in inputs.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
            let Some(key) = key(input, round) else { continue };
            if let Some(&output) = free.get(&key).filter(|&&output| may_pair(&outputs[output], input, round)) {
                free.remove(&key);
                (*source, is_taken[output]) = (Some(output), true);
            }
        }
    }
    sources
}

struct Judge<'a, 'f> {
    before: &'a Module,
    after: &'a Module,
    /// That of `before`.
    index: usize,
    outputs: &'a [Port<'a>],
    comparer: Comparer<'a>,
    findings: &'f mut Findings,
}

impl Judge<'_, '_> {
    fn writer(&self) -> &'static str {
        self.before.entry_points[0].stage.description()
    }

    fn pair(&mut self, output: &Port<'_>, input: &Port<'_>) {
        let Some((here, there)) = self.clash(output, input) else { return };
        let message = format!("{} is {here}, but the {} shader's output is {there}", input.quoted(), self.writer());
        let mut error = Diagnostic::error(input.span, message);
        if let Some(location) = input.usual.filter(|_| output.name != input.name && output.usual == input.usual) {
            error = error.note(format!("both are at location {location}"));
        }
        self.findings.push(self.index + 1, error, Some((self.index, output.span, format!("this is {there}"))));
    }

    /// What the input is and what the output is, if they cannot be one variable.
    fn clash(&mut self, output: &Port<'_>, input: &Port<'_>) -> Option<(String, String)> {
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

    fn report_missing(&mut self, input: &Port<'_>) {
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
