//! Byte address buffers, whose offsets come from the block's layout.

use shadewright_ir::{LayoutId, LayoutShape, Major, Module, Scalar, Type, Value};
use shadewright_print::c::{Expressions, Precedence};
use shadewright_print::{Names, Printer, put};
use smallvec::SmallVec;

use super::Writer;
use super::expressions::reinterpretation;

/// Where a place lies in its block.
#[derive(Default)]
struct Address<'a> {
    fixed: u32,
    /// The indices that are not constant, each with its stride.
    terms: SmallVec<[(Value, u32); 4]>,
    /// The names of the members that were chosen on the way.
    members: SmallVec<[&'a str; 4]>,
}

impl<'a> Address<'a> {
    fn of(module: &'a Module, mut ty: Type, mut layout: LayoutId, indices: &[Value]) -> Self {
        let mut address = Self::default();
        for &index in indices {
            let known = module.as_u32(index);
            let number = known.unwrap_or(0);
            let siblings = module.types.as_struct(ty).map_or(&[][..], |id| &module.types.structs[id].members);
            let name = siblings.get(number as usize).filter(|_| siblings.len() > 1).and_then(|member| member.name);
            address.members.extend(name.map(|name| &module.names[name]).filter(|name| Names::is_identifier(name)));
            let (offset, stride);
            (offset, stride, layout) = match module.layouts[layout].shape {
                LayoutShape::Struct(ref members) => {
                    (members[number as usize].offset, 0, members[number as usize].layout)
                }
                LayoutShape::Array { stride, element } => (0, stride, element),
                LayoutShape::Matrix { stride, major } if ty.is_matrix() == (major == Major::Column) => {
                    (0, stride, layout)
                }
                _ => (0, ty.component().map_or(0, |scalar| scalar.bits() / 8), layout),
            };
            address.fixed = address.fixed.wrapping_add(offset).wrapping_add(number.wrapping_mul(stride));
            address.terms.extend(known.is_none().then_some((index, stride)));
            ty = module.types.part(ty, number).unwrap_or(Type::ERROR);
        }
        address
    }
}

impl Writer<'_> {
    /// Writes the call of a buffer's method as far as its first argument, which is the offset of a place. A comment
    /// names the members that lead there.
    pub(super) fn start_method(&mut self, pointer: Value, method: impl FnOnce(&mut Self)) {
        let (module, chain) = (self.module, self.chain(pointer));
        let (ty, indices) = self.root(&chain);
        self.put(".");
        method(self);
        self.put("(");
        let Some(layout) = chain.root.as_global().and_then(|id| module.globals[id].layout) else { return };
        let Address { fixed, terms, members } = Address::of(module, ty, layout, indices);
        for (position, &(index, stride)) in terms.iter().enumerate() {
            self.put(if position > 0 { " + " } else { "" });
            self.bound(Precedence::Product, |this| this.index(index));
            put!(self, " * {stride}");
        }
        match (terms.is_empty(), fixed) {
            (true, _) => put!(self, "{fixed}"),
            (false, 0) => {}
            (false, _) => put!(self, " + {fixed}"),
        }
        if !members.is_empty() {
            put!(self, " /* {} */", members.join("."));
        }
    }

    /// Writes `Load` or `Store`, for a scalar or vector.
    fn mover(&mut self, verb: &str, ty: Type) {
        self.put(verb);
        if !is_in_words(ty) {
            self.require(6, 2, "a scalar of other than 32 bits in a byte address buffer");
            self.put("<");
            self.base_type(ty);
            self.put(">");
        } else if ty.is_vector() {
            put!(self, "{}", ty.rows());
        }
    }

    pub(super) fn load_bytes(&mut self, pointer: Value) -> Precedence {
        let ty = self.module.type_of(pointer).pointee();
        let wrapper = ty.component().filter(|scalar| matches!(scalar, Scalar::I32 | Scalar::F32));
        if let Some(scalar) = wrapper {
            self.put_intrinsic(reinterpretation(scalar));
            self.put("(");
        }
        self.start_method(pointer, |this| this.mover("Load", ty));
        self.put(if wrapper.is_some() { "))" } else { ")" });
        if ty.component() != Some(Scalar::Bool) {
            return Precedence::Postfix;
        }
        self.put(" != 0u");
        Precedence::Equality
    }

    pub(super) fn store_bytes(&mut self, pointer: Value, value: Value) {
        let ty = self.module.type_of(value);
        self.start_method(pointer, |this| this.mover("Store", ty));
        self.put(", ");
        match ty.component() {
            Some(Scalar::F32) => self.intrinsic("asuint", &[value]),
            Some(Scalar::I32 | Scalar::Bool) => self.argument_as(Scalar::U32, value),
            _ => self.argument(value),
        }
        self.put(")");
    }
}

fn is_in_words(ty: Type) -> bool {
    ty.component().is_some_and(|scalar| scalar.bits() == 32)
}
