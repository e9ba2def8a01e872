//! Module variables, constants and overrides.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{CompactSort, Diagnostic};
use shadewright_ir::{
    Flags, FunctionId, Global, GlobalId, InstId, Language, Length, Memory, Module, Op, Space, Type, Value,
};
use shadewright_print::c::Expressions;
use shadewright_print::{Form, Plan, Printer, Statement, put};

use super::Writer;
use crate::language::LanguageExtension;

/// The first values that the setup gives to private variables, if each is an expression of overrides.
pub(super) fn initializers(module: &Module, plan: &Plan<'_>) -> Option<FxHashMap<GlobalId, Value>> {
    let (setup, statements) = plan.functions.iter().find(|function| Some(function.0) == module.setup)?;
    let initializer = |statement: &Statement| match *statement {
        Statement::Inst(id) if module[id].op == Op::Store => {
            Some((module.operands_of(id)[0].as_global()?, module.operands_of(id)[1]))
        }
        _ => None,
    };
    let has_calls = module.walk(module.functions[*setup].body).any(|id| module[id].op == Op::Call);
    if has_calls { None } else { statements.iter().map(initializer).collect() }
}

impl Writer<'_> {
    pub(super) fn numbered(&mut self, attribute: &str, number: u32) {
        put!(self, "@{attribute}(");
        self.attribute_number(attribute, number);
        self.put(") ");
    }

    pub(super) fn attribute_number(&mut self, attribute: &str, number: u32) {
        if i32::try_from(number).is_err() {
            self.lacks(&format!("`@{attribute}` as high as {number}"));
        }
        put!(self, "{number}");
    }

    /// Resources come first, and then what belongs to the shader.
    pub(super) fn variables(&mut self) {
        for is_resource in [true, false] {
            for (id, global) in self.module.globals.entries() {
                let is_local = global.space.is_stage_io() && !self.shared.contains(&id);
                if self.names.globals[id].is_some() && !is_local && global.space.is_resource() == is_resource {
                    self.at(global.span);
                    self.line(|this| this.module_variable(id, global));
                }
            }
            self.blank_line();
        }
    }

    fn module_variable(&mut self, id: GlobalId, global: &Global) {
        let (module, types) = (self.module, &self.module.types);
        let computed = self.initializers.as_ref().and_then(|initializers| initializers.get(&id)).copied();
        // WGSL's own variables all have a first value, so one without stands for an override.
        let is_override = computed.is_some() && global.initializer.is_none();
        if let Some((set, binding)) = global.set.zip(global.binding) {
            self.numbered("group", set);
            self.numbered("binding", binding);
        }
        self.put(if is_override { "override" } else { "var" });
        if global.space != Space::Handle && !is_override {
            self.put("<");
            self.address_space(if global.space.is_stage_io() { Space::Private } else { global.space });
            if global.space == Space::Storage {
                self.put(if global.memory.contains(Memory::READ_ONLY) { ", read" } else { ", read_write" });
            }
            self.put(">");
        }
        let is_shared_block = |global: &&Global| global.space == Space::Workgroup && global.layout.is_some();
        if global.space.is_buffer() && types.as_array(global.ty).is_some() {
            self.lacks("arrays of buffers");
        } else if is_shared_block(&global) && module.globals.iter().filter(is_shared_block).count() > 1 {
            self.lacks("workgroup variables that overlap");
        } else if global.space == Space::PushConstant {
            self.require(LanguageExtension::ImmediateAddressSpace);
        }
        self.put(" ");
        self.names.globals[id].into_iter().for_each(|name| self.put_name(name));
        self.put(": ");
        let (mut ty, mut flavor) = (global.ty, self.atomics.of_global(module, id));
        if let Some(contents) = self.unwrapped(ty) {
            (ty, flavor) = (contents, self.atomics.of_part(module, ty, flavor, 0));
        }
        self.declared_type(ty, flavor, (global.flags, global.memory));
        let is_zero = |value| module.as_const(value).is_some_and(|constant| module.constants.is_zero(constant));
        if let Some(value) = computed.or(global.initializer.filter(|&value| !is_zero(value))) {
            self.put(" = ");
            self.argument(value);
        }
    }

    /// The resources that a function from WGSL names to no effect. They count all the same when WebGPU derives a layout.
    pub(super) fn idle_resources(&self, function: FunctionId) -> Vec<GlobalId> {
        let (module, mut idle, mut busy) = (self.module, Vec::new(), FxHashSet::default());
        if !self.is_from_wgsl() {
            return idle;
        }
        for id in module.walk(module.functions[function].body) {
            let globals = module.operands_of(id).iter().filter_map(|operand| operand.as_global());
            let resources = globals.filter(|&global| module.globals[global].space.is_resource());
            if self.plan.form(id) == Form::Absent { idle.extend(resources) } else { busy.extend(resources) }
        }
        // This drops repeats too.
        idle.retain(|&id| busy.insert(id));
        idle.compact_sort();
        idle
    }

    /// What a buffer holds, if its block is only the wrapping that the IR needs.
    pub(super) fn unwrapped(&self, ty: Type) -> Option<Type> {
        let definition = &self.module.types.structs[self.module.types.as_struct(ty)?];
        let [only] = &definition.members[..] else { return None };
        let is_wrapping = match self.module.language {
            Language::Wgsl => definition.name.is_none(),
            Language::Hlsl(_) => matches!(self.module.types.as_array(only.ty), Some((_, Length::Runtime))),
            _ => false,
        };
        (definition.is_block && is_wrapping).then_some(only.ty)
    }

    /// Declares all overrides, which the host may set, and the constants that are mentioned.
    pub(super) fn prelude(&mut self) {
        let mut lines = Vec::new();
        for &id in self.module.prelude().iter().rev() {
            let is_needed = self.module[id].op == Op::SpecConstant || self.constants.contains(&id);
            if is_needed && self.page.values[id].is_some() {
                lines.push(self.capture(|this| this.line(|this| this.module_value(id))));
            }
        }
        lines.iter().rev().for_each(|line| self.put(line));
    }

    fn module_value(&mut self, id: InstId) {
        let (module, inst) = (self.module, &self.module[id]);
        self.at(module.origins[id].span);
        if inst.op == Op::SpecConstant && !inst.flags.contains(Flags::UNNUMBERED) {
            if inst.immediate > u16::MAX.into() {
                self.report(Diagnostic::error(self.page.span, "in WGSL, the id of an override is at most 65535"));
            }
            put!(self, "@id({}) ", inst.immediate);
        }
        self.put(if module.as_const(id.into()).is_some() { "const " } else { "override " });
        self.page.values[id].into_iter().for_each(|name| self.put_name(name));
        self.annotate(inst.ty);
        if inst.flags.contains(Flags::REQUIRED) {
            return;
        }
        self.put(" = ");
        match inst.op {
            Op::SpecConstant => self.argument(module.operands_of(id)[0]),
            _ => _ = self.operation(id),
        }
    }

    /// States the type of a constant that would otherwise stay abstract.
    pub(super) fn annotate(&mut self, ty: Type) {
        if ty.is_scalar() {
            self.put(": ");
            self.type_name(ty);
        }
    }
}
