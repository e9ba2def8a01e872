//! What the planner asks of HLSL, and what must be known of the code before it is planned.

use rustc_hash::FxHashMap;
use shadewright_base::IdVec;
use shadewright_ir::{
    Effect, Event, FunctionId, ImageOperands, InstId, Module, Op, Passing, Scalar, Space, Type, Value, Walker,
};
use shadewright_print::patterns::matrix_source;
use shadewright_print::{Operands, Target, callees_first};
use smallvec::smallvec;

use super::atomics::is_atomic;
use super::waves::is_wave_operation;
use super::{Buffers, Shape};

/// What a function does, with all that it calls.
#[derive(Clone, Copy, Default)]
pub(super) struct Conduct {
    /// Whether a needless call could be told from none.
    has_effects: bool,
    pub(super) emits: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Usage {
    #[default]
    None,
    /// Once, in a declaration's first value.
    Initial,
    Other,
}

pub(super) struct Idioms<'a> {
    module: &'a Module,
    buffers: &'a Buffers,
    pub(super) conduct: IdVec<FunctionId, Conduct>,
    usage: IdVec<InstId, Usage>,
    /// The atomic operations whose results go straight into a variable or name, with that.
    receivers: FxHashMap<InstId, InstId>,
}

impl<'a> Idioms<'a> {
    pub(super) fn new(module: &'a Module, buffers: &'a Buffers) -> Self {
        let conduct = IdVec::filled(Conduct::default(), module.functions.len());
        let mut this = Self {
            module,
            buffers,
            conduct,
            usage: IdVec::filled(Usage::None, module.insts.len()),
            receivers: FxHashMap::default(),
        };
        let roots: Vec<_> = module.entry_points.iter().map(|entry| entry.function).collect();
        for function in callees_first(module, &roots) {
            this.survey(function);
        }
        this
    }

    /// Its callees come first.
    fn survey(&mut self, function: FunctionId) {
        let module = self.module;
        let (mut own, mut last) = (Conduct::default(), None);
        let mut walker = Walker::new(module.functions[function].body);
        while let Some(event) = walker.next(module) {
            let Event::Inst(id) = event else {
                last = None;
                continue;
            };
            let inst = &module[id];
            let is_private = || match inst.op {
                Op::Store => module.type_of(module.operands_of(id)[0]).space() == Some(Space::Function),
                op => op == Op::Var,
            };
            own.has_effects |= self.has_effects(id) && !is_private();
            own.emits |= matches!(inst.op, Op::EmitVertex | Op::EndPrimitive)
                || inst.op == Op::Call && self.conduct[inst.callee()].emits;
            let declares = inst.op == Op::Var
                || inst.op == Op::Let && module.origins[id].name.is_some()
                || inst.op == Op::Construct && !inst.ty.is_numeric();
            let is_received = |&last: &InstId| is_atomic(module[last].op) && module.operands_of(id) == [last.into()];
            if let Some(atomic) = last.replace(id).filter(is_received)
                && declares
                && inst.op != Op::Construct
            {
                self.receivers.insert(atomic, id);
            }
            for operand in module.operands_of(id).iter().filter_map(|operand| operand.as_inst()) {
                let is_first = self.usage[operand] == Usage::None;
                self.usage[operand] = if declares && is_first { Usage::Initial } else { Usage::Other };
            }
        }
        let mut params = module.functions[function].params.iter();
        own.has_effects |=
            params.any(|it| it.passing != Passing::Value && !module.types.is_opaque(module[it.inst].ty.pointee()));
        self.conduct[function] = own;
    }

    fn has_effects(&self, id: InstId) -> bool {
        match self.module[id].op {
            Op::Call => self.conduct[self.module[id].callee()].has_effects,
            // One that was not meant to run might never end.
            Op::Loop | Op::Discard | Op::Terminate => true,
            op => op.effect() == Effect::Writes || is_wave_operation(op),
        }
    }

    /// Before HLSL 2021, `?:`, `&&` and `||` evaluate all their operands.
    fn must_branch(&self, id: InstId) -> bool {
        let regions = &self.module.constructs[self.module[id].construct()].regions;
        regions.iter().flat_map(|&region| self.module.walk(region)).any(|id| self.has_effects(id))
    }

    /// The declaration that follows an atomic operation, and is all that uses its result.
    pub(super) fn receiver(&self, atomic: InstId) -> Option<InstId> {
        self.receivers.get(&atomic).copied().filter(|_| self.usage[atomic] == Usage::Initial)
    }

    pub(super) fn is_in_bytes(&self, pointer: Value) -> bool {
        let root = self.module.root_of(pointer).as_global().map(|id| &self.module.globals[id]);
        root.is_some_and(|global| global.space == Space::Storage && self.buffers.shape(global) == Some(Shape::Bytes))
    }

    /// The larger matrix whose corner this one is.
    pub(super) fn truncated(&self, id: InstId) -> Option<Value> {
        let ty = self.module[id].ty;
        let holds = |from: Type| from.is_matrix() && from.rows() >= ty.rows() && from.columns() >= ty.columns();
        matrix_source(self.module, id).filter(|&source| holds(self.module.type_of(source)))
    }

    /// Whether it is a bit cast of a `double`, which gives its words through `out` parameters.
    pub(super) fn splits_double(&self, id: InstId) -> bool {
        let (module, inst) = (self.module, &self.module[id]);
        inst.op == Op::Bitcast
            && inst.ty.is_vector()
            && module.type_of(module.operands_of(id)[0]) == Type::scalar(Scalar::F64)
    }
}

impl Target for Idioms<'_> {
    fn mentions(&self, id: InstId) -> Option<Operands> {
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        let twice = || Some(operands.iter().chain(operands).copied().collect());
        match inst.op {
            Op::Construct => self.truncated(id).map(|source| smallvec![source]),
            Op::PackHalf2x16 | Op::UnpackHalf2x16 | Op::ImageLod => twice(),
            Op::Bitcast if inst.ty == Type::scalar(Scalar::F64) => twice(),
            Op::ImageWrite | Op::ImageRead if inst.image_operands().contains(ImageOperands::SCOPED) => {
                Some(operands[..operands.len() - 2].into())
            }
            _ => None,
        }
    }

    fn needs_statement(&self, id: InstId) -> bool {
        let inst = &self.module[id];
        match inst.op {
            Op::Insert => true,
            Op::Construct => !inst.ty.is_numeric() && self.usage[id] != Usage::Initial,
            Op::If => !inst.ty.is_numeric() || self.must_branch(id),
            Op::Sample | Op::Gather | Op::Fetch | Op::ImageRead => {
                inst.image_operands().contains(ImageOperands::SPARSE)
            }
            op => is_atomic(op) || self.splits_double(id),
        }
    }

    fn can_assign(&self, id: InstId) -> bool {
        let (module, inst) = (self.module, &self.module[id]);
        let has_operator = match inst.op {
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Scale | Op::ShiftLeft | Op::ShiftRight => true,
            Op::BitAnd | Op::BitOr | Op::BitXor => true,
            Op::Rem => inst.ty.component().is_some_and(Scalar::is_integer),
            _ => false,
        };
        let load = || module.operands_of(id)[0].as_inst().filter(|&old| module[old].op == Op::Load);
        has_operator && !load().is_some_and(|load| self.is_in_bytes(module.operands_of(load)[0]))
    }

    fn has_switch(&self) -> bool {
        true
    }

    fn has_precision(&self) -> bool {
        false
    }
}
