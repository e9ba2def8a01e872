//! Names for what is global. Entry points and resources come first, since hosts look them up.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_base::{IdVec, Symbol};
use shadewright_interface::{Choices, Named};
use shadewright_ir::{Const, FunctionId, Global, GlobalId, InstId, Language, Module, Space, StructId, Type};
use shadewright_print::{Name, Names, Printer, legal_name};

use super::words::{is_intrinsic, is_reserved};
use super::{ShaderModel, Shape, Writer};

/// How the text refers to a global.
#[derive(Clone, Debug, Default)]
pub(super) enum Spelling {
    /// It is not declared.
    #[default]
    Absent,
    Named(Name),
    /// A `cbuffer`, and its members.
    Exposed(Name, Vec<Name>),
    /// A `cbuffer`, and the struct variable that is all that it holds.
    Held(Name, Name),
    /// A parameter or variable of the entry function.
    Local(Name),
}

#[derive(Default)]
pub(super) struct Naming {
    pub(super) globals: IdVec<GlobalId, Spelling>,
    pub(super) functions: FxHashMap<FunctionId, Name>,
    /// These four have what is declared so far.
    pub(super) structs: FxHashMap<StructId, Name>,
    pub(super) members: FxHashMap<StructId, Vec<String>>,
    pub(super) arrays: FxHashMap<Type, Name>,
    pub(super) constants: FxHashMap<Const, Name>,
    /// The text's own functions and structs, by what they hold.
    pub(super) helpers: FxHashMap<String, Name>,
    /// The function's parameter through which a geometry shader emits.
    pub(super) stream: Option<Name>,
    /// The outputs that the function returns, if it is an entry point's.
    pub(super) result: Option<GlobalId>,
}

impl Naming {
    pub(super) fn new(module: &Module) -> Self {
        Self { globals: IdVec::filled(Spelling::Absent, module.globals.len()), ..Self::default() }
    }
}

impl<'a> Writer<'a> {
    pub(super) fn text_or(&self, name: Option<Symbol>, otherwise: &'a str) -> &'a str {
        name.map(|name| &self.module.names[name]).filter(|text| !text.is_empty()).unwrap_or(otherwise)
    }

    /// A global name that hides no intrinsic.
    pub(super) fn own_name(&mut self, wanted: &str) -> Name {
        self.page.names.global(wanted, is_intrinsic(&legal_name(wanted)))
    }

    pub(super) fn name_local(&mut self, id: InstId, otherwise: &'static str) -> Name {
        let name = self.page.names.local(self.text_or(self.module.origins[id].name, otherwise));
        self.page.values[id] = Some(name);
        name
    }

    /// Writes the name of an intrinsic, which a local may be hiding.
    pub(super) fn put_intrinsic(&mut self, name: &str) {
        self.page.names.mention_builtin(name);
        self.put(name);
    }

    pub(super) fn name_globals(&mut self) {
        let module = self.module;
        for entry in &module.entry_points {
            let name = match &module.names[entry.name] {
                "main" if !self.page.names.is_global("main") => self.page.names.exact("main"),
                wanted => self.own_name(wanted),
            };
            if self.names.functions.insert(entry.function, name).is_some() {
                self.at(entry.span);
                self.error("in HLSL, two entry points cannot be one function");
            }
        }
        let is_bound = |global: &Global| global.space.is_resource() || global.space == Space::PushConstant;
        for (id, global) in module.globals.entries().filter(|(_, global)| is_bound(global)) {
            if self.plan.uses_global(id) || self.options.keep_unused {
                self.names.globals[id] = self.spell_resource(global);
            }
        }
        let shared = shadewright_passes::shared_stage_variables(module);
        for (id, global) in module.globals.entries().filter(|(_, global)| !is_bound(global)) {
            let is_static = || shared.contains(&id) || self.is_emitted_elsewhere(global);
            let is_declared = if global.space.is_stage_io() {
                !self.is_call(global) && is_static()
            } else {
                self.plan.uses_global(id)
            };
            if is_declared {
                self.names.globals[id] = Spelling::Named(self.own_name(self.text_or(global.name, "global")));
            }
        }
        for &(id, _) in &self.plan.functions {
            if !self.names.functions.contains_key(&id) {
                let name = self.text_or(module.functions[id].name, "function");
                let is_wrapped = module.entry_points.iter().any(|entry| module.names[entry.name] == *name);
                let name = self.own_name(&if is_wrapped { format!("{name}_body") } else { name.into() });
                self.names.functions.insert(id, name);
            }
        }
    }

    pub(super) fn tell(&self, choices: &mut Choices) {
        let module = self.module;
        let mut named = Vec::from_iter(self.names.structs.iter().map(|(&id, &name)| (Named::Struct(id), name)));
        for (index, entry) in module.entry_points.iter().enumerate() {
            named.push((Named::EntryPoint(index), self.names.functions[&entry.function]));
        }
        for (id, global) in module.globals.entries() {
            match &self.names.globals[id] {
                &Spelling::Named(name) => named.push((Named::Variable(id), name)),
                &Spelling::Held(block, name) => named.extend([(Named::Block(id), block), (Named::Variable(id), name)]),
                Spelling::Exposed(block, members) => {
                    named.push((Named::Block(id), *block));
                    let owner = module.types.as_struct(global.ty);
                    let member = |(index, &name)| Some((Named::Member(owner?, index), name));
                    named.extend(members.iter().enumerate().filter_map(member));
                }
                Spelling::Absent | Spelling::Local(_) => {}
            }
            if global.space == Space::Storage {
                choices.is_raw.push((id, self.buffers.shape(global) != Some(Shape::Structured)));
            }
        }
        choices.names.extend(named.into_iter().map(|(item, name)| (item, self.page.names.text(name).into())));
        for (&id, members) in &self.names.members {
            choices
                .names
                .extend(members.iter().enumerate().map(|(index, name)| (Named::Member(id, index), name.clone())));
        }
        choices.version = Some(self.model.to_string());
    }

    fn spell_resource(&mut self, global: &Global) -> Spelling {
        let (module, types) = (self.module, &self.module.types);
        let block = types.as_struct(types.innermost(global.ty)).map(|id| &types.structs[id]);
        let only_member = block.filter(|block| block.members.len() == 1).and_then(|block| block.members[0].name);
        let shape = self.buffers.shape(global).filter(|_| types.as_array(global.ty).is_none());
        let (Some(block), Some(Shape::Packed | Shape::Placed)) = (block, shape) else {
            let names = [global.name, only_member, block.and_then(|block| block.name)];
            let wanted = names.into_iter().rfold("resource", |otherwise, name| self.text_or(name, otherwise));
            return Spelling::Named(self.own_name(wanted));
        };
        let own = self.text_or(global.name, "");
        let instance = if only_member == global.name { "" } else { own };
        let block_name = block.name.map_or_else(|| format!("{own}_block"), |name| module.names[name].into());
        if shape == Some(Shape::Packed) && !instance.is_empty() {
            let variable = self.own_name(instance);
            if matches!(module.language, Language::Hlsl(_)) && self.model >= ShaderModel(5, 1) {
                return Spelling::Named(variable);
            }
            return Spelling::Held(self.own_name(&block_name), variable);
        }
        let members = block.members.iter().map(|member| match (instance, self.text_or(member.name, "member")) {
            ("", member) => self.own_name(member),
            (_, member) => self.own_name(&format!("{instance}_{member}")),
        });
        let members = members.collect();
        Spelling::Exposed(self.own_name(&block_name), members)
    }

    /// A member cannot be called as a keyword is, nor hide the type of another.
    pub(super) fn name_members(&self, id: StructId) -> Vec<String> {
        let types = &self.module.types;
        let members = &types.structs[id].members;
        let held = members.iter().filter_map(|member| types.as_struct(types.innermost(member.ty)));
        let mut taken: FxHashSet<&str> =
            held.chain([id]).filter_map(|id| Some(self.page.names.text(*self.names.structs.get(&id)?))).collect();
        let can_stay = |text| Names::is_identifier(text) && !is_reserved(text) && taken.insert(text);
        let stays: Vec<bool> = members.iter().map(|member| self.text_or(member.name, "")).map(can_stay).collect();
        let mut others: Option<Names> = None;
        let name = |(member, stays): (&shadewright_ir::Member, bool)| {
            let text = self.text_or(member.name, "member");
            if stays {
                return text.to_string();
            }
            let others = others.get_or_insert_with(|| {
                let mut names = Names::new(is_reserved);
                taken.iter().for_each(|text| _ = names.exact(text));
                names
            });
            let name = others.global(text, false);
            others.text(name).to_string()
        };
        members.iter().zip(stays).map(name).collect()
    }
}
