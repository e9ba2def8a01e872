//! WGSL refuses a shader whose constant expressions go wrong, even in code that never runs, and has no infinite
//! constants. Other languages leave such things to run time, so that is where they are moved.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostics, Id, Span};
use shadewright_ir::{
    Builder, Const, ConstKind, Effect, Function, FunctionId, InstId, Module, Number, Op, Scalar, Type, Value, eval,
};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, Path, operands_of, part_type, prepend, rewrite, set_operand};
use smallvec::SmallVec;

use super::add_helper;

pub(super) fn defer_faults(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    let mut deferrer = Deferrer::default();
    for &id in module.prelude().iter().filter(|&&id| module.as_const(id.into()).is_none()) {
        if module.operands_of(id).iter().any(|&operand| deferrer.infinite(module, operand).is_some()) {
            diagnostics.error(module.origins[id].span, "in WGSL, an override cannot be infinite or not a number");
        } else if !faulty_operands(module, id).is_empty() {
            let message = "in WGSL, an override cannot divide by zero, or shift or index out of range";
            diagnostics.error(module.origins[id].span, message);
        }
    }
    deferrer.initialize_at_run_time(module);
    rewrite(module, |builder, id| {
        let mut faulty = faulty_operands(builder.module, id);
        match fold(builder.module, id) {
            Some(folded) if folded.fault.is_none() => return Outcome::Replace(name_like(builder, id, folded.value)),
            Some(_) if faulty.is_empty() => faulty.push(0),
            _ => {}
        }
        for (position, operand) in operands_of(builder, id).into_iter().enumerate() {
            match deferrer.infinite(builder.module, operand) {
                // Its users make the value themselves.
                Some(_) if builder.module[id].op == Op::Let => {}
                Some(constant) => {
                    let value = deferrer.build(builder, constant);
                    set_operand(builder, id, position, value);
                }
                None if faulty.contains(&position) => {
                    let value = deferrer.call(builder, builder.type_of(operand), operand);
                    set_operand(builder, id, position, value);
                }
                None => {}
            }
        }
        Outcome::Keep
    })
}

/// What an operation on constants comes to. WGSL has no undefined value, and is given zero for one.
fn fold(module: &mut Module, id: InstId) -> Option<eval::Folded> {
    let inst = module[id];
    (inst.op.effect() == Effect::Pure).then_some(())?;
    let mut operands: SmallVec<[Const; 4]> =
        module.operands_of(id).iter().map(|&it| module.as_const(it)).collect::<Option<_>>()?;
    for operand in &mut operands {
        if module.constants.kind(*operand) == ConstKind::Undefined {
            *operand = module.constants.zero(module.constants.ty(*operand));
        }
    }
    eval::fold(&module.types, &mut module.constants, inst.op, inst.ty, &operands, inst.immediate)
}

fn name_like(builder: &mut Builder<'_>, id: InstId, constant: Const) -> Value {
    match builder.module.origins[id].name {
        Some(name) => builder.name_value(name, constant.into(), Default::default(), false),
        None => constant.into(),
    }
}

/// The scalars of a numeric constant; none if the value is not one.
fn lanes(module: &Module, value: Value) -> SmallVec<[Number; 4]> {
    match module.as_const(value).map(|constant| module.constants.kind(constant)) {
        Some(ConstKind::Scalar(number)) => [number].into_iter().collect(),
        Some(ConstKind::Composite(parts)) => parts.iter().flat_map(|&part| lanes(module, part.into())).collect(),
        Some(_) => module.type_of(value).component().map(|scalar| Number::whole(scalar, 0)).into_iter().collect(),
        None => SmallVec::new(),
    }
}

/// The constant operands that WGSL refuses even beside others that are not constant.
fn faulty_operands(module: &Module, id: InstId) -> SmallVec<[usize; 2]> {
    let (inst, operands) = (&module[id], module.operands_of(id));
    let value = |number: Number| if number.scalar.is_float() { number.float() } else { number.integer() as f64 };
    let numbers = |position: usize| lanes(module, operands[position]).into_iter().map(value);
    let is_outside = |position: usize, end: u32| numbers(position).any(|it| !(0.0..end.into()).contains(&it));
    let last = operands.len().saturating_sub(1);
    let (position, is_faulty) = match inst.op {
        Op::Div | Op::Rem | Op::Mod => {
            (1, inst.ty.component().is_some_and(Scalar::is_integer) && numbers(1).any(|it| it == 0.0))
        }
        Op::ShiftLeft | Op::ShiftRight => (1, is_outside(1, 32)),
        Op::Clamp => (1, numbers(1).zip(numbers(2)).any(|(low, high)| low > high)),
        Op::SmoothStep => (0, numbers(0).zip(numbers(1)).any(|(low, high)| low == high)),
        Op::ExtractBits | Op::InsertBits => {
            (last, numbers(last - 1).zip(numbers(last)).any(|(at, count)| at < 0.0 || count < 0.0 || at + count > 32.0))
        }
        Op::Ldexp => (1, numbers(1).any(|it| it > if inst.ty.component() == Some(Scalar::F16) { 16.0 } else { 128.0 })),
        Op::SubgroupShuffle | Op::SubgroupShuffleXor | Op::SubgroupShuffleUp | Op::SubgroupShuffleDown => {
            (1, is_outside(1, 128))
        }
        Op::Access | Op::Index => {
            let mut ty = module.type_of(operands[0]).pointee();
            let is_faulty = |&position: &usize| {
                let count =
                    module.types.as_array(ty).map_or(module.types.part_count(ty), |it| module.default_length(it.1));
                ty = part_type(module, ty, operands[position]);
                // An index is written with no suffix, and so as an `i32`.
                is_outside(position, count.unwrap_or(1 << 31))
            };
            return (1..=last).filter(is_faulty).collect();
        }
        _ => (0, false),
    };
    is_faulty.then_some(position).into_iter().collect()
}

#[derive(Default)]
struct Deferrer {
    /// Which composites hold a number that is not finite.
    known: FxHashMap<Const, bool>,
    /// By the types of the result and of the parameter.
    functions: FxHashMap<(Type, Type), FunctionId>,
}

impl Deferrer {
    /// The value as a constant, if it is one that holds a number that is not finite.
    fn infinite(&mut self, module: &Module, value: Value) -> Option<Const> {
        let constant = module.as_const(value)?;
        let is_infinite = match module.constants.kind(constant) {
            ConstKind::Scalar(number) => number.scalar.is_float() && !number.float().is_finite(),
            ConstKind::Composite(_) if let Some(&known) = self.known.get(&constant) => known,
            ConstKind::Composite(parts) => {
                let is_infinite = parts.iter().any(|&part| self.infinite(module, part.into()).is_some());
                *self.known.entry(constant).or_insert(is_infinite)
            }
            _ => false,
        };
        is_infinite.then_some(constant)
    }

    fn initialize_at_run_time(&mut self, module: &mut Module) {
        let is_late = |&id: &_| module.globals[id].initializer.is_some_and(|it| self.infinite(module, it).is_some());
        let late: Vec<_> = module.globals.ids().filter(is_late).collect();
        let late: Vec<_> =
            late.into_iter().filter_map(|id| Some((id, module.globals[id].initializer.take()?))).collect();
        if late.is_empty() {
            return;
        }
        for index in 0..module.entry_points.len() {
            prepend(module, module.entry_points[index].function, &mut |builder| {
                late.iter().for_each(|&(id, value)| _ = builder.store(id.into(), value))
            });
        }
    }

    fn build(&mut self, builder: &mut Builder<'_>, constant: Const) -> Value {
        let ty = builder.module.constants.ty(constant);
        match builder.module.constants.kind(constant) {
            _ if self.infinite(builder.module, constant.into()).is_none() => constant.into(),
            ConstKind::Scalar(number) => {
                let bits = if ty == Type::F32 { number.bits as u32 } else { (number.float() as f32).to_bits() };
                let bits = builder.u32(bits);
                let single = self.call(builder, Type::F32, bits);
                builder.convert(single, number.scalar)
            }
            ConstKind::Composite(parts) => {
                let parts = parts.to_vec();
                let parts: Path = parts.into_iter().map(|part| self.build(builder, part)).collect();
                builder.emit(Op::Construct, ty, &parts)
            }
            _ => constant.into(),
        }
    }

    /// The same bits as a `result`, by way of a function, since no call of one is a constant expression.
    fn call(&mut self, builder: &mut Builder<'_>, result: Type, value: Value) -> Value {
        let ty = builder.type_of(value);
        let function = *self.functions.entry((result, ty)).or_insert_with(|| {
            let (name, parameter) = if ty == result { ("at_run_time", "value") } else { ("float_from_bits", "bits") };
            let function = Function::new(Some(builder.module.names.intern(name)), Span::NONE, result);
            add_helper(builder, function, (parameter, ty), &mut |builder, value| {
                if ty == result { value } else { builder.emit(Op::Bitcast, result, &[value]) }
            })
        });
        builder.emit_with(Op::Call, result, &[value], function.index() as u32)
    }
}
