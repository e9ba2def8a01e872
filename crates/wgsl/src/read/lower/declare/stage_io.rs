//! The inputs and outputs of entry points. Each parameter, result or member of one becomes a variable of its own.

use shadewright_base::{Diagnostic, Span, Symbol};
use shadewright_ir::{Builtin, EntryPoint, GlobalId, Io, IoFlags, Length, Op, Space, Stage, Type, Value};
use smallvec::SmallVec;

use super::io_attributes::Taken;
use crate::language::BuiltinValue;
use crate::read::lower::Lowerer;
use crate::read::lower::expr::Operand;
use crate::read::syntax::tree::{self, AttributeKind};
use crate::read::types::{Member, StageIo, Ty};
use crate::read::uniformity::{Collective, Role};

const IO_ATTRIBUTES: [AttributeKind; 4] =
    [AttributeKind::Builtin, AttributeKind::Location, AttributeKind::Interpolate, AttributeKind::Invariant];

#[derive(Clone, Copy, Debug)]
pub(in crate::read::lower) struct Output(GlobalId);

/// A parameter, a result, or a member of either.
#[derive(Clone, Copy)]
struct Item {
    name: Option<Symbol>,
    span: Span,
    ty: Ty,
    io: StageIo,
}

impl Lowerer<'_> {
    /// A parameter or result itself or, if it is a struct, its members. They are checked against the stage.
    fn items(
        &mut self,
        whole: Item,
        entry: &mut EntryPoint,
        way: Space,
        taken: &mut Taken,
    ) -> Option<SmallVec<[Item; 8]>> {
        let stage = entry.stage;
        let Some(id) = self.types.as_struct(whole.ty) else {
            self.check_item(whole, stage, way)?;
            return self.take(taken, whole.io, whole.span).map(|()| [whole].into_iter().collect());
        };
        entry.io_structs.extend(self.builder.module.types.as_struct(self.types.in_ir(whole.ty)).map(|id| (way, id)));
        let definition = &mut self.types.structs[id];
        let item = |member: &Member| Item { name: Some(member.name), span: member.span, ty: member.ty, io: member.io };
        let items: SmallVec<[Item; 8]> = definition.members.iter().map(item).collect();
        if !definition.usage.stages.contains(&(stage, way)) {
            definition.usage.stages.push((stage, way));
            items.iter().try_for_each(|&item| self.check_item(item, stage, way))?;
        }
        items.iter().try_for_each(|item| self.take(taken, item.io, item.span)).map(|()| items)
    }

    fn check_item(&mut self, Item { span, ty, io, .. }: Item, stage: Stage, way: Space) -> Option<()> {
        let place = || format!("an {} of a {} shader", way.name(), stage.description());
        let is_between_stages = (stage == Stage::Vertex) == (way == Space::Output);
        let message = match (io.builtin, io.location) {
            (None, None) if self.types.as_struct(ty).is_some() => {
                format!("a struct inside a struct cannot be {}", place())
            }
            (None, None) => format!("{} needs `@location` or `@builtin`", place()),
            (Some(_), Some(_)) => "this has both `@location` and `@builtin`".into(),
            (Some(builtin), _) if way == Space::Input && builtin.is_input_of(stage) => return Some(()),
            (Some(builtin), _) if way == Space::Output && builtin.is_output_of(stage) => return Some(()),
            (Some(builtin), _) => format!("`{}` cannot be {}", builtin.name(), place()),
            _ if stage == Stage::Compute => "a compute shader has no locations".into(),
            _ if io.blend_source.is_some() && (stage, way) != (Stage::Fragment, Space::Output) => {
                format!("`@blend_src` does not apply to {}", place())
            }
            _ if is_between_stages && ty.plain().component()?.is_integer() && !io.flags.contains(IoFlags::FLAT) => {
                let error = Diagnostic::error(span, "integers that pass between stages must be flat");
                return self.report(error.help("add `@interpolate(flat)`"));
            }
            _ => return Some(()),
        };
        self.error(span, message)
    }

    /// The variable for an item. A built-in input may have one already.
    fn stage_variable(&mut self, entry: &mut EntryPoint, item: Item, way: Space) -> GlobalId {
        let (module, builtin) = (&mut *self.builder.module, item.io.builtin.map(|it| it.in_ir(entry.stage)));
        let is_same = |&id: &GlobalId| module.globals[id].io.builtin == builtin && module.globals[id].space == way;
        if let Some(known) = builtin.and_then(|_| entry.variables.iter().copied().find(is_same)) {
            return known;
        }
        let ty = match builtin {
            Some(Builtin::SampleMask) => module.types.array(Type::U32, Length::Fixed(1)),
            _ => self.types.in_ir(item.ty),
        };
        let is_between_stages = (entry.stage == Stage::Vertex) == (way == Space::Output);
        let flags = match builtin {
            Some(Builtin::Position) | None if is_between_stages => item.io.flags,
            _ => IoFlags::empty(),
        };
        let id = self.add_global(item.name, item.span, ty, way);
        self.builder.module.globals[id].io =
            Io { builtin, flags, location: item.io.location, index: item.io.blend_source, ..Io::default() };
        entry.variables.push(id);
        entry.modes |= item.io.modes;
        id
    }

    pub(super) fn read_inputs(&mut self, entry: &mut EntryPoint, syntax: &tree::Function, types: &[Option<Ty>]) {
        let mut taken = Taken::default();
        for (position, (field, &ty)) in self.tree.fields[syntax.params].iter().zip(types).enumerate() {
            if let Some(operand) = ty.and_then(|ty| self.read_parameter(entry, field, ty, &mut taken)) {
                self.bind_param(syntax, position, operand);
            }
        }
    }

    fn read_parameter(
        &mut self,
        entry: &mut EntryPoint,
        field: &tree::Field,
        ty: Ty,
        taken: &mut Taken,
    ) -> Option<Operand> {
        let attributes = &self.tree.attributes[field.attributes];
        self.allow(attributes, &IO_ATTRIBUTES, "a parameter");
        let whole =
            Item { name: Some(field.name.symbol), span: field.name.span, ty, io: self.stage_io(attributes, ty)? };
        let items = self.items(whole, entry, Space::Input, taken)?;
        self.builder.span = whole.span;
        let values: SmallVec<[Operand; 8]> =
            items.iter().map(|&item| self.read_input(entry, item)).collect::<Option<_>>()?;
        if self.types.as_struct(ty).is_none() {
            return values.first().copied();
        }
        let operand = self.op(Op::Construct, ty, &values)?;
        let named = self.builder.push(Op::Let, self.types.in_ir(ty), &[operand.value], 0);
        self.builder.module.origins[named].name = whole.name;
        Some(Operand::runtime(ty, named))
    }

    fn read_input(&mut self, entry: &mut EntryPoint, item: Item) -> Option<Operand> {
        if matches!(item.io.builtin, Some(BuiltinValue::GlobalInvocationIndex | BuiltinValue::WorkgroupIndex)) {
            return self.linear_index(entry, item);
        }
        let variable = self.stage_variable(entry, item, Space::Input);
        let pointer = self.contents(variable);
        Some(Operand::runtime(item.ty, self.builder.load(pointer)))
    }

    /// Vulkan's sample mask is an array, of which WGSL has the first word.
    fn contents(&mut self, variable: GlobalId) -> Value {
        let global = &self.builder.module.globals[variable];
        if global.io.builtin != Some(Builtin::SampleMask) {
            return variable.into();
        }
        let (ty, first) = (Type::U32.pointer(global.space), self.builder.i32(0));
        self.builder.push(Op::Access, ty, &[variable.into(), first], 0).into()
    }

    /// `x + width * (y + height * z)`, in the grid of workgroups or of invocations.
    fn linear_index(&mut self, entry: &mut EntryPoint, item: Item) -> Option<Operand> {
        let is_global = item.io.builtin == Some(BuiltinValue::GlobalInvocationIndex);
        let position = if is_global { BuiltinValue::GlobalInvocationId } else { BuiltinValue::WorkgroupId };
        let [position, groups] = [position, BuiltinValue::NumWorkgroups].map(|builtin| {
            let io = StageIo { builtin: Some(builtin), ..StageIo::default() };
            self.read_input(entry, Item { name: None, ty: builtin.ty().into(), io, ..item })
        });
        // The specification counts neither index as uniform.
        self.collectives.insert(position?.value.as_inst()?, Collective::free(Role::Varying, item.name?));
        let mut index = self.lane(position?, 2)?;
        for axis in [1, 0] {
            let mut extent = self.lane(groups?, axis)?;
            if is_global {
                let size = Operand::runtime(Ty::U32, entry.workgroup_size?[axis as usize]);
                extent = self.op(Op::Mul, Ty::U32, &[extent, size])?;
            }
            let (before, within) = (self.op(Op::Mul, Ty::U32, &[index, extent])?, self.lane(position?, axis)?);
            index = self.op(Op::Add, Ty::U32, &[before, within])?;
        }
        Some(index)
    }

    pub(super) fn declare_outputs(
        &mut self,
        entry: &mut EntryPoint,
        syntax: &tree::Function,
        ty: Ty,
    ) -> Option<Vec<Output>> {
        let mut items = SmallVec::new();
        if let Some(result) = syntax.result {
            // A result that is in error has no type.
            (ty != Ty::VOID).then_some(())?;
            let attributes = &self.tree.attributes[syntax.result_attributes];
            self.allow(attributes, &IO_ATTRIBUTES, "a result");
            let name = Some(self.builder.module.names.intern("result"));
            let whole = Item { name, span: self.span(result), ty, io: self.stage_io(attributes, ty)? };
            items = self.items(whole, entry, Space::Output, &mut Taken::default())?;
        }
        if entry.stage == Stage::Vertex && items.iter().all(|item| item.io.builtin != Some(BuiltinValue::Position)) {
            return self.error(entry.span, "a vertex shader must return `@builtin(position)`");
        }
        Some(items.into_iter().map(|item| Output(self.stage_variable(entry, item, Space::Output))).collect())
    }

    /// What `return` does in an entry point.
    pub(in crate::read::lower) fn write_outputs(&mut self, result: Operand) -> Option<()> {
        let id = self.types.as_struct(result.ty);
        // A struct that is made only to be returned need not be.
        let made = result.value.as_inst().filter(|&inst| id.is_some() && self.builder.module[inst].op == Op::Construct);
        for position in 0..self.body.as_ref()?.outputs.len() {
            let value = match (made, id) {
                (Some(inst), _) => self.builder.module.operands_of(inst)[position],
                (_, Some(id)) => {
                    self.op_with(Op::Extract, self.types.structs[id].members[position].ty, &[result], position as u32)?
                        .value
                }
                _ => result.value,
            };
            let pointer = self.contents(self.body.as_ref()?.outputs[position].0);
            self.builder.store(pointer, value);
        }
        Some(())
    }
}
