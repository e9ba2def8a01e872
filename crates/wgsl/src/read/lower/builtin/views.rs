//! Views of untyped buffers. Each becomes a `view`, which `resolve_views` turns into loads and stores of words.

use shadewright_base::{Id, Span};
use shadewright_ir::{LayoutId, LayoutShape, Length, Op, Scalar, Type, Value};

use crate::read::lower::Lowerer;
use crate::read::lower::expr::{Call, Operand};
use crate::read::types::{Kind, Pointer, Traits, Ty};

impl Lowerer<'_> {
    fn as_buffer(&self, ty: Ty) -> Option<(Pointer, Length)> {
        let pointer = self.types.as_pointer(ty)?;
        if let Some(Kind::Buffer(bytes)) = self.types.kind(pointer.store) { Some((pointer, bytes)) } else { None }
    }

    /// A pointer to the bytes of a buffer as a type, without the bytes that round it up to whole words.
    fn view(&mut self, buffer: Operand, ty: Type, range: &[Value]) -> Option<Value> {
        let (pointer, bytes) = self.as_buffer(buffer.ty)?;
        let size = match bytes {
            Length::Fixed(bytes) => Some(self.builder.u32(bytes)),
            Length::Specialized(id) => Some(self.builder.convert(id.into(), Scalar::U32)),
            Length::Runtime => None,
        };
        let (mut base, zero) = (buffer.value, self.builder.u32(0));
        if let Some(size) = size {
            base = self.push_view(self.types.in_ir(pointer.store), pointer, &[base, zero, size])?;
        }
        let operands = [&[base][..], if range.is_empty() { std::slice::from_ref(&zero) } else { range }].concat();
        self.push_view(ty, pointer, &operands)
    }

    fn push_view(&mut self, ty: Type, pointer: Pointer, operands: &[Value]) -> Option<Value> {
        let layout = self.layout(ty, self.builder.span)?.index() as u32;
        Some(self.builder.push(Op::View, ty.pointer(pointer.space.in_ir()), operands, layout).into())
    }

    /// A pointer to a buffer, as the argument of a parameter that points to a smaller one or to one of any size.
    pub(in crate::read::lower) fn narrowed_buffer(&mut self, operand: Operand, wanted: Ty) -> Option<Operand> {
        let ((from, bytes), (to, fewer)) = (self.as_buffer(operand.ty)?, self.as_buffer(wanted)?);
        let fits = match (bytes, fewer) {
            (Length::Fixed(bytes), Length::Fixed(fewer)) => fewer < bytes,
            _ => bytes != fewer && fewer == Length::Runtime,
        };
        (fits && from == Pointer { store: from.store, ..to }).then_some(())?;
        Some(Operand::runtime(wanted, self.view(operand, self.types.in_ir(to.store), &[])?))
    }

    pub(super) fn buffer_length(&mut self, call: &Call<'_>, operands: &[Operand]) -> Option<Operand> {
        self.count_arguments(call, 1)?;
        self.as_buffer(operands[0].ty).or_else(|| self.no_overload(call, operands))?;
        let bytes = self.builder.module.types.array(Type::scalar(Scalar::U8), Length::Runtime);
        let bytes = self.view(operands[0], bytes, &[])?;
        Some(self.run(Op::ArrayLength, Ty::U32, &[bytes], 0))
    }

    pub(super) fn buffer_view(&mut self, has_size: bool, call: &Call<'_>, operands: &mut [Operand]) -> Option<Operand> {
        let (store, span) = (self.ty(call.template[0])?, self.span(call.template[0]));
        self.count_arguments(call, if has_size { 3 } else { 2 })?;
        let buffer = self.as_buffer(operands[0].ty).filter(|_| operands[1..].iter().all(|it| it.ty.is_integer()));
        let (pointer, _) = buffer.or_else(|| self.no_overload(call, operands))?;
        if self.types.has(store, Traits::OPAQUE | Traits::ATOMIC | Traits::BOOL | Traits::OVERRIDE_SIZED) {
            return self.error(span, format!("a buffer cannot be viewed as {}", self.type_name(store)));
        }
        if has_size && !self.types.has(store, Traits::RUNTIME_SIZED) {
            return self.error(span, "this type has a fixed size, so it is for `bufferView`");
        }
        self.record_use(store, pointer.space);
        self.builder.span = call.span;
        let mut known = [None; 2];
        for position in 1..operands.len() {
            let span = self.span(call.arguments[position]);
            known[position - 1] = self.known_number(operands[position]).map(|number| number.integer());
            if known[position - 1].is_some_and(|bytes| bytes < 0) {
                return self.error(span, "a number of bytes cannot be negative");
            }
            operands[position] = self.cast(operands[position], Scalar::U32)?;
        }
        let layout = self.layout(self.types.in_ir(store), span)?;
        let end = self.check_view(call, layout, self.types.has(store, Traits::RUNTIME_SIZED), known)?;
        self.need_bytes(operands[0], end, call.span)?;
        let range: Vec<Value> = operands[1..].iter().map(|operand| operand.value).collect();
        let view = self.view(operands[0], self.types.in_ir(store), &range)?;
        Some(Operand::runtime(self.intern(Kind::Pointer(Pointer { store, ..pointer })), view))
    }

    /// That what is known of a view's offset and size suits its type. It gives the least that the view ends at.
    fn check_view(
        &mut self,
        call: &Call<'_>,
        layout: LayoutId,
        is_open: bool,
        [offset, size]: [Option<i128>; 2],
    ) -> Option<i128> {
        let layouts = &self.builder.module.layouts;
        let (start, array) = match &layouts[layout].shape {
            LayoutShape::Struct(members) if is_open => members.last().map(|last| (last.offset, last.layout))?,
            _ => (0, layout),
        };
        let stride = match layouts[array].shape {
            LayoutShape::Array { stride, .. } if is_open => i128::from(stride),
            _ => layouts[layout].padded_size.into(),
        };
        let (start, align) = (i128::from(start), i128::from(layouts[layout].align));
        let end = offset.unwrap_or(0) + size.unwrap_or(start + stride);
        let message = match size {
            _ if offset.unwrap_or(0) % align != 0 => format!("the offset of this view is a multiple of {align}"),
            Some(size) if size < start + stride => format!("the size of this view is at least {}", start + stride),
            Some(size) if (size - start) % stride != 0 => {
                format!("the size of this view is {start} and a multiple of {stride}")
            }
            _ => return Some(end),
        };
        self.error(call.span, message)
    }

    /// That a buffer has so many bytes. If a parameter points to it, the callers are asked in turn.
    pub(in crate::read::lower) fn need_bytes(&mut self, buffer: Operand, needed: i128, span: Span) -> Option<()> {
        match self.as_buffer(buffer.ty)?.1 {
            Length::Fixed(bytes) if needed > bytes.into() => {
                return self.error(span, format!("a view needs {needed} bytes, and this buffer has {bytes}"));
            }
            Length::Runtime => {
                _ = self.viewed_bytes.entry(buffer.value).and_modify(|it| *it = needed.max(*it)).or_insert(needed)
            }
            _ => {}
        }
        Some(())
    }
}
