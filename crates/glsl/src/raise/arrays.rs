//! Arrays in ways that GLSL cannot say: constructed in the oldest versions, or with an expression for a length.

use rustc_hash::FxHashMap;
use shadewright_ir::{Builder, Global, Module, Op, Space, Value};
use shadewright_passes::TooLarge;
use shadewright_passes::tools::{Outcome, operands_of, part_of, rewrite};

/// A larger array is left for the writer to refuse.
const MOST_SCALARS: u64 = 4096;

/// Fills arrays element by element, in the versions that have no array constructors.
pub(super) fn fill_by_elements(module: &mut Module) -> Result<(), TooLarge> {
    let mut tables = FxHashMap::default();
    rewrite(module, |builder, id| {
        let (pointer, value) = match (builder.module[id].op, &operands_of(builder, id)[..]) {
            (Op::Var, &[value]) if is_listed(builder.module, value) => {
                builder.module.insts[id].operands = Default::default();
                builder.append(id);
                (id.into(), value)
            }
            (Op::Store, &[pointer, value]) if is_listed(builder.module, value) => (pointer, value),
            (Op::Index, &[array, index])
                if builder.module.as_const(array).is_some() && is_listed(builder.module, array) =>
            {
                let table = *tables.entry(array).or_insert_with(|| declare_table(builder, array));
                let element = part_of(builder, table, &[index]);
                return Outcome::Replace(builder.load(element));
            }
            _ => return Outcome::Keep,
        };
        fill(builder, pointer, value);
        Outcome::Handled
    })?;
    let function = module.setup.unwrap_or(module.entry_points[0].function);
    let mut builder = Builder::new(module);
    let open = builder.open();
    for id in builder.module.globals.ids() {
        let Global { space, span, initializer, .. } = builder.module.globals[id];
        if let Some(value) = initializer.filter(|&value| space == Space::Private && is_listed(builder.module, value)) {
            (builder.span, builder.module.globals[id].initializer) = (span, None);
            fill(&mut builder, id.into(), value);
        }
    }
    let body = builder.module.regions[builder.module.functions[function].body].to_vec();
    body.into_iter().for_each(|id| builder.append(id));
    module.functions[function].body = builder.close(open);
    Ok(())
}

/// A variable for a constant that is indexed.
fn declare_table(builder: &mut Builder<'_>, array: Value) -> Value {
    let name = array.as_inst().and_then(|id| builder.module.origins[id].name);
    let global = Global::new(name, builder.span, builder.type_of(array), Space::Private);
    let initializer = builder.module.as_const(array).map(Value::from);
    builder
        .module
        .globals
        .push(Global { initializer, flags: builder.module.flags_of(array).precision(), ..global })
        .into()
}

/// Whether it holds an array, and its parts are at hand.
fn is_listed(module: &Module, value: Value) -> bool {
    let (ty, types) = (module.type_of(value), &module.types);
    let has_parts =
        module.as_const(value).is_some() || value.as_inst().is_some_and(|id| module[id].op == Op::Construct);
    has_parts
        && types.part_count(ty).is_some()
        && types.scalar_count(ty) <= MOST_SCALARS
        && types.holds(ty, &|part| types.as_array(part).is_some())
}

fn fill(builder: &mut Builder<'_>, pointer: Value, value: Value) {
    if !is_listed(builder.module, value) {
        builder.store(pointer, value);
        return;
    }
    for index in 0..builder.module.types.part_count(builder.type_of(value)).unwrap_or(0) {
        let part = match value.as_inst().filter(|&id| builder.module[id].op == Op::Construct) {
            Some(id) => builder.module.operands_of(id)[index as usize],
            None => builder.extract(value, index),
        };
        let index = builder.i32(index as i32);
        let element = part_of(builder, pointer, &[index]);
        fill(builder, element, part);
    }
}

/// Two arrays whose lengths are specialized have one type only if those are spelled with one name.
pub(super) fn name_lengths(module: &mut Module) {
    if !module.may_use(Op::SpecConstant) {
        return;
    }
    let lengths: Vec<_> = module.types.specialized_lengths().collect();
    for id in lengths {
        if module.origins[id].name.is_none() && module[id].op != Op::SpecConstant {
            module.origins[id].name = Some(module.names.intern("count"));
        }
    }
}
