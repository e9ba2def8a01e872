//! Names for what is global. Those that the host looks up are given out first.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{IdVec, Symbol};
use shadewright_interface::{Choices, Named};
use shadewright_ir::{FunctionId, Global, GlobalId, Module, Op, Space, StructId};
use shadewright_print::{Form, Name, Names, Printer, legal_name};

use super::Writer;
use crate::language::{self, Access, AddressSpace, Keyword, TexelFormat};
use crate::raise::atomics::Flavor;
use crate::raise::code;

pub(super) struct Naming {
    /// `None` for what is not declared. An entry point names its own variables.
    pub(super) globals: IdVec<GlobalId, Option<Name>>,
    pub(super) functions: FxHashMap<FunctionId, Name>,
    pub(super) entry_points: Vec<Name>,
    /// The structs that the text mentions.
    pub(super) structs: FxHashMap<(StructId, Flavor), Name>,
    pub(super) undeclared_structs: Vec<(StructId, Flavor)>,
    members: FxHashMap<StructId, Rc<[String]>>,
}

impl Naming {
    pub(super) fn new(module: &Module) -> Self {
        let (functions, entry_points, structs, undeclared_structs, members) = Default::default();
        Self {
            globals: IdVec::filled(None, module.globals.len()),
            functions,
            entry_points,
            structs,
            undeclared_structs,
            members,
        }
    }
}

pub(super) fn is_reserved(word: &str) -> bool {
    word == "_" || Keyword::from_name(word).is_some() || language::is_reserved(word)
}

/// Whether a global of this name would hide something of WGSL's own.
fn is_predeclared(word: &str) -> bool {
    language::function(word).is_some()
        || language::predeclared_type(word).is_some()
        || AddressSpace::from_name(word).is_some()
        || Access::from_name(word).is_some()
        || TexelFormat::from_name(word).is_some()
}

fn is_identifier(word: &str) -> bool {
    let mut characters = word.chars();
    characters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
        && characters.all(unicode_ident::is_xid_continue)
        && !word.starts_with("__")
        && !is_reserved(word)
}

impl<'a> Writer<'a> {
    pub(super) fn text_or(&self, name: Option<Symbol>, otherwise: &'a str) -> &'a str {
        let text = name.map(|name| &self.module.names[name]).filter(|text| !text.is_empty()).unwrap_or(otherwise);
        // What comes from HLSL has its role before its name.
        ["in.var.", "out.var.", "type."].iter().find_map(|role| text.strip_prefix(role)).unwrap_or(text)
    }

    /// Writes a predeclared name, which a local may be hiding.
    pub(super) fn word(&mut self, word: &str) {
        self.page.names.mention_builtin(word);
        self.put(word);
    }

    fn global_name(&mut self, wanted: &str) -> Name {
        if is_identifier(wanted) && !is_predeclared(wanted) && !self.page.names.is_global(wanted) {
            return self.page.names.exact(wanted);
        }
        self.page.names.global(wanted, is_predeclared(&legal_name(wanted)))
    }

    pub(super) fn name_globals(&mut self) {
        let (module, plan) = (self.module, self.plan);
        self.names.entry_points =
            module.entry_points.iter().map(|it| self.global_name(&module.names[it.name])).collect();
        for (is_early, &id) in [true, false].into_iter().flat_map(|it| module.prelude().iter().map(move |id| (it, id)))
        {
            let is_constant = module.as_const(id.into()).is_some();
            let is_named = if is_constant {
                module.origins[id].name.is_some() && plan.is_used(id)
            } else {
                plan.form(id) == Form::Statement && module[id].ty.is_scalar()
            };
            if is_named && is_early == (module[id].op == Op::SpecConstant) {
                let unnamed = if is_early { format!("constant_{}", module[id].immediate) } else { "derived".into() };
                let name = module.origins[id].name.map_or(&unnamed[..], |name| &module.names[name]);
                self.page.values[id] = Some(self.global_name(name));
            }
        }
        let idle: FxHashSet<GlobalId> = plan.functions.iter().flat_map(|it| self.idle_resources(it.0)).collect();
        for (id, global) in module.globals.entries() {
            let is_declared = match global.space {
                Space::Input | Space::Output => self.shared.contains(&id),
                space => plan.uses_global(id) || idle.contains(&id) || self.options.keep_unused && space.is_resource(),
            };
            if is_declared {
                self.names.globals[id] = Some(self.global_name(&self.variable_name(global)));
            }
        }
        let calls = code(module).filter(|&id| module[id].op == Op::Call);
        let called: FxHashSet<FunctionId> = calls.map(|id| module[id].callee()).collect();
        for &(id, _) in &plan.functions {
            if called.contains(&id) || module.setup == Some(id) && self.initializers.is_none() {
                // SPIR-V from glslang has the types of the parameters in the name.
                let name = self
                    .text_or(module.functions[id].name, if module.setup == Some(id) { "setup" } else { "helper" })
                    .split('(')
                    .next()
                    .unwrap_or_default();
                // HLSL's own entry function is called by one that has taken its name.
                let is_wrapped = module.entry_points.iter().any(|entry| module.names[entry.name] == *name);
                let name = self.global_name(&if is_wrapped { format!("{name}_body") } else { name.into() });
                self.names.functions.insert(id, name);
            }
        }
    }

    pub(super) fn tell(&self, choices: &mut Choices) {
        let entries = self.names.entry_points.iter().enumerate().map(|(index, &name)| (Named::EntryPoint(index), name));
        let globals = self.names.globals.entries().filter_map(|(id, &name)| Some((Named::Variable(id), name?)));
        let constants =
            self.module.prelude().iter().filter_map(|&id| Some((Named::Constant(id), self.page.values[id]?)));
        let structs = self.names.structs.iter().map(|(&(id, _), &name)| (Named::Struct(id), name));
        let named = entries.chain(globals).chain(constants).chain(structs);
        choices.names.extend(named.map(|(item, name)| (item, self.page.names.text(name).into())));
        for (&id, members) in &self.names.members {
            choices
                .names
                .extend(members.iter().enumerate().map(|(index, name)| (Named::Member(id, index), name.clone())));
        }
        choices.extensions.extend(self.extensions.iter().map(|extension| extension.word().into()));
        choices.extensions.extend(self.required().map(Into::into));
    }

    /// A block with no name of its own is called after its type: `Lights` gives `lights`, and `UBO` gives `ubo`.
    fn variable_name(&self, global: &Global) -> String {
        let block = self.module.types.as_struct(global.ty).filter(|_| self.text_or(global.name, "").is_empty());
        let Some(block) = block else { return self.text_or(global.name, "global").into() };
        let name = self.text_or(self.module.types.structs[block].name, "block");
        let name = name.trim_start_matches('$');
        let capitals = name.bytes().take_while(u8::is_ascii_uppercase).count();
        let starts_word = capitals > 1 && name[capitals..].starts_with(|next: char| next.is_ascii_lowercase());
        let (head, tail) = name.split_at(if starts_word { capitals - 1 } else { capitals });
        head.to_ascii_lowercase() + tail
    }

    pub(super) fn struct_name(&mut self, id: StructId, flavor: Flavor) -> Name {
        if let Some(&known) = self.names.structs.get(&(id, flavor)) {
            return known;
        }
        let mut wanted = self.text_or(self.module.types.structs[id].name, "Struct").to_string();
        if self.page.names.is_global(&wanted) {
            wanted.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        }
        let name = self.global_name(&wanted);
        self.names.undeclared_structs.push((id, flavor));
        *self.names.structs.entry((id, flavor)).or_insert(name)
    }

    pub(super) fn member_names(&mut self, id: StructId) -> Rc<[String]> {
        if let Some(known) = self.names.members.get(&id) {
            return known.clone();
        }
        let wanted = self.module.types.structs[id].members.iter().map(|member| self.text_or(member.name, "member"));
        let mut siblings = Names::new(is_reserved);
        let keep = |text| (is_identifier(text) && !siblings.is_global(text)).then(|| siblings.exact(text));
        let kept: Vec<Option<Name>> = wanted.clone().map(keep).collect();
        let names = wanted.zip(kept).map(|(text, kept)| {
            let name = kept.unwrap_or_else(|| siblings.global(text, false));
            siblings.text(name).to_string()
        });
        let names = names.collect();
        self.names.members.entry(id).or_insert(names).clone()
    }
}
