//! Checks signatures, notes what each function uses, and finds recursion.

use rustc_hash::FxHashSet;
use shadewright_base::{IdVec, limits};

use super::control::Visibility;
use super::entries::Stages;
use super::terms::{holds_handles, is_data, is_queries};
use super::{Check, Verifier};
use crate::text::type_name;
use crate::{Function, FunctionId, GlobalId, InstId, Module, Op, Param, Passing, Space, Type};

/// What a function's own instructions ask of the entry points that reach it. Each thing is listed for its first use.
#[derive(Default)]
pub(super) struct Uses {
    pub calls: Vec<InstId>,
    pub globals: Vec<(InstId, GlobalId)>,
    pub restricted: Vec<(InstId, Stages)>,
    callees: FxHashSet<FunctionId>,
    seen: FxHashSet<GlobalId>,
}

impl Uses {
    /// Notes a sound instruction.
    pub(super) fn add(&mut self, module: &Module, id: InstId) {
        if module[id].op == Op::Call && self.callees.insert(module[id].callee()) {
            self.calls.push(id);
        }
        let globals = module.operands_of(id).iter().filter_map(|value| value.as_global());
        self.globals.extend(globals.filter(|&global| self.seen.insert(global)).map(|global| (id, global)));
        let stages = Stages::of_inst(module, id);
        if stages != Stages::ALL && self.restricted.iter().all(|&(_, known)| known != stages) {
            self.restricted.push((id, stages));
        }
    }
}

impl Verifier<'_> {
    pub(super) fn signatures(&mut self) {
        let module = self.module;
        for function in module.functions.iter() {
            self.run(function.span, |verifier| verifier.signature(function));
            for param in &function.params {
                self.run(module.origins[param.inst].span, |verifier| verifier.param(param));
            }
        }
    }

    fn signature(&mut self, function: &Function) -> Check {
        let (module, result) = (self.module, function.result);
        require!(
            function.params.len() <= limits::PARAMETERS,
            "a function has at most {} parameters",
            limits::PARAMETERS
        );
        self.terms.plain_type(module, result)?;
        let is_sound = result == Type::VOID || is_data(&module.types, result);
        require!(is_sound, "a function cannot return `{}`", type_name(module, result));
        Ok(())
    }

    fn param(&mut self, param: &Param) -> Check {
        let (module, types, inst) = (self.module, &self.module.types, self.module[param.inst]);
        let is_fresh = std::mem::replace(&mut self.visibility[param.inst], Visibility::Hidden) == Visibility::NotYet;
        require!(is_fresh && inst.op == Op::Param && inst.operands.is_empty(), "a parameter is a `param` of its own");
        self.terms.ty(module, inst.ty)?;
        let pointee = inst.ty.pointee();
        let (suits, wanted) = match (param.passing, inst.ty.space()) {
            (Passing::Value, _) => (is_data(types, inst.ty), "plain data"),
            (Passing::Out | Passing::InOut, space) => {
                (space == Some(Space::Function) && is_data(types, pointee), "a pointer to data in `function` space")
            }
            (Passing::Pointer, space) => (
                match space {
                    Some(Space::Handle) => holds_handles(types, pointee),
                    Some(Space::Function) => is_data(types, pointee) || is_queries(types, pointee),
                    Some(Space::Private) => is_queries(types, pointee),
                    _ => false,
                },
                "a pointer to handles, ray queries or a local variable",
            ),
        };
        require!(suits, "a `{}` parameter is {wanted}, not `{}`", param.passing.name(), type_name(module, inst.ty));
        Ok(())
    }

    /// A search in depth, with a stack of its own since chains of calls may be long.
    pub(super) fn recursion(&mut self) {
        let module = self.module;
        let mut is_met = IdVec::filled(false, module.functions.len());
        let mut is_open = is_met.clone();
        for root in module.functions.ids() {
            let mut stack = if is_met[root] { Vec::new() } else { vec![(root, 0)] };
            while let Some((function, next)) = stack.pop() {
                let call = self.uses[function].calls.get(next).copied();
                (is_met[function], is_open[function]) = (true, call.is_some());
                let Some(call) = call else { continue };
                let callee = module[call].callee();
                stack.push((function, next + 1));
                if is_open[callee] {
                    self.diagnostics.error(module.origins[call].span, "this call is recursive");
                } else if !is_met[callee] {
                    stack.push((callee, 0));
                }
            }
        }
    }
}
