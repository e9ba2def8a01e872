//! Statements, as the planner has arranged them.

use shadewright_ir::{Const, InstId, Module, Op, Type};

use super::{Expressions, Precedence};
use crate::{Exit, Flag, Header, Statement};

pub trait Statements<'a>: Expressions<'a> {
    /// Whether the variables of a `for` may stay in scope after the loop.
    const LOOP_VARIABLES_LAST: bool = false;

    /// Writes the lines of an instruction that has no regions, or of an `if` that is an expression.
    fn instruction(&mut self, id: InstId);
    /// Writes an expression whose value is not used.
    fn effect(&mut self, id: InstId);
    /// Declares the names of a result that later statements assign, on lines of their own.
    fn reserve(&mut self, id: InstId);
    /// Writes a variable's declaration, or what stands for it if that was hoisted, without the semicolon.
    fn variable(&mut self, id: InstId, is_first_in_list: bool);
    /// Writes what stands before a construct's keyword.
    fn hints(&mut self, id: InstId);

    /// Notes that the text has a `switch` on this type.
    fn require_switch(&mut self, _: Type) {}

    fn statement(&mut self, statement: &Statement) {
        let module = self.module();
        match *statement {
            Statement::Inst(id) => self.instruction(id),
            Statement::Reserve(id) => self.reserve(id),
            Statement::Assign(id, value) => self.line(|this| {
                this.require_operator(Op::Store, module[id].ty);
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
            Statement::EndCase { declares: false } => self.page_mut().indent -= 1,
            Statement::Loop(id, ref header) => self.loop_header(id, header),
            Statement::Continuing => unreachable!("only a language that has `continuing` is planned with it"),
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
                let name = self.page_mut().names.local("repeating");
                self.page_mut().flags.insert(flag, name);
                self.flag_line("bool ", flag, " = false;\n");
            }
            Statement::Raise(flag) => self.flag_line("", flag, " = true;\n"),
            Statement::IfFlag(flag) => {
                self.flag_line("if (", flag, ")");
                self.open_block();
            }
        }
    }

    fn flag_line(&mut self, before: &str, flag: Flag, after: &str) {
        self.start_line();
        self.put(before);
        self.put_name(self.page().flags[&flag]);
        self.put(after);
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

    /// Starts a construct's line, with its hints.
    fn start_construct(&mut self, id: InstId) {
        self.at(self.module().origins[id].span);
        self.start_line();
        self.hints(id);
    }

    fn branch(&mut self, id: InstId, statement: &Statement) {
        if let Statement::ElseIf(_) = statement {
            self.close_block("} else ");
            self.hints(id);
        } else {
            self.start_construct(id);
        }
        let selector = self.module().operands_of(id)[0];
        if let Statement::Switch(_) = statement {
            self.require_switch(self.module().type_of(selector));
        }
        self.put(if let Statement::Switch(_) = statement { "switch (" } else { "if (" });
        self.argument(selector);
        self.put(")");
        self.open_block();
    }

    fn case(&mut self, switch: InstId, region: u32, declares: bool) {
        for (position, label) in labels(self.module(), switch, region).enumerate() {
            self.put(if position > 0 { "\n" } else { "" });
            self.start_line();
            self.put(if label.is_some() { "case " } else { "default" });
            if let Some(label) = label {
                self.argument(label.into());
            }
            self.put(":");
        }
        if declares {
            self.open_block();
        } else {
            self.put("\n");
            self.page_mut().indent += 1;
        }
    }

    fn if_case(&mut self, switch: InstId, region: u32, is_first: bool) {
        if is_first {
            self.start_construct(switch)
        } else {
            self.close_block("} else ")
        }
        self.put("if (");
        for (position, label) in labels(self.module(), switch, region).flatten().enumerate() {
            self.put(if position > 0 { " || " } else { "" });
            self.value(self.module().operands_of(switch)[0], Precedence::Sum);
            self.put(" == ");
            self.argument(label.into());
        }
        self.put(")");
        self.open_block();
    }

    fn loop_header(&mut self, id: InstId, header: &Header) {
        self.start_construct(id);
        if !Self::LOOP_VARIABLES_LAST {
            // The header's variables are in the body's scope.
            self.page_mut().names.enter();
        }
        if header.init.is_empty() && header.step.is_empty() {
            self.put("while (");
            match header.test {
                Some(test) => self.argument(test),
                None => self.put("true"),
            }
        } else {
            self.put("for (");
            self.list(header.init.iter().enumerate(), |this, (position, &id)| {
                if this.module()[id].op == Op::Var { this.variable(id, position == 0) } else { this.effect(id) }
            });
            self.put(if header.test.is_some() { "; " } else { ";" });
            if let Some(test) = header.test {
                self.argument(test);
            }
            self.put(if header.step.is_empty() { ";" } else { "; " });
            self.list(header.step.iter().copied(), Self::effect);
        }
        if Self::LOOP_VARIABLES_LAST {
            self.page_mut().names.enter();
        }
        self.put(") {\n");
        self.page_mut().indent += 1;
    }
}

fn labels(module: &Module, switch: InstId, region: u32) -> impl Iterator<Item = Option<Const>> {
    let cases = &module.constructs[module[switch].construct()].cases;
    let rest = &cases[cases.partition_point(|case| case.region < region)..];
    rest.iter().take_while(move |case| case.region == region).map(|case| case.value)
}
