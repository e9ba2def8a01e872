//! Statements, as the planner has arranged them.

use shadewright_base::Diagnostic;
use shadewright_ir::{InstId, Op, Space, Type, Value, semantics};
use shadewright_print::c::Expressions;
use shadewright_print::{Exit, Header, Printer, Statement, put};

use super::Writer;
use super::flow::Block;
use crate::raise::barriers::memories;

/// How deep WGSL promises that braces can nest in a function.
const MOST_BRACES: usize = 127;

impl Writer<'_> {
    /// Writes a function's statements, and the `return` that WGSL wants if their end can be reached.
    pub(super) fn body(&mut self, mut rest: &[Statement]) {
        while let [first, others @ ..] = rest {
            let count = match (first, others.first()) {
                _ if let Some(load) = self.uniform_load(rest) => {
                    self.define_by_uniform_load(load);
                    3
                }
                (_, next) if let Some(value) = self.returned_value(first, next) => {
                    self.leave(Some(value));
                    2
                }
                // A case ends by itself.
                (Statement::Exit(Exit::Break), Some(Statement::EndCase { .. })) => 1,
                _ => {
                    self.statement(first);
                    1
                }
            };
            rest = rest.get(count..).unwrap_or_default();
        }
        if self.function.flow.is_reachable() && (self.function.result.is_some() || self.output().is_some()) {
            self.leave(None);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Inst(id) => self.instruction(id),
            Statement::Reserve(id) => self.line(|this| this.reserve(id)),
            Statement::Assign(id, value) => self.line(|this| {
                this.argument(id.into());
                this.put(" = ");
                this.argument(value);
            }),
            Statement::If(id) => self.branch("if ", id, Block::If),
            Statement::Switch(id) => self.branch("switch ", id, Block::Switch),
            Statement::ElseIf(id) => {
                self.close_block("} else if ");
                self.function.flow.branch(false);
                self.argument(self.module.operands_of(id)[0]);
                self.open_block();
            }
            Statement::Else => {
                self.close_block("} else");
                self.function.flow.branch(true);
                self.open_block();
            }
            Statement::Case { switch, region, .. } => self.case(switch, region),
            Statement::EndCase { .. } => self.end_block(),
            Statement::Loop(id, ref header) => self.loop_header(id, header),
            Statement::Do(id) => self.loop_header(id, &Header::default()),
            Statement::Continuing => self.start_block(Block::Continuing, |this| this.put("continuing")),
            Statement::EndDo(_) => {
                if self.function.flow.is_reachable() {
                    self.exit(Exit::Break);
                }
                self.end();
            }
            Statement::End => self.end(),
            Statement::Exit(exit) => self.exit(exit),
            Statement::BreakIf(value) => {
                self.function.flow.may_break();
                self.line(|this| {
                    this.put("break if ");
                    this.argument(value);
                });
            }
            Statement::BreakUnless(value) => {
                self.start_block(Block::If, |this| {
                    this.put("if ");
                    this.negation(value);
                });
                self.exit(Exit::Break);
                self.end();
            }
            Statement::Flag(flag) => {
                let name = self.page.names.local("leaving");
                self.page.flags.insert(flag, name);
                self.line(|this| put!(this, "var {} = false", this.page.names.text(name)));
            }
            Statement::Raise(flag) => {
                self.line(|this| put!(this, "{} = true", this.page.names.text(this.page.flags[&flag])))
            }
            Statement::IfFlag(flag) => {
                self.start_block(Block::If, |this| put!(this, "if {}", this.page.names.text(this.page.flags[&flag])))
            }
            Statement::IfCase { .. } => unreachable!("WGSL has `switch`"),
        }
    }

    fn start_block(&mut self, block: Block, head: impl FnOnce(&mut Self)) {
        self.start_line();
        head(self);
        self.open_block();
        self.function.flow.open(block, self.page.out.len());
        if self.page.indent > MOST_BRACES {
            let message = format!("WGSL nests at most {MOST_BRACES} blocks in a function");
            self.report(Diagnostic::error(self.page.span, message));
        }
    }

    /// Closes a brace, on the line of the opening one if nothing is between them.
    pub(super) fn end_block(&mut self) {
        let is_empty = self.page.out.ends_with(" {\n");
        let end = self.page.out.len();
        self.close_block("}\n");
        if is_empty {
            self.page.out.replace_range(end - 1.., "}\n");
        }
    }

    fn end(&mut self) {
        let block = self.function.flow.innermost();
        if block == Some(Block::Switch) && !self.function.flow.is_exhaustive() {
            self.function.flow.branch(true);
            self.start_line();
            self.put("default: {}\n");
        }
        if let Some(start) = self.function.flow.close() {
            let indent = "    ".repeat(self.page.indent);
            self.page.out.insert_str(start, &format!("{indent}if false {{\n{indent}    break;\n{indent}}}\n"));
        }
        self.end_block();
        if block == Some(Block::Loop) {
            self.page.names.leave();
        }
    }

    fn exit(&mut self, exit: Exit) {
        self.line(|this| this.put(if exit == Exit::Break { "break" } else { "continue" }));
        if exit == Exit::Break {
            self.function.flow.may_break();
        }
        self.function.flow.end(false);
    }

    /// Returns a value or, with none, whatever the function must.
    fn leave(&mut self, value: Option<Value>) {
        let output = self.output().map(|id| (id, self.module.globals[id].ty));
        self.line(|this| {
            this.put("return ");
            match (value, output, this.function.result) {
                (Some(value), ..) => this.argument(value),
                (_, Some((id, _)), _) if this.names.globals[id].is_some() => this.global(id),
                (_, Some((_, ty)), _) | (.., Some(ty)) => this.zero(ty),
                _ => _ = this.page.out.pop(),
            }
        });
        self.function.flow.end(true);
    }

    fn instruction(&mut self, id: InstId) {
        let (inst, operands) = (&self.module[id], self.module.operands_of(id));
        self.at(self.module.origins[id].span);
        match inst.op {
            Op::Var => self.line(|this| this.variable(id)),
            Op::Return => self.leave(operands.first().copied()),
            Op::Discard | Op::Terminate | Op::Demote => {
                self.line(|this| this.put("discard"));
                // The invocation goes on as a helper, so it must not be left in a loop that only this was to end.
                let flow = &self.function.flow;
                if inst.op != Op::Demote && flow.is_inside(Block::Loop) && !flow.is_inside(Block::Continuing) {
                    self.leave(None);
                }
            }
            Op::ControlBarrier => self.barrier(id),
            Op::AtomicCompareExchange if !self.is_from_wgsl() => self.compare_and_exchange(id),
            _ if self.plan.is_used(id) => self.define(id),
            _ => self.line(|this| this.effect(id)),
        }
    }

    /// Writes a statement that gives no value, without its semicolon.
    fn effect(&mut self, id: InstId) {
        let inst = &self.module[id];
        self.at(self.module.origins[id].span);
        match inst.op {
            Op::Var => self.variable(id),
            Op::Store => self.assignment(id),
            op if op.is_atomic() && op != Op::AtomicLoad => self.atomic(id),
            op => {
                self.put(if inst.ty == Type::VOID || op == Op::Call { "" } else { "_ = " });
                self.operation(id);
            }
        }
    }

    /// The load, if the statements start with one from workgroup memory that stands alone between two barriers.
    fn uniform_load(&self, statements: &[Statement]) -> Option<InstId> {
        let module = self.module;
        let &[Statement::Inst(before), Statement::Inst(load), Statement::Inst(after), ..] = statements else {
            return None;
        };
        let is_barrier =
            |id: InstId| module[id].op == Op::ControlBarrier && memories(module, id) == semantics::WORKGROUP;
        let is_load = matches!(module[load].op, Op::Load | Op::AtomicLoad) && self.plan.is_used(load);
        // The function takes only a pointer that is the same for all.
        let is_shared = || {
            let place = module.operands_of(load)[0];
            let path = shadewright_passes::tools::locate(module, place).map(|it| it.1).unwrap_or_default();
            let is_fixed = path.iter().all(|&index| module.is_specializable(index));
            let is_one_call = module.origins[before].span == module.origins[after].span && self.is_from_wgsl();
            module.type_of(place).space() == Some(Space::Workgroup) && (is_fixed || is_one_call)
        };
        (is_barrier(before) && is_barrier(after) && is_load && is_shared()).then_some(load)
    }

    fn define_by_uniform_load(&mut self, load: InstId) {
        self.line(|this| {
            this.declare("let", load, |this| {
                this.put(" = ");
                this.call("workgroupUniformLoad", |this| this.address(this.module.operands_of(load)[0]));
            })
        });
    }

    fn branch(&mut self, word: &str, id: InstId, block: Block) {
        self.at(self.module.origins[id].span);
        self.start_block(block, |this| {
            this.put(word);
            this.argument(this.module.operands_of(id)[0]);
        });
    }

    fn case(&mut self, switch: InstId, region: u32) {
        let cases = &self.module.constructs[self.module[switch].construct()].cases;
        let rest = &cases[cases.partition_point(|case| case.region < region)..];
        let own = &rest[..rest.partition_point(|case| case.region == region)];
        self.function.flow.branch(own.iter().any(|case| case.value.is_none()));
        self.start_line();
        self.put(
            if let [only] = own
                && only.value.is_none()
            {
                ""
            } else {
                "case "
            },
        );
        self.list(own, |this, case| match case.value {
            Some(label) => this.argument(label.into()),
            None => this.put("default"),
        });
        self.put(":");
        self.open_block();
    }

    fn loop_header(&mut self, id: InstId, header: &Header) {
        self.at(self.module.origins[id].span);
        self.page.names.enter();
        self.start_block(Block::Loop, |this| match (&header.init[..], header.test, &header.step[..]) {
            ([], None, []) => this.put("loop"),
            ([], Some(test), []) => {
                this.put("while ");
                this.argument(test);
            }
            (init, test, step) => {
                this.put("for (");
                init.iter().for_each(|&id| this.effect(id));
                this.put(if test.is_some() { "; " } else { ";" });
                test.into_iter().for_each(|test| this.argument(test));
                this.put(if step.is_empty() { ";" } else { "; " });
                step.iter().for_each(|&id| this.effect(id));
                this.put(")");
            }
        });
        if header.test.is_some() {
            self.function.flow.may_break();
        }
    }
}
