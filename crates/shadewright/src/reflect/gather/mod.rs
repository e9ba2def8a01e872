//! From what the driver kept of writing one module, or each stage of a pipeline, to the public description.

mod entry_points;
mod merge;
mod names;
mod resources;
mod structs;

use shadewright_base::{Diagnostics, Symbol};
use shadewright_driver::Trace;
use shadewright_interface::{Usage, assign_feedback};
use shadewright_ir::{self as ir, Flags, Op};

use self::names::Names;
use self::structs::Structs;
use super::{Constant, Dialect, Reflection, Value};
use crate::Language;

/// One module, and what is known of it.
struct Unit<'a> {
    trace: &'a Trace,
    /// The settled one.
    module: &'a ir::Module,
    names: Names<'a>,
    /// That of each entry point.
    usages: Vec<Usage>,
    /// The position of its first entry point among all.
    first_entry: usize,
}

impl Unit<'_> {
    /// The positions of the entry points whose usage has something.
    fn users(&self, has: impl Fn(&Usage) -> bool) -> Vec<usize> {
        (self.first_entry..).zip(&self.usages).filter(|(_, usage)| has(usage)).map(|(entry, _)| entry).collect()
    }
}

fn text(module: &ir::Module, name: Option<Symbol>) -> Option<String> {
    name.map(|name| module.names[name].to_owned()).filter(|name| !name.is_empty())
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// Each trace comes with the path of its source.
pub(crate) fn gather<'a>(language: Language, traces: impl IntoIterator<Item = (Trace, &'a str)>) -> Reflection {
    let mut traces: Vec<(Trace, &str)> = traces.into_iter().collect();
    // OpenGL's GLSL leaves these to its driver.
    traces.iter_mut().for_each(|(trace, _)| assign_feedback(&mut trace.settled, &mut Diagnostics::default()));
    let mut target = Dialect { language, version: None, extensions: Vec::new() };
    let (mut structs, mut found) = (Structs::default(), Vec::new());
    let (mut entry_points, mut constants, mut renamings) = (Vec::new(), Vec::new(), Vec::new());
    for (trace, path) in &traces {
        let (module, first_entry) = (&trace.settled, entry_points.len());
        let unit = Unit { trace, module, names: Names::of(trace), usages: Usage::of_entry_points(module), first_entry };
        let mut types = structs.of(&unit);
        found.extend(resources::of(&unit, &mut types));
        entry_points.extend((0..unit.usages.len()).map(|index| entry_points::describe(&unit, index, path, &mut types)));
        types.finish();
        let own: Vec<Constant> =
            specialization_constants(module).filter(|it| first_entry == 0 || !constants.contains(it)).collect();
        constants.extend(own);
        renamings.extend(unit.names.renamings((traces.len() > 1).then_some(first_entry)));
        target.version = target.version.max(trace.choices.version.clone());
        add_new(&mut target.extensions, trace.choices.extensions.iter().cloned());
    }
    let merged = merge::merge(found, &mut structs);
    Reflection {
        version: Reflection::VERSION,
        target,
        entry_points,
        resources: merged.resources,
        push_constants: merged.push_constants,
        specialization_constants: constants,
        structs: structs.list,
        pointers: structs.pointers,
        renamings,
        split_samplers: merged.split_samplers,
        combined_samplers: merged.combined_samplers,
    }
}

fn specialization_constants(module: &ir::Module) -> impl Iterator<Item = Constant> {
    module.prelude().iter().filter(|&&id| module[id].op == Op::SpecConstant).filter_map(|&id| {
        let (inst, default) = (&module[id], module.as_number(module.operands_of(id)[0])?);
        Some(Constant {
            name: text(module, module.origins[id].name),
            id: inst.immediate,
            is_set_by_name: inst.flags.contains(Flags::UNNUMBERED),
            scalar: structs::scalar(default.scalar),
            default: (!inst.flags.contains(Flags::REQUIRED)).then(|| value(default)),
        })
    })
}

fn value(number: ir::Number) -> Value {
    match number.scalar {
        ir::Scalar::Bool => Value::Bool(number.bits != 0),
        scalar if scalar.is_integer() => {
            number.integer().try_into().map_or(Value::Negative(number.integer() as i64), Value::Unsigned)
        }
        _ if !number.float().is_finite() => Value::NotFinite(number.float().to_string()),
        ir::Scalar::F64 => Value::Float(number.float()),
        // The fewest digits that give the narrow float back.
        _ => Value::Float((number.float() as f32).to_string().parse().unwrap_or(number.float())),
    }
}
