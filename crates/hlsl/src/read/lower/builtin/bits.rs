//! The intrinsics that look at bits: reinterpreting, counting, packing and unpacking.

use shadewright_ir::{Op, Scalar, Swizzle, Type, Value};

use super::{Call, Domain};
use crate::read::lower::Lowering;
use crate::read::lower::expr::Operand;
use crate::read::lower::types::{Base, Num, Shape, Ty};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Bits {
    As(Base),
    AsDouble,
    FromHalf,
    ToHalf,
    Count(Op),
    ColorToBytes,
    MaskedDifferences,
    DotOfHalves,
    DotOfBytes(Base),
    /// With the bounds to clamp to.
    Pack(Option<[i32; 2]>),
    Unpack(Base),
    AddWide,
}

const WORDS: Type = Type::vector(Scalar::U32, 2);
const UINT4: Ty = Ty::vector(Base::U32, 4);

impl Lowering<'_> {
    pub(super) fn bits(&mut self, which: Bits, call: Call<'_>) -> Option<Operand> {
        let shaped = |this: &Self, base| Some(this.common_type(call.arguments, Domain::Any)?.with(base));
        let (ty, value): (Ty, _) = match which {
            Bits::As(Base::U32) if call.arguments.len() == 3 => return self.split_double(call),
            Bits::As(base) => return self.reinterpret(base, call),
            Bits::AsDouble => {
                let (num, _) = (shaped(self, Base::F64)?, call.exactly::<2>()?);
                let halves = self.all_as(call.arguments, num.with(Base::U32))?;
                let double = self.by_scalars(num.ir(), &halves, |this, halves| {
                    let words = this.b.emit(Op::Construct, WORDS, halves);
                    this.b.emit(Op::Bitcast, Type::scalar(Scalar::F64), &[words])
                });
                (num.into(), double)
            }
            Bits::FromHalf => {
                let num = shaped(self, Base::F32)?;
                let words = self.typed(call.arguments, [num.with(Base::U32).into()])?;
                let float = self.by_scalars(num.ir(), &words, |this, word| {
                    let both = this.b.emit(Op::UnpackHalf2x16, Type::F32.with_size(2), word);
                    this.b.extract(both, 0)
                });
                (num.into(), float)
            }
            Bits::ToHalf => {
                let (num, zero) = (shaped(self, Base::U32)?, self.b.filled(Type::F32, 0));
                let floats = self.typed(call.arguments, [num.with(Base::F32).into()])?;
                let word = self.by_scalars(num.ir(), &floats, |this, float| {
                    let both = this.b.emit(Op::Construct, Type::F32.with_size(2), &[float[0], zero]);
                    this.b.emit(Op::PackHalf2x16, Type::U32, &[both])
                });
                (num.into(), word)
            }
            Bits::Count(op) => {
                let (num, [x]) = self.unified(call, Domain::Integer)?;
                let count = self.lanewise(op, num.with(Base::I32).ir(), &[x]);
                (num.with(Base::U32).into(), self.b.convert(count, Scalar::U32))
            }
            Bits::ColorToBytes => {
                let [color] = self.typed(call.arguments, [Ty::vector(Base::F32, 4)])?;
                let factors = [
                    self.b.swizzle(color, Swizzle::from_iter([2, 1, 0, 3])),
                    self.float(Type::F32.with_size(4), 255.001_953),
                ];
                let scaled = self.apply(Op::Mul, &factors);
                (Ty::vector(Base::I32, 4), self.b.convert(scaled, Scalar::I32))
            }
            Bits::MaskedDifferences => {
                let [reference, source, sums] =
                    self.typed(call.arguments, [Ty::UINT, Ty::vector(Base::U32, 2), UINT4])?;
                (UINT4, self.masked_differences(reference, source, sums))
            }
            Bits::DotOfHalves => {
                let half = Ty::vector(self.sized(Base::Half, call.segment.name)?, 2);
                let [first, second, sum] = self.typed(call.arguments, [half, half, Ty::FLOAT])?;
                let [first, second] = [first, second].map(|vector| self.b.convert(vector, Scalar::F32));
                let product = self.inner_product(first, second);
                (Ty::FLOAT, self.apply(Op::Add, &[product, sum]))
            }
            Bits::DotOfBytes(base) => {
                let [first, second, sum] = self.typed(call.arguments, [Ty::UINT, Ty::UINT, Ty::scalar(base)])?;
                let [first, second] = [first, second].map(|word| self.bytes_of(word, base.scalar()));
                let product = self.inner_product(first, second);
                (Ty::scalar(base), self.apply(Op::Add, &[product, sum]))
            }
            Bits::Pack(bounds) => {
                let [mut lanes] = self.typed(call.arguments, [Ty::vector(Base::I32, 4)])?;
                if let Some(bounds) = bounds {
                    let [low, high] = bounds.map(|bound| self.b.filled(Type::I32.with_size(4), bound));
                    lanes = self.apply(Op::Clamp, &[lanes, low, high]);
                }
                let lanes = self.b.convert(lanes, Scalar::U32);
                let operands = [self.apply_with(Op::BitAnd, lanes, 255), self.counts([0, 8, 16, 24])];
                let moved = self.apply(Op::ShiftLeft, &operands);
                (Ty::UINT, self.fold_lanes(Op::BitOr, moved))
            }
            Bits::Unpack(base) => {
                let ([word], base) = (self.typed(call.arguments, [Ty::UINT])?, self.sized(base, call.segment.name)?);
                let bytes = self.bytes_of(word, Scalar::I32.to_integer(base.scalar().is_signed()));
                (Ty::vector(base, 4), self.b.convert(bytes, base.scalar()))
            }
            Bits::AddWide => return self.add_wide(call),
        };
        Some(Operand::value(ty, value))
    }

    /// `asfloat` and its kin. Only a literal can change to the width of 16 bits, or from that of 64.
    fn reinterpret(&mut self, base: Base, call: Call<'_>) -> Option<Operand> {
        let [argument] = call.exactly()?;
        let mut num = self.common_type(&[argument], Domain::Number)?;
        let is_literal = argument.operand.ty != argument.operand.ty.concrete();
        if num.base.scalar().bits() != base.scalar().bits() {
            let is_narrow = base.scalar().bits() == 16;
            num.base = match (num.base.is_float(), is_narrow) {
                _ if !is_literal && (is_narrow || num.base.scalar().bits() == 64) => return None,
                (true, true) => Base::F16,
                (true, false) => Base::F32,
                (false, _) => Base::of(base.scalar().to_integer(num.base.scalar().is_signed())),
            };
        }
        let (value, base) = (self.argument(argument, num.into())?, self.sized(base, call.segment.name)?);
        Some(Operand::value(num.with(base), self.bitcast(value, base.scalar())))
    }

    pub(super) fn bitcast(&mut self, value: Value, scalar: Scalar) -> Value {
        let ty = self.b.type_of(value);
        if ty.component() == Some(scalar) {
            value
        } else {
            self.lanewise(Op::Bitcast, ty.with_component(scalar), &[value])
        }
    }

    fn counts(&mut self, counts: [u32; 4]) -> Value {
        let counts = counts.map(|count| self.b.u32(count));
        self.b.emit(Op::Construct, Type::U32.with_size(4), &counts)
    }

    /// The four bytes of a word, lowest first, each widened to a 32-bit integer.
    fn bytes_of(&mut self, word: Value, scalar: Scalar) -> Value {
        let word = self.b.convert(word, scalar);
        let operands = [self.b.splat(Type::vector(scalar, 4), word), self.counts([24, 16, 8, 0])];
        let raised = self.apply(Op::ShiftLeft, &operands);
        self.apply_with(Op::ShiftRight, raised, 24)
    }

    fn split_double(&mut self, call: Call<'_>) -> Option<Operand> {
        let [argument, low, high] = call.exactly()?;
        let num = self.common_type(&[argument], Domain::Any)?.with(Base::U32);
        let doubles = self.argument(argument, num.with(Base::F64).into())?;
        for (index, target) in [(0, low), (1, high)] {
            let half = self.by_scalars(num.ir(), &[doubles], |this, double| {
                let words = this.b.emit(Op::Bitcast, WORDS, double);
                this.b.extract(words, index)
            });
            self.write_back(target, Operand::value(num, half));
        }
        Some(self.void())
    }

    /// Each sum gains the differences between the reference's bytes that are not zero and four of the source's.
    fn masked_differences(&mut self, reference: Value, source: Value, sums: Value) -> Value {
        let (reference, [low, high]) =
            (self.bytes_of(reference, Scalar::U32), [0, 1].map(|lane| self.b.extract(source, lane)));
        let zero = self.b.filled(Type::U32.with_size(4), 0);
        let is_masked = self.compare(Op::Equal, reference, zero);
        let gains = [0, 8, 16, 24].map(|shift| {
            let parts =
                [self.apply_with(Op::ShiftRight, low, shift), self.apply_with(Op::ShiftLeft, high, (32 - shift) % 32)];
            let window = if shift == 0 { low } else { self.apply(Op::BitOr, &parts) };
            let window = self.bytes_of(window, Scalar::U32);
            let ends = [Op::Max, Op::Min].map(|op| self.apply(op, &[reference, window]));
            let differences = self.apply(Op::Sub, &ends);
            let counted = self.b.emit(Op::Select, Type::U32.with_size(4), &[is_masked, zero, differences]);
            self.fold_lanes(Op::Add, counted)
        });
        let gains = self.b.emit(Op::Construct, Type::U32.with_size(4), &gains);
        self.apply(Op::Add, &[sums, gains])
    }

    /// Adds pairs of words as 64-bit numbers.
    fn add_wide(&mut self, call: Call<'_>) -> Option<Operand> {
        let (num, [first, second]) = self.unified(call, Domain::Integer)?;
        matches!(num, Num { base: Base::U32, shape: Shape::Vector(2 | 4) }).then_some(())?;
        let sum = self.apply(Op::Add, &[first, second]);
        let has_wrapped = self.compare(Op::Less, sum, first);
        let (carries, zero) = (self.b.convert(has_wrapped, Scalar::U32), self.b.u32(0));
        let moved: Vec<Value> =
            (0..num.lanes()).map(|lane| if lane % 2 == 0 { zero } else { self.b.extract(carries, lane - 1) }).collect();
        let moved = self.b.emit(Op::Construct, num.ir(), &moved);
        Some(Operand::value(num, self.apply(Op::Add, &[sum, moved])))
    }
}
