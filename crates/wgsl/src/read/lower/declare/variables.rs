//! Module variables, and their uses.

use rustc_hash::FxHashMap;
use shadewright_base::{CompactSort, Diagnostic, Interner, Span, Symbol};
use shadewright_ir::{self as ir, Flags, FunctionId, Global, GlobalId, Memory, Space, Type, semantics};

use super::functions::Use;
use crate::language::{Access, AddressSpace};
use crate::read::lower::Lowerer;
use crate::read::lower::aliasing::Effects;
use crate::read::lower::expr::{Operand, Place, Term};
use crate::read::lower::names::Meaning;
use crate::read::order::Order;
use crate::read::syntax::tree::{self, Attribute, AttributeKind, DeclarationKind, ExprKind, Name, Tree};
use crate::read::types::{Pointer, Traits, Ty};

#[derive(Clone, Copy, Debug)]
pub(in crate::read::lower) struct Variable {
    pub(in crate::read::lower) ty: Ty,
    /// A texture or sampler has none.
    pub(super) space: Option<AddressSpace>,
    pub(super) access: Access,
    /// Whether it is the only member of a block that was made for it.
    is_wrapped: bool,
    /// The last function to name it, and where that stands among the function's uses.
    pub(in crate::read::lower) last_use: Option<(FunctionId, usize)>,
}

/// The names, sorted, that are never mentioned but as the type of a buffer. Such a struct can be the block itself, which
/// the IR does not allow inside other types.
pub(in crate::read::lower) fn block_names(tree: &Tree, order: &Order, names: &Interner) -> Vec<Symbol> {
    let symbol = |expr| if let ExprKind::Name(symbol) = tree.exprs[expr].kind { Some(symbol) } else { None };
    let mut counts = FxHashMap::<Symbol, isize>::default();
    for declaration in tree.declarations.iter() {
        if let DeclarationKind::Variable(variable) = declaration.kind
            && let Some(space) = tree.expr_lists[variable.template].first().and_then(|&space| symbol(space))
            && AddressSpace::from_name(&names[space]).is_some_and(AddressSpace::is_host_shareable)
            && let Some(ty) = variable.ty.and_then(symbol)
        {
            *counts.entry(ty).or_default() += 1;
        }
    }
    for mentioned in
        tree.mentions.iter().filter_map(|&mention| symbol(mention)).filter(|&it| order.by_name[it].is_some())
    {
        counts.entry(mentioned).and_modify(|count| *count -= 1);
    }
    let mut found: Vec<Symbol> = counts.into_iter().filter(|&(_, count)| count == 0).map(|(name, _)| name).collect();
    found.compact_sort();
    found
}

impl Lowerer<'_> {
    /// What stands in the template list after `var`, if anything does.
    pub(in crate::read::lower) fn stated_space(
        &mut self,
        variable: tree::Variable,
    ) -> Option<Option<(AddressSpace, Access)>> {
        match self.tree.expr_lists[variable.template] {
            [] => Some(None),
            [space] => self.space(space, None).map(Some),
            [space, access] => self.space(space, Some(access)).map(Some),
            [_, _, extra, ..] => self.error(self.span(extra), "`var` takes only an address space and an access mode"),
        }
    }

    pub(super) fn global_variable(
        &mut self,
        name: Name,
        attributes: &[Attribute],
        variable: tree::Variable,
    ) -> Option<Meaning> {
        let stated = self.stated_space(variable)?;
        let (ty, value) = self.type_and_value(variable)?;
        let space = stated.map(|(space, _)| space);
        let access = match stated {
            Some((AddressSpace::Function, _)) => {
                return self.error(name.span, "only a variable in a function is in `function`");
            }
            Some((space, access)) => {
                self.check_memory(
                    Pointer { store: ty, space, access },
                    variable.ty.map_or(name.span, |ty| self.span(ty)),
                )?;
                access
            }
            None if self.types.has(ty, Traits::HANDLE) => {
                self.types.as_texture(ty).map_or(Access::Read, |it| it.access)
            }
            None => {
                let error = Diagnostic::error(name.span, "a variable outside functions needs an address space");
                return self
                    .report(error.help("write `var<private>`, `var<workgroup>`, `var<uniform>` or `var<storage>`"));
            }
        };
        if self.types.has(ty, Traits::RUNTIME_SIZED) && space != Some(AddressSpace::Storage) {
            return self.error(
                name.span,
                format!("only a `storage` variable can hold {}, whose size is not fixed", self.type_name(ty)),
            );
        }
        if value.is_some() && space != Some(AddressSpace::Private) {
            return self.error(
                self.span(variable.initializer?),
                "outside functions, only a `private` variable has an initial value",
            );
        }
        let in_ir = self.types.in_ir(ty);
        let mut global =
            Global::new(Some(name.symbol), name.span, in_ir, space.map_or(Space::Handle, AddressSpace::in_ir));
        self.bind_resource(&mut global, attributes)?;
        match global.space {
            Space::Workgroup => global.flags = Flags::ZEROED,
            Space::Private => global.initializer = Some(self.builder.module.constants.zero(in_ir).into()),
            Space::Handle if self.types.as_texture(ty).is_some_and(|it| it.image.storage) => {
                global.memory = access.in_ir()
            }
            Space::Handle => {
                global.flags.set(Flags::EXTERNAL, self.types.as_texture(ty).is_some_and(|it| it.is_external))
            }
            _ => self.make_buffer(&mut global, access)?,
        }
        let is_wrapped = global.ty != in_ir;
        let id = self.builder.module.globals.push(global);
        value.into_iter().for_each(|value| self.initialize(id, value));
        *self.variables.entry(id) = Some(Variable { ty, space, access, is_wrapped, last_use: None });
        Some(Meaning::Variable(id))
    }

    fn bind_resource(&mut self, global: &mut Global, attributes: &[Attribute]) -> Option<()> {
        if !global.space.is_resource() {
            self.allow(attributes, &[], "a variable that is not a resource");
            return Some(());
        }
        self.allow(attributes, &[AttributeKind::Group, AttributeKind::Binding], "a resource");
        global.set = self.number_in(attributes, AttributeKind::Group)?;
        global.binding = self.number_in(attributes, AttributeKind::Binding)?;
        if global.set.is_none() || global.binding.is_none() {
            self.diagnostics.error(global.span, "a resource needs both `@group` and `@binding`");
        }
        Some(())
    }

    fn make_buffer(&mut self, global: &mut Global, access: Access) -> Option<()> {
        let types = &mut self.builder.module.types;
        if types.as_struct(global.ty).is_none_or(|id| !types.structs[id].is_block) {
            let members = vec![ir::Member::new(global.name, global.span, global.ty)];
            global.ty = types.add_struct(ir::Struct { name: None, span: global.span, is_block: true, members });
        }
        if global.space == Space::Storage {
            global.memory = access.in_ir();
        }
        global.layout = Some(self.layout(global.ty, global.span)?);
        Some(())
    }

    /// A barrier makes writes visible only in memory that is coherent.
    pub(super) fn make_coherent(&mut self) {
        let module = &mut *self.builder.module;
        let is_shared = |pointer: Type, memory: Memory| {
            let kind = match pointer.space() {
                Some(Space::Storage) => semantics::BUFFER,
                _ if module.types.as_image(pointer.pointee()).is_some_and(|image| image.storage) => semantics::IMAGE,
                _ => 0,
            };
            self.ordered_memory & kind != 0 && memory.is_empty()
        };
        for global in module.globals.iter_mut().filter(|it| is_shared(it.ty.pointer(it.space), it.memory)) {
            global.memory = Memory::COHERENT;
        }
        let params = module.functions.iter_mut().flat_map(|function| &mut function.params);
        params.filter(|it| is_shared(module.insts[it.inst].ty, it.memory)).for_each(|it| it.memory = Memory::COHERENT);
    }

    /// Gives a private variable its first value: in its declaration or, if that takes code, before the entry point.
    pub(super) fn initialize(&mut self, global: GlobalId, operand: Operand) {
        if self.builder.module.is_specializable(operand.value) {
            self.builder.module.globals[global].initializer = Some(operand.value);
        } else {
            self.builder.store(global.into(), operand.value);
            self.needs_setup = true;
        }
    }

    pub(super) fn add_global(&mut self, name: Option<Symbol>, span: Span, ty: Type, space: Space) -> GlobalId {
        self.builder.module.globals.push(Global::new(name, span, ty, space))
    }

    pub(in crate::read::lower) fn use_variable(&mut self, global: GlobalId, span: Span) -> Option<Term> {
        let Some(function) = self.body.as_ref().map(|body| body.function) else {
            return self.error(span, format!("{} is a variable, which only a function can use", self.quote(span)));
        };
        let (variable, uses) = (self.variables[global].as_mut()?, &mut self.functions[function].uses);
        if variable.last_use.is_none_or(|(user, _)| user != function) {
            variable.last_use = Some((function, uses.len()));
            uses.push(Use { global, span, effects: Effects::empty() });
        }
        let Variable { ty, space, access, is_wrapped, .. } = *variable;
        Some(match space {
            Some(space) => {
                Term::Place(Place { is_wrapped, ..Place::at(global.into(), Pointer { store: ty, space, access }) })
            }
            None => Term::Value(Operand::runtime(ty, global)),
        })
    }
}
