//! The module, which owns all of the IR, and the questions that everyone asks of it.

use std::ops::Index;

use rustc_hash::FxHashMap;
use shadewright_base::{IdVec, Interner, Pool, Sources};

use crate::{
    CombinedSampler, Const, Constants, Construct, ConstructId, EntryPoint, Flags, Function, FunctionId, Global,
    GlobalId, Inst, InstId, Layouts, Length, Number, Op, Origin, Type, Types, Value, ValueKind, eval,
};

/// What a module was written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Unknown,
    Glsl(u32),
    Essl(u32),
    /// With the year of its version.
    Hlsl(u32),
    /// With the numbers that its `OpSource` gives for the language that it came from, or zeros.
    Spirv {
        source: u32,
        version: u32,
    },
    Wgsl,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub names: Interner,
    pub sources: Sources,
    pub language: Language,
    /// Whether it was read from the text form, and so need not have the shape that its language's reader gives.
    pub is_from_text: bool,
    /// Whether it was read under OpenGL's rules.
    pub api_is_opengl: bool,
    /// Whether memory follows Vulkan's memory model, not GLSL's.
    pub vulkan_memory_model: bool,
    pub types: Types,
    pub layouts: Layouts,
    pub constants: Constants,
    pub globals: IdVec<GlobalId, Global>,
    /// These are options for writing, and the text form does not hold them.
    pub combined_samplers: Vec<CombinedSampler>,
    pub functions: IdVec<FunctionId, Function>,
    pub entry_points: Vec<EntryPoint>,
    /// Runs before each entry point, to give globals the first values that are not constant.
    pub setup: Option<FunctionId>,
    /// Add with [`add_inst`](Self::add_inst), which keeps the side tables in step.
    pub insts: IdVec<InstId, Inst>,
    pub origins: IdVec<InstId, Origin>,
    pub operands: Pool<Value>,
    pub regions: Pool<InstId>,
    pub constructs: IdVec<ConstructId, Construct>,
    prelude: Vec<InstId>,
    defaults: FxHashMap<InstId, Const>,
    used_ops: [u64; Op::ALL.len().div_ceil(64)],
}

impl Index<InstId> for Module {
    type Output = Inst;

    #[inline]
    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id]
    }
}

impl Module {
    /// Whether it comes from SPIR-V or the text form, so that it has kept the IR's rules and no language's.
    pub fn is_unchecked(&self) -> bool {
        self.is_from_text || matches!(self.language, Language::Spirv { .. })
    }

    /// Makes room for what a source of this many expressions usually becomes.
    pub fn reserve(&mut self, expressions: usize) {
        self.insts.reserve(expressions);
        self.origins.reserve(expressions);
        self.regions.reserve(expressions);
        self.operands.reserve(expressions * 2);
        self.constants.reserve((expressions / 8).clamp(28, 224));
        self.types.reserve(14);
        self.globals.reserve(16);
    }

    /// Adds an instruction to the arena, but to no region.
    #[inline]
    pub fn add_inst(&mut self, inst: Inst, origin: Origin) -> InstId {
        self.used_ops[inst.op as usize / 64] |= 1 << (inst.op as usize % 64);
        self.origins.push(origin);
        self.insts.push(inst)
    }

    /// Whether such an instruction was ever made. A pass asks this first, to skip its walk.
    #[inline]
    pub fn may_use(&self, op: Op) -> bool {
        self.used_ops[op as usize / 64] >> (op as usize % 64) & 1 != 0
    }

    /// The instructions that every function sees, each after its operands.
    pub fn prelude(&self) -> &[InstId] {
        &self.prelude
    }

    /// Empties the prelude, for a pass that adds its instructions again.
    pub fn take_prelude(&mut self) -> Vec<InstId> {
        self.defaults.clear();
        std::mem::take(&mut self.prelude)
    }

    /// Appends a well-typed instruction, whose operands are constants or in the prelude, to the prelude.
    pub fn add_to_prelude(&mut self, id: InstId) {
        self.insts[id].flags |= Flags::PRELUDE;
        self.prelude.push(id);
        let Inst { op, ty, immediate, .. } = self[id];
        let operands: Option<Vec<Const>> =
            self.operands_of(id).iter().map(|&value| self.default_value(value)).collect();
        let default = operands.and_then(|operands| match op {
            Op::SpecConstant | Op::Let => operands.first().copied(),
            _ => Some(eval::fold(&self.types, &mut self.constants, op, ty, &operands, immediate)?.value),
        });
        self.defaults.extend(default.map(|value| (id, value)));
    }

    #[inline]
    pub fn operands_of(&self, id: InstId) -> &[Value] {
        &self.operands[self[id].operands]
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(id) => self[id].ty,
            ValueKind::Const(id) => self.constants.ty(id),
            ValueKind::Global(id) => self.globals[id].ty.pointer(self.globals[id].space),
        }
    }

    #[inline]
    pub fn flags_of(&self, value: Value) -> Flags {
        match value.kind() {
            ValueKind::Inst(id) => self[id].flags,
            ValueKind::Const(_) => Flags::empty(),
            ValueKind::Global(id) => self.globals[id].flags,
        }
    }

    /// The value as a constant, seeing through the name of a named one.
    #[inline]
    pub fn as_const(&self, value: Value) -> Option<Const> {
        let plain = match value.kind() {
            ValueKind::Inst(id) if self[id].op == Op::Let => *self.operands_of(id).first()?,
            _ => value,
        };
        if let ValueKind::Const(constant) = plain.kind() { Some(constant) } else { None }
    }

    /// The value as a constant scalar.
    #[inline]
    pub fn as_number(&self, value: Value) -> Option<Number> {
        self.constants.as_number(self.as_const(value)?)
    }

    /// The value as a constant integer that fits.
    #[inline]
    pub fn as_u32(&self, value: Value) -> Option<u32> {
        self.as_number(value).filter(|number| number.scalar.is_integer())?.integer().try_into().ok()
    }

    /// Whether the value is known once the pipeline is made: a constant, or an instruction of the prelude.
    #[inline]
    pub fn is_specializable(&self, value: Value) -> bool {
        self.as_const(value).is_some() || value.as_inst().is_some_and(|id| self[id].flags.contains(Flags::PRELUDE))
    }

    /// What a constant or an instruction of the prelude comes to if nothing is specialized.
    pub fn default_value(&self, value: Value) -> Option<Const> {
        self.as_const(value).or_else(|| self.defaults.get(&value.as_inst()?).copied())
    }

    /// An array's length if nothing is specialized.
    pub fn default_length(&self, length: Length) -> Option<u32> {
        match length {
            Length::Fixed(count) => Some(count),
            Length::Specialized(id) => self.as_u32(self.default_value(id.into())?.into()),
            Length::Runtime => None,
        }
    }

    /// Whether an array of a specialized length is too large to copy if it keeps its default, as some targets make it.
    pub fn is_too_long_by_default(&self, mut ty: Type) -> bool {
        let is_specialized = matches!(self.types.as_array(ty), Some((_, Length::Specialized(_))));
        let mut count = 1u64;
        while let Some((element, length)) = self.types.as_array(ty).filter(|_| is_specialized) {
            (ty, count) = (element, count.saturating_mul(self.default_length(length).unwrap_or(1).into()));
        }
        count > shadewright_base::limits::VALUE_SCALARS
    }

    /// Where a chain of accesses starts: a global, variable, parameter, dereferenced address or texel.
    pub fn root_of(&self, mut pointer: Value) -> Value {
        while let Some(id) = pointer.as_inst().filter(|&id| self[id].op == Op::Access) {
            pointer = self.operands_of(id)[0];
        }
        pointer
    }
}
