//! Names for what is global. Those that OpenGL's host looks up come first. If the source is GLSL, they stay as they
//! are, or are errors.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{CompactSort, Diagnostic, IdVec, Span, Symbol};
use shadewright_interface::{Choices, Named};
use shadewright_ir::{Builtin, FunctionId, Global, GlobalId, Member, Module, ReferenceId, Space, StructId, Type};
use shadewright_print::{Name, Names, legal_name};

use super::Writer;
use crate::language::{Feature, Meaning, Source, VariableId, meanings_of};
use crate::raise::is_foreign;

pub(super) const KEPT_FOR_HOST: &str = "rename that in the source: a name that the host looks up is never changed";

/// How the text refers to a global.
#[derive(Clone, Debug, Default)]
pub(super) enum Spelling {
    /// It is not declared.
    #[default]
    Absent,
    Named(Name),
    /// A block whose members each have a global name.
    Exposed(Vec<Name>),
    /// Looked up where it is used, so that only then must the version have it.
    Builtin,
    /// A fragment output, in a version that has only `gl_FragColor` and `gl_FragData`.
    OldOutput,
}

pub(super) struct Naming<'a> {
    pub(super) globals: IdVec<GlobalId, Spelling>,
    pub(super) blocks: FxHashMap<GlobalId, Name>,
    pub(super) structs: IdVec<StructId, Option<Name>>,
    pub(super) references: FxHashMap<ReferenceId, Name>,
    pub(super) members: IdVec<StructId, Vec<Cow<'a, str>>>,
    pub(super) functions: FxHashMap<FunctionId, Name>,
    host: Vec<(&'a str, Span)>,
}

impl Naming<'_> {
    pub(super) fn new(module: &Module) -> Self {
        let (blocks, references, functions, host) = Default::default();
        Self {
            globals: IdVec::filled(Spelling::Absent, module.globals.len()),
            structs: IdVec::filled(None, module.types.structs.len()),
            members: IdVec::filled(Vec::new(), module.types.structs.len()),
            blocks,
            references,
            functions,
            host,
        }
    }
}

/// Whether some version has a use for the word.
pub(super) fn is_reserved(word: &str) -> bool {
    matches!(word, "main" | "VULKAN") || meanings_of(word).iter().any(|meaning| matches!(meaning, Meaning::Word(..)))
}

fn is_builtin_struct(name: &str) -> bool {
    VariableId::rows().iter().any(|row| matches!(row.source, Source::Block(own, _) if own.get() == name))
}

impl<'a> Writer<'a> {
    pub(super) fn text_or(&self, name: Option<Symbol>, otherwise: &'a str) -> &'a str {
        name.map_or(otherwise, |name| &self.module.names[name])
    }

    /// The struct of a block, or of an array of blocks.
    pub(super) fn block_of(&self, global: &Global) -> Option<StructId> {
        let types = &self.module.types;
        types.as_struct(types.innermost(global.ty)).filter(|&id| types.structs[id].is_block || global.space.is_buffer())
    }

    fn is_for_host(&self, global: &Global) -> bool {
        !self.dialect.is_vulkan() && (global.space.is_resource() || global.space.is_stage_io())
    }

    /// Whether a block of stage variables must become separate ones.
    pub(super) fn is_split(&self, global: &Global) -> bool {
        global.space.is_stage_io()
            && self.module.types.as_struct(global.ty).is_some()
            && !self.cost(Feature::StageBlocks.gate()).is_possible()
    }

    pub(super) fn name_globals(&mut self) {
        let module = self.module;
        let listed: FxHashSet<GlobalId> = self.entry.variables.iter().copied().collect();
        // OpenGL gives a uniform the first value, location and binding that any stage states, even one that does not use it.
        let is_one_program = module.api_is_opengl && !self.dialect.is_vulkan();
        let is_stated = |it: &Global| it.initializer.is_some() || it.io.location.is_some() || it.binding.is_some();
        let is_wanted = |this: &Self, id: GlobalId| match module.globals[id].space {
            _ if this.plan.uses_global(id) => true,
            Space::Input | Space::Output => listed.contains(&id),
            Space::Private | Space::Workgroup => false,
            space if space.is_resource() && is_one_program && is_stated(&module.globals[id]) => true,
            space => this.options.keep_unused || !(space.is_resource() || space.is_buffer()),
        };
        let mut wanted: Vec<GlobalId> = module.globals.ids().filter(|&id| is_wanted(self, id)).collect();
        wanted.compact_sort_by_key(|&id| !self.is_for_host(&module.globals[id]));
        self.name_members(&wanted);
        // A block's name may be another's too, and so is given out only after the variables'.
        wanted.iter().for_each(|&id| self.names.globals[id] = self.spell(id, true));
        let mut seen = FxHashSet::default();
        for &id in &wanted {
            self.name_block(id, &mut seen);
        }
        for (id, definition) in module.types.structs.entries() {
            if !definition.is_block {
                self.names.structs[id] = Some(match self.text_or(definition.name, "Struct") {
                    name if name.starts_with("gl_") && !is_foreign(module) && is_builtin_struct(name) => {
                        self.page.names.exact(name)
                    }
                    name => self.own_name(name),
                });
            }
        }
        for (id, reference) in module.types.references.entries() {
            let name = self.own_name(self.text_or(reference.name, "Reference"));
            self.names.references.insert(id, name);
        }
        for &id in &wanted {
            if matches!(self.names.globals[id], Spelling::Absent) {
                self.names.globals[id] = self.spell(id, false);
            }
        }
    }

    /// A global name that no host looks up. It hides no built-in function.
    pub(super) fn own_name(&mut self, wanted: &str) -> Name {
        let hides = meanings_of(&legal_name(wanted)).iter().any(|meaning| match meaning {
            Meaning::Function(overloads) => overloads.get().iter().any(|row| self.cost(row.gate).is_possible()),
            _ => false,
        });
        self.page.names.global(wanted, hides)
    }

    fn host_name(&mut self, name: &'a str, span: Span) -> Name {
        if is_foreign(self.module) {
            return self.own_name(name);
        }
        if self.page.names.is_global(name) {
            self.diagnostics.error(span, format!("OpenGL knows this by the name `{name}`, which something else has"));
        }
        self.names.host.push((name, span));
        self.page.names.exact(name)
    }

    /// In the first round, only what a host looks up is named.
    fn spell(&mut self, id: GlobalId, is_first_round: bool) -> Spelling {
        let (module, global) = (self.module, &self.module.globals[id]);
        let block = self.block_of(global);
        let is_exposed = global.name.is_none() && module.types.as_struct(global.ty).is_some();
        let is_kept = self.is_for_host(global) && global.io.builtin.is_none();
        match (block, global.name) {
            _ if self.is_builtin(global) => Spelling::Builtin,
            _ if self.is_old_output(global) => Spelling::OldOutput,
            (Some(block), _) if self.is_split(global) => {
                let prefix = self.text_or(module.types.structs[block].name, "block");
                let members = self.names.members[block].clone();
                Spelling::Exposed(members.iter().map(|member| self.own_name(&format!("{prefix}_{member}"))).collect())
            }
            (Some(block), _) if is_exposed && is_kept == is_first_round => {
                let name = |member: &Member| match member.name.filter(|_| is_kept) {
                    Some(name) => self.host_name(&module.names[name], member.span),
                    None => self.own_name(self.text_or(member.name, "member")),
                };
                Spelling::Exposed(module.types.structs[block].members.iter().map(name).collect())
            }
            (None, Some(name)) if is_kept => Spelling::Named(self.host_name(&module.names[name], global.span)),
            _ if is_first_round => Spelling::Absent,
            _ => {
                let name = self.text_or(global.name, "global");
                Spelling::Named(self.own_name(match name {
                    "gl_FragColor" => "fragColor",
                    "gl_FragData" => "fragData",
                    _ => name,
                }))
            }
        }
    }

    fn name_block(&mut self, id: GlobalId, seen: &mut FxHashSet<(Space, &'a str)>) {
        let global = &self.module.globals[id];
        let Some(block) = self.block_of(global).filter(|_| !self.is_builtin(global)) else { return };
        let definition = &self.module.types.structs[block];
        let text = self.text_or(definition.name, "Block");
        let is_first = seen.insert((global.space, text)) && definition.name.is_some();
        let is_shared = [Space::Input, Space::Output].iter().all(|&space| seen.contains(&(space, text)));
        let name = if is_first
            && !is_foreign(self.module)
            && (self.is_for_host(global) || is_shared && Names::is_identifier(text) && !is_reserved(text))
        {
            self.names.host.push((text, definition.span));
            self.page.names.exact(text)
        } else {
            self.own_name(text)
        };
        self.names.blocks.insert(id, name);
    }

    fn name_members(&mut self, wanted: &[GlobalId]) {
        let (module, types) = (self.module, &self.module.types);
        let globals = wanted.iter().map(|&id| &module.globals[id]);
        let mut open: Vec<Type> = globals
            .filter(|global| self.is_for_host(global) && !self.is_builtin(global))
            .map(|global| global.ty)
            .collect();
        let mut for_host = FxHashSet::default();
        while let Some(ty) = open.pop() {
            if let Some(id) = types.as_struct(types.innermost(ty)).filter(|&id| for_host.insert(id)) {
                open.extend(types.structs[id].members.iter().map(|member| member.ty));
            }
        }
        for (id, definition) in types.structs.entries() {
            let (mut siblings, mut met) = (None::<Names>, FxHashSet::default());
            for member in &definition.members {
                let text = self.text_or(member.name, "");
                let is_kept = for_host.contains(&id) && !text.is_empty() && !is_foreign(module);
                self.names.host.extend(is_kept.then_some((text, member.span)));
                let is_first = !module.is_unchecked() || met.insert(text);
                if is_kept
                    || member.io.builtin.is_some_and(|builtin| {
                        definition.is_block || builtin == Builtin::Legacy && !text.starts_with("gl_")
                    })
                    || Names::is_identifier(text) && !is_reserved(text) && is_first
                {
                    self.names.members[id].push(text.into());
                    continue;
                }
                let siblings = siblings.get_or_insert_with(|| {
                    let mut names = Names::new(is_reserved);
                    definition
                        .members
                        .iter()
                        .filter_map(|member| member.name)
                        .for_each(|name| _ = names.exact(&module.names[name]));
                    names
                });
                let name = siblings.global(self.text_or(member.name, "member"), false);
                self.names.members[id].push(siblings.text(name).to_string().into());
            }
        }
    }

    pub(super) fn record_choices(&self, choices: &mut Choices) {
        let blocks = self.names.blocks.iter().map(|(&id, &name)| (Named::Block(id), name));
        let structs = self.names.structs.entries().filter_map(|(id, &name)| Some((Named::Struct(id), name?)));
        let mut named: Vec<_> = blocks.chain(structs).collect();
        let mut exposed = FxHashSet::default();
        for (id, global) in self.module.globals.entries() {
            match (&self.names.globals[id], self.block_of(global)) {
                (&Spelling::Named(name), _) => named.push((Named::Variable(id), name)),
                (Spelling::Exposed(names), Some(block)) => {
                    exposed.insert(block);
                    named.extend(names.iter().enumerate().map(|(index, &name)| (Named::Member(block, index), name)));
                }
                _ => {}
            }
        }
        choices.names.push((Named::EntryPoint(0), "main".into()));
        choices.names.extend(named.into_iter().map(|(item, name)| (item, self.page.names.text(name).into())));
        for (id, members) in self.names.members.entries().filter(|(id, _)| !exposed.contains(id)) {
            choices
                .names
                .extend(members.iter().enumerate().map(|(index, name)| (Named::Member(id, index), name.to_string())));
        }
        choices.version = Some(self.dialect.version.to_string());
        choices.extensions.extend(self.needs.extensions.iter().map(|extension| extension.name().into()));
    }

    /// Comes last, since each extension brings keywords.
    pub(super) fn check_host_names(&mut self) {
        let mut reported = FxHashSet::default();
        for &(name, span) in &self.names.host {
            let is_word = |meaning: &Meaning| matches!(*meaning, Meaning::Word(gate, _) if self.dialect.opens(gate));
            let is_legal = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                && !name.starts_with(|first: char| first.is_ascii_digit())
                && !name.starts_with("gl_");
            if (!is_legal || name == "main" || meanings_of(name).iter().any(is_word)) && reported.insert(name) {
                let message = format!("`{name}` cannot be a name in GLSL {}", self.dialect.version);

                self.diagnostics.push(Diagnostic::error(span, message).help(KEPT_FOR_HOST));
            }
        }
    }
}
