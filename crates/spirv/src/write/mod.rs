//! Prints a raised module as SPIR-V, in one pass over its instructions.
//!
//! Types, constants, globals and functions are declared when they are first needed. So nothing unused is written, and
//! the output follows from the module's structure alone, never from how its arenas happen to be numbered.

mod arithmetic;
mod atomics;
mod builtins;
mod constants;
mod contents;
mod control;
mod debug;
mod entry;
mod features;
mod function;
mod globals;
mod image_types;
mod images;
mod instruction;
mod memory;
mod phis;
mod places;
mod prelude;
mod section;
mod stages;
mod subgroups;
mod types;
mod verbatim;

use std::ops::Range;

use shadewright_base::{Diagnostic, Diagnostics, IdVec, Span, Symbol};
use shadewright_interface::Choices;
use shadewright_ir::{InstId, Language, Module, Type, Value, ValueKind};
use spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op as Spv, SourceLanguage, Word};

use crate::{ID_BOUND, Options, Version};
use section::{INSTRUCTION_WORDS, Section};

/// The words of a module that [`raise`](crate::raise()) has prepared, or `None` if it is refused.
pub fn write(
    module: &Module,
    options: &Options,
    choices: Option<&mut Choices>,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<u32>> {
    let count = module.entry_points.len();
    let mut writer = Writer::new(module, *options, diagnostics);
    if count == 0 {
        writer.refuse("a module for Vulkan needs an entry point");
    }
    writer.entry_points(0..count);
    if let Some(choices) = choices {
        let alone = |index| {
            let mut repeats = Diagnostics::default();
            let mut writer = Writer::new(module, Options { debug_info: false, ..*options }, &mut repeats);
            writer.entry_points(index..index + 1);
            writer.features.capability_names()
        };
        choices.capabilities =
            if count == 1 { vec![writer.features.capability_names()] } else { (0..count).map(alone).collect() };
        choices.extensions = std::mem::take(&mut writer.features.extensions);
        choices.version = Some(format!("{}.{}", options.version.0, options.version.1));
    }
    writer.finish()
}

struct Writer<'a> {
    module: &'a Module,
    options: Options,
    diagnostics: &'a mut Diagnostics,
    /// Where a refusal points: at what is being written.
    span: Span,
    has_failed: bool,
    /// Whether the module has passed one of SPIR-V's limits, so that going on is of no use.
    is_too_large: bool,
    next_id: Word,

    imports: Section,
    entry_points: Section,
    modes: Section,
    strings: Section,
    names: Section,
    decorations: Section,
    declarations: Section,
    functions: Section,
    /// The blocks of the function being written. They join `functions` once its variables are there.
    body: Section,

    /// The id of each instruction's result. Zero if it is written only where it is used, or has not been yet.
    values: IdVec<InstId, Word>,
    /// A stack on which operands are gathered, since getting one may write other instructions.
    operands: Vec<Word>,
    features: features::Features,
    types: types::TypeTable,
    constants: constants::ConstantTable,
    globals: globals::GlobalTable,
    places: places::PlaceTable,
    flow: control::Flow,
    promotion: phis::Promotion,
    entry: entry::EntryState,
    debug: debug::DebugTable,
}

/// What a decoration or name is put on.
#[derive(Clone, Copy)]
enum Target {
    Id(Word),
    Member(Word, u32),
}

impl From<Word> for Target {
    fn from(id: Word) -> Self {
        Self::Id(id)
    }
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module, options: Options, diagnostics: &'a mut Diagnostics) -> Self {
        let insts = module.insts.len();
        Self {
            module,
            options,
            diagnostics,
            span: Span::NONE,
            has_failed: false,
            is_too_large: false,
            next_id: 1,
            imports: Section::default(),
            entry_points: Section::with_capacity(16 + module.globals.len()),
            modes: Section::default(),
            strings: Section::default(),
            names: Section::with_capacity(if options.names { 256 + insts / 2 } else { 0 }),
            decorations: Section::with_capacity(256),
            declarations: Section::with_capacity(256 + 5 * module.constants.count()),
            functions: Section::with_capacity(64 + 6 * insts),
            body: Section::with_capacity(64 + 6 * insts.min(1024)),
            values: IdVec::filled(0, insts),
            operands: Vec::with_capacity(32),
            features: features::Features::default(),
            types: types::TypeTable::new(),
            constants: constants::ConstantTable::new(module),
            globals: globals::GlobalTable::new(module),
            places: places::PlaceTable::new(module),
            flow: control::Flow::default(),
            promotion: phis::Promotion::default(),
            entry: entry::EntryState::new(),
            debug: debug::DebugTable::default(),
        }
    }

    fn entry_points(&mut self, indices: Range<usize>) {
        self.require(Capability::Shader);
        if self.options.debug_info {
            self.begin_debug_info();
        }
        indices.for_each(|index| self.entry_point(index));
        self.require_unstored();
    }

    fn finish(mut self) -> Option<Vec<Word>> {
        let mut head = Section::with_capacity(64);
        let Version(major, minor) = self.options.version;
        let version = Word::from(major) << 16 | Word::from(minor) << 8;
        head.words.extend([spirv::MAGIC_NUMBER, version, 0, self.next_id, 0]);
        self.features.write(&mut head);
        head.append(&mut self.imports);
        let addressing = match self.features.has(Capability::PhysicalStorageBufferAddresses) {
            true => AddressingModel::PhysicalStorageBuffer64,
            false => AddressingModel::Logical,
        };
        let memory = if self.module.vulkan_memory_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        head.push(Spv::MemoryModel, &[addressing as Word, memory as Word]);
        let language = self.source_language();
        if self.options.names && language[0] != SourceLanguage::Unknown as Word {
            self.strings.push(Spv::Source, &language);
        }
        self.check_size();
        if self.has_failed {
            return None;
        }
        let Self { entry_points, modes, strings, names, decorations, declarations, functions, .. } = &self;
        let sections = [&head, entry_points, modes, strings, names, decorations, declarations, functions];
        Some(sections.map(|section| &section.words[..]).concat())
    }

    /// The language and its version, as `OpSource` numbers them.
    fn source_language(&self) -> [Word; 2] {
        match self.module.language {
            Language::Glsl(version) => [SourceLanguage::GLSL as Word, version],
            Language::Essl(version) => [SourceLanguage::ESSL as Word, version],
            Language::Hlsl(year) => [SourceLanguage::HLSL as Word, year],
            Language::Wgsl => [SourceLanguage::WGSL as Word, 0],
            Language::Spirv { source, version } if SourceLanguage::from_u32(source).is_some() => [source, version],
            Language::Spirv { .. } | Language::Unknown => [SourceLanguage::Unknown as Word, 0],
        }
    }

    /// Whether the module is still within SPIR-V's limits on ids and on the length of an instruction.
    #[inline]
    fn check_size(&mut self) -> bool {
        let has_overflowed = self.body.has_overflowed
            | self.declarations.has_overflowed
            | self.entry_points.has_overflowed
            | self.strings.has_overflowed
            | self.names.has_overflowed;
        if has_overflowed {
            self.exceed(INSTRUCTION_WORDS, "words in one instruction");
        } else if self.next_id > ID_BOUND {
            self.exceed(ID_BOUND as usize, "ids");
        }
        !self.is_too_large
    }

    #[cold]
    fn exceed(&mut self, limit: usize, what: &str) {
        if !std::mem::replace(&mut self.is_too_large, true) {
            self.refuse(format!("this needs more than the {limit} {what} that SPIR-V allows"));
        }
    }

    /// Reports what cannot be written. The id that it returns stands in for the result, so that writing can go on.
    #[cold]
    fn refuse(&mut self, message: impl Into<String>) -> Word {
        self.report(Diagnostic::error(self.span, message))
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) -> Word {
        self.has_failed = true;
        if self.diagnostics.as_slice().last() != Some(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
        self.fresh()
    }

    #[inline]
    fn is_at_least(&self, minor: u8) -> bool {
        self.options.version >= Version(1, minor)
    }

    #[inline]
    fn fresh(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    /// The id of an operand, here in the current block.
    #[inline]
    fn value(&mut self, value: Value) -> Word {
        match value.kind() {
            ValueKind::Inst(id) if self.values[id] != 0 => self.values[id],
            ValueKind::Inst(id) => self.deferred(id),
            ValueKind::Const(constant) => self.constant_in_function(constant),
            ValueKind::Global(global) => self.use_global(global),
        }
    }

    /// Pushes the ids of `values` on the stack of operands, and returns where they start.
    #[inline]
    fn gather(&mut self, values: &[Value]) -> usize {
        let mark = self.operands.len();
        for &value in values {
            let id = self.value(value);
            self.operands.push(id);
        }
        mark
    }

    /// Writes an instruction with a result into the current block.
    #[inline]
    fn emit(&mut self, op: Spv, ty: Type, operands: &[Word]) -> Word {
        let ty = self.ty(ty);
        self.emit_typed(op, ty, operands)
    }

    #[inline]
    fn emit_typed(&mut self, op: Spv, ty: Word, operands: &[Word]) -> Word {
        let id = self.fresh();
        self.body.push_parts(op, &[ty, id], operands);
        id
    }

    /// [`emit_typed`](Self::emit_typed), popping the operands from `mark` on.
    #[inline]
    fn emit_gathered(&mut self, op: Spv, ty: Word, mark: usize) -> Word {
        let id = self.fresh();
        self.body.push_parts(op, &[ty, id], &self.operands[mark..]);
        self.operands.truncate(mark);
        id
    }

    /// An instruction with no result, popping the operands from `mark` on.
    fn perform_gathered(&mut self, op: Spv, mark: usize) {
        self.body.push(op, &self.operands[mark..]);
        self.operands.truncate(mark);
    }

    /// An instruction that takes just the IR's operands. It has a result unless `ty` is void.
    #[inline]
    fn emit_direct(&mut self, op: Spv, ty: Type, operands: &[Value]) -> Word {
        let mark = self.gather(operands);
        if ty == Type::VOID {
            self.perform_gathered(op, mark);
            return 0;
        }
        let ty = self.ty(ty);
        self.emit_gathered(op, ty, mark)
    }

    fn decorate(&mut self, target: impl Into<Target>, decoration: Decoration, operands: &[Word]) {
        let decoration = decoration as Word;
        match target.into() {
            Target::Id(id) => self.decorations.push_parts(Spv::Decorate, &[id, decoration], operands),
            Target::Member(id, index) => {
                self.decorations.push_parts(Spv::MemberDecorate, &[id, index, decoration], operands);
            }
        }
    }

    /// A decoration with one number, if there is that number.
    fn decorate_some(&mut self, target: impl Into<Target>, decoration: Decoration, number: Option<u32>) {
        if let Some(number) = number {
            self.decorate(target, decoration, &[number]);
        }
    }

    fn name(&mut self, target: impl Into<Target>, name: Option<Symbol>) {
        if let Some(name) = name {
            self.name_text(target.into(), &self.module.names[name]);
        }
    }

    fn name_text(&mut self, target: Target, name: &str) {
        // A string ends at its first zero byte.
        let name = &name[..name.bytes().position(|byte| byte == 0).unwrap_or(name.len())];
        match target {
            _ if !self.options.names => {}
            Target::Id(id) => self.names.push_text(Spv::Name, &[id], name, &[]),
            Target::Member(id, index) => self.names.push_text(Spv::MemberName, &[id, index], name, &[]),
        }
    }
}
