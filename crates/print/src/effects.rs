//! What an instruction reads and writes, closely enough to tell whether two may change places.

use shadewright_base::{Id, IdVec};
use shadewright_ir::{Builtin, Effect, FunctionId, InstId, Module, Op, Passing, Space, Value, ValueKind};

/// Buffers, images, shared memory and the state of the invocation.
pub(crate) const OUTSIDE: u64 = 1;
const GLOBAL_BITS: usize = 23;
const LOCAL_BITS: usize = 40;
const LOCALS: u64 = u64::MAX << (1 + GLOBAL_BITS);

/// Sets of variables, a bit for each. Two may share a bit, which costs at most a needless name.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effects {
    pub(crate) reads: u64,
    pub(crate) writes: u64,
    /// Whether it depends on which other invocations run it.
    pub(crate) converges: bool,
}

impl Effects {
    pub(crate) fn reading(reads: u64) -> Self {
        Self { reads, ..Self::default() }
    }

    /// Of an instruction, without its regions.
    pub(crate) fn of(module: &Module, id: InstId, functions: &IdVec<FunctionId, Effects>) -> Self {
        let (inst, operands) = (&module[id], module.operands_of(id));
        let writing = |writes| Self { writes, ..Self::default() };
        match inst.op {
            Op::Load => Self::reading(variable(module, operands[0])),
            Op::Store => writing(variable(module, operands[0])),
            Op::Var => writing(variable(module, id.into())),
            Op::Call => {
                let mut effects = functions[inst.callee()];
                for (param, &argument) in module.functions[inst.callee()].params.iter().zip(operands) {
                    if param.passing != Passing::Value {
                        effects.writes |= variable(module, argument);
                    }
                }
                effects
            }
            Op::Yield | Op::Break | Op::Continue | Op::BreakIf | Op::Fallthrough | Op::Return | Op::Unreachable => {
                Self::default()
            }
            op => match op.effect() {
                Effect::Pure | Effect::Refers | Effect::Controls => Self::default(),
                Effect::Reads => Self::reading(OUTSIDE),
                Effect::Converges => Self { converges: true, ..Self::reading(OUTSIDE) },
                // These use up the outputs, or show those of other invocations.
                _ if matches!(op, Op::EmitVertex | Op::ControlBarrier | Op::MemoryBarrier | Op::SetMeshOutputs) => {
                    writing(!LOCALS)
                }
                Effect::Writes | Effect::Terminates => writing(OUTSIDE),
            },
        }
    }

    pub(crate) fn add(&mut self, other: Effects) {
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.converges |= other.converges;
    }

    /// What a caller sees of a function's body.
    pub(crate) fn without_locals(self) -> Self {
        Self { reads: self.reads & !LOCALS, writes: self.writes & !LOCALS, ..self }
    }

    /// Whether it must run exactly when control reaches it.
    pub(crate) fn is_pinned(self) -> bool {
        self.writes != 0 || self.converges
    }

    pub(crate) fn conflicts_with(self, other: Effects) -> bool {
        self.writes & (other.reads | other.writes) | self.reads & other.writes != 0
    }
}

/// The bit of the variable that a pointer leads into; none if that never changes.
pub(crate) fn variable(module: &Module, pointer: Value) -> u64 {
    let root = module.root_of(pointer);
    match (module.type_of(root).space(), root.kind()) {
        (Some(Space::Function), ValueKind::Inst(id)) => 1 << (1 + GLOBAL_BITS + id.index() % LOCAL_BITS),
        (Some(Space::Private | Space::Output), ValueKind::Global(id)) => 1 << (1 + id.index() % GLOBAL_BITS),
        (Some(Space::Input), ValueKind::Global(id)) => {
            let changes = matches!(module.globals[id].io.builtin, Some(Builtin::HelperInvocation | Builtin::RayTMax));
            if changes { OUTSIDE } else { 0 }
        }
        (Some(space), _) if space.is_read_only() => 0,
        _ => OUTSIDE,
    }
}
