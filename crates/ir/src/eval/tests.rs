use super::Fault::{DivisionByZero, IndexOutOfRange, Overflow, Undefined};
use super::*;
use crate::Op::*;
use crate::{Length, Member, Pattern, Rule, Struct, TypeKind};

#[derive(Default)]
struct Bench {
    types: Types,
    constants: Constants,
}

impl Bench {
    /// Reads `f32 1.5`, the vector `u8 1 2`, or the matrix `f32 1 2 | 3 4`. A `#` starts bits in hexadecimal.
    fn value(&mut self, text: &str) -> Const {
        let (scalar, rest) = text.split_once(' ').unwrap();
        let scalar = Scalar::from_name(scalar).unwrap();
        let number = |word: &str| match word.strip_prefix('#') {
            Some(bits) => Number::from_bits(scalar, u64::from_str_radix(bits, 16).unwrap()),
            None if scalar.is_float() => Number::from_float(scalar, word.parse().unwrap()),
            None => Number::from_bits(scalar, word.parse::<i128>().unwrap() as u64),
        };
        let lanes: Vec<_> = rest.split(' ').filter(|&word| word != "|").map(number).collect();
        let ty = match (lanes.len() as u32, rest.split('|').count() as u32) {
            (size, 1) => Type::vector(scalar, size),
            (size, columns) => Type::matrix(scalar, columns, size / columns),
        };
        self.constants.from_lanes(ty, &lanes)
    }

    fn fold(&mut self, op: Op, ty: Type, operands: &[Const], immediate: u32) -> Option<Folded> {
        fold(&self.types, &mut self.constants, op, ty, operands, immediate)
    }

    fn show(&self, value: Const) -> String {
        match self.constants.kind(value) {
            ConstKind::Composite(parts) => parts.iter().map(|&part| self.show(part)).collect::<Vec<_>>().join(" "),
            other => format!("{other:x?}"),
        }
    }
}

/// Operands are set apart by commas, and so are the halves of a pair.
#[track_caller]
fn check(op: Op, immediate: u32, operands: &str, expected: &str, fault: Option<Fault>) {
    let mut bench = Bench::default();
    let [operands, halves] =
        [operands, expected].map(|list| list.split(", ").map(|text| bench.value(text)).collect::<Vec<_>>());
    let mut expected = halves[0];
    if let [first, second] = halves[..] {
        let pair = bench.types.intern(TypeKind::Pair(bench.constants.ty(first), bench.constants.ty(second)));
        expected = bench.constants.composite(pair, &halves);
    }
    let folded = bench.fold(op, bench.constants.ty(expected), &operands, immediate).unwrap();
    assert_eq!((bench.show(folded.value), folded.fault), (bench.show(expected), fault));
    assert_eq!(folded.value, expected);
}

#[track_caller]
fn gives(op: Op, operands: &str, expected: &str) {
    check(op, 0, operands, expected, None);
}

#[track_caller]
fn faults(op: Op, operands: &str, expected: &str, fault: Fault) {
    check(op, 0, operands, expected, Some(fault));
}

#[test]
fn every_typed_row_folds_for_every_type_at_its_extremes() {
    let mut bench = Bench::default();
    let shapes = |&scalar: &Scalar| [Type::scalar(scalar), Type::vector(scalar, 3), Type::matrix(scalar, 4, 2)];
    for &op in Op::ALL.iter().filter(|op| op.effect() == Effect::Pure) {
        let Rule::Typed { class, operands, result } = op.row().rule else { continue };
        let admitted = |&ty: &Type| class.admits(ty) || (class.is_empty() && ty == Type::F32);
        for t in Scalar::ALL.iter().flat_map(shapes).filter(admitted) {
            let mut resolve = |pattern| match pattern {
                Pattern::Lane => t.with_size(1),
                Pattern::Bools => t.with_component(Scalar::Bool),
                Pattern::Integers => t.with_component(Scalar::I64),
                Pattern::I32s => t.with_component(Scalar::I32),
                Pattern::Twice => bench.types.intern(TypeKind::Pair(t, t)),
                Pattern::WithExponent => bench.types.intern(TypeKind::Pair(t, t.with_component(Scalar::I32))),
                Pattern::Integer => Type::I32,
                Pattern::Is(ty) => ty,
                _ => t,
            };
            let (result, types) =
                (resolve(result), operands.iter().map(|&pattern| resolve(pattern)).collect::<Vec<_>>());
            for choice in 0..5usize.pow(types.len() as u32) {
                let extreme = |(position, ty): (usize, &Type)| {
                    let (scalar, pick) = (ty.component().unwrap(), choice / 5usize.pow(position as u32) % 5);
                    let sign = 1 << (scalar.bits() - 1);
                    let number = Number::from_bits(scalar, [0, 1, sign - 1, sign, u64::MAX][pick]);
                    bench.constants.from_lanes(*ty, &vec![number; ty.lanes() as usize])
                };
                let operands: Vec<_> = types.iter().enumerate().map(extreme).collect();
                let folded = bench.fold(op, result, &operands, 0).unwrap_or_else(|| panic!("{op:?} of {types:?}"));
                assert_eq!(bench.constants.ty(folded.value), result);
                if result.is_numeric() {
                    let evaluator = Evaluator { types: &bench.types, constants: &mut bench.constants, fault: None };
                    assert_eq!(Some(evaluator.lanes(folded.value).unwrap()[0].scalar), result.component(), "{op:?}");
                }
            }
        }
    }
}

#[test]
fn integers_wrap_and_divide_toward_zero() {
    faults(Add, "i8 127 1, i8 1 1", "i8 -128 2", Overflow);
    faults(Mul, "u64 -1, u64 -1", "u64 1", Overflow);
    faults(Abs, "i16 -32768", "i16 -32768", Overflow);
    gives(Div, "i32 -7 7, i32 2 -2", "i32 -3 -3");
    gives(Rem, "i32 -7 7, i32 3 -3", "i32 -1 1");
    gives(Mod, "i32 -7 7 -6, i32 3 -3 3", "i32 2 -2 0");
    faults(Div, "i32 -2147483648, i32 -1", "i32 -2147483648", Overflow);
    faults(Rem, "i64 #8000000000000000, i64 -1", "i64 0", Overflow);
    faults(Div, "i32 5 -5, i32 0 0", "i32 2147483647 2147483647", DivisionByZero);
    faults(Div, "u8 5, u8 0", "u8 255", DivisionByZero);
    faults(Mod, "u32 5, u32 0", "u32 5", DivisionByZero);
    faults(Clamp, "i32 5, i32 7, i32 3", "i32 3", Undefined);
    gives(Less, "u32 -1 0, u32 0 1", "bool 0 1");
    gives(AddCarry, "u32 -1 1, u32 2 2", "u32 1 3, u32 1 0");
    gives(SubBorrow, "u32 1, u32 2", "u32 -1, u32 1");
    gives(MulExtended, "u64 -1, u64 -1", "u64 1, u64 -2");
    gives(MulExtended, "i32 -2, i32 3", "i32 -6, i32 -1");
}

#[test]
fn bits() {
    gives(ShiftRight, "i32 -256, u8 4", "i32 -16");
    gives(ShiftRight, "u32 #80000000, i32 31", "u32 1");
    faults(ShiftLeft, "i32 1 1, i32 33 -1", "i32 2 #80000000", Undefined);
    gives(ExtractBits, "i32 #f0 #70, i32 4, i32 4", "i32 -1 7");
    gives(ExtractBits, "u64 -1, i32 0, i32 64", "u64 -1");
    gives(ExtractBits, "i32 -1, i32 32, i32 0", "i32 0");
    faults(ExtractBits, "u32 -1, i32 30, i32 4", "u32 3", Undefined);
    gives(InsertBits, "u32 #ffff, u32 #1a5, i32 4, i32 8", "u32 #fa5f");
    gives(ReverseBits, "u16 #0003", "u16 #c000");
    gives(CountBits, "i8 -1 5", "i32 8 2");
    gives(FindLsb, "u64 0 #100000000", "i32 -1 32");
    gives(FindMsb, "i32 0 -1 -9 9", "i32 -1 -1 3 3");
    gives(FindMsb, "u32 -1", "i32 31");
    gives(Not, "bool 0 1", "bool 1 0");
    gives(Any, "bool 0 1", "bool 1");
    gives(All, "bool 0 1", "bool 0");
}

#[test]
fn floats_round_once_in_their_own_width() {
    gives(Add, "f32 16777216 16777216, f32 1 3", "f32 16777216 16777220");
    gives(Add, "f16 2048 2048, f16 1 3", "f16 2048 2052");
    gives(Div, "f32 1, f32 3", "f32 #3eaaaaab");
    gives(Sqrt, "f32 2", "f32 #3fb504f3");
    // 4097 * 4097 is a tie between two `f32`s. The addend breaks it, but would vanish from an `f64`.
    gives(Fma, "f32 4097, f32 4097, f32 1e-20", "f32 16785410");
    // One more than the tie between 2^63 and the next `f32`.
    gives(Convert, "u64 #8000008000000001", "f32 #5f000001");
    faults(Mul, "f16 256, f16 256", "f16 inf", Overflow);
    faults(Div, "f32 -1 0, f32 0 0", "f32 -inf #7fc00000", DivisionByZero);
}

#[test]
fn every_half_tie_goes_to_even_and_its_neighbours_do_not() {
    let half = |bits: u64| Number { scalar: Scalar::F16, bits };
    for low in 0..0x7c00 {
        let high = if low == 0x7bff { 65536.0 } else { half(low + 1).float() };
        let tie = (half(low).float() + high) / 2.0;
        for (value, bits) in [(tie.next_down(), low), (tie, low + (low & 1)), (tie.next_up(), low + 1)] {
            assert_eq!(Number::from_float(Scalar::F16, value), half(bits));
            assert_eq!(Number::from_float(Scalar::F16, -value), half(bits | 0x8000));
        }
    }
}

#[test]
fn functions_of_floats() {
    gives(Round, "f32 0.5 1.5 2.5 -0.5", "f32 0 2 2 -0");
    gives(Fract, "f32 -1.25", "f32 0.75");
    gives(Sign, "f64 -3 -0 2", "f64 -1 0 1");
    gives(Mod, "f32 -1 5.5 1 1e10, f32 3 -2 0.1 3", "f32 2 -0.5 0 1");
    gives(Rem, "f32 -7, f32 3", "f32 -1");
    gives(Modf, "f32 -2.25", "f32 -0.25, f32 -2");
    gives(Frexp, "f16 12 #0001 0", "f16 0.75 0.5 0, i32 4 -23 0");
    gives(Ldexp, "f32 0.75 1, i32 4 -149", "f32 12 #00000001");
    gives(Mix, "f32 2, f32 10, f32 0.25", "f32 4");
    gives(Step, "f32 1 1, f32 0.5 1", "f32 0 1");
    gives(SmoothStep, "f32 0, f32 4, f32 1", "f32 0.15625");
    gives(Atan2, "f32 1, f32 0", "f32 #3fc90fdb");
    gives(Radians, "f64 180", "f64 #400921fb54442d18");
    gives(Pow, "f32 2, f32 -2", "f32 0.25");
    faults(Pow, "f32 -2, f32 2", "f32 4", Undefined);
    faults(Log, "f32 0", "f32 -inf", Undefined);
    faults(Sqrt, "f16 -1", "f16 #7e00", Undefined);
    gives(NotEqual, "f32 nan 0, f32 nan -0", "bool 1 0");
    gives(LessEqual, "f32 nan, f32 1", "bool 0");
}

#[test]
fn conversions_and_packing() {
    gives(Convert, "f32 -1.9 1.9", "i32 -1 1");
    gives(Convert, "f32 -0.9 4e9", "u32 0 4000000000");
    gives(Convert, "f32 -0 nan 0.5", "bool 0 1 1");
    gives(Convert, "i8 -1", "i64 -1");
    gives(Convert, "bool 0 1", "f16 0 1");
    faults(Convert, "i32 -1", "u64 -1", Overflow);
    faults(Convert, "f32 -1 5e9 nan", "u32 -1 705032704 0", Undefined);
    faults(Convert, "f32 3e9", "i32 #80000000", Undefined);
    gives(Bitcast, "u32 #7f800001", "f32 #7f800001");
    gives(Bitcast, "u16 1 2 3 4", "u32 #20001 #40003");
    gives(Bitcast, "f64 1", "u32 0 #3ff00000");
    gives(PackUnorm4x8, "f32 0 0.5 1 2", "u32 #ffff8000");
    gives(PackSnorm4x8, "f32 -2 -0.5 0 1", "u32 #7f00c081");
    gives(PackUnorm2x16, "f32 1 0.25", "u32 #4000ffff");
    gives(PackSnorm2x16, "f32 -1 1", "u32 #7fff8001");
    gives(PackHalf2x16, "f32 1 2049", "u32 #68003c00");
    gives(UnpackSnorm4x8, "u32 #7f008180", "f32 -1 -1 0 1");
    gives(UnpackUnorm4x8, "u32 #ff003300", "f32 0 0.2 0 1");
    gives(UnpackHalf2x16, "u32 #c0003800", "f32 0.5 -2");
}

#[test]
fn linear_algebra() {
    let wide = "f32 1 2 | 3 4 | 5 6";
    gives(Transpose, wide, "f32 1 3 5 | 2 4 6");
    gives(MatrixProduct, &format!("{wide}, f32 1 10 100"), "f32 531 642");
    gives(MatrixProduct, &format!("f32 1 10, {wide}"), "f32 21 43 65");
    gives(MatrixProduct, &format!("{wide}, f32 1 0 1 | 0 2 0"), "f32 6 8 | 6 8");
    gives(OuterProduct, "f32 1 2, f32 3 4 5", "f32 3 6 | 4 8 | 5 10");
    gives(Scale, "f32 1 2 | 3 4, f32 2", "f32 2 4 | 6 8");
    gives(Determinant, "f64 0 2 0 0 | 3 0 0 0 | 0 0 4 0 | 7 8 9 1", "f64 -24");
    gives(Inverse, "f32 1 2 | 3 4", "f32 -2 1 | 1.5 -0.5");
    gives(Inverse, "f32 2 0 0 | 0 4 0 | 6 8 1", "f32 0.5 0 0 | 0 0.25 0 | -3 -2 1");
    faults(Inverse, "f32 1 1 | 1 1", "f32 inf -inf | -inf inf", Undefined);
    gives(Cross, "f32 1 2 3, f32 4 5 6", "f32 -3 6 -3");
    gives(Distance, "f32 1 1, f32 4 5", "f32 5");
    gives(Normalize, "f32 3 -4", "f32 0.6 -0.8");
    gives(FaceForward, "f32 1 2, f32 1 0, f32 1 0", "f32 -1 -2");
    gives(Reflect, "f32 1 -1, f32 0 1", "f32 1 1");
    gives(Refract, "f64 1 0, f64 0 1, f64 2", "f64 0 0");
    gives(Refract, "f32 0.8 -0.6, f32 0 1, f32 0.75", "f32 0.6 -0.8");
}

#[test]
fn composites_keep_their_bits() {
    gives(Construct, "f32 #7f800001, f32 2 3", "f32 #7f800001 2 3");
    gives(Splat, "f32 -0", "f32 -0 -0 | -0 -0");
    gives(Select, "bool 1 0, f32 #ff800001 2, f32 3 4", "f32 #ff800001 4");
    gives(Select, "bool 0, i32 1 2, i32 3 4", "i32 3 4");
    gives(Index, "f32 1 2 | 3 4, u32 1", "f32 3 4");
    faults(Index, "i32 1 2, i32 -1", "i32 1", IndexOutOfRange);
    check(Extract, 2, "i32 1 2", "i32 2", Some(IndexOutOfRange));
    check(Insert, 1, "i32 1 2, i32 9", "i32 1 9", None);
    check(Swizzle, crate::Swizzle::from_iter([2, 0, 0]).0, "i32 1 2 3", "i32 3 1 1", None);
}

#[test]
fn zero_arrays_are_spelt_out_only_when_short() {
    let mut bench = Bench::default();
    let (zero, one) = (bench.value("i32 0"), bench.value("i32 1"));
    let [short, long] = [3, u32::MAX].map(|count| bench.types.array(Type::I32, Length::Fixed(count)));
    let [few, many] = [short, long].map(|ty| bench.constants.zero(ty));
    let expected = bench.constants.composite(short, &[zero, one, zero]);
    assert_eq!(bench.fold(Insert, short, &[few, one], 1).unwrap().value, expected);
    assert_eq!(bench.fold(Insert, long, &[many, one], 1), None);
    assert_eq!(bench.fold(Index, Type::I32, &[many, one], 0), Some(Folded { value: zero, fault: None }));
}

#[test]
fn comparing_visits_shared_parts_once() {
    let same = |a: &str, b: &str| {
        let mut bench = Bench::default();
        let (mut ty, mut values) = (Type::F32, [bench.value(a), bench.value(b)]);
        for _ in 0..60 {
            let members = vec![Member::new(None, Default::default(), ty); 2];
            ty = bench.types.add_struct(Struct { members, ..Struct::default() });
            values = values.map(|value| bench.constants.composite(ty, &[value, value]));
        }
        let [same, different] = [Same, Different].map(|op| bench.fold(op, Type::BOOL, &values, 0).unwrap().value);
        assert_ne!(same, different);
        same == bench.constants.bool(true)
    };
    assert!(same("f32 1", "f32 1") && same("f32 0", "f32 -0") && same("f32 -0", "f32 0"));
    assert!(!same("f32 nan", "f32 nan") && !same("f32 0", "f32 1"));
}

#[test]
fn what_is_undefined_or_impure_does_not_fold() {
    let mut bench = Bench::default();
    let (one, undefined) = (bench.value("f32 1"), bench.constants.undefined(Type::F32));
    assert_eq!(bench.fold(Add, Type::F32, &[one, undefined], 0), None);
    assert_eq!(bench.fold(Ddx, Type::F32, &[one], 0), None);
}
