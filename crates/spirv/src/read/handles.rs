//! Finds the images and samplers that compare depths. SPIR-V says that at each use, and the IR in their types.

use rustc_hash::FxHashMap;
use shadewright_base::Id;
use shadewright_ir::{FunctionId, Image, Op, Space, Type, TypeKind, Value};
use spirv::Word;

use super::Reader;
use crate::binary::Outcome;

/// What one reading of a module has found for the next.
#[derive(Default)]
pub(super) struct Comparisons {
    /// By id, the variables that only compare or never do, and whose types say otherwise.
    compares: FxHashMap<Word, bool>,
    is_settled: bool,
}

impl Comparisons {
    /// Ends the search, and tells whether the module must be read again.
    pub(super) fn settle(&mut self) -> bool {
        !std::mem::replace(&mut self.is_settled, true) && !self.compares.is_empty()
    }
}

pub(super) struct HandleTable<'a> {
    comparisons: &'a mut Comparisons,
    /// Each time that a variable or parameter is sampled, whether that compares.
    uses: Vec<(Value, bool)>,
    /// The variables and parameters that are passed for each parameter.
    arguments: FxHashMap<Value, Vec<Value>>,
    has_mismatch: bool,
}

impl<'a> HandleTable<'a> {
    pub(super) fn new(comparisons: &'a mut Comparisons) -> Self {
        Self { comparisons, uses: Vec::new(), arguments: FxHashMap::default(), has_mismatch: false }
    }
}

impl Reader<'_> {
    /// A sampled image, for an operation that `compares` or does not.
    pub(super) fn sampled(&mut self, handle: Value, compares: bool) -> Outcome<Value> {
        let Some(combine) = self.made_by(handle, Op::Combine) else {
            self.note_use(handle, compares);
            return Ok(handle);
        };
        let (parts, inst) = (self.operands_of(combine), self.module()[combine]);
        parts.iter().for_each(|&part| self.note_use(part, compares));
        let ty = self.comparing(inst.ty, compares);
        let combined = if ty == inst.ty { handle } else { self.op(Op::Combine, ty, &parts)? };
        self.add_flags(combined, inst.flags);
        Ok(combined)
    }

    fn note_use(&mut self, handle: Value, compares: bool) {
        let Some(load) = self.made_by(handle, Op::Load) else { return };
        let (ty, root) = (self.type_of(handle), self.module().root_of(self.module().operands_of(load)[0]));
        self.handles.uses.push((root, compares));
        self.handles.has_mismatch |= self.comparing(ty, compares) != ty;
    }

    pub(super) fn note_handle_arguments(&mut self, callee: FunctionId, arguments: &[Value]) {
        let module = &*self.builder.module;
        for (param, &argument) in module.functions[callee].params.iter().zip(arguments) {
            if module.type_of(argument).space() == Some(Space::Handle) {
                self.handles.arguments.entry(param.inst.into()).or_default().push(module.root_of(argument));
            }
        }
    }

    /// The type that a handle should have. An image of depths may be sampled either way.
    fn comparing(&mut self, ty: Type, compares: bool) -> Type {
        let types = &mut self.builder.module.types;
        types.intern(match types.kind(ty) {
            TypeKind::Image(image) if compares => TypeKind::Image(Image { depth: true, ..image }),
            TypeKind::SampledImage(image) => TypeKind::SampledImage(Image { depth: compares, ..image }),
            TypeKind::Sampler { .. } => TypeKind::Sampler { comparison: compares },
            _ => return ty,
        })
    }

    /// The type of a variable, by what an earlier reading has found.
    pub(super) fn type_by_use(&mut self, id: Word, ty: Type) -> Type {
        let Some(&compares) = self.handles.comparisons.compares.get(&id) else { return ty };
        let handle = self.comparing(self.module().types.innermost(ty), compares);
        self.with_innermost(ty, handle)
    }

    /// Carries each use back through parameters to the variables.
    pub(super) fn note_comparisons(&mut self) {
        if !self.handles.has_mismatch || self.handles.comparisons.is_settled {
            return;
        }
        let mut seen = FxHashMap::<Value, [bool; 2]>::default();
        while let Some((root, compares)) = self.handles.uses.pop() {
            if !std::mem::replace(&mut seen.entry(root).or_default()[usize::from(compares)], true) {
                let arguments = self.handles.arguments.get(&root).into_iter().flatten();
                self.handles.uses.extend(arguments.map(|&argument| (argument, compares)));
            }
        }
        for (root, [is_plain, compares]) in seen {
            let Some(global) = root.as_global() else { continue };
            let ty = self.module().types.innermost(self.module().globals[global].ty);
            let is_bare_image = matches!(self.module().types.kind(ty), TypeKind::Image(_));
            if (is_plain != compares || is_bare_image) && self.comparing(ty, compares) != ty {
                self.handles.comparisons.compares.insert(self.globals.ids[global.index()], compares);
            }
        }
    }
}
