//! Entry points: their stages and sizes, and the rules on all that they reach.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{Diagnostic, Span, limits};
use shadewright_ir::{EntryPoint, FunctionId, GlobalId, Scalar, Stage, Type, Value};

use super::attributes::find;
use super::functions::Use;
use super::stage_io::Output;
use crate::language::{Access, AddressSpace, Extensions};
use crate::read::lower::Lowerer;
use crate::read::syntax::tree::{self, Attribute, AttributeKind, Name};
use crate::read::types::{ABSTRACT_INT, Ty};

/// The functions that an entry point reaches, each with the call that first leads to it and the function that makes it.
type Callers = FxHashMap<FunctionId, (FunctionId, Span)>;

impl Lowerer<'_> {
    pub(super) fn stage(&mut self, attributes: &[Attribute]) -> Option<Stage> {
        let mut stages = attributes.iter().filter_map(|attribute| match attribute.kind {
            AttributeKind::Vertex => Some((Stage::Vertex, attribute.span)),
            AttributeKind::Fragment => Some((Stage::Fragment, attribute.span)),
            AttributeKind::Compute => Some((Stage::Compute, attribute.span)),
            _ => None,
        });
        let stage = stages.next().map(|(stage, _)| stage);
        stages.for_each(|(_, span)| self.diagnostics.error(span, "an entry point has one stage"));
        let sizes = attributes
            .iter()
            .filter(|it| matches!(it.kind, AttributeKind::WorkgroupSize | AttributeKind::SubgroupSize));
        for attribute in sizes.filter(|_| stage != Some(Stage::Compute)) {
            self.diagnostics
                .error(attribute.span, format!("`@{}` applies only to a compute shader", attribute.kind.name()));
        }
        stage
    }

    /// Declares an entry point, and starts its body with the loads of its inputs.
    pub(super) fn entry_point(
        &mut self,
        function: FunctionId,
        name: Name,
        attributes: &[Attribute],
        syntax: &tree::Function,
        params: &[Option<Ty>],
    ) -> Option<Vec<Output>> {
        if self.builder.module.entry_points.len() == limits::ENTRY_POINTS {
            return self.error(name.span, format!("a module has at most {} entry points", limits::ENTRY_POINTS));
        }
        let mut entry = EntryPoint::new(name.symbol, name.span, self.functions[function].stage?, function);
        if entry.stage == Stage::Compute {
            entry.workgroup_size = self.workgroup_size(name, attributes);
            self.subgroup_size(attributes);
        }
        self.read_inputs(&mut entry, syntax, params);
        let outputs = self.declare_outputs(&mut entry, syntax, self.functions[function].result);
        self.builder.module.entry_points.push(entry);
        outputs
    }

    fn workgroup_size(&mut self, name: Name, attributes: &[Attribute]) -> Option<[Value; 3]> {
        let Some(attribute) = find(attributes, AttributeKind::WorkgroupSize) else {
            return self.error(name.span, "a compute shader needs `@workgroup_size`");
        };
        let (mut extents, mut ty) = ([self.builder.u32(1); 3], Ty::from(Type::scalar(ABSTRACT_INT)));
        let mut sizes = Vec::new();
        for &argument in &self.tree.expr_lists[attribute.arguments] {
            let (size, span) = (self.size(argument)?, self.span(argument));
            ty = if self.types.converts(ty, size.ty) { size.ty } else { ty };
            sizes.push((size, span));
        }
        for (extent, (size, span)) in extents.iter_mut().zip(sizes) {
            let size = self.coerce(size, ty, span, "like the other sizes, this")?;
            let size = self.concretize(size, span)?;
            self.builder.span = span;
            *extent = self.cast(size, Scalar::U32)?.value;
        }
        let total: u128 = extents.iter().map(|&it| u128::from(self.builder.module.as_u32(it).unwrap_or(1))).product();
        if total > u32::MAX.into() {
            return self.error(attribute.span, "the number of invocations in a workgroup must fit in 32 bits");
        }
        Some(extents)
    }

    /// No target states it in the shader: the host asks for it when it makes the pipeline.
    fn subgroup_size(&mut self, attributes: &[Attribute]) -> Option<()> {
        let attribute = find(attributes, AttributeKind::SubgroupSize)?;
        self.require(Extensions::SUBGROUP_SIZE_CONTROL, attribute.span)?;
        let argument = self.tree.expr_lists[attribute.arguments][0];
        let size = self.size(argument)?;
        if self.known_number(size).is_some_and(|number| !number.bits.is_power_of_two()) {
            return self.error(self.span(argument), "the size of a subgroup is a power of two");
        }
        let warning = Diagnostic::warning(attribute.span, "the size of subgroups is not carried into the output");
        self.report(warning.help("ask for it when the pipeline is made"))
    }

    /// That all which an entry point reaches suits its stage, and that its resources can be bound together.
    pub(super) fn check_reach(&mut self, entry: FunctionId, name: Name, stage: Stage) {
        if self.builder.module.entry_points.last().is_none_or(|last| last.function != entry) {
            return;
        }
        let (mut pending, mut callers) = (vec![entry], Callers::default());
        let (mut seen, mut slots) = (FxHashSet::default(), FxHashMap::default());
        let mut errors = Vec::new();
        while let Some(id) = pending.pop() {
            let function = &self.functions[id];
            for &(callee, span) in &function.calls {
                callers.entry(callee).or_insert_with(|| {
                    pending.push(callee);
                    (id, span)
                });
            }
            for &(_, span) in function.barred.iter().filter(|&&(barred, _)| barred == stage) {
                errors.push((
                    id,
                    Diagnostic::error(
                        span,
                        format!("a {} shader cannot use {}", stage.description(), self.quote(span)),
                    ),
                ));
            }
            for used in function.uses.iter().filter(|used| seen.insert(used.global)) {
                errors.extend(self.check_use(used, stage, &mut slots).map(|error| (id, error)));
            }
        }
        for (id, error) in errors {
            const SHOWN: usize = 4;
            let calls = std::iter::successors(callers.get(&id), |(caller, _)| callers.get(caller)).take(SHOWN);
            let error = calls.fold(error, |error, &(_, span)| error.label(span, "reached through this call"));
            self.diagnostics.push(error.label(name.span, "in this entry point"));
        }
    }

    /// `slots` has the variable at each group and binding, and under `None` the one that is `immediate`.
    fn check_use(
        &self,
        used: &Use,
        stage: Stage,
        slots: &mut FxHashMap<Option<(u32, u32)>, GlobalId>,
    ) -> Option<Diagnostic> {
        let (variable, globals) = (self.variables[used.global]?, &self.builder.module.globals);
        let slot = globals[used.global].set.zip(globals[used.global].binding);
        let message = match variable.space {
            Some(AddressSpace::Workgroup) if stage != Stage::Compute => {
                "only a compute shader can use a `workgroup` variable"
            }
            Some(AddressSpace::Storage) | None if stage == Stage::Vertex && variable.access != Access::Read => {
                "a vertex shader cannot use a resource that can be written"
            }
            space if slot.is_some() || space == Some(AddressSpace::Immediate) => {
                let other = &globals[slots.insert(slot, used.global)?];
                let error = match slot {
                    Some((group, binding)) => {
                        format!("two resources of one shader are at `@group({group}) @binding({binding})`")
                    }
                    None => "a shader can use only one `immediate` variable".into(),
                };
                let error = Diagnostic::error(globals[used.global].span, error).label(other.span, "this is the other");
                return Some(error.label(used.span, "used here"));
            }
            _ => return None,
        };
        Some(Diagnostic::error(used.span, message))
    }
}
