//! The operations that need a constant or a real place, and what the user is told if they get none.

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostic, Span};
use shadewright_ir::{GlobalId, ImageOperands, Inst, InstId, Module, Op, Passing, Space, Type, Value};

use super::blame::{Cause, Why};
use super::calls::is_always_bound;
use super::facts::Fact;
use super::memory::{is_own, is_query, trace};
use super::specializer::Specializer;
use super::values::Values;
use crate::globals::spell;
use crate::places::{Path, access};
use crate::rewrite::operands_of;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Problem {
    Mixed([GlobalId; 2]),
    Unset,
    /// An alias leads to no global. Mostly, this follows from another failure.
    Untraced,
    Offset,
    Component,
    AtomicTarget,
    TaskPayload,
    Interpolant,
}

#[derive(Clone, Copy)]
pub(super) struct Failure {
    span: Span,
    problem: Problem,
    pub why: Why,
    /// What hides whether the code runs at all.
    pub reach: Why,
}

impl Failure {
    pub(super) fn is_of_resource(&self) -> bool {
        matches!(self.problem, Problem::Mixed(_) | Problem::Unset | Problem::Untraced)
    }
}

fn is_interpolation(op: Op) -> bool {
    (Op::InterpolateAtCentroid..=Op::InputAtVertex).contains(&op)
}

/// The positions of the operands that must be constant.
fn fixed_operands(inst: &Inst) -> [Option<(usize, Problem)>; 2] {
    let at = |flag, problem| inst.image_operands().position(flag).map(|position| (2 + position, problem));
    match inst.op {
        Op::Sample | Op::Fetch => [at(ImageOperands::OFFSET, Problem::Offset), None],
        Op::Gather => [at(ImageOperands::OFFSETS, Problem::Offset), at(ImageOperands::COMPONENT, Problem::Component)],
        _ => [None; 2],
    }
}

/// The position of the operand that cannot point to a copy.
fn shared_operand(inst: &Inst) -> Option<(usize, Problem)> {
    match inst.op {
        Op::EmitMeshTasks if inst.operands.len() > 3 => Some((3, Problem::TaskPayload)),
        op => op.is_atomic().then_some((0, Problem::AtomicTarget)),
    }
}

/// Whether an instruction needs the pass even in a module without aliases.
pub(super) fn is_open(module: &Module, id: InstId) -> bool {
    let (inst, operands) = (&module[id], module.operands_of(id));
    if inst.op == Op::Call {
        return module.functions[inst.callee()].params.iter().zip(operands).any(|(param, &argument)| {
            let ty = module.type_of(argument);
            match param.passing {
                passing if is_query(module, ty) => passing != Passing::Pointer,
                Passing::Pointer => ty != module[param.inst].ty || is_part(module, argument),
                _ => is_always_bound(module, param, ty),
            }
        });
    }
    fixed_operands(inst).into_iter().flatten().any(|(at, _)| !module.is_specializable(operands[at]))
        || shared_operand(inst).is_some_and(|(at, _)| is_own(module.type_of(operands[at])))
        || (is_interpolation(inst.op) && module.type_of(operands[0]).space() != Some(Space::Input))
}

fn is_part(module: &Module, pointer: Value) -> bool {
    is_own(module.type_of(pointer)) && module.root_of(pointer) != pointer
}

impl Specializer<'_> {
    pub(super) fn fail(&mut self, problem: Problem, why: Why) {
        self.at.failures.push(Failure { span: self.b.span, problem, why, reach: self.reach() });
    }

    /// Any instruction whose result is not followed.
    pub(super) fn act(&mut self, id: InstId) {
        let (inst, originals) = (self.b.module[id], operands_of(&self.b, id));
        let mut operands = self.values(&originals);
        for (at, problem) in fixed_operands(&inst).into_iter().flatten() {
            let fact = self.fact(originals[at]);
            match self.fixed_value(&fact, self.b.type_of(originals[at])) {
                _ if self.b.module.is_specializable(operands[at]) => {}
                Some(value) => operands[at] = value,
                None => {
                    let why = self.why(&fact);
                    self.fail(problem, why);
                }
            }
            if problem == Problem::Component && self.number_in(&fact).is_some_and(|component| component > 3) {
                self.fail(problem, None);
            }
        }
        if let Some((at, problem)) = shared_operand(&inst).filter(|&(at, _)| is_own(self.b.type_of(operands[at]))) {
            self.fail(problem, Some(Cause::Place(trace(self.b.module, originals[at]).0)));
        }
        let value = if is_interpolation(inst.op) && self.b.type_of(operands[0]).space() != Some(Space::Input) {
            self.interpolate_copy(id, originals[0], &mut operands)
        } else {
            self.emit_like(id, &operands)
        };
        self.define(id, Some(value), Fact::Unknown(None));
    }

    /// A constant, or an instruction of the prelude, if the fact is made of those.
    fn fixed_value(&mut self, fact: &Fact, ty: Type) -> Option<Value> {
        match fact {
            &Fact::Fixed(value) => Some(value),
            Fact::Parts(parts) => {
                let parts = (0..).zip(parts.iter()).map(|(at, part)| self.fixed_value(part, self.part_type(ty, at)));
                let parts = parts.collect::<Option<Values>>()?;
                Some(self.b.emit(Op::Construct, ty, &parts))
            }
            _ => None,
        }
    }

    fn interpolate_copy(&mut self, id: InstId, original: Value, operands: &mut [Value]) -> Value {
        let is_pointer = self.b.type_of(original).space().is_some();
        let (fact, ty) = (if is_pointer { self.contents(original) } else { self.fact(original) }, self.b.module[id].ty);
        self.interpolate(id, &fact, ty, operands).unwrap_or_else(|| {
            let why = self.why(&fact);
            self.fail(Problem::Interpolant, why);
            self.b.module.constants.undefined(ty).into()
        })
    }

    fn interpolate(&mut self, id: InstId, fact: &Fact, ty: Type, operands: &mut [Value]) -> Option<Value> {
        match fact {
            Fact::Input(global, path) => {
                let path: Path = path.iter().map(|&index| self.b.i32(index as i32)).collect();
                operands[0] = access(&mut self.b, *global, &path);
                Some(self.emit(id, ty, operands, 0).into())
            }
            Fact::Parts(parts) => {
                let lane = ty.with_size(1);
                let parts = parts.iter().map(|part| self.interpolate(id, part, lane, operands));
                let parts = parts.collect::<Option<Values>>()?;
                Some(self.b.emit(Op::Construct, ty, &parts))
            }
            _ => None,
        }
    }
}

/// One error for each place.
pub(super) fn explain(module: &Module, failures: &[Failure]) -> Vec<Diagnostic> {
    let has_causes = failures.iter().any(|failure| failure.problem != Problem::Untraced);
    let mut seen = FxHashSet::default();
    let shown = failures.iter().filter(|it| (!has_causes || it.problem != Problem::Untraced) && seen.insert(it.span));
    shown.map(|failure| diagnostic(module, failure)).collect()
}

fn diagnostic(module: &Module, &Failure { span, problem, .. }: &Failure) -> Diagnostic {
    let error = |message: &str| Diagnostic::error(span, message);
    match problem {
        Problem::Mixed(globals) => {
            let [one, other] = globals.map(|global| &module.globals[global]);
            let (first, second) = (spell(module, one.name), spell(module, other.name));
            error(&format!(
                "this may be `{first}` or `{second}`, but a shader cannot choose between resources as it runs"
            ))
            .label(one.span, format!("`{first}` is declared here"))
            .label(other.span, format!("`{second}` is declared here"))
            .help("use each in a branch of its own, or put them in one array and choose the index")
        }
        Problem::Unset => error("no resource has been assigned to this"),
        Problem::Untraced => error("which resource this is cannot be worked out when the shader is compiled"),
        Problem::Offset => error("a texel offset must be known when the shader is compiled")
            .help("add it to the coordinate, or give the loop that it depends on constant bounds"),
        Problem::Component => error("the component to gather must be 0 to 3, and known when the shader is compiled"),
        Problem::AtomicTarget => error("an atomic operation needs a place in shared memory, a buffer or an image")
            .note("this is a local or static variable, or a parameter that is passed one or is passed by value"),
        Problem::TaskPayload => error("the payload of a task must be a variable in shared memory"),
        Problem::Interpolant => error("only an input of the shader, unchanged, can be interpolated"),
    }
}
