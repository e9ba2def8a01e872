//! Statements, as the planner has arranged them.

use shadewright_ir::{Const, Hint, InstId, Op, Type, TypeKind};
use shadewright_print::{Exit, Form, Header, Statement};

use super::Writer;
use super::expressions::Precedence;
use crate::language::Feature;

impl<'a> Writer<'a> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        let module = self.module;
        match *statement {
            Statement::Inst(id) => self.instruction(id),
            Statement::Reserve(id) => self.reserve(id),
            Statement::Assign(id, value) => self.line(|this| {
                this.require_array_values(module[id].ty);
                this.argument(id.into());
                this.put(" = ");
                this.argument(value);
            }),
            Statement::If(id) | Statement::ElseIf(id) | Statement::Switch(id) => self.branch(id, statement),
            Statement::Else => {
                self.close_block("} else");
                self.open_block();
            }
            Statement::IfCase { switch, region, is_first } => self.if_case(switch, region, is_first),
            Statement::Case { switch, region, declares } => self.case(switch, region, declares),
            Statement::EndCase { declares: true } | Statement::End => self.close_block("}\n"),
            Statement::EndCase { declares: false } => self.indent -= 1,
            Statement::Loop(id, ref header) => self.loop_header(id, header),
            Statement::Do(id) => {
                self.start_construct(id);
                self.put("do");
                self.open_block();
            }
            Statement::EndDo(stop) => {
                self.close_block("} while (");
                match stop {
                    Some(stop) => self.negation(stop),
                    None => self.put("false"),
                }
                self.put(");\n");
            }
            Statement::Exit(exit) => self.line(|this| this.put(if exit == Exit::Break { "break" } else { "continue" })),
            Statement::BreakIf(value) => self.break_if(|this| this.argument(value)),
            Statement::BreakUnless(value) => self.break_if(|this| this.negation(value)),
            Statement::Flag(flag) => {
                let name = self.names.all.local("repeating");
                self.names.flags.insert(flag, name);
                self.line(|this| put!(this, "bool {} = false", this.names.all.text(name)));
            }
            Statement::Raise(flag) => {
                self.line(|this| put!(this, "{} = true", this.names.all.text(this.names.flags[&flag])))
            }
            Statement::IfFlag(flag) => {
                self.start_line();
                put!(self, "if ({})", self.names.all.text(self.names.flags[&flag]));
                self.open_block();
            }
        }
    }

    fn line(&mut self, print: impl FnOnce(&mut Self)) {
        self.start_line();
        print(self);
        self.put(";\n");
    }

    fn open_block(&mut self) {
        self.put(" {\n");
        self.indent += 1;
        self.names.all.enter();
    }

    fn close_block(&mut self, text: &str) {
        self.names.all.leave();
        self.indent -= 1;
        self.start_line();
        self.put(text);
    }

    fn break_if(&mut self, condition: impl FnOnce(&mut Self)) {
        self.start_line();
        self.put("if (");
        condition(self);
        self.put(")");
        self.open_block();
        self.statement(&Statement::Exit(Exit::Break));
        self.close_block("}\n");
    }

    fn instruction(&mut self, id: InstId) {
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        self.at(self.module.origins[id].span);
        let word = match inst.op {
            Op::Var if self.plan.form(id) == Form::Hoisted && operands.is_empty() => return,
            Op::Var => return self.line(|this| this.variable(id, true)),
            Op::Return => {
                return self.line(|this| {
                    this.put(if operands.is_empty() { "return" } else { "return " });
                    operands.iter().for_each(|&value| this.argument(value));
                });
            }
            Op::Discard => "discard",
            Op::Terminate => {
                if self.dialect.is_vulkan() {
                    "terminateInvocation"
                } else {
                    "discard"
                }
            }
            Op::Demote => "demote",
            Op::IgnoreIntersection => "ignoreIntersectionEXT",
            Op::TerminateRay => "terminateRayEXT",
            _ if self.plan.is_used(id) || matches!(self.module.types.kind(inst.ty), TypeKind::Pair(..)) => {
                return self.define(id);
            }
            _ => return self.line(|this| this.effect(id)),
        };
        self.require_word(word);
        self.line(|this| this.put(word));
    }

    /// Writes an expression whose value is not used.
    fn effect(&mut self, id: InstId) {
        self.at(self.module.origins[id].span);
        if self.module[id].op == Op::Store { self.store(id) } else { _ = self.operation(id) }
    }

    /// Starts a construct's line, with its hints. They are only advice, and OpenGL's drivers do not take them.
    fn start_construct(&mut self, id: InstId) {
        self.at(self.module.origins[id].span);
        self.start_line();
        self.hints(id);
    }

    fn hints(&mut self, id: InstId) {
        let hints = &self.module.constructs[self.module[id].construct()].hints;
        if hints.is_empty() || !self.dialect.is_vulkan() {
            return;
        }
        self.require(Feature::ControlFlowAttributes);
        self.put("[[");
        self.list(hints, |this, &(hint, count)| {
            if hint > Hint::DependencyLength {
                this.require_extension("GL_EXT_control_flow_attributes2");
            }
            this.put(hint.name());
            if hint.has_count() {
                put!(this, "({count})");
            }
        });
        self.put("]] ");
    }

    fn branch(&mut self, id: InstId, statement: &Statement) {
        if let Statement::ElseIf(_) = statement {
            self.close_block("} else ");
            self.hints(id);
        } else {
            self.start_construct(id);
        }
        let selector = self.module.operands_of(id)[0];
        if let Statement::Switch(_) = statement {
            self.require(Feature::Switch);
            if !matches!(self.module.type_of(selector), Type::I32 | Type::U32) {
                self.error("GLSL's `switch` takes only 32-bit integers");
            }
        }
        self.put(if let Statement::Switch(_) = statement { "switch (" } else { "if (" });
        self.argument(selector);
        self.put(")");
        self.open_block();
    }

    fn labels(&self, switch: InstId, region: u32) -> impl Iterator<Item = Option<Const>> + use<'a> {
        let cases = &self.module.constructs[self.module[switch].construct()].cases;
        let rest = &cases[cases.partition_point(|case| case.region < region)..];
        rest.iter().take_while(move |case| case.region == region).map(|case| case.value)
    }

    fn case(&mut self, switch: InstId, region: u32, declares: bool) {
        for (position, label) in self.labels(switch, region).enumerate() {
            self.put(if position > 0 { "\n" } else { "" });
            self.start_line();
            self.put(if label.is_some() { "case " } else { "default" });
            label.into_iter().for_each(|label| self.argument(label.into()));
            self.put(":");
        }
        if declares {
            self.open_block();
        } else {
            self.put("\n");
            self.indent += 1;
        }
    }

    fn if_case(&mut self, switch: InstId, region: u32, is_first: bool) {
        if is_first {
            self.start_construct(switch)
        } else {
            self.close_block("} else ")
        }
        self.put("if (");
        for (position, label) in self.labels(switch, region).flatten().enumerate() {
            self.put(if position > 0 { " || " } else { "" });
            self.value(self.module.operands_of(switch)[0], Precedence::Sum);
            self.put(" == ");
            self.argument(label.into());
        }
        self.put(")");
        self.open_block();
    }

    fn loop_header(&mut self, id: InstId, header: &Header) {
        self.start_construct(id);
        // The header's variables are in the body's scope.
        self.names.all.enter();
        if header.init.is_empty() && header.step.is_empty() {
            self.put("while (");
            match header.test {
                Some(test) => self.argument(test),
                None => self.put("true"),
            }
        } else {
            self.put("for (");
            self.list(header.init.iter().enumerate(), |this, (position, &id)| {
                if this.module[id].op == Op::Var { this.variable(id, position == 0) } else { this.effect(id) }
            });
            self.put(if header.test.is_some() { "; " } else { ";" });
            header.test.into_iter().for_each(|test| self.argument(test));
            self.put(if header.step.is_empty() { ";" } else { "; " });
            self.list(header.step.iter().copied(), Self::effect);
        }
        self.put(") {\n");
        self.indent += 1;
    }
}
