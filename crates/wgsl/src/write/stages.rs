//! Entry points: their attributes, their inputs as parameters, and their outputs as the result.

use shadewright_ir::{
    EntryPoint, GlobalId, Io, IoFlags, Member, Modes, Op, Scalar, Space, Stage, StructId, Type, Value,
};
use shadewright_print::{Name, Printer, Statement, put};

use super::Writer;
use crate::language::{BuiltinValue, Extensions, LanguageExtension};

/// The width past which parameters stand on lines of their own.
const LINE_WIDTH: usize = 100;

fn is_interpolated(stage: Stage, space: Space) -> bool {
    matches!((stage, space), (Stage::Vertex, Space::Output) | (Stage::Fragment, Space::Input))
}

impl<'a> Writer<'a> {
    fn variables_in(&self, entry: &'a EntryPoint, space: Space) -> impl Iterator<Item = GlobalId> + use<'a> {
        let module = self.module;
        entry.variables.iter().copied().filter(move |&id| module.globals[id].space == space)
    }

    /// The variable that the function being written returns.
    pub(super) fn output(&self) -> Option<GlobalId> {
        self.variables_in(self.function.entry?, Space::Output).next()
    }

    pub(super) fn global(&mut self, id: GlobalId) {
        let is_local = self.module.globals[id].space.is_stage_io() && !self.shared.contains(&id);
        match self.names.globals[id] {
            Some(name) if is_local => self.put_name(name),
            Some(name) => self.put_global_name(name),
            None => {}
        }
    }

    /// If a struct passes between stages, whether it does so from vertices to fragments.
    pub(super) fn is_varying(&self, id: StructId) -> Option<bool> {
        let module = self.module;
        let variables = module
            .entry_points
            .iter()
            .flat_map(|entry| entry.variables.iter().map(|&it| (entry.stage, &module.globals[it])));
        let roles = variables.filter(|(_, global)| module.types.as_struct(global.ty) == Some(id));
        roles.map(|(stage, global)| is_interpolated(stage, global.space)).max()
    }

    pub(super) fn stage_attributes(&mut self, io: &Io, ty: Type, is_varying: bool, siblings: &[Member]) {
        if let Some(builtin) = io.builtin {
            let is_it =
                |value: &&BuiltinValue| [Stage::Vertex, Stage::Fragment].iter().any(|&it| value.in_ir(it) == builtin);
            return BuiltinValue::ALL
                .iter()
                .find(is_it)
                .into_iter()
                .for_each(|&value| self.builtin_attribute(value, io));
        }
        io.location.into_iter().for_each(|location| self.numbered("location", location));
        if siblings.iter().any(|member| member.io.index == Some(1)) {
            self.extensions |= Extensions::DUAL_SOURCE_BLENDING;
            put!(self, "@blend_src({}) ", io.index.unwrap_or(0));
            if siblings.iter().filter(|member| member.io.location.is_some()).count() != 2
                || io.location.is_some_and(|location| location != 0)
                || siblings.iter().any(|it| it.io.location.is_some() && it.ty != ty && io.location.is_some())
            {
                self.lacks("dual-source blending but that of two outputs of one type at location 0");
            }
        }
        let kind = if io.flags.contains(IoFlags::NO_PERSPECTIVE) { "linear" } else { "perspective" };
        match io.flags {
            _ if !is_varying => {}
            flags if flags.contains(IoFlags::FLAT) || !ty.component().is_some_and(Scalar::is_float) => {
                self.put("@interpolate(flat) ")
            }
            flags if flags.contains(IoFlags::SAMPLE) => put!(self, "@interpolate({kind}, sample) "),
            flags if flags.contains(IoFlags::CENTROID) => put!(self, "@interpolate({kind}, centroid) "),
            flags if flags.contains(IoFlags::NO_PERSPECTIVE) => self.put("@interpolate(linear) "),
            _ => {}
        }
    }

    fn builtin_attribute(&mut self, value: BuiltinValue, io: &Io) {
        self.extensions |= value.needs();
        if matches!(value, BuiltinValue::SubgroupId | BuiltinValue::NumSubgroups) {
            self.require(LanguageExtension::SubgroupId);
        }
        put!(self, "@builtin({}", value.name());
        // A promise about depth is only a hint, and not every browser takes it.
        let modes = self.module.entry_points.iter().filter(|it| it.stage == Stage::Fragment).map(|entry| entry.modes);
        let promise =
            modes.reduce(Modes::intersection).unwrap_or_default() & (Modes::DEPTH_LESS | Modes::DEPTH_GREATER);
        if value == BuiltinValue::FragDepth && self.is_from_wgsl() && !promise.is_empty() {
            self.require(LanguageExtension::FragmentDepth);
            self.put(if promise == Modes::DEPTH_LESS { ", less" } else { ", greater" });
        }
        self.put(") ");
        if value == BuiltinValue::Position && io.flags.contains(IoFlags::INVARIANT) {
            self.put("@invariant ");
        }
    }

    pub(super) fn entry_signature(&mut self, entry: &'a EntryPoint, name: Name) {
        self.at(entry.span);
        put!(self, "@{}", entry.stage.description());
        if entry.stage == Stage::Compute {
            self.workgroup_size(entry.workgroup_size.as_ref().map_or(&[], |size| size));
        }
        let inputs = self.variables_in(entry, Space::Input);
        let parameters: Vec<String> = inputs.map(|id| self.capture(|this| this.stage_parameter(entry, id))).collect();
        put!(self, "\nfn {}(", self.page.names.text(name));
        if parameters.len() > 1 && parameters.iter().map(String::len).sum::<usize>() > LINE_WIDTH {
            parameters.iter().for_each(|parameter| put!(self, "\n    {parameter},"));
            self.put("\n)");
        } else {
            put!(self, "{})", parameters.join(", "));
        }
        if let Some(output) = self.output().map(|id| &self.module.globals[id]) {
            self.put(" -> ");
            if self.module.types.as_struct(output.ty).is_none() {
                self.stage_attributes(&output.io, output.ty, is_interpolated(entry.stage, Space::Output), &[]);
            }
            self.type_name(output.ty);
        }
    }

    fn workgroup_size(&mut self, size: &[Value]) {
        let module = self.module;
        let literal = |extent: Value| module.as_u32(extent).filter(|_| extent.as_inst().is_none());
        let stated = size.iter().rposition(|&extent| literal(extent) != Some(1)).map_or(0, |last| last + 1);
        self.put(if stated == 0 { " @workgroup_size(1" } else { " @workgroup_size(" });
        // Those that are not literals must agree in type.
        let is_alone = size.iter().filter(|&&extent| literal(extent).is_none()).count() == 1;
        self.list(&size[..stated], |this, &extent| match literal(extent) {
            Some(number) => this.attribute_number("workgroup_size", number),
            None => _ = this.integer(extent, (!is_alone).then_some(Scalar::U32)),
        });
        self.put(")");
    }

    fn stage_parameter(&mut self, entry: &EntryPoint, id: GlobalId) {
        let global = &self.module.globals[id];
        self.at(global.span);
        if self.module.types.as_struct(global.ty).is_none() {
            self.stage_attributes(&global.io, global.ty, is_interpolated(entry.stage, Space::Input), &[]);
        }
        let wanted = self.text_or(global.name, "input");
        let name = if self.shared.contains(&id) {
            let name = self.page.names.local(&format!("stage_{wanted}"));
            self.function.copied_inputs.push((id, name));
            name
        } else {
            *self.names.globals[id].insert(self.page.names.local(wanted))
        };
        put!(self, "{}: ", self.page.names.text(name));
        self.type_name(global.ty);
    }

    pub(super) fn entry_body(&mut self, body: &[Statement]) {
        for (id, parameter) in std::mem::take(&mut self.function.copied_inputs) {
            self.line(|this| {
                this.global(id);
                put!(this, " = {}", this.page.names.text(parameter));
            });
        }
        if let Some(&setup) = self.module.setup.and_then(|setup| self.names.functions.get(&setup)) {
            self.line(|this| {
                this.put_global_name(setup);
                this.put("()");
            });
        }
        let Some(output) = self.output().filter(|id| !self.shared.contains(id)) else { return self.body(body) };
        let global = &self.module.globals[output];
        let is_named = body.iter().enumerate().any(|(position, statement)| match *statement {
            Statement::Inst(id) if self.returned_value(statement, body.get(position + 1)).is_none() => {
                self.module[id].op == Op::Store && self.module.root_of(self.module.operands_of(id)[0]) == output.into()
            }
            _ => false,
        });
        self.names.globals[output] = None;
        if is_named || !self.is_from_wgsl() {
            let name = self.page.names.local(self.text_or(global.name, "output"));
            self.names.globals[output] = Some(name);
            self.line(|this| {
                put!(this, "var {}: ", this.page.names.text(name));
                this.type_name(global.ty);
            });
        }
        self.body(body);
    }

    /// What a statement stores as the whole result, if the function then returns.
    pub(super) fn returned_value(&self, statement: &Statement, next: Option<&Statement>) -> Option<Value> {
        let (module, &Statement::Inst(id)) = (self.module, statement) else { return None };
        let returns = next.is_none_or(|next| matches!(*next, Statement::Inst(next) if module[next].op == Op::Return));
        let is_result = module[id].op == Op::Store && module.operands_of(id)[0] == self.output()?.into();
        (returns && is_result && self.plan.update(id).is_none()).then(|| module.operands_of(id)[1])
    }
}
