//! Layouts, from the offsets and strides that decorate types.

use shadewright_ir::{Layout, LayoutId, LayoutShape, Major, MemberLayout, Type};
use spirv::{Op as Spv, Word};

use super::Reader;
use super::decorations::Decorations;
use crate::binary::{Instruction, Outcome};

impl Reader<'_> {
    /// The layout of a type. That of a matrix is stated on the `member` that holds it.
    pub(super) fn layout(&mut self, id: Word, member: &Decorations) -> Outcome<LayoutId> {
        let (declaration, ty) = (self.type_declaration(id)?, self.ty(id)?);
        let layout = match declaration.op {
            Spv::TypeStruct => return self.struct_layout(id, declaration),
            Spv::TypeArray | Spv::TypeRuntimeArray => {
                let Some(stride) = self.decorations(id).array_stride else {
                    fail!("the array type %{id} is in a buffer, but has no `ArrayStride`");
                };
                let element = self.layout(declaration.operands.word(1)?, member)?;
                let module = self.module();
                let count = module.types.as_array(ty).and_then(|(_, length)| module.default_length(length));
                repeated(&module.layouts[element], count.unwrap_or(0), stride, LayoutShape::Array { stride, element })?
            }
            Spv::TypeMatrix => {
                let Some(stride) = member.matrix_stride else { fail!("a matrix in a buffer has no `MatrixStride`") };
                let major = member.major.unwrap_or(Major::Column);
                let (count, size) =
                    if major == Major::Column { (ty.columns(), ty.rows()) } else { (ty.rows(), ty.columns()) };
                repeated(&plain(ty.with_size(size)), count, stride, LayoutShape::Matrix { stride, major })?
            }
            Spv::TypeInt | Spv::TypeFloat | Spv::TypeVector | Spv::TypeBool => plain(ty),
            Spv::TypePointer => plain(Type::U64),
            _ => fail!("a buffer cannot hold the type %{id}"),
        };
        Ok(self.builder.module.layouts.intern(layout))
    }

    fn struct_layout(&mut self, id: Word, declaration: Instruction<'_>) -> Outcome<LayoutId> {
        if let Some(&known) = self.types.layouts.get(&id) {
            return Ok(known);
        }
        let types = declaration.operands.skip(1).0;
        let mut members = Vec::with_capacity(types.len());
        for (&ty, member) in types.iter().zip(self.member_decorations(id, types.len())) {
            let Some(offset) = member.offset else {
                fail!("the struct type %{id} is in a buffer, but its member {} has no `Offset`", members.len());
            };
            members.push(MemberLayout { offset, layout: self.layout(ty, &member)? });
        }
        let layout = self.layout_of_members(members)?;
        self.types.layouts.insert(id, layout);
        Ok(layout)
    }

    pub(super) fn layout_of_members(&mut self, members: Vec<MemberLayout>) -> Outcome<LayoutId> {
        let layouts = &mut self.builder.module.layouts;
        let align = members.iter().map(|member| layouts[member.layout].align).max().unwrap_or(1);
        let end = |member: &MemberLayout| u64::from(member.offset) + u64::from(layouts[member.layout].size);
        let size = members.iter().map(end).max().unwrap_or(0);
        let (size, padded_size) = (bytes(size)?, bytes(size.next_multiple_of(align.into()))?);
        Ok(layouts.intern(Layout { size, padded_size, align, shape: LayoutShape::Struct(members) }))
    }
}

/// A module does not say by which rules it was laid out, so only its scalars' alignment is known.
fn plain(ty: Type) -> Layout {
    let align = ty.component().map_or(1, |scalar| scalar.bits() / 8);
    Layout { size: align * ty.rows(), padded_size: align * ty.rows(), align, shape: LayoutShape::Plain }
}

fn repeated(part: &Layout, count: u32, stride: u32, shape: LayoutShape) -> Outcome<Layout> {
    let padded_size = bytes(u64::from(stride) * u64::from(count))?;
    let size = if count == 0 { 0 } else { padded_size - stride.saturating_sub(part.size) };
    Ok(Layout { size, padded_size, align: part.align, shape })
}

fn bytes(count: u64) -> Outcome<u32> {
    let Ok(count) = count.try_into() else { fail!("a buffer is too large: offsets and sizes must fit in 32 bits") };
    Ok(count)
}
