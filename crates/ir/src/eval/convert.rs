//! Conversions, bit casts and packing.

use super::{Evaluator, Fault, Lanes, Outcome, boolean, float, integer};
use crate::{Const, Number, Op, Scalar, Type};

pub(super) fn convert(from: Number, to: Scalar) -> Outcome {
    match (from.scalar.is_float(), to) {
        _ if from.scalar == to => (from, None),
        (true, Scalar::Bool) => boolean(from.float() != 0.0),
        (true, _) if to.is_float() => float::round(to, from.float(), &[from.float()]),
        (true, _) => truncate(from.float(), to),
        (false, Scalar::Bool) => boolean(from.bits != 0),
        // By way of `f64`, a long integer would be rounded twice. For `f16` it is an infinity either way.
        (false, Scalar::F32) => (Number { scalar: to, bits: (from.integer() as f32).to_bits().into() }, None),
        (false, _) if to.is_float() => float::round(to, from.integer() as f64, &[]),
        (false, _) => integer::wrap(to, from.integer()),
    }
}

fn truncate(value: f64, to: Scalar) -> Outcome {
    let whole = value as i128;
    if let (number, None) = integer::wrap(to, whole)
        && !value.is_nan()
    {
        return (number, None);
    }
    // As glslang on x86: by way of an `i32` or `i64`, whose least value stands for all that does not fit it.
    let least = if to.bits() < 32 || to == Scalar::I32 { i128::from(i32::MIN) } else { i128::from(i64::MIN) };
    let wide = if (least..-least).contains(&whole) && !value.is_nan() { whole } else { least };
    (Number::from_bits(to, wide as u64), Some(Fault::Undefined))
}

/// How a packing operation stores a component in a field of so many bits.
enum Encoding {
    Normalized { scalar: Scalar, least: f32, scale: f32 },
    Half,
}

impl Encoding {
    fn of(op: Op) -> Encoding {
        let normalized = |scalar, least, scale| Encoding::Normalized { scalar, least, scale };
        match op {
            Op::PackSnorm4x8 | Op::UnpackSnorm4x8 => normalized(Scalar::I8, -1.0, 127.0),
            Op::PackUnorm4x8 | Op::UnpackUnorm4x8 => normalized(Scalar::U8, 0.0, 255.0),
            Op::PackSnorm2x16 | Op::UnpackSnorm2x16 => normalized(Scalar::I16, -1.0, 32767.0),
            Op::PackUnorm2x16 | Op::UnpackUnorm2x16 => normalized(Scalar::U16, 0.0, 65535.0),
            _ => Encoding::Half,
        }
    }

    fn field(&self) -> Scalar {
        match *self {
            Encoding::Normalized { scalar, .. } => scalar,
            Encoding::Half => Scalar::F16,
        }
    }

    fn encode(&self, component: Number) -> Outcome {
        match *self {
            Encoding::Normalized { scalar, least, scale } => {
                let scaled = (component.float() as f32).clamp(least, 1.0) * scale;
                truncate(libm::rint(scaled.into()), scalar)
            }
            Encoding::Half => convert(component, Scalar::F16),
        }
    }

    fn decode(&self, field: Number) -> Number {
        match *self {
            Encoding::Normalized { least, scale, .. } => {
                Number::from_float(Scalar::F32, (field.integer() as f32 / scale).max(least).into())
            }
            Encoding::Half => convert(field, Scalar::F32).0,
        }
    }
}

/// The same bits, lowest first, as scalars of another type.
fn regroup(lanes: &[Number], to: Scalar) -> Lanes {
    let bytes_of = |lane: &Number| lane.bits.to_le_bytes().into_iter().take(lane.scalar.bits() as usize / 8);
    let bytes: smallvec::SmallVec<[u8; 32]> = lanes.iter().flat_map(bytes_of).collect();
    let join = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    bytes.chunks(to.bits() as usize / 8).map(|bytes| Number::from_bits(to, join(bytes))).collect()
}

impl Evaluator<'_> {
    pub(super) fn bitcast(&mut self, ty: Type, value: Const) -> Option<Const> {
        let to = ty.component()?;
        // The only constant reference is zero, which has no lanes.
        if self.constants.is_zero(value) {
            return Some(self.constants.zero(ty));
        }
        self.assemble(ty, &regroup(&self.lanes(value)?, to))
    }

    pub(super) fn pack(&mut self, op: Op, vector: Const) -> Option<Const> {
        let encoding = Encoding::of(op);
        let mut lanes = self.lanes(vector)?;
        for lane in &mut lanes {
            let (field, fault) = encoding.encode(*lane);
            self.report(fault);
            *lane = field;
        }
        self.assemble(Type::U32, &regroup(&lanes, Scalar::U32))
    }

    pub(super) fn unpack(&mut self, op: Op, ty: Type, word: Const) -> Option<Const> {
        let encoding = Encoding::of(op);
        let fields = regroup(&[self.constants.as_number(word)?], encoding.field());
        self.assemble(ty, &fields.iter().map(|&field| encoding.decode(field)).collect::<Lanes>())
    }
}
