//! Turns views of untyped buffers into loads and stores of their words.

use rustc_hash::FxHashMap;
use shadewright_base::{Id, limits};
use shadewright_ir::{
    Builder, Flags, InstId, LayoutId, LayoutShape, Length, Module, Op, Scalar, Space, Type, Value, scope,
};

use crate::rewrite::{Outcome, TooLarge, operands_of, rewrite};

const HALVES: Type = Type::vector(Scalar::F16, 2);

/// Removes every `view`, and gives each `array_length` the block in place of a pointer to its array. No function may take
/// a pointer to a buffer.
pub fn resolve_views(module: &mut Module) -> Result<(), TooLarge> {
    if module.may_use(Op::View) {
        let (mut windows, mut outcome) = (FxHashMap::default(), Ok(()));
        rewrite(module, |builder, id| {
            visit(builder, id, &mut windows).unwrap_or_else(|too_large| {
                outcome = Err(too_large);
                Outcome::Keep
            })
        })?;
        outcome?;
    }
    if module.may_use(Op::ArrayLength) {
        for id in module.insts.ids() {
            let inst = module[id];
            if inst.op == Op::ArrayLength {
                module.operands[inst.operands][0] = module.root_of(module.operands[inst.operands][0]);
            }
        }
    }
    Ok(())
}

/// What a pointer into a view stands for.
#[derive(Clone, Copy)]
struct Window {
    /// A pointer to the buffer's array of words.
    words: Value,
    /// In bytes.
    start: Value,
    end: Value,
    ty: Type,
    /// That of a vector or scalar is never asked for, so one inside a matrix keeps the matrix's.
    layout: LayoutId,
}

fn visit(builder: &mut Builder<'_>, id: InstId, windows: &mut FxHashMap<Value, Window>) -> Result<Outcome, TooLarge> {
    let (inst, operands) = (builder.module[id], operands_of(builder, id));
    let base = operands.first().and_then(|base| windows.get(base)).copied();
    let is_too_large = |window: Window| builder.module.types.scalar_count(window.ty) > limits::ELEMENTS as u64;
    let window = match (inst.op, base) {
        (Op::View, _) => {
            open(builder, base, &operands, inst.ty.pointee(), LayoutId::from_index(inst.immediate as usize))
        }
        (Op::Access, Some(base)) => operands[1..].iter().fold(base, |window, &index| window.part(builder, index)),
        (Op::Load | Op::Store, Some(window)) if is_too_large(window) => return Err(TooLarge(builder.span)),
        (Op::Load, Some(window)) => return Ok(Outcome::Replace(window.load(builder))),
        (Op::Store, Some(window)) => {
            window.store(builder, operands[1]);
            return Ok(Outcome::Handled);
        }
        (Op::ArrayLength, Some(window)) => {
            let (end, stride) = (word(builder, Op::Max, window.end, window.start), window.stride(builder.module));
            let bytes = word(builder, Op::Sub, end, window.start);
            return Ok(Outcome::Replace(by(builder, Op::Div, bytes, stride)));
        }
        _ => return Ok(Outcome::Keep),
    };
    windows.insert(id.into(), window);
    Ok(Outcome::Handled)
}

fn word(builder: &mut Builder<'_>, op: Op, a: Value, b: Value) -> Value {
    match (op, builder.module.as_u32(a), builder.module.as_u32(b)) {
        (Op::Add, Some(0), _) => b,
        (Op::Add | Op::Sub | Op::Max, _, Some(0)) | (Op::Div, _, Some(1)) => a,
        _ => builder.emit(op, Type::U32, &[a, b]),
    }
}

fn by(builder: &mut Builder<'_>, op: Op, value: Value, number: u32) -> Value {
    let number = builder.u32(number);
    word(builder, op, value, number)
}

fn open(builder: &mut Builder<'_>, base: Option<Window>, operands: &[Value], ty: Type, layout: LayoutId) -> Window {
    let base = base.unwrap_or_else(|| {
        let words = operands[0];
        let count = match builder.module.types.as_array(builder.type_of(words).pointee()) {
            Some((_, Length::Fixed(count))) => builder.u32(count),
            Some((_, Length::Specialized(count))) => builder.convert(count.into(), Scalar::U32),
            _ => builder.push(Op::ArrayLength, Type::U32, &[words], 0).into(),
        };
        Window { words, start: builder.u32(0), end: by(builder, Op::Mul, count, 4), ty, layout }
    });
    let offset = by(builder, Op::BitAnd, operands[1], !(builder.module.layouts[layout].align - 1));
    let start = word(builder, Op::Add, base.start, offset);
    let end = operands.get(2).map_or(base.end, |&size| {
        let end = word(builder, Op::Add, start, size);
        word(builder, Op::Min, end, base.end)
    });
    Window { start, end, ty, layout, ..base }
}

impl Window {
    fn stride(self, module: &Module) -> u32 {
        match module.layouts[self.layout].shape {
            _ if self.ty.is_vector() => self.ty.component().map_or(4, |scalar| scalar.bits() / 8),
            LayoutShape::Array { stride, .. } | LayoutShape::Matrix { stride, .. } => stride,
            _ => 1,
        }
    }

    fn part(self, builder: &mut Builder<'_>, index: Value) -> Window {
        let position = builder.module.as_u32(index).unwrap_or(0);
        let (member, layout) = match &builder.module.layouts[self.layout].shape {
            LayoutShape::Struct(members) => {
                (Some(members[position as usize].offset), members[position as usize].layout)
            }
            &LayoutShape::Array { element, .. } => (None, element),
            _ => (None, self.layout),
        };
        let offset = member.map(|offset| builder.u32(offset)).unwrap_or_else(|| {
            let index = builder.convert(index, Scalar::U32);
            by(builder, Op::Mul, index, self.stride(builder.module))
        });
        let ty = builder.module.types.part(self.ty, position).unwrap_or(self.ty);
        Window { start: word(builder, Op::Add, self.start, offset), ty, layout, ..self }
    }

    fn nth(self, builder: &mut Builder<'_>, position: u32) -> Window {
        let index = builder.u32(position);
        self.part(builder, index)
    }

    /// The word that holds a scalar. However wrong a view is, this keeps it inside its buffer.
    fn pointer(self, builder: &mut Builder<'_>) -> Value {
        let (index, space) = (by(builder, Op::Div, self.start, 4), builder.type_of(self.words).space());
        let access =
            builder.push(Op::Access, Type::U32.pointer(space.unwrap_or(Space::Storage)), &[self.words, index], 0);
        builder.module.insts[access].flags |= Flags::CHECKED;
        access.into()
    }

    /// Where an `f16` starts in its word, in bits.
    fn shift(self, builder: &mut Builder<'_>) -> Value {
        let bytes = by(builder, Op::BitAnd, self.start, 2);
        by(builder, Op::Mul, bytes, 8)
    }

    fn load(self, builder: &mut Builder<'_>) -> Value {
        if let Some(count) = builder.module.types.part_count(self.ty) {
            let parts: Vec<Value> = (0..count).map(|position| self.nth(builder, position).load(builder)).collect();
            return builder.emit(Op::Construct, self.ty, &parts);
        }
        let pointer = self.pointer(builder);
        let bits = builder.load(pointer);
        match self.ty.component() {
            Some(Scalar::U32) => bits,
            Some(Scalar::F16) => {
                let shift = self.shift(builder);
                let bits = word(builder, Op::ShiftRight, bits, shift);
                let halves = builder.emit(Op::Bitcast, HALVES, &[bits]);
                builder.extract(halves, 0)
            }
            _ => builder.emit(Op::Bitcast, self.ty, &[bits]),
        }
    }

    fn store(self, builder: &mut Builder<'_>, value: Value) {
        if let Some(count) = builder.module.types.part_count(self.ty) {
            for position in 0..count {
                let part = builder.extract(value, position);
                self.nth(builder, position).store(builder, part);
            }
            return;
        }
        let pointer = self.pointer(builder);
        if self.ty.component() == Some(Scalar::F16) {
            return self.store_half(builder, pointer, value);
        }
        let bits = if self.ty == Type::U32 { value } else { builder.emit(Op::Bitcast, Type::U32, &[value]) };
        builder.store(pointer, bits);
    }

    /// Another invocation may be writing the other half of the word.
    fn store_half(self, builder: &mut Builder<'_>, pointer: Value, value: Value) {
        let (shift, zero, ones) = (self.shift(builder), builder.filled(self.ty, 0), builder.u32(0xffff));
        let halves = builder.emit(Op::Construct, HALVES, &[value, zero]);
        let bits = builder.emit(Op::Bitcast, Type::U32, &[halves]);
        let [bits, mask] = [bits, ones].map(|value| word(builder, Op::ShiftLeft, value, shift));
        let kept = builder.emit(Op::BitNot, Type::U32, &[mask]);
        let (scope, relaxed) = (builder.u32(scope::DEVICE), builder.u32(0));
        builder.push(Op::AtomicAnd, Type::U32, &[pointer, kept, scope, relaxed], 0);
        builder.push(Op::AtomicOr, Type::U32, &[pointer, bits, scope, relaxed], 0);
    }
}
