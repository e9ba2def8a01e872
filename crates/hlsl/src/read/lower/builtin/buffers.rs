//! The methods of structured and byte-address buffers. The second kind is an array of words, whatever is loaded from it.

use shadewright_ir::{LayoutId, LayoutShape, Major, Op, Scalar, Space, Type, Value};

use super::memory::Atomic;
use super::table::{self, Intrinsic};
use super::{Call, Values};
use crate::read::lower::Lowering;
use crate::read::lower::expr::{Arg, At, Operand};
use crate::read::lower::types::{Base, Ty};
use crate::read::words::{Access, BufferKind};

const WORDS: Type = Type::vector(Scalar::U32, 2);

/// Where in a byte-address buffer a value starts.
#[derive(Clone, Copy)]
struct Start {
    buffer: Operand,
    address: Value,
    word: Value,
}

impl Lowering<'_> {
    pub(super) fn buffer_method(
        &mut self,
        object: Operand,
        kind: BufferKind,
        element: Ty,
        name: &str,
        call: Call<'_>,
    ) -> Option<Operand> {
        use BufferKind::*;
        let block = self.resource(object);
        let buffer = Operand { at: At::Resource(block), ..object };
        match (kind, name) {
            (Bytes(access), _) if name != "GetDimensions" => self.byte_method(buffer, access, name, call),
            (Bytes(_), _) => {
                let words = self.b.emit(Op::ArrayLength, Type::U32, &[block]);
                let bytes = self.apply_with(Op::Mul, words, 4);
                self.answer(call.arguments, &[bytes])
            }
            (_, "GetDimensions") => {
                let layout = self.lay_out(self.b.type_of(block).pointee(), self.rules(Space::Storage, false))?;
                let LayoutShape::Array { stride, .. } = self.b.module.layouts[self.byte_part(layout, 0)?.1].shape
                else {
                    return None;
                };
                let answers = [self.b.emit(Op::ArrayLength, Type::U32, &[block]), self.b.u32(stride)];
                self.answer(call.arguments, &answers)
            }
            (Structured(_), "Load") => {
                let [index] = self.without_status(call)?;
                let element = self.buffer_element(buffer, index);
                Some(self.loaded(element))
            }
            (Structured(Access::Write | Access::Ordered), "IncrementCounter" | "DecrementCounter") => {
                call.exactly::<0>().map(|_| Operand::value(Ty::UINT, self.count(block, name == "IncrementCounter")))
            }
            (Append, "Append") => {
                let [value] = self.typed(call.arguments, [element])?;
                let index = self.count(block, true);
                let operand = self.buffer_element(buffer, index);
                self.write_back(Arg { operand, span: call.span }, Operand::value(element, value));
                Some(self.void())
            }
            (Consume, "Consume") => {
                let index = call.exactly::<0>().map(|_| self.count(block, false))?;
                let element = self.buffer_element(buffer, index);
                Some(self.loaded(element))
            }
            _ => Some(self.no_member(object.ty, call.segment.name)),
        }
    }

    fn without_status(&mut self, call: Call<'_>) -> Option<[Value; 1]> {
        if let [_, status] = call.arguments {
            return self.refuse(status.span, "in Vulkan only a texture has a status to report");
        }
        self.typed(call.arguments, [Ty::UINT])
    }

    /// Steps a buffer's counter, and gives the lower of its two values.
    fn count(&mut self, block: Value, is_up: bool) -> Value {
        self.prepare_counters();
        let (counter, step) = (
            self.b.push(Op::BufferCounter, Type::I32.pointer(Space::Storage), &[block], 0),
            self.b.i32(if is_up { 1 } else { -1 }),
        );
        let old = self.atomic(Op::AtomicAdd, counter.into(), &[step]);
        let lower = if is_up { old } else { self.apply(Op::Add, &[old, step]) };
        self.b.convert(lower, Scalar::U32)
    }

    fn byte_method(&mut self, buffer: Operand, access: Access, name: &str, call: Call<'_>) -> Option<Operand> {
        let words = |suffix: &str| {
            ["", "2", "3", "4"].iter().position(|&it| it == suffix).map(|extra| Ty::vector(Base::U32, extra as u32 + 1))
        };
        if let Some(plain) = name.strip_prefix("Load").and_then(words) {
            let ([address], ty) = (self.without_status(call)?, self.type_argument(call, Some(plain))?.0);
            let (start, layout, ir) = self.byte_range(buffer, address, ty, call)?;
            return Some(Operand::value(ty, self.load_bytes(start, ir, layout, 0)));
        }
        let stem = if name == "InterlockedExchangeFloat" { "InterlockedExchange" } else { name };
        let atomic = table::find(stem.strip_suffix("64").unwrap_or(stem));
        match (name.strip_prefix("Store").and_then(words), atomic) {
            _ if access == Access::Read => {}
            (Some(plain), _) => {
                let own = call.arguments.get(1)?.operand;
                let own = if name == "Store" { self.contents(own).ty.concrete() } else { plain };
                let ty = self.type_argument(call, Some(own))?.0;
                let [address, value] = self.typed(call.arguments, [Ty::UINT, ty])?;
                let (start, layout, _) = self.byte_range(buffer, address, ty, call)?;
                self.store_bytes(start, value, layout, 0);
                return Some(self.void());
            }
            (_, Some(Intrinsic::Atomic(_))) if name.ends_with("64") => {
                return self.refuse(
                    call.segment.name.span,
                    "64-bit atomics on a byte-address buffer are not supported: use a structured buffer",
                );
            }
            (_, Some(Intrinsic::Atomic(atomic))) => {
                return self.byte_atomic(buffer, atomic, name.contains("Float"), call);
            }
            _ => {}
        }
        Some(self.no_member(buffer.ty, call.segment.name))
    }

    fn byte_range(
        &mut self,
        buffer: Operand,
        address: Value,
        ty: Ty,
        call: Call<'_>,
    ) -> Option<(Start, LayoutId, Type)> {
        let ty = self.data_type(ty, call.segment.name).filter(|&ty| self.check_size(ty, call.span))?;
        let start = Start { buffer, address, word: self.apply_with(Op::ShiftRight, address, 2) };
        Some((start, self.natural_layout(ty, call.span)?, self.ir(ty)))
    }

    fn word_pointer(&mut self, buffer: Operand, index: Value) -> Value {
        let word = self.buffer_element(buffer, index);
        self.pointer_to(word).unwrap_or(self.error)
    }

    fn word_at(&mut self, start: Start, offset: u32) -> Value {
        let index = if offset == 0 { start.word } else { self.apply_with(Op::Add, start.word, (offset / 4) as i32) };
        self.word_pointer(start.buffer, index)
    }

    /// The word that holds a 16-bit scalar, and how far up in it that lies.
    fn half_at(&mut self, start: Start, offset: u32) -> (Value, Value) {
        let address = self.apply_with(Op::Add, start.address, offset as i32);
        let (index, byte) = (self.apply_with(Op::ShiftRight, address, 2), self.apply_with(Op::BitAnd, address, 2));
        (self.word_pointer(start.buffer, index), self.apply_with(Op::ShiftLeft, byte, 3))
    }

    /// The offset and layout of a part of an array or struct.
    fn byte_part(&self, layout: LayoutId, index: u32) -> Option<(u32, LayoutId)> {
        match &self.b.module.layouts[layout].shape {
            &LayoutShape::Array { stride, element } => Some((stride * index, element)),
            LayoutShape::Struct(members) => members.get(index as usize).map(|member| (member.offset, member.layout)),
            _ => None,
        }
    }

    fn lane_offset(&self, ty: Type, layout: LayoutId, lane: u32) -> u32 {
        let size = ty.component().map_or(4, |scalar| scalar.bits() / 8);
        match self.b.module.layouts[layout].shape {
            LayoutShape::Matrix { stride, major: Major::Row } => lane % ty.rows() * stride + lane / ty.rows() * size,
            _ => lane * size,
        }
    }

    fn load_bytes(&mut self, start: Start, ty: Type, layout: LayoutId, offset: u32) -> Value {
        if ty.is_numeric() {
            let lane = |lane| self.load_scalar(start, ty.with_size(1), offset + self.lane_offset(ty, layout, lane));
            let scalars: Values = (0..ty.lanes()).map(lane).collect();
            return self.of_scalars(ty, &scalars);
        }
        let count = match self.b.module.types.part_count(ty) {
            None => return self.load_scalar(start, ty, offset),
            Some(0) => return self.b.module.constants.zero(ty).into(),
            Some(count) => count,
        };
        let part = |index| {
            let (part, (at, inner)) = (self.b.module.types.part(ty, index)?, self.byte_part(layout, index)?);
            Some(self.load_bytes(start, part, inner, offset + at))
        };
        let parts: Values = (0..count).filter_map(part).collect();
        self.b.emit(Op::Construct, ty, &parts)
    }

    /// A scalar, or a buffer pointer.
    fn load_scalar(&mut self, start: Start, ty: Type, offset: u32) -> Value {
        let word = |this: &mut Self, offset| {
            let pointer = this.word_at(start, offset);
            this.b.load(pointer)
        };
        match ty.component().map(|scalar| (scalar, scalar.bits())) {
            Some((scalar, 16)) => {
                let (pointer, shift) = self.half_at(start, offset);
                let word = self.b.load(pointer);
                let lowered = self.apply(Op::ShiftRight, &[word, shift]);
                let bits = self.b.convert(lowered, Scalar::U16);
                self.bitcast(bits, scalar)
            }
            Some((scalar, 32)) => {
                let word = word(self, offset);
                if scalar == Scalar::F32 { self.bitcast(word, scalar) } else { self.b.convert(word, scalar) }
            }
            _ => {
                let words = [word(self, offset), word(self, offset + 4)];
                let words = self.b.emit(Op::Construct, WORDS, &words);
                self.b.emit(Op::Bitcast, ty, &[words])
            }
        }
    }

    fn store_bytes(&mut self, start: Start, value: Value, layout: LayoutId, offset: u32) {
        let ty = self.b.type_of(value);
        match self.b.module.types.part_count(ty) {
            None => self.store_scalar(start, value, offset),
            Some(_) if ty.is_numeric() => (0..ty.lanes()).for_each(|lane| {
                let scalar = self.lane(value, lane);
                self.store_scalar(start, scalar, offset + self.lane_offset(ty, layout, lane));
            }),
            Some(count) => (0..count).for_each(|index| {
                let part = self.b.extract(value, index);
                if let Some((at, inner)) = self.byte_part(layout, index) {
                    self.store_bytes(start, part, inner, offset + at);
                }
            }),
        }
    }

    fn store_scalar(&mut self, start: Start, value: Value, offset: u32) {
        let words: Values = match self.b.type_of(value).component().map(|scalar| (scalar, scalar.bits())) {
            // Another invocation may be writing the other half of the word.
            Some((_, 16)) => {
                let ((pointer, shift), bits) = (self.half_at(start, offset), self.bitcast(value, Scalar::U16));
                let [mask, bits] = [self.b.u32(0xFFFF), self.b.convert(bits, Scalar::U32)]
                    .map(|it| self.apply(Op::ShiftLeft, &[it, shift]));
                let kept = self.apply(Op::BitNot, &[mask]);
                self.atomic(Op::AtomicAnd, pointer, &[kept]);
                self.atomic(Op::AtomicOr, pointer, &[bits]);
                return;
            }
            Some((Scalar::F32, _)) => Values::from_slice(&[self.bitcast(value, Scalar::U32)]),
            Some((_, 32)) => Values::from_slice(&[self.b.convert(value, Scalar::U32)]),
            _ => {
                let words = self.b.emit(Op::Bitcast, WORDS, &[value]);
                (0..2).map(|lane| self.b.extract(words, lane)).collect()
            }
        };
        for (word, offset) in words.into_iter().zip((offset..).step_by(4)) {
            let pointer = self.word_at(start, offset);
            self.b.store(pointer, word);
        }
    }

    fn byte_atomic(&mut self, buffer: Operand, atomic: Atomic, is_float: bool, call: Call<'_>) -> Option<Operand> {
        let (&address, rest) = call.arguments.split_first()?;
        let ((data, original), address) = (atomic.split(rest)?, self.argument(address, Ty::UINT)?);
        let is_signed = matches!(atomic.op(), Op::AtomicMin | Op::AtomicMax) && data[0].operand.ty == Ty::INT;
        let num = if is_float {
            Ty::FLOAT
        } else if is_signed {
            Ty::INT
        } else {
            Ty::UINT
        }
        .num()?;
        let data: Values = self.all_as(data, num)?.into_iter().map(|value| self.bitcast(value, Scalar::U32)).collect();
        let index = self.apply_with(Op::ShiftRight, address, 2);
        let pointer = self.word_pointer(buffer, index);
        let old = if is_signed {
            self.signed_extreme(atomic.op(), pointer, data[0])
        } else {
            self.atomic(atomic.op(), pointer, &data)
        };
        let old = Operand::value(num, self.bitcast(old, num.base.scalar()));
        if let Some(original) = original {
            self.write_back(original, old);
        }
        Some(self.void())
    }

    /// A signed minimum or maximum on an unsigned word, by trying until no other invocation has come between.
    fn signed_extreme(&mut self, op: Op, pointer: Value, value: Value) -> Value {
        use shadewright_front::flow::Lower;
        use shadewright_ir::Region;

        let (first, value) = (self.b.load(pointer), self.bitcast(value, Scalar::I32));
        let seen: Value = self.b.variable(Type::U32, Some(first)).into();
        let (continuing, _) = self.region(|this| {
            let expected = this.b.load(seen);
            let signed = this.bitcast(expected, Scalar::I32);
            let extreme = this.apply(if op == Op::AtomicMin { Op::Min } else { Op::Max }, &[signed, value]);
            let extreme = this.bitcast(extreme, Scalar::U32);
            let found = this.atomic(Op::AtomicCompareExchange, pointer, &[expected, extreme]);
            this.b.store(seen, found);
            let is_done = this.compare(Op::Equal, found, expected);
            this.b.push(Op::BreakIf, Type::VOID, &[is_done], 0)
        });
        let id = self.b.new_construct();
        self.b.push_construct(
            Op::Loop,
            Type::VOID,
            &[],
            id,
            &[Region::EMPTY, Region::EMPTY, Region::EMPTY, continuing],
        );
        self.b.load(seen)
    }
}
