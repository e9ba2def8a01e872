//! Transform feedback: which bytes of which buffers capture an entry point's outputs, and the buffers' strides.

use std::ops::Range;

use rustc_hash::FxHashMap;
use shadewright_base::{CompactSort, Diagnostic, Diagnostics, limits};
use shadewright_ir::{EntryPoint, FeedbackStride, GlobalId, Modes, Module, Space, Stage, StructId, Type};

use crate::declaration::{Declaration, as_numeric, block_members, flatten, range_text, type_per_vertex};

#[derive(Clone, Copy)]
struct Size {
    /// Saturating.
    bytes: u64,
    /// That of the widest scalar.
    align: u64,
}

struct Capture {
    declaration: Declaration,
    /// More than one for an array of blocks.
    buffers: Range<u32>,
    bytes: Range<u64>,
    align: u64,
}

#[derive(Default)]
pub(crate) struct Feedback {
    captures: Vec<Capture>,
    /// By buffer. Empty for a shader that has no transform feedback.
    strides: Vec<Option<u32>>,
}

impl Feedback {
    /// Gathers an entry point's captures, and reports what is wrong with them.
    pub(crate) fn of(module: &Module, entry: &EntryPoint, diagnostics: &mut Diagnostics) -> Self {
        let mut gatherer = Gatherer { module, diagnostics, captures: Vec::new(), sizes: FxHashMap::default() };
        let outputs = entry.variables.iter().filter(|&&variable| module.globals[variable].space == Space::Output);
        outputs.for_each(|&variable| gatherer.variable(entry.stage, variable));
        let mut captures = gatherer.captures;
        if captures.is_empty() && entry.feedback_strides.is_empty() {
            return Self::default();
        }
        captures.compact_sort_by_key(|capture| (capture.bytes.start, capture.declaration));
        let stated = stated_strides(entry, diagnostics);
        let stride = |buffer| Buffer { module, captures: &captures, stated: &stated, buffer }.check(diagnostics);
        let feedback = Self { strides: (0..limits::FEEDBACK_BUFFERS).map(stride).collect(), captures };
        feedback.check_arrays(module, diagnostics);
        feedback
    }

    /// An array of blocks is one variable, with one stride for all of its buffers.
    fn check_arrays(&self, module: &Module, diagnostics: &mut Diagnostics) {
        let is_uneven = |capture: &&Capture| {
            let strides = self.strides[capture.buffers.start as usize..capture.buffers.end as usize].iter().flatten();
            strides.clone().min() != strides.max()
        };
        let mut arrays: Vec<_> =
            self.captures.iter().filter(is_uneven).map(|capture| capture.declaration.global()).collect();
        arrays.compact_sort();
        arrays.dedup();
        for array in arrays {
            let rest = "is an array of blocks whose transform feedback buffers differ in stride";
            diagnostics.push(Declaration::variable(array).error(module, rest).help("state one stride for all of them"));
        }
    }

    pub(crate) fn assign(&self, module: &mut Module, entry: usize) {
        if self.strides.is_empty() {
            return;
        }
        for capture in &self.captures {
            let io = &mut module.globals[capture.declaration.global()].io;
            // A block's own offset moves onto its members.
            (io.feedback_buffer, io.feedback_offset) = (Some(capture.buffers.start), None);
            capture.declaration.io_mut(module).feedback_offset = Some(capture.bytes.start as u32);
        }
        let entry = &mut module.entry_points[entry];
        entry.modes |= Modes::TRANSFORM_FEEDBACK;
        for &variable in &entry.variables {
            let io = &mut module.globals[variable].io;
            io.feedback_stride = io.feedback_buffer.and_then(|buffer| *self.strides.get(buffer as usize)?);
        }
    }
}

fn past_last_buffer(buffer: u64) -> String {
    format!("transform feedback buffer {buffer}, but the last is {}", limits::FEEDBACK_BUFFERS - 1)
}

/// The first statement of each buffer's stride.
fn stated_strides(entry: &EntryPoint, diagnostics: &mut Diagnostics) -> Vec<Option<FeedbackStride>> {
    let mut stated = vec![None; limits::FEEDBACK_BUFFERS as usize];
    for &this in &entry.feedback_strides {
        let FeedbackStride { buffer, stride, span } = this;
        match stated.get_mut(buffer as usize).map(|first| *first.get_or_insert(this)) {
            None => diagnostics.error(span, format!("this is the stride of {}", past_last_buffer(buffer.into()))),
            Some(first) if first.stride != stride => {
                let message = format!(
                    "transform feedback buffer {buffer} cannot have both stride {} and stride {stride}",
                    first.stride
                );
                diagnostics.push(Diagnostic::error(span, message).label(first.span, "its stride is first stated here"));
            }
            Some(_) => {}
        }
    }
    stated
}

struct Buffer<'a> {
    module: &'a Module,
    /// Of all buffers, in order of their offsets.
    captures: &'a [Capture],
    stated: &'a [Option<FeedbackStride>],
    buffer: u32,
}

impl Buffer<'_> {
    fn captures(&self) -> impl Iterator<Item = &Capture> {
        self.captures.iter().filter(|capture| capture.buffers.contains(&self.buffer))
    }

    /// Gives the stride, if the buffer is in use.
    fn check(&self, diagnostics: &mut Diagnostics) -> Option<u32> {
        let (module, buffer) = (self.module, self.buffer);
        let last = self.captures().reduce(|furthest, capture| {
            // Two arrays of blocks overlap in each buffer that they share, which is one mistake.
            if capture.bytes.start < furthest.bytes.end && buffer == capture.buffers.start.max(furthest.buffers.start) {
                diagnostics.push(self.overlap([furthest, capture]));
            }
            if capture.bytes.end > furthest.bytes.end { capture } else { furthest }
        });
        let align = self.captures().map(|capture| capture.align).max().unwrap_or(4);
        // The stride of an array's first buffer holds for its others, and is judged once.
        let Some(stated) = self.stated[buffer as usize] else {
            let inherited = self.captures().find_map(|capture| self.stated[capture.buffers.start as usize]);
            let Ok(implied) = u32::try_from(last?.bytes.end.next_multiple_of(align)) else {
                diagnostics.push(last?.declaration.error(module, TOO_FAR));
                return None;
            };
            return Some(implied.max(inherited.map_or(0, |stated| stated.stride)));
        };
        let FeedbackStride { stride, span, .. } = stated;
        if !u64::from(stride).is_multiple_of(align) {
            let message = format!("stride {stride} of transform feedback buffer {buffer} is not a multiple of {align}");
            let widest = self.captures().find(|capture| capture.align == 8);
            let widest = widest.map(|capture| capture.declaration.span(module)).unwrap_or_default();
            diagnostics.push(Diagnostic::error(span, message).label(widest, "the buffer captures this 64-bit value"));
        }
        if let Some(last) = last.filter(|last| last.bytes.end > stride.into()) {
            let bytes = range_text("byte", last.bytes.start, last.bytes.end);
            let rest = format!("takes {bytes} of transform feedback buffer {buffer}, past its stride of {stride}");
            let error = last.declaration.error(module, &rest).label(span, "the stride is stated here");
            diagnostics
                .push(error.help(format!("the stride must be at least {}", last.bytes.end.next_multiple_of(align))));
        }
        Some(stride)
    }

    #[cold]
    fn overlap(&self, mut captures: [&Capture; 2]) -> Diagnostic {
        let (module, offset) = (self.module, captures[1].bytes.start);
        captures.compact_sort_by_key(|capture| capture.declaration);
        let [first, second] = captures;
        let other = first.declaration.name(module);
        let rest = format!("overlaps {other} at offset {offset} of transform feedback buffer {}", self.buffer);
        let label = format!("{other} takes {}", range_text("byte", first.bytes.start, first.bytes.end));
        let help = format!(
            "move one of them; the first offset after {other} is {}",
            first.bytes.end.next_multiple_of(second.align)
        );
        second.declaration.error(module, &rest).label(first.declaration.span(module), label).help(help)
    }
}

const TOO_FAR: &str = "makes a transform feedback buffer's stride too large: it must fit in 32 bits";

struct Gatherer<'a> {
    module: &'a Module,
    diagnostics: &'a mut Diagnostics,
    captures: Vec<Capture>,
    /// Each struct is measured once, however often it is nested.
    sizes: FxHashMap<StructId, Option<Size>>,
}

impl Gatherer<'_> {
    fn variable(&mut self, stage: Stage, variable: GlobalId) {
        let (module, declaration) = (self.module, Declaration::variable(variable));
        let (io, members) = (module.globals[variable].io, block_members(module, variable));
        if io.feedback_offset.is_none()
            && members.unwrap_or_default().iter().all(|member| member.io.feedback_offset.is_none())
        {
            return;
        }
        let ty = type_per_vertex(module, stage, variable);
        let (block, elements) = if members.is_some() { flatten(module, ty) } else { (ty, 1) };
        let first = io.feedback_buffer.unwrap_or(0);
        let end = elements.saturating_add(first.into());
        if end > limits::FEEDBACK_BUFFERS.into() {
            return self.diagnostics.push(declaration.error(module, &format!("needs {}", past_last_buffer(end - 1))));
        }
        let buffers = first..end as u32;
        // The offset of the next member, in a block that is captured whole. It is unknown after a mistake.
        let mut next = io.feedback_offset.map(u64::from);
        let Some(members) = members else {
            self.capture(declaration, ty, buffers, io.feedback_offset, None);
            return;
        };
        if let Some(offset) = io.feedback_offset {
            // Only a 64-bit member asks more of the block's offset than the first member does.
            let whole = self.size(block).filter(|size| size.align == 8);
            let size = whole.or_else(|| self.size(members.first()?.ty));
            next = next.filter(|_| size.is_some_and(|size| self.is_aligned(declaration, offset, size)));
        }
        for (index, member) in members.iter().enumerate() {
            let declaration = Declaration::member(variable, index);
            let end = self.capture(declaration, member.ty, buffers.clone(), member.io.feedback_offset, next);
            next = io.feedback_offset.and(end);
        }
    }

    /// Captures at the stated offset or else from `next` on, and gives the offset that follows.
    fn capture(
        &mut self,
        declaration: Declaration,
        ty: Type,
        buffers: Range<u32>,
        stated: Option<u32>,
        next: Option<u64>,
    ) -> Option<u64> {
        let (start, size) = (stated.map(u64::from).or(next)?, self.size(ty)?);
        if stated.is_some_and(|offset| !self.is_aligned(declaration, offset, size)) {
            return None;
        }
        let start = start.next_multiple_of(size.align);
        let end = start.saturating_add(size.bytes);
        if end > u32::MAX.into() {
            self.diagnostics.push(declaration.error(self.module, TOO_FAR));
            return None;
        }
        self.captures.push(Capture { declaration, buffers, bytes: start..end, align: size.align });
        Some(end)
    }

    /// Reports an offset that is not.
    fn is_aligned(&mut self, declaration: Declaration, offset: u32, Size { align, .. }: Size) -> bool {
        let next = u64::from(offset).next_multiple_of(align);
        if next != offset.into() {
            let rest = format!("has transform feedback offset {offset}, which is not a multiple of {align}");
            let help = format!("the next offset that suits it is {next}");
            self.diagnostics.push(declaration.error(self.module, &rest).help(help));
        }
        next == offset.into()
    }

    fn size(&mut self, ty: Type) -> Option<Size> {
        let module = self.module;
        let (ty, elements) = flatten(module, ty);
        let element = if let Some((ty, scalar)) = as_numeric(module, ty) {
            let align = u64::from(scalar.bits() / 8);
            Size { bytes: align * u64::from(ty.lanes()), align }
        } else {
            let id = module.types.as_struct(ty)?;
            let size = self.sizes.get(&id).copied().unwrap_or_else(|| self.struct_size(id));
            self.sizes.insert(id, size);
            size?
        };
        Some(Size { bytes: element.bytes.saturating_mul(elements), ..element })
    }

    fn struct_size(&mut self, id: StructId) -> Option<Size> {
        let round = |bytes: u64, align| bytes.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let (mut bytes, mut align) = (0, 1);
        for member in &self.module.types.structs[id].members {
            let size = self.size(member.ty)?;
            (bytes, align) = (round(bytes, size.align).saturating_add(size.bytes), align.max(size.align));
        }
        Some(Size { bytes: round(bytes, align).max(align), align })
    }
}
