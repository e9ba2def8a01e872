//! Gives everything that the text refers to a label of its own, and decides the order of what has none in the module.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use shadewright_base::{IdVec, Symbol};

use crate::{
    Const, ConstKind, ConstructId, Function, FunctionId, GlobalId, Immediate, InstId, LayoutId, LayoutShape, Module,
    ReferenceId, StructId, Type, Value, ValueKind,
};

/// The user's name, and how many things before this one have it. Having no name counts as a name.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Label {
    pub name: Option<Symbol>,
    pub number: u32,
}

#[derive(Default)]
struct Namespace(FxHashMap<Option<Symbol>, u32>);

impl Namespace {
    fn label(&mut self, name: Option<Symbol>) -> Label {
        let count = self.0.entry(name).or_default();
        *count += 1;
        Label { name, number: *count - 1 }
    }
}

/// Things that are numbered in the order in which they are met.
pub(super) struct Numbered<T> {
    pub order: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { order: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbered<T> {
    fn add(&mut self, item: T) {
        self.numbers.entry(item).or_insert_with(|| {
            self.order.push(item);
            self.order.len() - 1
        });
    }

    pub(super) fn get(&self, item: T) -> Option<usize> {
        self.numbers.get(&item).copied()
    }
}

#[derive(Default)]
pub(super) struct Labels {
    /// Each after those that it holds, which is the order in which the parser makes them.
    pub struct_order: Vec<StructId>,
    pub structs: FxHashMap<StructId, Label>,
    pub references: FxHashMap<ReferenceId, Label>,
    pub layouts: Numbered<LayoutId>,
    /// The arrays and structs that are used twice or more. Written out each time, they could take exponential space.
    pub constants: Numbered<Const>,
    pub globals: IdVec<GlobalId, Label>,
    pub functions: IdVec<FunctionId, Label>,
    pub values: FxHashMap<InstId, Label>,
    /// Those that a `break` or `continue` names.
    pub constructs: FxHashMap<ConstructId, usize>,
    types: Namespace,
    prelude: Namespace,
    constant_uses: FxHashMap<Const, u32>,
    /// Each after its parts.
    aggregates: Vec<Const>,
}

impl Labels {
    pub(super) fn new(module: &Module) -> Self {
        let mut labels = Self::default();
        module.types.structs.ids().for_each(|id| labels.add_struct(module, id));
        for (id, reference) in module.types.references.entries() {
            labels.references.insert(id, labels.types.label(reference.name));
            reference.layout.into_iter().for_each(|layout| labels.add_layout(module, layout));
        }
        for &id in module.prelude() {
            labels.values.insert(id, labels.prelude.label(module.origins[id].name));
            labels.count_uses(module, module.operands_of(id));
        }
        let mut globals = Namespace::default();
        for global in module.globals.iter() {
            labels.globals.push(globals.label(global.name));
            global.layout.into_iter().for_each(|layout| labels.add_layout(module, layout));
            labels.count_uses(module, global.initializer.as_slice());
        }
        for function in module.functions.iter() {
            labels.functions.push(globals.label(function.name));
            labels.add_function(module, function);
        }
        let shared = labels.aggregates.iter().filter(|constant| labels.constant_uses[constant] > 1);
        shared.for_each(|&constant| labels.constants.add(constant));
        labels
    }

    fn add_struct(&mut self, module: &Module, id: StructId) {
        if self.structs.contains_key(&id) {
            return;
        }
        let types = &module.types;
        let held = types.structs[id].members.iter().map(|member| types.innermost(member.ty));
        let inner = held.filter_map(|ty| types.as_struct(types.innermost(types.as_alias(ty).unwrap_or(ty).pointee())));
        inner.for_each(|inner| self.add_struct(module, inner));
        self.structs.insert(id, self.types.label(types.structs[id].name));
        self.struct_order.push(id);
    }

    fn add_layout(&mut self, module: &Module, id: LayoutId) {
        if self.layouts.get(id).is_some() {
            return;
        }
        match &module.layouts[id].shape {
            LayoutShape::Plain | LayoutShape::Matrix { .. } => {}
            LayoutShape::Array { element, .. } => self.add_layout(module, *element),
            LayoutShape::Struct(members) => members.iter().for_each(|member| self.add_layout(module, member.layout)),
        }
        self.layouts.add(id);
    }

    fn add_function(&mut self, module: &Module, function: &Function) {
        let (mut locals, mut left) = (Namespace::default(), Numbered::default());
        for id in function.params.iter().map(|param| param.inst).chain(module.walk(function.body)) {
            let (inst, name) = (module[id], module.origins[id].name);
            if inst.ty != Type::VOID || name.is_some() || inst.op == crate::Op::Param {
                let number = locals.label(name).number + self.prelude.0.get(&name).unwrap_or(&0);
                self.values.insert(id, Label { name, number });
            }
            if inst.op.row().immediate == Immediate::Construct && !inst.op.owns_construct() {
                left.add(inst.construct());
            }
            self.count_uses(module, module.operands_of(id));
        }
        let owners = module.walk(function.body).filter(|&id| module[id].op.owns_construct());
        let named = owners.map(|id| module[id].construct()).filter(|&construct| left.get(construct).is_some());
        self.constructs.extend(named.zip(0..));
    }

    fn count_uses(&mut self, module: &Module, values: &[Value]) {
        for value in values {
            if let ValueKind::Const(constant) = value.kind() {
                self.count_use(module, constant);
            }
        }
    }

    fn count_use(&mut self, module: &Module, constant: Const) {
        let ConstKind::Composite(parts) = module.constants.kind(constant) else { return };
        if module.constants.ty(constant).is_numeric() {
            return;
        }
        let uses = self.constant_uses.entry(constant).or_default();
        *uses += 1;
        if *uses == 1 {
            parts.iter().for_each(|&part| self.count_use(module, part));
            self.aggregates.push(constant);
        }
    }
}
