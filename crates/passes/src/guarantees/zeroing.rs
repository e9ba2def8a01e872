//! Clears workgroup memory at the start of each entry point. The invocations share the work, and then wait for it.

use shadewright_base::{IdVec, Span};
use shadewright_ir::{
    Builder, Builtin, Flags, FunctionId, Global, GlobalId, Length, Module, Op, Scalar, Space, Type, Value, scope,
    semantics,
};

use crate::build::{CountingLoop, append_body, push_if};
use crate::functions::reached_code;
use crate::places::part_of;
use crate::rewrite::{TooLarge, check_size};

/// A struct with no more scalars than this is cleared by one store.
const SMALL: u64 = 64;

pub(super) fn zero_workgroup_memory(module: &mut Module) -> Result<(), TooLarge> {
    if !module.globals.iter().any(|global| global.flags.contains(Flags::ZEROED)) {
        return Ok(());
    }
    for entry in 0..module.entry_points.len() {
        let (function, size) = (module.entry_points[entry].function, module.entry_points[entry].workgroup_size);
        let globals = reached(module, function);
        if let Some(size) = size.filter(|_| !globals.is_empty()) {
            clear_at_start(module, entry, size, &globals)?;
        }
    }
    module.globals.iter_mut().for_each(|global| global.flags -= Flags::ZEROED);
    Ok(())
}

/// The globals to clear that a function names, itself or through those that it calls.
fn reached(module: &Module, entry: FunctionId) -> Vec<GlobalId> {
    let mut is_named: IdVec<GlobalId, bool> = IdVec::filled(false, module.globals.len());
    for id in reached_code(module, &[entry]) {
        module.operands_of(id).iter().filter_map(|it| it.as_global()).for_each(|global| is_named[global] = true);
    }
    is_named.ids().filter(|&id| is_named[id] && module.globals[id].flags.contains(Flags::ZEROED)).collect()
}

fn invocation_index(module: &mut Module, entry: usize, span: Span) -> GlobalId {
    let builtin = Some(Builtin::LocalInvocationIndex);
    let known =
        module.entry_points[entry].variables.iter().copied().find(|&id| module.globals[id].io.builtin == builtin);
    known.unwrap_or_else(|| {
        let mut global =
            Global::new(Some(module.names.intern("local_invocation_index")), span, Type::U32, Space::Input);
        global.io.builtin = builtin;
        module.globals.push(global)
    })
}

fn clear_at_start(module: &mut Module, entry: usize, size: [Value; 3], globals: &[GlobalId]) -> Result<(), TooLarge> {
    let (function, span) = (module.entry_points[entry].function, module.entry_points[entry].span);
    let input = invocation_index(module, entry, span);
    for sharer in module.entry_points.iter_mut().filter(|other| other.function == function) {
        sharer.variables.extend((!sharer.variables.contains(&input)).then_some(input));
    }
    let mut builder = Builder::new(module);
    builder.span = span;
    let body = builder.open();
    let index = builder.load(input.into());
    let index = builder.convert(index, Scalar::U32);
    let count = product(&mut builder, &size);
    let mut clearing = Clearing { builder, index, count, small: Vec::new() };
    globals.iter().try_for_each(|&global| clearing.clear(global.into()))?;
    let mut builder = clearing.finish();
    let barrier = [scope::WORKGROUP, scope::WORKGROUP, semantics::ACQUIRE_RELEASE | semantics::WORKGROUP];
    let barrier = barrier.map(|number| builder.u32(number));
    builder.push(Op::ControlBarrier, Type::VOID, &barrier, 0);
    append_body(&mut builder, function);
    builder.module.functions[function].body = builder.close(body);
    Ok(())
}

fn product(builder: &mut Builder<'_>, factors: &[Value]) -> Value {
    factors[1..].iter().fold(factors[0], |product, &factor| match builder.module.as_u32(factor) {
        Some(1) => product,
        _ => builder.emit(Op::Mul, Type::U32, &[product, factor]),
    })
}

struct Clearing<'m> {
    builder: Builder<'m>,
    /// That of the invocation, and how many there are.
    index: Value,
    count: Value,
    /// What is left to the first invocation.
    small: Vec<Value>,
}

impl<'m> Clearing<'m> {
    fn clear(&mut self, pointer: Value) -> Result<(), TooLarge> {
        let (ty, types) = (self.builder.type_of(pointer).pointee(), &self.builder.module.types);
        if types.as_array(ty).is_some() {
            self.clear_array(pointer);
        } else if types.scalar_count(ty) <= SMALL {
            self.small.push(pointer);
        } else {
            for member in 0..types.part_count(ty).unwrap_or(0) {
                let member = self.builder.i32(member as i32);
                let part = part_of(&mut self.builder, pointer, &[member]);
                self.clear(part)?;
            }
        }
        check_size(&self.builder)
    }

    /// The elements of all its dimensions are dealt out in turn.
    fn clear_array(&mut self, pointer: Value) {
        let (mut ty, mut lengths) = (self.builder.type_of(pointer).pointee(), Vec::new());
        while let Some((element, length)) = self.builder.module.types.as_array(ty) {
            lengths.push(match length {
                Length::Specialized(count) => self.builder.convert(count.into(), Scalar::U32),
                _ => self.builder.u32(self.builder.module.default_length(length).unwrap_or(0)),
            });
            ty = element;
        }
        let total = product(&mut self.builder, &lengths);
        let Self { builder, index, count, .. } = self;
        let known = builder.module.as_u32(total).zip(builder.module.as_u32(*count));
        if known.is_some_and(|(total, count)| total <= count) {
            let is_inside = builder.emit(Op::Less, Type::BOOL, &[*index, total]);
            return push_if(builder, is_inside, &mut |builder| clear_element(builder, pointer, &lengths, *index));
        }
        let laps = CountingLoop::open(builder, *index, total);
        clear_element(builder, pointer, &lengths, laps.index);
        laps.close(builder, *count);
    }

    fn finish(mut self) -> Builder<'m> {
        let small = std::mem::take(&mut self.small);
        if !small.is_empty() {
            let first = self.builder.u32(0);
            let is_first = self.builder.emit(Op::Equal, Type::BOOL, &[self.index, first]);
            push_if(&mut self.builder, is_first, &mut |builder| small.iter().for_each(|&it| store_zero(builder, it)));
        }
        self.builder
    }
}

/// Clears the element that has this number, counting through all dimensions.
fn clear_element(builder: &mut Builder<'_>, array: Value, lengths: &[Value], mut number: Value) {
    let mut indices = Vec::new();
    for &length in lengths[1..].iter().rev() {
        indices.push(builder.emit(Op::Rem, Type::U32, &[number, length]));
        number = builder.emit(Op::Div, Type::U32, &[number, length]);
    }
    indices.push(number);
    indices.reverse();
    let element = part_of(builder, array, &indices);
    store_zero(builder, element);
}

fn store_zero(builder: &mut Builder<'_>, pointer: Value) {
    let ty = builder.type_of(pointer).pointee();
    let zero = builder.module.constants.zero(ty);
    builder.store(pointer, zero.into());
}
