//! What each address space can hold, and how it is laid out there.

use std::fmt::Write;

use shadewright_base::{Diagnostic, Span};
use shadewright_interface::Rules;
use shadewright_ir::{LayoutId, LayoutShape, Major, Type};

use crate::language::{Access, AddressSpace, LONGEST_ARRAY};
use crate::read::lower::Lowerer;
use crate::read::types::{Kind, Pointer, StructId, Traits, Ty};

impl Lowerer<'_> {
    /// WGSL has one layout for all address spaces, which is GLSL's `std430`.
    pub(in crate::read::lower) fn layout(&mut self, ty: Type, span: Span) -> Option<LayoutId> {
        self.layouts.lay_out_any(self.builder.module, ty, (Rules::Std430, Major::Column), span, self.diagnostics)
    }

    /// That memory of a space can hold a type. A variable has more rules than a pointer.
    pub(in crate::read::lower) fn check_memory(
        &mut self,
        Pointer { store, space, access }: Pointer,
        span: Span,
    ) -> Option<()> {
        use AddressSpace::*;
        let has = |traits| self.types.has(store, traits);
        let why = match space {
            _ if has(Traits::HANDLE) => "textures and samplers are in no address space",
            _ if has(Traits::POINTER) => "pointers cannot be stored",
            Function | Private | Immediate if has(Traits::BUFFER) => {
                "buffers are in `storage`, `uniform` or `workgroup`"
            }
            Function | Private | Immediate | Uniform if has(Traits::ATOMIC) => {
                "atomics are in `storage` or `workgroup`"
            }
            Storage if has(Traits::ATOMIC) && access == Access::Read => "atomics need the access mode `read_write`",
            Function | Private | Immediate if has(Traits::RUNTIME_SIZED) => "an array here needs a count",
            Immediate if has(Traits::ARRAY) => "it holds no arrays",
            Uniform | Storage | Immediate if has(Traits::BOOL) => "`bool` cannot be shared with the host; use `u32`",
            _ if space != Workgroup && has(Traits::OVERRIDE_SIZED) => "only in `workgroup` can a size be an override",
            _ => {
                self.record_use(store, space);
                return if space == Storage { Some(()) } else { self.check_counts(store, span) };
            }
        };
        let message = format!("{} cannot be in the `{}` address space", self.type_name(store), space.name());
        self.report(Diagnostic::error(span, message).note(why))
    }

    /// Browsers allow long arrays only in storage buffers.
    pub(in crate::read::lower) fn check_counts(&mut self, ty: Ty, span: Span) -> Option<()> {
        if !self.types.has(ty, Traits::LONG) {
            return Some(());
        }
        self.error(span, format!("outside `storage`, an array has at most {LONGEST_ARRAY} elements"))
    }

    /// Records that the structs in a type are used in a space.
    pub(in crate::read::lower) fn record_use(&mut self, ty: Ty, space: AddressSpace) {
        match self.types.kind(ty) {
            Some(Kind::Array { element, .. }) => self.record_use(element, space),
            Some(Kind::Struct(id)) if !self.types.structs[id].usage.spaces.contains(&space) => {
                self.types.structs[id].usage.spaces.push(space);
                for position in 0..self.types.structs[id].members.len() {
                    self.record_use(self.types.structs[id].members[position].ty, space);
                }
            }
            _ => {}
        }
    }

    /// That no `@align` in a struct asks for less than the member's type needs.
    pub(super) fn check_alignments(&mut self, ty: Ty) -> Option<()> {
        let id = self.types.as_struct(ty)?;
        for position in 0..self.types.structs[id].members.len() {
            let member = self.types.structs[id].members[position];
            let Some((stated, span)) = member.align else { continue };
            let layout = self.layout(self.types.in_ir(member.ty), member.span)?;
            let needed = self.builder.module.layouts[layout].align;
            if stated < needed {
                let name = self.type_name(member.ty);
                let error = Diagnostic::error(span, format!("{name} needs an alignment of {needed}, not {stated}"));
                let error = self.draw(ty, id)?.lines().fold(error, Diagnostic::note);
                return self.report(error.fix("align it as its type needs", span, format!("@align({needed})")));
            }
        }
        Some(())
    }

    /// A struct with its offsets, sizes and padding.
    #[cold]
    fn draw(&mut self, ty: Ty, id: StructId) -> Option<String> {
        const SHOWN: usize = 64;
        let layout = self.layout(self.types.in_ir(ty), Span::NONE)?;
        let (layouts, definition) = (&self.builder.module.layouts, &self.types.structs[id]);
        let LayoutShape::Struct(places) = &layouts[layout].shape else { return None };
        let mut text =
            format!("with each member aligned, the struct is:\noffset  size  struct {} {{", self.text(definition.name));
        let ends = places.iter().skip(1).map(|place| place.offset).chain([layouts[layout].padded_size]);
        for ((member, place), next) in definition.members.iter().zip(places).zip(ends).take(SHOWN) {
            let (size, ty) = (layouts[place.layout].padded_size, self.types.name(self.builder.module, member.ty));
            _ = write!(text, "\n{:>6}{size:>6}    {}: {ty},", place.offset, self.text(member.name));
            if let Some(padding) = next.checked_sub(place.offset + size).filter(|&bytes| bytes > 0) {
                _ = write!(text, "\n{:>6}{padding:>6}    // padding", place.offset + size);
            }
        }
        let rest = if places.len() > SHOWN { "… " } else { "" };
        Some(format!("{text}\n{:>6}        {rest}}}", layouts[layout].padded_size))
    }
}
