//! Alias analysis: a function may not reach one variable by two names if it writes through either.

use shadewright_base::{Diagnostic, Id, IdVec};
use shadewright_ir::{FunctionId, GlobalId, Value};

use super::Lowerer;
use super::expr::{Call, Operand};
use crate::read::root_of;

bitflags::bitflags! {
    /// What a function, with those that it calls, does to some memory.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Effects: u8 {
        const READS = 1 << 0;
        const WRITES = 1 << 1;
    }
}

impl Effects {
    fn conflicts_with(self, other: Effects) -> bool {
        !self.is_empty() && !other.is_empty() && (self | other).contains(Self::WRITES)
    }
}

impl Lowerer<'_> {
    /// Records that the current function reads or writes through a pointer.
    #[inline]
    pub(super) fn touch(&mut self, pointer: Value, effects: Effects) {
        if self.has_pointers {
            self.touch_root(root_of(self.builder.module, pointer), effects);
        }
    }

    fn touch_root(&mut self, root: Value, effects: Effects) -> Option<()> {
        let id = self.body.as_ref()?.function;
        let function = &mut self.functions[id];
        match root.as_global() {
            Some(global) => {
                function.uses.get_mut(self.variables.get(global)?.as_ref()?.last_use?.1)?.effects |= effects
            }
            None => {
                let params = &self.builder.module.functions[id].params;
                let position = root.as_inst()?.index().checked_sub(params.first()?.inst.index())?;
                function.params.get_mut(position)?.1 |= effects;
            }
        }
        Some(())
    }

    /// Functions come after those that they call, so one sweep for each variable is enough.
    fn effects_on(&mut self, global: GlobalId, callee: FunctionId) -> Effects {
        let known: &mut IdVec<FunctionId, Effects> = self.effects.entry(global).or_default();
        while known.next_id() <= callee {
            let function = &self.functions[known.next_id()];
            let own = function.uses.iter().filter(|used| used.global == global).map(|used| used.effects);
            let all = own.chain(function.calls.iter().map(|&(called, _)| known[called])).collect();
            known.push(all);
        }
        known[callee]
    }

    pub(super) fn check_aliasing(&mut self, callee: FunctionId, call: &Call<'_>, operands: &[Operand]) -> Option<()> {
        let mut earlier = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            if self.types.as_pointer(operand.ty).is_none() {
                continue;
            }
            let (root, span) = (root_of(self.builder.module, operand.value), self.span(call.arguments[position]));
            let effects = self.functions[callee].params[position].1;
            self.touch_root(root, effects);
            if let Some(&(.., other)) =
                earlier.iter().find(|&&(other, them, _)| other == root && effects.conflicts_with(them))
            {
                let message =
                    format!("{} gets two pointers into one variable, and writes through one", self.callee(call));
                return self.report(Diagnostic::error(span, message).label(other, "this is the other"));
            }
            if root.as_global().is_some_and(|global| effects.conflicts_with(self.effects_on(global, callee))) {
                let message = format!("{} also uses this variable by its name, and writes to it", self.callee(call));
                return self.error(span, message);
            }
            earlier.push((root, effects, span));
        }
        Some(())
    }
}
