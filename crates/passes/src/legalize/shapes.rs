//! What becomes of types that hold aliases. An alias that may stand for an element of an array becomes its `u32` index,
//! and any other becomes nothing. So does a struct or array in which nothing is left.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_ir::{Const, ConstKind, Module, Op, Struct, Type, TypeKind, Types};

pub(super) struct Shapes {
    indexed: FxHashSet<Type>,
    lowered: FxHashMap<Type, Option<Type>>,
    /// For each struct, the new number of each member, or of the next one that is left.
    members: FxHashMap<Type, Vec<u32>>,
    constants: FxHashMap<Const, Option<Const>>,
}

impl Shapes {
    pub(super) fn new(module: &Module) -> Self {
        let made = module.insts.ids().filter(|&id| module[id].op == Op::Alias);
        let of_parts =
            made.filter(|&id| module.operands_of(id)[0].as_inst().is_some_and(|it| module[it].op != Op::Var));
        let (lowered, members, constants) = Default::default();
        Self { indexed: of_parts.map(|id| module[id].ty).collect(), lowered, members, constants }
    }

    /// Of data, or of a pointer to it.
    pub(super) fn lower(&mut self, types: &mut Types, ty: Type) -> Option<Type> {
        if !types.holds_alias(ty.pointee()) {
            return Some(ty);
        }
        if let Some(space) = ty.space() {
            return Some(self.lower(types, ty.pointee())?.pointer(space));
        }
        if let Some(&known) = self.lowered.get(&ty) {
            return known;
        }
        let lowered = match types.kind(ty) {
            TypeKind::Array { element, length } => self.lower(types, element).map(|it| types.array(it, length)),
            TypeKind::Struct(id) => self.lower_struct(types, ty, types.structs[id].clone()),
            _ => self.indexed.contains(&ty).then_some(Type::U32),
        };
        self.lowered.insert(ty, lowered);
        lowered
    }

    fn lower_struct(&mut self, types: &mut Types, ty: Type, mut definition: Struct) -> Option<Type> {
        let mut numbers = Vec::new();
        for mut member in std::mem::take(&mut definition.members) {
            numbers.push(definition.members.len() as u32);
            if let Some(lowered) = self.lower(types, member.ty) {
                member.ty = lowered;
                definition.members.push(member);
            }
        }
        self.members.insert(ty, numbers);
        (!definition.members.is_empty()).then(|| types.add_struct(definition))
    }

    /// The new number of a part that is left, in a type that has been lowered.
    pub(super) fn renumber(&self, ty: Type, part: u32) -> u32 {
        self.members.get(&ty).map_or(part, |numbers| numbers[part as usize])
    }

    pub(super) fn lower_constant(&mut self, module: &mut Module, constant: Const) -> Option<Const> {
        let ty = module.constants.ty(constant);
        if !module.types.holds_alias(ty) {
            return Some(constant);
        }
        if let Some(&known) = self.constants.get(&constant) {
            return known;
        }
        let lowered = self.lower(&mut module.types, ty).map(|ty| match module.constants.kind(constant) {
            ConstKind::Composite(parts) => {
                let mut parts = parts.to_vec();
                parts.retain_mut(|part| self.lower_constant(module, *part).map(|it| *part = it).is_some());
                module.constants.composite(ty, &parts)
            }
            _ => module.constants.zero(ty),
        });
        self.constants.insert(constant, lowered);
        lowered
    }
}
