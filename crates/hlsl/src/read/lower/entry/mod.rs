//! Entry points. The user's function stays an ordinary one, and a wrapper calls it: it reads the stage's inputs into the
//! arguments, and writes the results to the outputs.

mod io;
mod modes;
mod parameters;
mod semantics;
mod system_values;
mod transfer;
mod vertices;
mod wrapper;

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, IdVec, closest, limits};
use shadewright_ir::{Builtin, FunctionId, GlobalId, Stage};

pub(super) use self::io::NodeId;
use self::io::{Interface, Node};
use self::parameters::Use;
pub(super) use self::semantics::is_in_stage;
use super::Lowering;
use super::builtin::Payloads;
use super::declare::SignatureId;
use super::names::Entity;
use super::types::Ty;
use crate::read::syntax::Annotation;
use crate::read::words::{Modifiers, Unsupported, stage_named};

#[derive(Default)]
pub(super) struct Entries {
    nodes: IdVec<NodeId, Node>,
    /// The mesh shaders, whose outputs had to be there before their bodies.
    early: Vec<Entry>,
    /// The built-ins that intrinsics read.
    pub(super) shared: FxHashMap<Builtin, GlobalId>,
    pub(super) payloads: Payloads,
    /// For each type of stream, the functions of its `Append` (true) and its `RestartStrip`.
    streams: Vec<(Ty, bool, FunctionId)>,
}

struct Entry {
    interface: Interface,
    main: Callee,
}

/// A function that a wrapper calls, with what it does about each parameter and the result.
struct Callee {
    signature: SignatureId,
    uses: Vec<Use>,
    result: Option<NodeId>,
}

impl Lowering<'_> {
    /// The meanings of those parameters of a mesh shader that are its outputs or its payload themselves.
    pub(super) fn begin_entry(&mut self, id: SignatureId) -> Vec<Option<Entity>> {
        let signature = &self.functions.signatures[id];
        let has_outputs = signature.parameters.iter().any(|it| it.modifiers.intersects(Modifiers::MESH_OUTPUTS));
        let is_marked = self.attribute(self.unit.functions[signature.syntax].attributes, "shader").is_some();
        let is_chosen = self.text(signature.name.symbol) == self.options.entry.unwrap_or("main")
            || is_marked && self.options.entry.is_none();
        if !has_outputs || !is_chosen || self.options.stage.is_some_and(|stage| stage != Stage::Mesh) {
            return Vec::new();
        }
        let entry = self.new_entry(id, Stage::Mesh);
        let bound = entry
            .main
            .uses
            .iter()
            .map(|used| if let Use::Bound(entity) = used { Some(*entity) } else { None })
            .collect();
        self.entries.early.push(entry);
        bound
    }

    /// Makes the entry points, and gives the functions that they call.
    pub(super) fn make_entry_points(&mut self) -> Vec<SignatureId> {
        let (chosen, mut roots) = (self.chosen_functions(), Vec::new());
        for (position, &id) in chosen.iter().enumerate() {
            let name = self.functions.signatures[id].name;
            if position == limits::ENTRY_POINTS {
                self.fail(name.span, format!("there are more than the limit of {} entry points", limits::ENTRY_POINTS));
                break;
            }
            let entry = match self.entries.early.iter().position(|entry| entry.main.signature == id) {
                Some(early) => Some(self.entries.early.swap_remove(early)),
                None => self.stage_of(id).map(|stage| self.new_entry(id, stage)),
            };
            let Some(mut entry) = entry else { continue };
            let patch = self.patch_function(&mut entry);
            roots.extend(std::iter::once(&entry.main).chain(&patch).map(|callee| callee.signature));
            if !self.diagnostics.has_errors() {
                self.wrap(entry, patch);
            }
        }
        roots
    }

    /// Whether a function's parameters are not all in the IR, so that nothing may call it.
    pub(super) fn is_mesh_shader(&self, id: SignatureId) -> bool {
        self.entries.early.iter().any(|entry| entry.main.signature == id)
    }

    /// The last function of a name that has a body and is no method. One with attributes or semantics comes first.
    pub(super) fn function_named(&self, name: &str) -> Option<SignatureId> {
        let (unit, symbol) = (self.unit, self.b.module.names.get(name.rsplit("::").next()?)?);
        let named = self
            .functions
            .signatures
            .entries()
            .filter(|(_, it)| it.name.symbol == symbol && it.record.is_none() && it.is_defined);
        let best = named.max_by_key(|(_, signature)| {
            let syntax = &unit.functions[signature.syntax];
            let is_marked = !syntax.attributes.is_empty() || !syntax.annotations.is_empty();
            ((signature.home == super::names::Names::root()) != name.contains("::"), is_marked)
        });
        best.map(|(id, _)| id)
    }

    fn chosen_functions(&mut self) -> Vec<SignatureId> {
        let (unit, options, mut marked) = (self.unit, self.options, Vec::new());
        for id in self.functions.signatures.ids().filter(|_| options.entry.is_none()) {
            let signature = &self.functions.signatures[id];
            let is_function = signature.is_defined && signature.record.is_none();
            if is_function && self.attribute(unit.functions[signature.syntax].attributes, "shader").is_some() {
                marked.extend(
                    self.marked_stage(id)
                        .filter(|&stage| options.stage.is_none_or(|wanted| wanted == stage))
                        .map(|_| id),
                );
            }
        }
        let name = options.entry.unwrap_or("main");
        if marked.is_empty() {
            marked.extend(self.function_named(name));
        }
        if marked.is_empty() && self.index.is_some() {
            self.index_evident_entries();
        }
        // After another error, the function may well be there.
        let may_lack_one = options.is_unlinked && options.entry.is_none() && options.stage.is_none();
        if marked.is_empty() && !self.diagnostics.has_errors() && !may_lack_one {
            let error = Diagnostic::error(unit.start, format!("the shader has no entry point `{name}`"));
            let near = closest(name, self.functions.signatures.iter().map(|it| self.text(it.name.symbol)))
                .filter(|&near| near != name);
            self.report(error.help(near.map_or("name it with `--entry`, or mark it with `[shader]`".into(), |near| {
                format!("did you mean `{near}`?")
            })));
        }
        marked
    }

    fn marked_stage(&mut self, id: SignatureId) -> Option<Stage> {
        let (symbol, span) =
            self.attribute_string(self.unit.functions[self.functions.signatures[id].syntax].attributes, "shader")?;
        match self.text(symbol) {
            "node" => self.refuse(span, Unsupported::WorkGraphs.message("node")),
            text => stage_named(text).or_else(|| self.refuse(span, format!("`{}` is not a stage", self.text(symbol)))),
        }
    }

    fn stage_of(&mut self, id: SignatureId) -> Option<Stage> {
        let stage = self
            .options
            .stage
            .or_else(|| self.marked_stage(id))
            .or(self.options.default_stage)
            .or_else(|| self.evident_stage(id));
        if stage.is_none() && !self.options.is_unlinked && !self.diagnostics.has_errors() {
            let error = Diagnostic::error(
                self.functions.signatures[id].name.span,
                "the stage of this entry point is not known",
            );
            self.report(error.help("pass `--stage`, or mark the function with `[shader]`"));
        }
        stage
    }

    /// The stage that a function's attributes, or the system values of its result, leave no doubt of.
    pub(super) fn evident_stage(&self, id: SignatureId) -> Option<Stage> {
        let (unit, signature) = (self.unit, &self.functions.signatures[id]);
        let syntax = &unit.functions[signature.syntax];
        let marks = [
            ("patchconstantfunc", Stage::TessControl),
            ("domain", Stage::TessEvaluation),
            ("maxvertexcount", Stage::Geometry),
            ("outputtopology", Stage::Mesh),
        ];
        if let Some((_, stage)) = marks.into_iter().find(|mark| self.attribute(syntax.attributes, mark.0).is_some()) {
            return Some(stage);
        }
        if self.attribute(syntax.attributes, "numthreads").is_some() {
            return Some(if self.b.module.may_use(shadewright_ir::Op::EmitMeshTasks) {
                Stage::Task
            } else {
                Stage::Compute
            });
        }
        let fields =
            if let Ty::Struct(record) = signature.result { &self.types.records[record].fields[..] } else { &[] };
        let annotations = fields
            .iter()
            .map(|field| field.annotations)
            .chain([syntax.annotations])
            .flat_map(|list| &unit.annotations[list]);
        annotations.into_iter().find_map(|annotation| match annotation {
            Annotation::Semantic(name) => {
                match semantics::split(self.text(name.symbol)).0.to_ascii_lowercase().as_str() {
                    "sv_target" | "sv_depth" => Some(Stage::Fragment),
                    "sv_position" => Some(Stage::Vertex),
                    _ => None,
                }
            }
            _ => None,
        })
    }
}
