//! Functions, and the declarations of their variables and named values.

use rustc_hash::FxHashSet;
use shadewright_ir::{EntryPoint, FunctionId, GlobalId, InstId, Op, Param, Type};
use shadewright_print::c::Expressions;
use shadewright_print::{Form, Name, Printer, Statement, put};

use super::Writer;
use super::flow::Flow;
use crate::raise::atomics::Flavor;

/// What is known of the function that is being written.
#[derive(Default)]
pub(super) struct Current<'a> {
    pub(super) entry: Option<&'a EntryPoint>,
    pub(super) result: Option<Type>,
    pub(super) flow: Flow,
    /// The variables that are written after they are declared, or whose address is taken.
    mutable: FxHashSet<InstId>,
    /// The parameters that are copied to module variables.
    pub(super) copied_inputs: Vec<(GlobalId, Name)>,
    pub(super) is_in_atomic_place: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn functions(&mut self) {
        let (module, plan) = (self.module, self.plan);
        for (id, body) in plan.functions.iter() {
            let entries = module.entry_points.iter().enumerate().filter(|(_, entry)| entry.function == *id);
            let own = self.names.functions.get(id).map(|&name| (name, None));
            let all: Vec<_> =
                entries.map(|(index, entry)| (self.names.entry_points[index], Some(entry))).chain(own).collect();
            for (name, entry) in all {
                self.blank_line();
                let (start, errors) = (self.page.out.len(), self.diagnostics.error_count());
                loop {
                    self.function(*id, name, entry, body);
                    if !self.page.names.take_clash() || self.diagnostics.error_count() > errors {
                        break;
                    }
                    self.page.out.truncate(start);
                }
            }
        }
    }

    fn function(&mut self, id: FunctionId, name: Name, entry: Option<&'a EntryPoint>, body: &[Statement]) {
        let (module, function) = (self.module, &self.module.functions[id]);
        let changes = module.walk(function.body).filter(|&id| !matches!(module[id].op, Op::Load | Op::Access));
        let pointers =
            changes.flat_map(|id| module.operands_of(id)).filter(|&&it| module.type_of(it).space().is_some());
        let mutable = pointers.filter_map(|&pointer| module.root_of(pointer).as_inst()).collect();
        let result = Some(function.result).filter(|&result| result != Type::VOID);
        self.function = Current { entry, result, mutable, ..Current::default() };
        self.at(function.span);
        self.page.names.enter();
        let copies: Vec<(InstId, InstId)> = (module.regions[function.body].iter())
            .filter_map(|&id| if let Form::Parameter(param) = self.plan.form(id) { Some((id, param)) } else { None })
            .collect();
        match entry {
            Some(entry) => self.entry_signature(entry, name),
            None => {
                put!(self, "fn {}(", self.page.names.text(name));
                self.list(&function.params, |this, param| this.parameter(param, &copies));
                self.put(if result.is_some() { ") -> " } else { ")" });
                result.into_iter().for_each(|result| self.type_name(result));
            }
        }
        self.put(" {\n");
        self.page.indent = 1;
        for resource in self.idle_resources(id) {
            self.line(|this| {
                this.put(if module.globals[resource].space.is_buffer() { "_ = &" } else { "_ = " });
                this.global(resource);
            });
        }
        for (variable, param) in copies {
            match self.function.mutable.contains(&variable) {
                true => self.line(|this| this.variable(variable)),
                false => self.page.values[variable] = self.page.values[param],
            }
        }
        match entry {
            Some(_) => self.entry_body(body),
            None => self.body(body),
        }
        self.page.indent = 1;
        self.end_block();
    }

    fn parameter(&mut self, param: &Param, copies: &[(InstId, InstId)]) {
        let origin = self.module.origins[param.inst];
        self.at(origin.span);
        // A parameter cannot change, so its name goes to the variable that copies it.
        let is_copied =
            copies.iter().any(|&(copy, source)| source == param.inst && self.function.mutable.contains(&copy));
        let wanted = self.text_or(origin.name, "parameter");
        let name = self.page.names.local(&if is_copied { format!("{wanted}_in") } else { wanted.into() });
        self.page.values[param.inst] = Some(name);
        put!(self, "{}: ", self.page.names.text(name));
        let inst = &self.module[param.inst];
        self.declared_type(inst.ty, Flavor::Plain, (inst.flags, param.memory));
    }

    /// Writes a keyword, a new name for the instruction and what `rest` does, in which the name is not yet in scope.
    pub(super) fn declare(&mut self, keyword: &str, id: InstId, rest: impl FnOnce(&mut Self)) {
        put!(self, "{keyword} ");
        let start = self.page.out.len();
        rest(self);
        let name = self.page.names.local(self.text_or(self.module.origins[id].name, "temp"));
        self.page.values[id] = Some(name);
        self.page.out.insert_str(start, self.page.names.text(name));
    }

    /// Declares a variable that starts at zero.
    pub(super) fn reserve(&mut self, id: InstId) {
        self.declare("var", id, |this| {
            this.put(": ");
            this.type_name(this.module[id].ty.pointee());
        });
    }

    pub(super) fn variable(&mut self, id: InstId) {
        let (module, ty) = (self.module, self.module[id].ty.pointee());
        self.at(module.origins[id].span);
        let is_blank = |value| {
            let constant = module.as_const(value).filter(|_| value.as_inst().is_none());
            constant.is_some_and(|it| module.constants.is_zero(it)) && !ty.is_scalar() && !ty.is_vector()
        };
        let Some(&value) = module.operands_of(id).first().filter(|&&value| !is_blank(value)) else {
            return self.reserve(id);
        };
        // An array is indexed more cheaply in a variable, and WGSL's own declarations stay as they were.
        let is_fixed =
            !self.function.mutable.contains(&id) && module.types.as_array(ty).is_none() && !self.is_from_wgsl();
        self.declare(if is_fixed { "let" } else { "var" }, id, |this| {
            this.put(" = ");
            this.argument(value);
        });
    }

    /// Writes the lines that give an instruction's result its name.
    pub(super) fn define(&mut self, id: InstId) {
        let (module, inst, operands) = (self.module, &self.module[id], self.module.operands_of(id));
        let keyword = match inst.op {
            Op::Insert => "var",
            _ if module.as_const(id.into()).is_some() && !self.is_from_wgsl() => "const",
            _ => "let",
        };
        self.line(|this| {
            this.declare(keyword, id, |this| {
                if keyword == "const" {
                    this.annotate(inst.ty);
                }
                this.put(" = ");
                _ = if inst.op == Op::Insert { this.bare_value(operands[0]) } else { this.operation(id) };
            })
        });
        if inst.op == Op::Insert {
            self.line(|this| {
                this.argument(id.into());
                this.fixed_step(inst.ty, inst.immediate);
                this.put(" = ");
                this.argument(operands[1]);
            });
        }
    }

    /// WGSL's exchange may fail though the values are equal, and is then tried again.
    pub(super) fn compare_and_exchange(&mut self, id: InstId) {
        self.line(|this| this.reserve(id));
        self.start_line();
        self.put("loop");
        self.open_block();
        let (call, old) = (self.capture(|this| this.atomic(id)), self.capture(|this| this.argument(id.into())));
        let attempt = self.page.names.local("attempt");
        let attempt = self.page.names.text(attempt).to_string();
        self.line(|this| put!(this, "let {attempt} = {call}"));
        self.line(|this| put!(this, "{old} = {attempt}.old_value"));
        self.start_line();
        put!(self, "if {attempt}.exchanged || ");
        self.binary(Op::NotEqual, id.into(), self.module.operands_of(id)[1]);
        self.open_block();
        self.line(|this| this.put("break"));
        self.end_block();
        self.end_block();
    }
}
