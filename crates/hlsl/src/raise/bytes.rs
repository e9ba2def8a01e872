//! Takes apart the loads and stores of byte address buffers, which move only scalars and vectors whose
//! lanes are adjacent.

use shadewright_ir::{Builder, InstId, LayoutId, LayoutShape, Major, Module, Op, Passing, Region, Space, Type, Value};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, locate, operands_of, part_of, rewrite, set_operand};

use super::buffers::{Buffers, Shape};

/// An array with more elements than this is moved by a loop.
const LONGEST_UNROLLED: u32 = 8;

/// A place in a byte address buffer.
#[derive(Clone, Copy)]
struct Place {
    pointer: Value,
    layout: LayoutId,
}

pub(super) fn split_accesses(module: &mut Module, buffers: &Buffers) -> Result<(), TooLarge> {
    if !module.globals.iter().any(|global| buffers.shape(global) == Some(Shape::Bytes)) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let (inst, operands) = (builder.module[id], operands_of(builder, id));
        let place = || Place::of(builder.module, buffers, operands[0]);
        match inst.op {
            Op::Load if let Some(place) = place().filter(|place| !place.is_whole(builder.module)) => {
                let value = place.load(builder);
                if let Some(new) = value.as_inst() {
                    builder.module.origins[new] = builder.module.origins[id];
                }
                Outcome::Replace(value)
            }
            Op::Store if let Some(place) = place() => {
                if inst.swizzle().is_empty() {
                    place.store(builder, operands[1]);
                }
                for (position, lane) in (0..).zip(inst.swizzle().components()) {
                    let is_one = builder.type_of(operands[1]).is_scalar();
                    let value = if is_one { operands[1] } else { builder.extract(operands[1], position) };
                    place.fixed_part(builder, lane).store(builder, value);
                }
                Outcome::Handled
            }
            Op::Call => copy_arguments(builder, buffers, id),
            _ => Outcome::Keep,
        }
    })
}

/// Bytes are no variable, so an `out` argument among them goes through one.
fn copy_arguments(builder: &mut Builder<'_>, buffers: &Buffers, call: InstId) -> Outcome {
    let mut copies = Vec::new();
    for (position, argument) in operands_of(builder, call).into_iter().enumerate() {
        let passing = builder.module.functions[builder.module[call].callee()].params[position].passing;
        let is_copied = matches!(passing, Passing::Out | Passing::InOut);
        let Some(place) = Place::of(builder.module, buffers, argument).filter(|_| is_copied) else { continue };
        let first = (passing == Passing::InOut).then(|| place.load(builder));
        let copy = builder.variable(builder.type_of(argument).pointee(), first).into();
        set_operand(builder, call, position, copy);
        copies.push((place, copy));
    }
    builder.append(call);
    for (place, copy) in copies {
        let value = builder.load(copy);
        place.store(builder, value);
    }
    Outcome::Handled
}

/// The layout of a part. Those of a matrix have the matrix's own.
fn layout_of_part(module: &Module, layout: LayoutId, index: Value) -> LayoutId {
    match &module.layouts[layout].shape {
        LayoutShape::Struct(members) => members[module.as_u32(index).unwrap_or(0) as usize].layout,
        LayoutShape::Array { element, .. } => *element,
        LayoutShape::Plain | LayoutShape::Matrix { .. } => layout,
    }
}

impl Place {
    fn of(module: &Module, buffers: &Buffers, pointer: Value) -> Option<Self> {
        (module.type_of(pointer).space() == Some(Space::Storage)).then_some(())?;
        let (id, path) =
            locate(module, pointer).filter(|&(id, _)| buffers.shape(&module.globals[id]) == Some(Shape::Bytes))?;
        let global = &module.globals[id];
        let descriptors = module.types.depth(global.ty) - module.types.depth(module.types.innermost(global.ty));
        let steps = path.get(descriptors as usize..)?.iter();
        Some(Self {
            pointer,
            layout: steps.fold(global.layout?, |layout, &index| layout_of_part(module, layout, index)),
        })
    }

    fn ty(self, module: &Module) -> Type {
        module.type_of(self.pointer).pointee()
    }

    /// Whether one operation can move it.
    fn is_whole(self, module: &Module) -> bool {
        let (ty, shape) = (self.ty(module), &module.layouts[self.layout].shape);
        let is_strided = matches!(shape, LayoutShape::Matrix { major: Major::Row, .. });
        ty.is_scalar() || ty.is_vector() && !is_strided || module.types.as_reference(ty).is_some()
    }

    fn count(self, module: &Module) -> u32 {
        let length = module.types.as_array(self.ty(module)).and_then(|(_, length)| module.default_length(length));
        length.or(module.types.part_count(self.ty(module))).unwrap_or(0)
    }

    fn is_long(self, module: &Module) -> bool {
        let ty = self.ty(module);
        let is_large = self.count(module) > LONGEST_UNROLLED || module.types.scalar_count(ty) > 64;
        module.types.as_array(ty).is_some() && (is_large || module.types.part_count(ty).is_none())
    }

    fn part(self, builder: &mut Builder<'_>, index: Value) -> Self {
        let layout = layout_of_part(builder.module, self.layout, index);
        Self { pointer: part_of(builder, self.pointer, &[index]), layout }
    }

    fn fixed_part(self, builder: &mut Builder<'_>, index: u32) -> Self {
        let index = builder.u32(index);
        self.part(builder, index)
    }

    fn load(self, builder: &mut Builder<'_>) -> Value {
        let (ty, count) = (self.ty(builder.module), self.count(builder.module));
        if self.is_whole(builder.module) {
            return builder.load(self.pointer);
        }
        if !self.is_long(builder.module) {
            let parts: Vec<Value> = (0..count).map(|index| self.fixed_part(builder, index).load(builder)).collect();
            return builder.emit(Op::Construct, ty, &parts);
        }
        let copy = builder.variable(ty, None).into();
        repeat(builder, count, |builder, index| {
            let value = self.part(builder, index).load(builder);
            let element = part_of(builder, copy, &[index]);
            builder.store(element, value);
        });
        builder.load(copy)
    }

    fn store(self, builder: &mut Builder<'_>, value: Value) {
        let count = self.count(builder.module);
        if self.is_whole(builder.module) {
            builder.store(self.pointer, value);
        } else if self.is_long(builder.module) {
            repeat(builder, count, |builder, index| {
                let place = self.part(builder, index);
                let element = builder.push(Op::Index, place.ty(builder.module), &[value, index], 0);
                place.store(builder, element.into());
            });
        } else {
            for index in 0..count {
                let part = part_of_value(builder, value, index);
                self.fixed_part(builder, index).store(builder, part);
            }
        }
    }
}

/// What is put together only to be stored need not be.
fn part_of_value(builder: &mut Builder<'_>, value: Value, index: u32) -> Value {
    let module = &*builder.module;
    let is_made_here = |&id: &InstId| module[id].op == Op::Construct && module.origins[id].name.is_none();
    match value.as_inst().filter(is_made_here).filter(|&id| !module[id].ty.is_vector()) {
        Some(id) => module.operands_of(id)[index as usize],
        None => builder.extract(value, index),
    }
}

/// Appends a loop whose body is given the number of each round.
fn repeat(builder: &mut Builder<'_>, count: u32, body: impl FnOnce(&mut Builder<'_>, Value)) {
    fn region(builder: &mut Builder<'_>, fill: impl FnOnce(&mut Builder<'_>)) -> Region {
        let open = builder.open();
        fill(builder);
        builder.close(open)
    }
    let [zero, one, count] = [0, 1, count].map(|number| builder.u32(number));
    let counter = builder.create(Op::Var, Type::U32.pointer(Space::Function), &[zero], 0);
    builder.module.origins[counter].name = Some(builder.module.names.intern("i"));
    let init = region(builder, |builder| builder.append(counter));
    let test = region(builder, |builder| {
        let round = builder.load(counter.into());
        let goes_on = builder.emit(Op::Less, Type::BOOL, &[round, count]);
        builder.push(Op::Yield, Type::VOID, &[goes_on], 0);
    });
    let body = region(builder, |builder| {
        let round = builder.load(counter.into());
        body(builder, round);
    });
    let step = region(builder, |builder| {
        let round = builder.load(counter.into());
        let next = builder.emit(Op::Add, Type::U32, &[round, one]);
        builder.store(counter.into(), next);
    });
    let construct = builder.new_construct();
    builder.push_construct(Op::Loop, Type::VOID, &[], construct, &[init, test, body, step]);
}
