//! Locations, components and bindings.

use expect_test::expect;
use shadewright_ir::{Builtin, IoFlags};

use super::*;

fn at(location: u32) -> Io {
    Io { location: Some(location), ..plain() }
}

fn packed(location: u32, component: u32) -> Io {
    Io { component: Some(component), ..at(location) }
}

fn locations(shader: &mut Shader) -> String {
    shader.assign();
    shader.numbers(|global| global.io.location)
}

#[test]
fn automatic_locations_take_the_first_gap_that_fits() {
    let mut shader = Shader::new(Stage::Vertex);
    let pair = shader.structure(&[DVEC3, FLOAT]);
    let (pairs, position) = (shader.array(pair, 2), Io { builtin: Some(Builtin::Position), ..plain() });
    let builtins = shader.block(&[("position", VEC3, position)]);
    for (ty, io) in
        [(MAT3, plain()), (FLOAT, at(2)), (pairs, plain()), (DVEC3, plain()), (builtins, plain()), (FLOAT, plain())]
    {
        shader.output("a", ty, io);
    }
    shader.variable(Space::Input, "a", DVEC3, plain());
    shader.variable(Space::Input, "b", FLOAT, plain());
    assert_eq!(locations(&mut shader), "3 2 6 0 - 12 0 2");
}

#[test]
fn the_per_vertex_array_is_not_counted() {
    let mut shader = Shader::new(Stage::TessControl);
    let ty = shader.array(VEC3, 4);
    for flags in [IoFlags::empty(), IoFlags::PATCH, IoFlags::empty()] {
        shader.output("a", ty, Io { flags, ..plain() });
    }
    assert_eq!(locations(&mut shader), "0 1 5");
}

#[test]
fn members_follow_on_and_take_the_location_from_their_block() {
    let mut shader = Shader::new(Stage::Vertex);
    let block = shader.block(&[("a", MAT3, plain()), ("b", VEC2, packed(8, 2)), ("c", FLOAT, plain())]);
    shader.output("block", block, at(1));
    let whole = shader.block(&[("d", MAT3, plain()), ("e", FLOAT, plain())]);
    shader.output("whole", whole, plain());
    assert_eq!(locations(&mut shader), "- 4");
    assert_eq!(shader.member_numbers(block, |io| io.location), "1 8 9");
    assert_eq!(shader.member_numbers(whole, |io| io.location), "- -");
}

#[test]
fn components_share_a_location() {
    let mut shader = Shader::new(Stage::Fragment);
    let many = shader.array(DVEC3, 1 << 30);
    shader.output("many", many, at(1));
    shader.output("fits", DOUBLE, packed(1000, 2));
    shader.output("second_source", VEC3, Io { index: Some(1), ..at(1) });
    shader.output("x", VEC3, at(0));
    shader.output("w", FLOAT, packed(0, 3));
    assert_eq!(shader.errors(), "");
    shader.output("clashes", DOUBLE, packed(1001, 2));
    expect![[r#"
        clashes, many: `clashes` overlaps `many` at location 1001, component 2
    "#]]
    .assert_eq(&shader.errors());
}

#[test]
fn mistakes_in_locations() {
    let mut shader = Shader::new(Stage::Vertex);
    shader.output("inside", FLOAT, at(2));
    shader.output("matrix", MAT3, at(0));
    shader.output("float", FLOAT, at(4));
    shader.output("int", Type::I32, packed(4, 1));
    shader.output("smooth", FLOAT, at(5));
    shader.output("flat", FLOAT, Io { flags: IoFlags::FLAT, ..packed(5, 1) });
    shader.output("wide", VEC3, packed(6, 2));
    shader.output("odd", DOUBLE, packed(7, 1));
    shader.output("long", DVEC3, packed(8, 0));
    shader.output("columns", MAT3, packed(10, 0));
    shader.output("loose", FLOAT, Io { component: Some(1), ..plain() });
    shader.output("last", MAT3, at(u32::MAX));
    shader.output("broken", Type::ERROR, at(0));
    let doubling = shader.doubling(64);
    shader.output("doubling", doubling, plain());
    let partial = shader.block(&[("with", FLOAT, at(20)), ("without", FLOAT, plain())]);
    shader.output("partial", partial, plain());
    let element = shader.block(&[("located", FLOAT, at(30))]);
    let blocks = shader.array(element, 2);
    shader.output("blocks", blocks, plain());
    expect![[r#"
        wide: `wide` does not fit at component 2: it takes 3 of a location's 4
        odd: `odd` has a 64-bit type, so it must start at component 0 or 2
        long: `long` takes two locations, so it cannot have a component
        columns: `columns` cannot have a component: only scalars, vectors and arrays of them can
        loose: `loose` has a component, so it needs a location too
        last: `last` needs too many locations: they must fit in 32 bits
        doubling: `doubling` needs too many locations: they must fit in 32 bits
        without, with: `without` has no location, but another member of its block has
        blocks, located: `blocks` is an array of blocks, so its members cannot have locations
        matrix, inside: `matrix` overlaps `inside` at location 2
        int, float: `int` shares location 4 with `float`, which has another numeric type
        flat, smooth: `flat` shares location 5 with `smooth`, which is interpolated differently
    "#]]
    .assert_eq(&shader.errors());
}

#[test]
fn each_kind_of_ray_data_has_its_own_locations() {
    let mut shader = Shader::new(Stage::ClosestHit);
    shader.variable(Space::RayPayload, "a", MAT3, plain());
    shader.variable(Space::RayPayload, "b", MAT3, at(0));
    shader.variable(Space::CallableData, "c", FLOAT, at(0));
    shader.variable(Space::IncomingRayPayload, "d", FLOAT, at(0));
    assert_eq!(locations(&mut shader), "1 0 0 0");
    shader.variable(Space::CallableData, "e", FLOAT, at(0));
    assert_eq!(shader.errors(), "e, c: `e` overlaps `c` at location 0\n");
}

#[test]
fn bindings_go_around_the_explicit_ones_of_their_set() {
    let mut shader = Shader::new(Stage::Fragment);
    let ty = shader.array(Type::SAMPLER, 8);
    let stated = [(None, None), (Some(0), None), (None, Some(1)), (Some(1), None), (Some(0), Some(1)), (None, None)];
    for (set, binding) in stated {
        let id = shader.variable(Space::Handle, "a", ty, plain());
        (shader.module.globals[id].set, shader.module.globals[id].binding) = (set, binding);
    }
    shader.variable(Space::PushConstant, "b", FLOAT, plain());
    shader.assign();
    assert_eq!(shader.numbers(|global| global.set), "0 0 0 1 0 0 -");
    assert_eq!(shader.numbers(|global| global.binding), "0 2 1 0 1 3 -");
}
