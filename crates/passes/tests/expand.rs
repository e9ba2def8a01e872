//! Each recipe of `expand` is evaluated, and must give what the evaluator makes of the operation itself.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostics, Id};
use shadewright_ir::text::parse;
use shadewright_ir::{Const, ConstKind, FunctionId, Module, Number, Op, Scalar, Type, Value, eval, verify};
use shadewright_passes as passes;

/// Runs a function that has no control flow.
fn run(module: &mut Module, function: FunctionId, arguments: &[Const]) -> Const {
    let function = module.functions[function].clone();
    let params = function.params.iter().map(|param| Value::from(param.inst));
    let mut values: FxHashMap<Value, Const> = params.zip(arguments.iter().copied()).collect();
    for position in 0..function.body.len() {
        let id = module.regions[function.body][position];
        let known = |value: &Value| module.as_const(*value).unwrap_or_else(|| values[value]);
        let (inst, operands) = (module[id], module.operands_of(id).iter().map(known).collect::<Vec<_>>());
        let value = match inst.op {
            Op::Return => return operands[0],
            Op::Call => run(module, inst.callee(), &operands),
            op => {
                eval::fold(&module.types, &mut module.constants, op, inst.ty, &operands, inst.immediate).unwrap().value
            }
        };
        values.insert(id.into(), value);
    }
    panic!("the function does not return")
}

fn lanes(module: &Module, constant: Const) -> Vec<Number> {
    match module.constants.kind(constant) {
        ConstKind::Scalar(number) => vec![number],
        ConstKind::Composite(parts) => parts.iter().flat_map(|&part| lanes(module, part)).collect(),
        kind => panic!("{kind:?}"),
    }
}

/// Tries `body`, which ends in `%r`, on many choices among `samples` for the lanes of its parameters.
#[track_caller]
fn check(parameters: &str, result: &str, body: &str, samples: &[f64]) {
    let (mut original, mut diagnostics) = (Module::default(), Diagnostics::default());
    let text = format!("swir 1\nfn @f({parameters}) -> {result} {{\n{}\nreturn %r\n}}", body.replace(';', "\n"));
    parse("test.swir", &text, &mut original, &mut diagnostics, None);
    let function = FunctionId::from_index(0);
    let op = original[original.regions[original.functions[function].body][0]].op;
    let types: Vec<Type> = original.functions[function].params.iter().map(|param| original[param.inst].ty).collect();
    for lacks_all in [false, true] {
        let mut expanded = original.clone();
        passes::expand(&mut expanded, |it| it.op == op || lacks_all && it.op != Op::Bitcast).unwrap();
        verify(&expanded, &mut diagnostics);
        assert_eq!(diagnostics.as_slice(), []);
        assert!(expanded.functions.iter().flat_map(|it| expanded.walk(it.body)).all(|id| expanded[id].op != op));
        for round in 0..200 {
            let [due, found] = [&mut original, &mut expanded].map(|module| {
                let arguments = choose(module, &types, samples, round);
                let result = run(module, function, &arguments);
                lanes(module, result)
            });
            let is_near = |(due, found): (&Number, &Number)| {
                due == found
                    || due.scalar.is_float() && (due.float() - found.float()).abs() <= 1e-4 * due.float().abs() + 2e-6
            };
            assert!(due.iter().zip(&found).all(is_near), "{body}, round {round}: {found:x?}, not {due:x?}");
        }
    }
}

fn choose(module: &mut Module, types: &[Type], samples: &[f64], round: u64) -> Vec<Const> {
    let mut state = round;
    let mut next = |scalar: Scalar| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let sample = samples[(state >> 33) as usize % samples.len()];
        if scalar.is_float() {
            Number::from_float(scalar, sample)
        } else {
            Number::from_bits(scalar, sample as i64 as u64)
        }
    };
    let argument = |&ty: &Type| {
        let lanes: Vec<Number> = (0..ty.lanes()).map(|_| next(ty.component().unwrap())).collect();
        module.constants.from_lanes(ty, &lanes)
    };
    types.iter().map(argument).collect()
}

#[track_caller]
fn check_each(ops: &[&str], arity: usize, ty: &str, result: &str, samples: &[f64]) {
    let names = &["%a", "%b", "%c"][..arity];
    let parameters: Vec<String> = names.iter().map(|name| format!("{name}: {ty}")).collect();
    for op in ops {
        check(&parameters.join(", "), result, &format!("%r: {result} = {op} {}", names.join(", ")), samples);
    }
}

const WORDS: &[f64] =
    &[0., 1., -1., 7., -7., 3., -3., 65535., 65536., 2147483647., -2147483648., 305419896., -19088744.];
const FLOATS: &[f64] = &[0.5, -0.5, 1.5, -2.5, 2.5, 3.25, -7.75, 0.125, 1.0, -1.0, 9.0];

#[test]
fn remainders_keep_their_signs() {
    let divisors = &[7., -7., 3., -3., 1., 2147483647., -2147483647., 2000000000.];
    check_each(&["mod", "rem"], 2, "vec2<i32>", "vec2<i32>", divisors);
    check_each(&["mod", "rem"], 2, "u32", "u32", divisors);
    check_each(&["mod", "rem"], 2, "vec3<f32>", "vec3<f32>", FLOATS);
}

#[test]
fn both_halves_of_pairs() {
    let rows = [
        ("add_carry", "vec2<u32>"),
        ("sub_borrow", "u32"),
        ("mul_extended", "vec2<u32>"),
        ("mul_extended", "vec2<i32>"),
    ];
    for half in 0..2 {
        for (op, ty) in rows {
            let body = format!("%p: pair<{ty}, {ty}> = {op} %a, %b; %r: {ty} = extract({half}) %p");
            check(&format!("%a: {ty}, %b: {ty}"), ty, &body, WORDS);
        }
        check("%a: f32", "f32", &format!("%p: pair<f32, f32> = modf %a; %r: f32 = extract({half}) %p"), FLOATS);
        let ty = ["f32", "i32"][half];
        let body = format!("%p: pair<f32, i32> = frexp %a; %r: {ty} = extract({half}) %p");
        check("%a: f32", ty, &body, &[0., 1., -0.99999994, 0.5, 3e38, 2e-38, -12.5, 1023.99994, 1024.]);
    }
}

#[test]
fn bits() {
    for ty in ["vec2<i32>", "vec2<u32>"] {
        check_each(&["reverse_bits"], 1, ty, ty, WORDS);
        check_each(&["count_bits", "find_lsb", "find_msb"], 1, ty, "vec2<i32>", WORDS);
        for range in ["0i32, 32i32", "31u32, 1u32", "32i32, 0i32", "4i32, 9i32"] {
            check(&format!("%a: {ty}"), ty, &format!("%r: {ty} = extract_bits %a, {range}"), WORDS);
            check(&format!("%a: {ty}, %b: {ty}"), ty, &format!("%r: {ty} = insert_bits %a, %b, {range}"), WORDS);
        }
    }
    check_each(&["abs", "sign"], 1, "i32", "i32", WORDS);
    check_each(&["min", "max"], 2, "vec2<u32>", "vec2<u32>", WORDS);
}

#[test]
fn functions_of_floats() {
    let ty = "vec2<f32>";
    check_each(&["trunc", "round_even", "radians", "degrees", "sinh", "cosh", "asinh", "normalize"], 1, ty, ty, FLOATS);
    check_each(&["tanh"], 1, ty, ty, &[0., 0.5, -2., 200., -200.]);
    check_each(&["acosh"], 1, ty, ty, &[1., 1.5, 30.]);
    check_each(&["atanh"], 1, ty, ty, &[0., 0.5, -0.9]);
    check_each(&["fma"], 3, ty, ty, FLOATS);
    check_each(&["is_nan", "is_inf"], 1, ty, "vec2<bool>", &[0., 3e38, -1., f64::NAN, f64::INFINITY, -f64::INFINITY]);
    check("%a: f32", "f32", "%r: f32 = smooth_step -1f32, 3f32, %a", FLOATS);
    check("%a: f32", "f32", "%r: f32 = ldexp %a, 128i32", &[0.5, -0.75, 1e-30]);
}

#[test]
fn geometry() {
    for ty in ["f32", "vec3<f32>"] {
        check_each(&["length"], 1, ty, "f32", FLOATS);
        check_each(&["distance"], 2, ty, "f32", FLOATS);
        check_each(&["reflect"], 2, ty, ty, FLOATS);
        check_each(&["face_forward"], 3, ty, ty, FLOATS);
        check(
            &format!("%a: {ty}, %b: {ty}, %c: f32"),
            ty,
            &format!("%r: {ty} = refract %a, %b, %c"),
            &[0.5, -0.25, 1.5, 0.75],
        );
    }
}

#[test]
fn matrices() {
    // So many that no matrix is singular.
    let samples: Vec<f64> = (0..4001).map(|index| f64::from(index - 2000) / 16.0).collect();
    for ty in ["mat2x2<f32>", "mat3x3<f32>", "mat4x4<f32>"] {
        check_each(&["determinant"], 1, ty, "f32", &[1., 2., -3., 5., 0.]);
        check_each(&["inverse"], 1, ty, ty, &samples);
    }
    check_each(&["transpose"], 1, "mat2x3<f32>", "mat3x2<f32>", FLOATS);
    check("%a: vec3<f32>, %b: vec2<f32>", "mat2x3<f32>", "%r: mat2x3<f32> = outer_product %a, %b", FLOATS);
}

#[test]
fn packing() {
    let units = &[0., 1., -1., 2., -2., 0.3, -0.71, 0.001];
    check_each(&["pack_snorm4x8", "pack_unorm4x8"], 1, "vec4<f32>", "u32", units);
    check_each(&["pack_snorm2x16", "pack_unorm2x16"], 1, "vec2<f32>", "u32", units);
    check_each(&["unpack_snorm4x8", "unpack_unorm4x8"], 1, "u32", "vec4<f32>", WORDS);
    check_each(&["unpack_snorm2x16", "unpack_unorm2x16"], 1, "u32", "vec2<f32>", WORDS);
    let halves = &[0., 1., -0.3, 65504., 65520., 1e9, 6.1e-5, 6e-8, 2e-8, 1.00048828125, 1.00146484375, -f64::INFINITY];
    check_each(&["pack_half2x16"], 1, "vec2<f32>", "u32", halves);
    check_each(
        &["unpack_half2x16"],
        1,
        "u32",
        "vec2<f32>",
        &[0., 1., 1023., 1024., 31744., 64512., 305419896., 2147516416.],
    );
}
