//! Leaves only the bit casts that HLSL has: lane for lane, and between one `double` and two words.

use shadewright_ir::{Builder, Inst, Module, Op, Scalar, Type, Value};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, rewrite};

const WORDS: Type = Type::vector(Scalar::U32, 2);
const DOUBLE: Type = Type::scalar(Scalar::F64);

pub(super) fn split(module: &mut Module) -> Result<(), TooLarge> {
    let scalars = |module: &Module, inst: &Inst| {
        let from = module.type_of(*module.operands[inst.operands].first().filter(|_| inst.op == Op::Bitcast)?);
        let pair = (from.component()?, inst.ty.component()?);
        let is_by_lanes = pair.0.bits() == pair.1.bits() && pair.0 != Scalar::F64 && pair.1 != Scalar::F64;
        let is_said = is_by_lanes || from == inst.ty || matches!((from, inst.ty), (WORDS, DOUBLE) | (DOUBLE, WORDS));
        (!is_said).then_some(pair)
    };
    if !module.may_use(Op::Bitcast) || !module.insts.iter().any(|inst| scalars(module, inst).is_some()) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let inst = builder.module[id];
        let Some((from, to)) = scalars(builder.module, &inst) else { return Outcome::Keep };
        let (value, piece) = (builder.module.operands_of(id)[0], unsigned(from).min(unsigned(to)));
        let mut pieces = Vec::new();
        for index in 0..builder.type_of(value).rows() {
            let lane = if builder.type_of(value).is_scalar() { value } else { builder.extract(value, index) };
            take_apart(builder, lane, from, piece, &mut pieces);
        }
        let each = pieces.chunks((to.bits() / piece.bits()) as usize);
        let lanes: Vec<Value> = each.map(|pieces| join(builder, pieces, piece, to)).collect();
        Outcome::Replace(if let [lane] = lanes[..] { lane } else { builder.emit(Op::Construct, inst.ty, &lanes) })
    })
}

/// What a scalar's bits can be had as.
fn unsigned(scalar: Scalar) -> Scalar {
    if scalar == Scalar::F64 { Scalar::U32 } else { scalar.to_integer(false) }
}

fn cast(builder: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    if builder.type_of(value) == ty { value } else { builder.emit(Op::Bitcast, ty, &[value]) }
}

fn shift(builder: &mut Builder<'_>, op: Op, value: Value, bits: u32) -> Value {
    let amount = builder.u32(bits);
    if bits == 0 { value } else { builder.emit(op, builder.type_of(value), &[value, amount]) }
}

/// Adds a scalar's pieces, from the lowest.
fn take_apart(builder: &mut Builder<'_>, lane: Value, from: Scalar, piece: Scalar, pieces: &mut Vec<Value>) {
    if from == Scalar::F64 {
        let words = cast(builder, lane, WORDS);
        for index in 0..2 {
            let word = builder.extract(words, index);
            take_apart(builder, word, Scalar::U32, piece, pieces);
        }
        return;
    }
    let bits = cast(builder, lane, Type::scalar(unsigned(from)));
    for start in (0..from.bits()).step_by(piece.bits() as usize) {
        let lowered = shift(builder, Op::ShiftRight, bits, start);
        pieces.push(builder.convert(lowered, piece));
    }
}

fn join(builder: &mut Builder<'_>, pieces: &[Value], piece: Scalar, to: Scalar) -> Value {
    if to == Scalar::F64 {
        let (low, high) = pieces.split_at(pieces.len() / 2);
        let words = [low, high].map(|half| join(builder, half, piece, Scalar::U32));
        let words = builder.emit(Op::Construct, WORDS, &words);
        return cast(builder, words, DOUBLE);
    }
    let mut whole = builder.convert(pieces[0], unsigned(to));
    for (index, &next) in (1..).zip(&pieces[1..]) {
        let wide = builder.convert(next, unsigned(to));
        let raised = shift(builder, Op::ShiftLeft, wide, index * piece.bits());
        whole = builder.emit(Op::BitOr, Type::scalar(unsigned(to)), &[whole, raised]);
    }
    cast(builder, whole, Type::scalar(to))
}
