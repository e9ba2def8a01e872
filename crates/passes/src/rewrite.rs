//! What passes share: rebuilding every function's regions through a map of replacements.

use shadewright_base::{Diagnostic, IdVec, Span, limits};
use shadewright_ir::{Builder, Event, FunctionId, Inst, InstId, Module, Region, Value, Walker};
use smallvec::SmallVec;

/// A pass would take the module past [`limits::INSTRUCTIONS`] at this place. The module is then of no further use.
#[derive(Clone, Copy, Debug)]
pub struct TooLarge(pub Span);

impl From<TooLarge> for Diagnostic {
    fn from(TooLarge(span): TooLarge) -> Self {
        Diagnostic::error(span, format!("the module grows past the limit of {} instructions", limits::INSTRUCTIONS))
    }
}

pub(crate) fn check_size(builder: &Builder<'_>) -> Result<(), TooLarge> {
    if builder.module.insts.len() > limits::INSTRUCTIONS { Err(TooLarge(builder.span)) } else { Ok(()) }
}

/// What becomes of an instruction.
pub enum Outcome {
    /// It stays, after whatever the pass has appended.
    Keep,
    /// The pass has appended it itself, or nothing is to use it.
    Handled,
    /// Its users get this value instead.
    Replace(Value),
}

/// Shows `visit` each instruction of each function in order, with its operands already replaced.
///
/// Parameters come first, and belong to no region whatever the outcome. The owner of a construct comes after the
/// instructions of its regions.
pub fn rewrite(
    module: &mut Module,
    mut visit: impl FnMut(&mut Builder<'_>, InstId) -> Outcome,
) -> Result<(), TooLarge> {
    rewrite_all(module, &mut visit)
}

/// Not generic, so that all passes share its code.
#[inline(never)]
fn rewrite_all(
    module: &mut Module,
    visit: &mut dyn FnMut(&mut Builder<'_>, InstId) -> Outcome,
) -> Result<(), TooLarge> {
    let mut replacements = IdVec::filled(None, module.insts.len());
    let mut builder = Builder::new(module);
    for function in builder.module.functions.ids() {
        rewrite_function(&mut builder, function, &mut replacements, visit)?;
    }
    Ok(())
}

fn rewrite_function(
    builder: &mut Builder<'_>,
    function: FunctionId,
    replacements: &mut IdVec<InstId, Option<Value>>,
    visit: &mut dyn FnMut(&mut Builder<'_>, InstId) -> Outcome,
) -> Result<(), TooLarge> {
    let body = builder.open();
    for position in 0..builder.module.functions[function].params.len() {
        let param = builder.module.functions[function].params[position].inst;
        builder.span = builder.module.origins[param].span;
        visit(builder, param);
    }
    let mut open = Vec::new();
    let mut walker = Walker::new(builder.module.functions[function].body);
    while let Some(event) = walker.next(builder.module) {
        match event {
            Event::Inst(id) if builder.module[id].op.owns_construct() => {}
            Event::Enter(..) => open.push(builder.open()),
            Event::Leave(owner, number) => {
                let construct = builder.module[owner].construct();
                if let Some(region) = open.pop() {
                    builder.module.constructs[construct].regions[number] = builder.close(region);
                }
            }
            Event::Inst(id) | Event::End(id) => {
                let operands = builder.module[id].operands;
                for operand in &mut builder.module.operands[operands] {
                    *operand = operand.as_inst().and_then(|used| replacements[used]).unwrap_or(*operand);
                }
                builder.span = builder.module.origins[id].span;
                match visit(builder, id) {
                    Outcome::Keep => builder.append(id),
                    Outcome::Handled => {}
                    Outcome::Replace(value) => replacements[id] = Some(value),
                }
                check_size(builder)?;
            }
        }
    }
    builder.module.functions[function].body = builder.close(body);
    Ok(())
}

/// Replaces each instruction that is `wanted` by what `build` makes of it and its operands. If there is none, the cost
/// is one scan of the arena.
pub fn replace_each(
    module: &mut Module,
    wanted: impl Fn(&Module, &Inst) -> bool,
    mut build: impl FnMut(&mut Builder<'_>, Inst, &[Value]) -> Value,
) -> Result<(), TooLarge> {
    if !module.insts.iter().any(|inst| wanted(module, inst)) {
        return Ok(());
    }
    rewrite(module, |builder, id| {
        let inst = builder.module[id];
        if !wanted(builder.module, &inst) {
            return Outcome::Keep;
        }
        let operands = operands_of(builder, id);
        Outcome::Replace(build(builder, inst, &operands))
    })
}

/// A copy of an instruction's operands, which leaves the builder free.
pub fn operands_of(builder: &Builder<'_>, id: InstId) -> SmallVec<[Value; 8]> {
    SmallVec::from_slice(builder.module.operands_of(id))
}

/// Appends the first `count` instructions of a region that is being given up.
pub fn append_first(builder: &mut Builder<'_>, region: Region, count: usize) {
    for position in 0..count {
        builder.append(builder.module.regions[region][position]);
    }
}
