//! Memory layout.

use expect_test::expect;
use shadewright_interface::{Rules, lay_out};
use shadewright_ir::{LayoutId, LayoutShape, Major};

use super::*;

impl Shader {
    /// The errors, or each member's offset with its strides, and then the size without and with padding.
    fn layout_of(&mut self, members: Vec<Member>, rules: Rules) -> String {
        let block = self.module.types.add_struct(Struct { members, is_block: true, ..Struct::default() });
        let mut diagnostics = Diagnostics::default();
        let Some(id) = lay_out(&mut self.module, block, rules, Major::Column, &mut diagnostics) else {
            return self.render(&diagnostics);
        };
        let layout = &self.module.layouts[id];
        format!("{} {}/{}", self.show(id), layout.size, layout.padded_size)
    }

    fn layout(&mut self, types: &[Type], rules: Rules) -> String {
        let members = types.iter().map(|&ty| self.member("a", ty)).collect();
        self.layout_of(members, rules)
    }

    fn show(&self, id: LayoutId) -> String {
        match &self.module.layouts[id].shape {
            LayoutShape::Plain => String::new(),
            LayoutShape::Matrix { stride, major } => format!("<{stride} {}>", &major.name()[..3]),
            LayoutShape::Array { stride, element } => format!("[{stride}]{}", self.show(*element)),
            LayoutShape::Struct(members) => {
                let members = members.iter().map(|member| format!("{}{}", member.offset, self.show(member.layout)));
                format!("{{{}}}", members.collect::<Vec<_>>().join(" "))
            }
        }
    }

    fn at(&mut self, name: &str, ty: Type, offset: u32) -> Member {
        Member { offset: Some(offset), ..self.member(name, ty) }
    }
}

#[test]
fn the_three_rules() {
    let mut shader = Shader::new(Stage::Compute);
    let types = [Type::BOOL, VEC3, FLOAT, shader.array(FLOAT, 2), MAT3, shader.structure(&[VEC2]), FLOAT];
    assert_eq!(shader.layout(&types, Rules::Std140), "{0 16 28 32[16] 64<16 col> 112{0} 128} 132/144");
    assert_eq!(shader.layout(&types, Rules::Std430), "{0 16 28 32[4] 48<16 col> 96{0} 104} 108/112");
    assert_eq!(shader.layout(&types, Rules::Scalar), "{0 4 16 20[4] 28<12 col> 64{0} 72} 76/76");
}

#[test]
fn only_scalar_layout_fills_tail_padding() {
    let mut shader = Shader::new(Stage::Compute);
    let padded = shader.structure(&[DOUBLE, FLOAT]);
    let three = shader.array(padded, 3);
    let types = [padded, FLOAT, shader.array(three, 2), FLOAT, shader.module.types.array(padded, Length::Runtime)];
    assert_eq!(shader.layout(&types, Rules::Scalar), "{0{0 8} 12 16[48][16]{0 8} 108 112[16]{0 8}} 112/112");
    assert_eq!(shader.layout(&types, Rules::Std430), "{0{0 8} 16 24[48][16]{0 8} 120 128[16]{0 8}} 128/128");
}

#[test]
fn narrow_and_wide_scalars() {
    let mut shader = Shader::new(Stage::Compute);
    let (byte, bytes) = (Type::scalar(Scalar::U8), Type::vector(Scalar::U8, 3));
    let types = [byte, bytes, byte, Type::matrix(Scalar::F16, 2, 2), DVEC3, FLOAT];
    assert_eq!(shader.layout(&types, Rules::Std140), "{0 4 7 16<16 col> 64 88} 92/96");
    assert_eq!(shader.layout(&types, Rules::Std430), "{0 4 7 8<4 col> 32 56} 60/64");
}

#[test]
fn majorness_reaches_into_structs() {
    let mut shader = Shader::new(Stage::Compute);
    let inner = shader.structure(&[Type::matrix(Scalar::F32, 2, 3)]);
    let members = vec![Member { major: Some(Major::Row), ..shader.member("a", inner) }, shader.member("b", inner)];
    assert_eq!(shader.layout_of(members, Rules::Std430), "{0{0<8 row>} 32{0<16 col>}} 64/64");
}

#[test]
fn offsets_may_be_out_of_order_and_are_then_aligned() {
    let mut shader = Shader::new(Stage::Compute);
    let aligned = Member { align: Some(16), ..shader.at("d", FLOAT, 68) };
    let members = vec![shader.at("a", FLOAT, 32), shader.at("b", FLOAT, 0), shader.member("c", FLOAT), aligned];
    assert_eq!(shader.layout_of(members, Rules::Std430), "{32 0 4 80} 84/96");
}

#[test]
fn each_mistake_is_reported_once() {
    let mut shader = Shader::new(Stage::Compute);
    let (huge, endless) = (shader.array(MAT3, 1 << 30), shader.module.types.array(FLOAT, Length::Runtime));
    let members = vec![
        shader.member("a", MAT3),
        shader.at("misaligned", VEC3, 4),
        shader.member("follower", FLOAT),
        shader.at("inside", FLOAT, 44),
        shader.member("huge", huge),
        Member { align: Some(0), ..shader.member("odd", FLOAT) },
        shader.at("high", FLOAT, 256),
        shader.at("endless", endless, 128),
    ];
    expect![[r#"
        misaligned: offset 4 of `misaligned` is not a multiple of its alignment, 16
        huge: `huge` makes the buffer too large: offsets and sizes must fit in 32 bits
        odd: an alignment must be a power of two, and 0 is not
        inside, a: `inside` overlaps `a` at offset 44
        endless, high: `endless` overlaps `high` at offset 256
    "#]]
    .assert_eq(&shader.layout_of(members, Rules::Std430));
    assert_eq!(shader.layout(&[Type::ERROR, FLOAT], Rules::Std430), "");
}

#[test]
fn structs_that_double_are_refused_at_once() {
    let mut shader = Shader::new(Stage::Compute);
    let ty = shader.doubling(60);
    expect![[r#"
        part: `part` makes the buffer too large: offsets and sizes must fit in 32 bits
    "#]]
    .assert_eq(&shader.layout(&[ty], Rules::Std430));
}
