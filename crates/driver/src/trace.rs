//! Writing a module while keeping what reflection needs to know of each step.

use shadewright_base::Diagnostics;
use shadewright_interface::{Choices, Host};
use shadewright_ir::{Ancestry, GlobalId, Module};

use crate::backend::{self, Backend};
use crate::{Code, Target, write};

/// A module on its way to a target. The ancestry of each variable leads back to [`declared`](Self::declared).
#[derive(Clone, Debug)]
pub struct Trace {
    pub host: Host,
    /// As it was read.
    pub declared: Module,
    /// With the resources and numbers that the host sees, and still with the source's types.
    pub settled: Module,
    /// As it was printed.
    pub written: Module,
    pub choices: Choices,
    pub code: Code,
    /// In a pipeline, a number for each settled resource, which is the same in all stages that have that resource.
    pub identities: Vec<(GlobalId, usize)>,
}

/// Writes a module as [`write`](crate::write) does.
pub fn trace(module: &Module, target: &Target, diagnostics: &mut Diagnostics) -> Option<Trace> {
    let backend = backend::choose(module, target, diagnostics)?;
    let mut declared = module.clone();
    stamp(&mut declared);
    let mut settled = declared.clone();
    write::settle(&mut settled, &*backend, target, diagnostics)?;
    Trace::finish(declared, settled, &*backend, target, diagnostics)
}

pub(crate) fn stamp(module: &mut Module) {
    for id in module.globals.ids() {
        module.globals[id].ancestry = Ancestry { global: Some(id), ..Ancestry::default() };
    }
}

impl Trace {
    pub(crate) fn finish(
        declared: Module,
        settled: Module,
        backend: &dyn Backend,
        target: &Target,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let (mut written, mut choices) = (settled.clone(), Choices::default());
        let code = write::finish(&mut written, backend, target, Some(&mut choices), diagnostics)?;
        Some(Self { host: backend.host(), declared, settled, written, choices, code, identities: Vec::new() })
    }
}
