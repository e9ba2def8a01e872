//! Searches the graph of a function: reports what fails in it, and sums up the rest for its callers.

use shadewright_base::{CompactSort, Diagnostic, Diagnostics, Span};
use shadewright_ir::{InstId, Module, Op, Space};

use super::graph::{Graph, Meaning, Node, Source, Visited};
use super::{Collective, Collectives, Role};
use crate::read::syntax::tree::Level;

/// What a call needs to know. Input 0 is the control flow; then each parameter has two, its value and what it points to.
#[derive(Clone, Debug, Default)]
pub(super) struct Summary {
    /// The inputs that must be uniform.
    pub(super) requirements: Vec<(u32, Requirement)>,
    /// The result, and then what each parameter points to afterwards.
    pub(super) outputs: Vec<Dependence>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Dependence {
    /// What makes it differ between invocations, whatever the inputs are.
    pub(super) source: Option<InstId>,
    pub(super) inputs: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Requirement {
    pub(super) collective: Collective,
    /// The call of the built-in function.
    pub(super) origin: InstId,
    /// That call, or the one in this function that leads to it.
    pub(super) site: InstId,
    pub(super) subject: Subject,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Subject {
    Control,
    Argument(usize),
}

pub(super) struct Context<'a> {
    pub(super) module: &'a Module,
    pub(super) collectives: &'a Collectives,
    pub(super) graph: &'a Graph,
}

impl Context<'_> {
    pub(super) fn summarize(
        &self,
        requirements: &mut [(Node, Requirement)],
        outputs: &[Node],
        diagnostics: &mut Diagnostics,
    ) -> Summary {
        let (mut summary, mut visited) = (Summary::default(), self.graph.unvisited());
        // Each node is blamed once, and for the gravest requirement that reaches it.
        requirements.compact_sort_by_key(|(_, requirement)| requirement.collective.level);
        for &(start, requirement) in &*requirements {
            let mut is_reported = false;
            for node in self.graph.search(start, &mut visited) {
                match self.graph.meaning(node) {
                    Meaning::Input(input) => summary.requirements.push((input, requirement)),
                    Meaning::Source(source) if !is_reported => {
                        diagnostics.push(self.explain(requirement, source, node, &visited));
                        is_reported = true;
                    }
                    _ => {}
                }
            }
        }
        visited.fill(None);
        for &output in outputs {
            let mut dependence = Dependence::default();
            for node in self.graph.search(output, &mut visited) {
                visited[node] = None;
                match self.graph.meaning(node) {
                    Meaning::Input(input) => dependence.inputs.push(input),
                    Meaning::Source(source) => _ = dependence.source.get_or_insert(source.inst),
                    _ => {}
                }
            }
            summary.outputs.push(dependence);
        }
        summary
    }

    fn span(&self, id: InstId) -> Span {
        self.module.origins[id].span
    }

    /// An error that leads from the call back to the value that is not uniform, in numbered steps.
    #[cold]
    fn explain(&self, requirement: Requirement, source: Source, node: Node, visited: &Visited) -> Diagnostic {
        const SHOWN: usize = 6;
        let Requirement { collective, origin, site, subject } = requirement;
        let name = &self.module.names[collective.name];
        let callee = |id| self.module.functions[id].name.map_or("", |name| &self.module.names[name]);
        let called = if site == origin { name } else { callee(self.module[site].callee()) };
        let message = match subject {
            Subject::Control => format!("`{called}` must be called from uniform control flow"),
            Subject::Argument(position) => format!("argument {} of `{called}` must be uniform", position + 1),
        };
        let mut error = match collective.level {
            Level::Error => Diagnostic::error(self.span(site), message),
            _ => Diagnostic::warning(self.span(site), message),
        };
        if site != origin {
            error = error.label(self.span(origin), format!("because of this `{name}`"));
        }
        let path = std::iter::successors(Some(node), |&node| visited[node].filter(|&earlier| earlier != node));
        let mut steps: Vec<(Span, String)> = path.filter_map(|node| self.step(node)).collect();
        steps.reverse();
        steps.drain(SHOWN.min(steps.len())..);
        steps.extend(
            source.call.map(|(function, span)| (span, format!("that depends on what `{}` gives", callee(function)))),
        );
        steps.push((self.span(source.inst), self.reason(source.inst)));
        for (number, (span, text)) in (1..).zip(steps) {
            error = error.label(span, format!("{number}: {text}"));
        }
        error.help(match collective.role {
            Role::Derivative if name.starts_with("texture") => {
                "sample before the branch, state the level, or allow it with `@diagnostic(off, derivative_uniformity)`"
            }
            Role::Derivative => "take it before the branch, or allow it with `@diagnostic(off, derivative_uniformity)`",
            Role::Subgroup => {
                "if only some invocations are meant to take part, add `@diagnostic(off, subgroup_uniformity)`"
            }
            _ => {
                "every invocation of the workgroup must come here; `workgroupUniformLoad` gives a value that all share"
            }
        })
    }

    fn step(&self, node: Node) -> Option<(Span, String)> {
        match self.graph.meaning(node) {
            Meaning::Branch(id) => Some((self.span(id), "the control flow depends on this condition".into())),
            Meaning::Assigned(id) => {
                let text = if self.module[id].op == Op::Call { "this call may set" } else { "is set here" };
                Some((self.span(id), format!("that depends on a variable which {text}")))
            }
            _ => None,
        }
    }

    fn reason(&self, id: InstId) -> String {
        if let Some(collective) = self.collectives.get(&id) {
            let what = if self.module[id].op == Op::Load { "the input" } else { "the result of" };
            return format!("{what} `{}` may differ between invocations", &self.module.names[collective.name]);
        }
        let pointer = self.module.root_of(self.module.operands_of(id)[0]);
        let name = match (pointer.as_global(), pointer.as_inst()) {
            (Some(global), _) => self.module.globals[global].name,
            (_, inst) => inst.and_then(|inst| self.module.origins[inst].name),
        };
        let name = name.map_or("this".into(), |name| format!("`{}`", &self.module.names[name]));
        match self.module.type_of(pointer).space() {
            Some(Space::Input) => format!("the input {name} may differ between invocations"),
            Some(Space::Private) => format!("{name} is private, so each invocation has its own"),
            _ => format!("{name} can be written by other invocations"),
        }
    }
}
