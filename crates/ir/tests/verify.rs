//! The verifier, on modules in the text form. A line that ends in `//! words` must get an error with those words in
//! it, and no other line may get one.

use shadewright_base::{Diagnostics, Id, Span};
use shadewright_ir::text::parse;
use shadewright_ir::{Builder, Function, InstId, Module, Op, Scalar, Space, Type, Value, verify};

fn read(text: &str) -> (Module, Diagnostics) {
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse("a.swir", text, &mut module, &mut diagnostics, None);
    (module, diagnostics)
}

fn check(text: &str) {
    let (module, mut diagnostics) = read(text);
    if !diagnostics.has_errors() {
        verify(&module, &mut diagnostics);
    }
    let mut wrong = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let errors =
            diagnostics.as_slice().iter().filter(|it| module.sources.position(it.span).unwrap().line == number);
        let found: Vec<&str> = errors.map(|error| error.message.as_str()).collect();
        match (line.split_once("//! "), &found[..]) {
            (None, []) => {}
            (Some((_, words)), [message]) if message.contains(words) => {}
            _ => wrong.push(format!("{line}\n    got {found:?}")),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn declarations() {
    check(include_str!("verify/declarations.swir"));
}

#[test]
fn operations() {
    check(include_str!("verify/operations.swir"));
}

#[test]
fn control_flow() {
    check(include_str!("verify/control.swir"));
}

#[test]
fn entry_points() {
    check(include_str!("verify/entries.swir"));
}

#[test]
fn the_prelude() {
    check(
        "swir 1
        global @g: private f32
        %n: i32 = spec_constant(0) 2i32
        %v: vec2<i32> = splat %n
        %a: i32 = spec_constant(1) %n //! a constant scalar
        %b: f32 = add 1f32, 2f32 //! cannot stand in the prelude
        %c: f32 = load @g //! only a constant
        %d: i32 = extract(2) %v //! has no part 2
        %e: i32 = div 1i32 //! takes 2 operands",
    );
}

#[test]
fn recursion() {
    check(
        "swir 1
        fn @a() { call @b()
          call @c() }
        fn @b() { call @c() }
        fn @c() { call @d() }
        fn @d() { call @b() } //! recursive
        fn @e() { call @e() } //! recursive",
    );
}

/// The messages for a function whose body is built by hand, for what text cannot say.
fn built(build: impl FnOnce(&mut Builder<'_>)) -> Vec<String> {
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    let mut builder = Builder::new(&mut module);
    let open = builder.open();
    build(&mut builder);
    let body = builder.close(open);
    module.functions.push(Function { body, ..Function::new(None, Span::NONE, Type::VOID) });
    verify(&module, &mut diagnostics);
    diagnostics.into_vec().into_iter().map(|error| error.message).collect()
}

#[test]
fn encodings_and_ids_are_not_trusted() {
    let twice = Type::F32.pointer(Space::TaskPayload).pointer(Space::Output);
    for ty in [Type::vector(Scalar::F32, 5), Type::matrix(Scalar::F32, 2, 1), Type::vector(Scalar::F64, 0), twice] {
        assert_eq!(built(|builder| _ = builder.push(Op::Var, ty, &[], 0)), ["a type here is malformed"]);
    }
    assert_eq!(built(|builder| _ = builder.variable(Type::ERROR, None)), ["a type here is in error"]);
    for op in [Op::Swizzle, Op::Call, Op::Sample, Op::SubgroupAdd, Op::RayQueryGet, Op::DebugPrintf, Op::Add] {
        let message = format!("the immediate of this `{}` is out of range", op.name());
        assert_eq!(built(|builder| _ = builder.push(op, Type::VOID, &[], 1 << 20)), [message]);
    }
    let stray = InstId::from_index(99).into();
    assert!(built(|builder| _ = builder.push(Op::Let, Type::F32, &[stray], 0))[0].contains("not visible"));
    assert_eq!(built(|builder| _ = builder.push(Op::Block, Type::VOID, &[], 7)), ["this has no construct of its own"]);
}

#[test]
fn a_construct_that_holds_itself_is_refused() {
    let errors = built(|builder| {
        let construct = builder.new_construct();
        let block = builder.push_construct(Op::Block, Type::VOID, &[], construct, &[]);
        let region = builder.module.regions.add(&[block]);
        builder.module.constructs[construct].regions.push(region);
    });
    assert_eq!(errors, ["this instruction stands in two places"]);
}

/// Gives every operation each result and each short list of operands from a small set. None may upset the verifier, and
/// each must have a rule.
#[test]
fn every_operation_has_a_rule_that_takes_any_operands() {
    let types = [Type::VOID, Type::BOOL, Type::U32, Type::vector(Scalar::F32, 3), Type::matrix(Scalar::F32, 3, 3)];
    for &op in Op::ALL {
        for (ty, choice) in types.into_iter().flat_map(|ty| (0..40).map(move |choice| (ty, choice))) {
            let errors = built(|builder| {
                let pointer = builder.variable(types[3], None).into();
                let values = [builder.u32(1), builder.filled(types[4], 1), pointer];
                // Counting in base three without a zero gives each list of up to three once.
                let digits = std::iter::successors(Some(choice), |&rest: &usize| Some(rest.checked_sub(1)? / 3));
                let operands: Vec<Value> = digits.filter(|&rest| rest > 0).map(|rest| values[rest % 3]).collect();
                builder.push(op, ty, &operands, 0);
            });
            assert!(errors.len() <= 1 && errors.iter().all(|error| !error.contains("no rule")), "{errors:?}");
        }
    }
}
