//! What every set of layout rules promises, of random types.

use fastrand::Rng;
use shadewright_base::{Diagnostics, Span};
use shadewright_interface::{Rules, lay_out};
use shadewright_ir::{LayoutId, LayoutShape, Length, Major, Member, Module, Scalar, Struct, Type};

const RULES: [Rules; 7] = {
    use Rules::*;
    [Std140, Std430, Scalar, RelaxedStd140, RelaxedStd430, ConstantBuffer, Natural]
};

fn any_type(rng: &mut Rng, module: &mut Module, depth: usize) -> Type {
    let scalar = Scalar::ALL[rng.usize(..Scalar::ALL.len())];
    match rng.u32(0..if depth == 0 { 3 } else { 5 }) {
        0 | 1 => Type::vector(scalar, rng.u32(1..=4)),
        2 => Type::matrix([Scalar::F16, Scalar::F32, Scalar::F64][rng.usize(..3)], rng.u32(2..=4), rng.u32(2..=4)),
        3 => {
            let element = any_type(rng, module, depth - 1);
            module.types.array(element, Length::Fixed(rng.u32(1..4)))
        }
        _ => any_struct(rng, module, depth - 1),
    }
}

fn any_struct(rng: &mut Rng, module: &mut Module, depth: usize) -> Type {
    let count = rng.usize(1..5);
    let member = |_| Member {
        major: [None, Some(Major::Row), Some(Major::Column)][rng.usize(..3)],
        ..Member::new(None, Span::NONE, any_type(rng, module, depth))
    };
    let members = (0..count).map(member).collect();
    module.types.add_struct(Struct { members, ..Struct::default() })
}

fn straddles(offset: u32, size: u32) -> bool {
    !offset.is_multiple_of(16) && offset % 16 + size > 16
}

/// Checks the strides on the way, and lists the offset and type of each scalar or vector that is stored in one piece.
fn pieces(module: &Module, rules: Rules, ty: Type, layout: LayoutId, start: u32, found: &mut Vec<(u32, Type)>) {
    let has_rows = matches!(rules, Rules::Std140 | Rules::RelaxedStd140 | Rules::ConstantBuffer);
    let part = |index| module.types.part(ty, index).unwrap();
    match module.layouts[layout].shape {
        LayoutShape::Plain => return found.push((start, ty)),
        LayoutShape::Matrix { stride, major } => {
            let (count, size) = if major == Major::Row { (ty.rows(), ty.columns()) } else { (ty.columns(), ty.rows()) };
            assert!(!has_rows || stride.is_multiple_of(16));
            found.extend((0..count).map(|index| (start + index * stride, ty.with_size(size))));
        }
        LayoutShape::Array { stride, element } => {
            assert!(!has_rows || stride.is_multiple_of(16));
            for index in 0..module.types.part_count(ty).unwrap() {
                pieces(module, rules, part(index), element, start + index * stride, found);
            }
        }
        LayoutShape::Struct(ref members) => {
            for (index, member) in (0..).zip(members) {
                let size = if part(index).is_vector() { module.layouts[member.layout].size } else { 0 };
                assert!(!rules.packs_rows() || !straddles(member.offset, size));
                pieces(module, rules, part(index), member.layout, start + member.offset, found);
            }
        }
    }
    assert!(!has_rows || start.is_multiple_of(16), "an aggregate starts a row");
}

#[test]
fn pieces_are_aligned_in_order_and_apart() {
    for (seed, rules) in (0..1000).flat_map(|seed| RULES.map(|rules| (seed, rules))) {
        let (mut module, mut found, mut end) = (Module::default(), Vec::new(), 0);
        let block = any_struct(&mut Rng::with_seed(seed), &mut module, 3);
        let layout = lay_out(&mut module, block, rules, Major::Column, &mut Diagnostics::default()).unwrap();
        pieces(&module, rules, block, layout, 0, &mut found);
        for (offset, ty) in found {
            let scalar = ty.component().unwrap().bits() / 8;
            let size = scalar * ty.rows();
            let is_sound = match rules {
                Rules::Std140 | Rules::Std430 => offset.is_multiple_of(size.next_power_of_two()),
                Rules::Scalar => offset < end + 8,
                // As in DXC, rows are counted from the start of the struct, which need not start one.
                Rules::Natural | Rules::RelaxedStd430 => true,
                Rules::RelaxedStd140 | Rules::ConstantBuffer => !straddles(offset, size),
            };
            assert!(
                is_sound && offset >= end && offset.is_multiple_of(scalar),
                "seed {seed}, {rules:?}: {ty:?} at {offset}"
            );
            end = offset + size;
        }
        assert!(end <= module.layouts[layout].padded_size, "seed {seed}, {rules:?}");
    }
}
