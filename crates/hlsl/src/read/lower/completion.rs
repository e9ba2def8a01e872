//! What lowering offers an editor when it meets the name that marks the cursor.

use shadewright_base::CompactSort;
use shadewright_base::index::{CURSOR, WordKind};
use shadewright_front::syntax::Name;
use shadewright_ir::Dim;

use super::Lowering;
use super::names::{Binding, Entity, Names, ScopeId};
use super::types::{Num, Object, Shape, Ty};
use crate::read::vocabulary::glossary;
use crate::read::words::{Access, BufferKind};

impl Lowering<'_> {
    #[inline]
    fn is_cursor(&self, name: Name) -> bool {
        self.index.is_some() && self.text(name.symbol) == CURSOR
    }

    /// If `name` is the cursor, offers what a namespace or struct has: the one that is named, or those around here.
    #[inline]
    pub(super) fn offer_names(&mut self, qualifier: Option<ScopeId>, name: Name) {
        if self.is_cursor(name) {
            self.offer_scopes(qualifier);
        }
    }

    #[cold]
    fn offer_scopes(&mut self, qualifier: Option<ScopeId>) {
        let (Some(index), names) = (self.index.take(), &self.names) else { return };
        let mut scopes: Vec<ScopeId> =
            qualifier.map_or_else(|| names.outward(names.context.scope).collect(), |it| vec![it]);
        scopes.extend(scopes.clone().into_iter().flat_map(|scope| &names.scopes[scope].others));
        scopes.retain(|&scope| scope != Names::root() || qualifier.is_some());
        let mut bindings: Vec<_> = names.table.iter().filter(|((scope, _), _)| scopes.contains(scope)).collect();
        bindings.compact_sort_by_key(|&(&(_, symbol), binding)| (binding.span, symbol));
        for (&(scope, symbol), &Binding { entity, definition, .. }) in bindings {
            let (name, detail) = (self.text(symbol), definition.map(|id| index.definitions[id].detail.clone()));
            match entity {
                Entity::Functions(_) if name.starts_with("operator") => {}
                Entity::Functions(set) => {
                    let kind = if names.scopes[scope].record.is_some() { WordKind::Method } else { WordKind::Function };
                    let set = &self.functions.sets[set];
                    set.signatures.iter().for_each(|&id| index.offer(name, kind, self.head_text(id)));
                    set.templates.iter().take(1).for_each(|_| index.offer(name, kind, ""));
                }
                Entity::Field(record, position) => {
                    index.offer(
                        name,
                        WordKind::Member,
                        self.type_name(self.types.records[record].fields[position as usize].ty),
                    );
                }
                Entity::Type(_) | Entity::Namespace(_) | Entity::Template(_) => {
                    index.offer(name, WordKind::Type, detail.unwrap_or_default())
                }
                Entity::Value(..) => index.offer(name, WordKind::Constant, detail.unwrap_or_default()),
                _ => index.offer(name, WordKind::Variable, detail.unwrap_or_default()),
            }
        }
        self.index = Some(index);
    }

    /// If `name` is the cursor, offers what a value of a built-in type has after a `.`.
    #[inline]
    pub(super) fn offer_members(&mut self, ty: Ty, name: Name) {
        if self.is_cursor(name) {
            self.offer_builtin_members(ty);
        }
    }

    #[cold]
    fn offer_builtin_members(&mut self, ty: Ty) {
        let Some(index) = self.index.take() else { return };
        match ty {
            Ty::Num(Num { base, shape: Shape::Matrix(rows, columns) }) => {
                for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
                    for name in [format!("_m{row}{column}"), format!("_{}{}", row + 1, column + 1)] {
                        index.offer(name, WordKind::Member, self.type_name(Ty::scalar(base)));
                    }
                }
            }
            Ty::Num(num) => {
                let runs: Vec<String> =
                    (1..=num.lanes()).map(|size| self.type_name(Ty::vector(num.base, size))).collect();
                index.offer_swizzles(&["xyzw", "rgba"], &runs);
            }
            _ => {
                let methods =
                    self.types.object(ty).into_iter().flat_map(method_tags).flat_map(|tag| glossary(None).methods(tag));
                methods.for_each(|(name, signature)| index.offer(name, WordKind::Method, signature));
            }
        }
        self.index = Some(index);
    }
}

/// The sections of the glossary that list an object's methods.
fn method_tags(object: Object) -> Vec<&'static str> {
    let tags: &[(&str, bool)] = match object {
        Object::Texture(texture) => {
            let (image, is_subpass) = (texture.image(), texture.kind.dim == Dim::Subpass);
            &[
                ("subpass", is_subpass),
                ("texture", !is_subpass),
                ("texels", !is_subpass && image.dim != Dim::Cube),
                ("multisampled", !is_subpass && image.multisampled),
                ("filtered", image.has_levels()),
                ("gathered", image.has_levels() && matches!(image.dim, Dim::D2 | Dim::Cube)),
            ]
        }
        Object::Buffer(BufferKind::Structured(access), _) => {
            &[("structured", true), ("counted", access != Access::Read)]
        }
        Object::Buffer(BufferKind::Bytes(access), _) => &[("bytes", true), ("written_bytes", access != Access::Read)],
        Object::Buffer(kind, _) => &[("append", kind == BufferKind::Append), ("consume", kind == BufferKind::Consume)],
        Object::Query(_) => &[("query", true)],
        Object::Stream(..) => &[("stream", true)],
        Object::Pointer(..) => &[("pointer", true)],
        _ => &[],
    };
    tags.iter().filter(|tag| tag.1).map(|tag| tag.0).collect()
}

#[cfg(test)]
mod tests {
    use shadewright_base::index::{Vocabulary, WordKind};

    use crate::read::lower::builtin::{self, Intrinsic};
    use crate::read::vocabulary::glossary;

    #[test]
    fn the_glossary_has_the_intrinsics_that_the_reader_has() {
        let is_built = |name: &&str| !matches!(builtin::find(name), None | Some(Intrinsic::Unsupported(_)));
        let mut known: Vec<&str> = builtin::names().filter(is_built).filter(|name| !name.starts_with("ext_")).collect();
        let functions = glossary(None).words().into_iter().filter(|word| word.kind == WordKind::Function);
        let mut listed: Vec<&str> = functions.map(|word| word.name).collect();
        known.sort_unstable();
        listed.sort_unstable();
        listed.dedup();
        assert_eq!(listed, known);
    }
}
