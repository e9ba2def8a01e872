//! Reads a module of any producer into the IR.
//!
//! One pass takes in the declarations. Functions are then read as the entry points reach them, once for each way in
//! which they are given pointers. The reader checks only what it relies on itself, and leaves the rest to the verifier.

mod addresses;
mod arithmetic;
mod calls;
mod capabilities;
mod code;
mod composites;
mod constants;
mod control;
mod decorations;
mod entries;
mod extended;
mod function;
mod globals;
mod ids;
mod images;
mod instruction;
mod layouts;
mod loops;
mod memory;
mod operations;
mod phis;
mod regions;
mod switches;
mod synchronization;
mod types;
mod variables;

use std::cell::Cell;

use shadewright_base::{Diagnostic, Diagnostics, Span, limits};
use shadewright_ir::{Builder, Language, Module, Stage, verify_input};
use spirv::{AddressingModel, Capability, ExecutionMode, MemoryModel, Op as Spv};

use crate::binary::{Binary, Fault, Instruction, Outcome};
use crate::debug::Spans;
use ids::Slot;

/// Says, by name and stage, whether an entry point is to be read.
pub type EntryFilter<'a> = &'a dyn Fn(&str, Stage) -> bool;

/// Reads the entry points that are `wanted` or, if none is, all of them. The module is verified.
pub fn read(bytes: &[u8], wanted: EntryFilter<'_>, diagnostics: &mut Diagnostics) -> Module {
    let mut module = Module::default();
    let binary = match Binary::new(bytes) {
        Ok(binary) => binary,
        Err(Fault(message)) => {
            diagnostics.error(Span::NONE, *message);
            return module;
        }
    };
    let spans = Spans::new(&binary, &mut module.sources, &mut module.names);
    let faults = match Reader::new(&binary, Some(&spans), &mut module).run(wanted) {
        Ok(()) if is_valid(&mut module) => return module,
        Ok(()) => find_faults(&binary, wanted),
        Err((at, Fault(message))) => vec![(at, *message)],
    };
    for (at, message) in faults {
        let message = if at == 0 { message } else { format!("in {}: {message}", binary.describe(at)) };
        diagnostics.push(Diagnostic::error(spans.at(at), message));
    }
    module
}

fn is_valid(module: &mut Module) -> bool {
    let mut faults = Diagnostics::default();
    verify_input(module, &mut faults);
    !faults.has_errors()
}

/// The verifier's errors, each with its instruction: the module is read again with positions of words for spans.
#[cold]
fn find_faults(binary: &Binary, wanted: EntryFilter<'_>) -> Vec<(u32, String)> {
    let (mut module, mut faults) = (Module::default(), Diagnostics::default());
    if let Err((at, Fault(message))) = Reader::new(binary, None, &mut module).run(wanted) {
        return vec![(at, *message)];
    }
    verify_input(&mut module, &mut faults);
    faults.into_vec().into_iter().map(|fault| (fault.span.start, fault.message)).collect()
}

struct Reader<'a> {
    binary: &'a Binary,
    /// With none, an instruction's span is its position.
    spans: Option<&'a Spans>,
    builder: Builder<'a>,
    /// The position of the instruction being read, or zero.
    at: u32,
    /// Scratch space for strings.
    text: Vec<u8>,
    /// How many more words may be read again, or made from few.
    budget: Cell<usize>,

    ids: ids::Ids,
    notes: Vec<decorations::Note>,
    types: types::TypeTable,
    entries: entries::EntryTable<'a>,
    calls: calls::CallTable,
    code: code::Code,
    flow: control::Flow,
}

impl<'a> Reader<'a> {
    fn new(binary: &'a Binary, spans: Option<&'a Spans>, module: &'a mut Module) -> Self {
        let expected = binary.words.len().min(1 << 20);
        module.insts.reserve(expected / 6);
        module.origins.reserve(expected / 6);
        module.operands.reserve(expected / 3);
        module.regions.reserve(expected / 6);
        module.names.reserve(32 + expected / 64);
        Self {
            binary,
            spans,
            builder: Builder::new(module),
            at: 0,
            text: Vec::with_capacity(64),
            budget: Cell::new(binary.words.len() + 4 * limits::INSTRUCTIONS),
            ids: ids::Ids::new(binary),
            notes: Vec::with_capacity(64),
            types: Default::default(),
            entries: Default::default(),
            calls: Default::default(),
            code: Default::default(),
            flow: Default::default(),
        }
    }

    /// A fault comes with the position of its instruction.
    fn run(mut self, wanted: EntryFilter<'_>) -> Result<(), (u32, Fault)> {
        self.whole_module(wanted).map_err(|fault| (self.at, fault))
    }

    fn whole_module(&mut self, wanted: EntryFilter<'_>) -> Outcome {
        self.builder.module.language = Language::Spirv { source: 0, version: 0 };
        let mut instructions = self.binary.instructions();
        while let Some(instruction) = instructions.next() {
            self.enter(instruction);
            if instruction.op != Spv::Function {
                self.declaration(instruction)?;
                continue;
            }
            let Some(end) = instructions.find(|it| it.op == Spv::FunctionEnd) else {
                fail!("the module is cut short: this function has no end");
            };
            self.declare(instruction.operands.word(1)?, Slot::Function(instruction.at, end.at))?;
        }
        self.types.is_complete = true;
        self.define_references()?;
        self.entry_points(wanted)?;
        self.functions()
    }

    /// Makes an instruction the one that spans and faults speak of.
    #[inline]
    fn enter(&mut self, instruction: Instruction<'_>) {
        self.at = instruction.at;
        self.builder.span = self.span_at(instruction.at);
    }

    #[inline]
    fn span_at(&self, at: u32) -> Span {
        self.spans.map_or(Span::new(at, at), |spans| spans.at(at))
    }

    #[inline]
    fn module(&self) -> &Module {
        self.builder.module
    }

    /// Accounts for work that a few words can ask for many times over.
    fn spend(&self, words: usize) -> Outcome {
        let Some(left) = self.budget.get().checked_sub(words) else {
            fail!("the module grows past the limit of {} instructions", limits::INSTRUCTIONS);
        };
        self.budget.set(left);
        Ok(())
    }

    fn declaration(&mut self, instruction: Instruction<'a>) -> Outcome {
        let operands = instruction.operands;
        match instruction.op {
            Spv::Capability => {
                let capability = capabilities::check(operands.word(0)?)?;
                self.entries.culls_primitives |= capability == Capability::RayTraversalPrimitiveCullingKHR;
            }
            Spv::ExtInstImport => return self.import(operands),
            Spv::MemoryModel => {
                let [addressing, memory] = operands.first()?;
                let is_logical = addressing == AddressingModel::Logical as u32;
                ensure!(
                    is_logical || addressing == AddressingModel::PhysicalStorageBuffer64 as u32,
                    "physical addressing is for OpenCL, whose modules are not supported"
                );
                self.builder.module.vulkan_memory_model = memory == MemoryModel::Vulkan as u32;
            }
            Spv::EntryPoint => self.entries.points.push(instruction),
            Spv::ExecutionMode | Spv::ExecutionModeId => {
                self.entries.has_feedback |= operands.word(1)? == ExecutionMode::Xfb as u32;
                self.entries.modes.push(instruction);
            }
            Spv::String => return self.declare(operands.word(0)?, Slot::Text(instruction.at)),
            Spv::Source => {
                let [source, version] = operands.first()?;
                self.builder.module.language = Language::Spirv { source, version };
            }
            Spv::Name => self.ids.entry(operands.word(0)?)?.name = instruction.at,
            Spv::Variable => return self.declare_variable(instruction),
            Spv::ExtInst | Spv::ExtInstWithForwardRefsKHR => {
                ensure!(self.is_ignored(operands.word(2)?), "this instruction belongs in a function");
            }
            Spv::Extension | Spv::SourceContinued | Spv::SourceExtension | Spv::ModuleProcessed => {}
            Spv::Line | Spv::NoLine => {}
            Spv::Nop => return self.no_operation(instruction),
            op if op == Spv::MemberName || op.is_annotation() => return self.annotation(instruction),
            op if op == Spv::TypeForwardPointer || op.is_type() => return self.declare_type(instruction),
            _ => return self.declare_constant(instruction),
        }
        Ok(())
    }

    fn no_operation(&self, instruction: Instruction<'_>) -> Outcome {
        ensure!(self.binary.words[instruction.at as usize] & 0xffff == 0, "no such instruction is known");
        Ok(())
    }
}
