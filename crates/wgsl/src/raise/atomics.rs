//! WGSL has atomic types, where the IR has only atomic operations. The types follow from where those are applied.

use rustc_hash::FxHashSet;
use shadewright_base::{Diagnostics, limits};
use shadewright_ir::{Builder, GlobalId, Length, Memory, Module, Op, Space, StructId, Type, Value, scope};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, locate, operands_of, part_of, part_type, rewrite};

use super::code;

/// How a type is declared in some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Flavor {
    Plain,
    /// The struct under any arrays has atomic members, at some depth.
    Holding,
    /// The scalars under any arrays and vectors are atomic.
    Atomic,
}

/// The members that are atomic are so in every variable that has any atomics. Elsewhere, their structs stay plain.
#[derive(Debug, Default)]
pub(crate) struct Atomics {
    globals: FxHashSet<GlobalId>,
    members: FxHashSet<(StructId, u32)>,
    holders: FxHashSet<StructId>,
}

impl Atomics {
    pub(crate) fn of(module: &Module) -> Self {
        let mut atomics = Self::default();
        if !Op::ALL.iter().any(|&op| op.is_atomic() && module.may_use(op)) {
            return atomics;
        }
        let places = code(module).filter(|&id| module[id].op.is_atomic()).map(|id| module.operands_of(id)[0]);
        for (global, path) in places.filter_map(|place| locate(module, place)) {
            if module.globals[global].memory.contains(Memory::READ_ONLY) {
                continue;
            }
            let (mut ty, mut member) = (module.globals[global].ty, None);
            for index in path {
                member = module.types.as_struct(ty).zip(module.as_u32(index)).or(member);
                atomics.holders.extend(module.types.as_struct(ty));
                ty = part_type(module, ty, index);
            }
            atomics.globals.insert(global);
            atomics.members.extend(member);
        }
        atomics
    }

    pub(crate) fn of_global(&self, module: &Module, id: GlobalId) -> Flavor {
        match module.types.as_struct(module.types.innermost(module.globals[id].ty)) {
            _ if !self.globals.contains(&id) => Flavor::Plain,
            Some(_) => Flavor::Holding,
            None => Flavor::Atomic,
        }
    }

    /// That of a part of `whole`.
    pub(crate) fn of_part(&self, module: &Module, whole: Type, flavor: Flavor, index: u32) -> Flavor {
        module.types.as_struct(whole).map_or(flavor, |id| self.of_member(module, id, flavor, index))
    }

    pub(crate) fn of_member(&self, module: &Module, id: StructId, flavor: Flavor, index: u32) -> Flavor {
        let inner = module.types.innermost(module.types.structs[id].members[index as usize].ty);
        match module.types.as_struct(inner) {
            _ if flavor == Flavor::Plain => Flavor::Plain,
            Some(nested) if self.holders.contains(&nested) => Flavor::Holding,
            _ if self.members.contains(&(id, index)) => Flavor::Atomic,
            _ => Flavor::Plain,
        }
    }

    fn of_place(&self, module: &Module, place: Value) -> Flavor {
        let Some((global, path)) = locate(module, place) else { return Flavor::Plain };
        let step = |(ty, flavor), index| {
            (part_type(module, ty, index), self.of_part(module, ty, flavor, module.as_u32(index).unwrap_or(0)))
        };
        path.into_iter().fold((module.globals[global].ty, self.of_global(module, global)), step).1
    }
}

/// Has every load and store of an atomic be an atomic operation of its own, and no other be one.
pub(super) fn separate(module: &mut Module, diagnostics: &mut Diagnostics) -> Result<(), TooLarge> {
    let atomics = Atomics::of(module);
    if atomics.globals.is_empty() && !module.may_use(Op::AtomicLoad) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let (op, operands) = (builder.module[id].op, operands_of(builder, id));
        if !matches!(op, Op::Load | Op::Store | Op::AtomicLoad) {
            return Outcome::Keep;
        }
        let (ty, flavor) = (builder.type_of(operands[0]).pointee(), atomics.of_place(builder.module, operands[0]));
        match (op, flavor) {
            (Op::AtomicLoad, Flavor::Plain) if builder.type_of(operands[0]).space() == Some(Space::Storage) => {
                Outcome::Replace(builder.load(operands[0]))
            }
            (Op::AtomicLoad, _) | (_, Flavor::Plain) => Outcome::Keep,
            _ if builder.module.types.scalar_count(ty) > limits::ELEMENTS as u64 => {
                diagnostics.error(builder.span, "WGSL copies atomics one by one, and these are too many");
                Outcome::Keep
            }
            (Op::Load, _) => Outcome::Replace(load(builder, &atomics, operands[0], flavor)),
            _ => {
                store(builder, &atomics, operands[0], flavor, operands[1]);
                Outcome::Handled
            }
        }
    })
}

/// The place and flavor of each part.
fn parts(builder: &mut Builder<'_>, atomics: &Atomics, place: Value, flavor: Flavor) -> Vec<(Value, Flavor)> {
    let ty = builder.type_of(place).pointee();
    let length = builder.module.types.as_array(ty).map(|it| it.1);
    let length = length.or(builder.module.types.part_count(ty).map(Length::Fixed));
    let count = length.and_then(|length| builder.module.default_length(length)).unwrap_or(0);
    let part = |index| {
        let path = [builder.i32(index as i32)];
        (part_of(builder, place, &path), atomics.of_part(builder.module, ty, flavor, index))
    };
    (0..count).map(part).collect()
}

fn relaxed(builder: &mut Builder<'_>) -> [Value; 2] {
    [builder.u32(scope::DEVICE), builder.u32(0)]
}

fn load(builder: &mut Builder<'_>, atomics: &Atomics, place: Value, flavor: Flavor) -> Value {
    let ty = builder.type_of(place).pointee();
    if flavor == Flavor::Plain {
        return builder.load(place);
    }
    if ty.is_scalar() {
        let [scope, semantics] = relaxed(builder);
        return builder.emit(Op::AtomicLoad, ty, &[place, scope, semantics]);
    }
    let parts = parts(builder, atomics, place, flavor).into_iter();
    let values: Vec<Value> = parts.map(|(part, flavor)| load(builder, atomics, part, flavor)).collect();
    builder.emit(Op::Construct, ty, &values)
}

fn store(builder: &mut Builder<'_>, atomics: &Atomics, place: Value, flavor: Flavor, value: Value) {
    if flavor == Flavor::Plain {
        builder.store(place, value);
    } else if builder.type_of(value).is_scalar() {
        let [scope, semantics] = relaxed(builder);
        builder.push(Op::AtomicStore, Type::VOID, &[place, value, scope, semantics], 0);
    } else {
        for (index, (part, flavor)) in (0..).zip(parts(builder, atomics, place, flavor)) {
            let value = builder.extract(value, index);
            store(builder, atomics, part, flavor, value);
        }
    }
}
