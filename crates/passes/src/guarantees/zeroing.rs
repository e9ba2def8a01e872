//! Clears workgroup memory at the start of each entry point. The invocations share the work, and then wait for it.

use shadewright_base::{IdVec, Span};
use shadewright_ir::{
    Builder, Builtin, Flags, FunctionId, Global, GlobalId, Length, Module, Op, Region, Scalar, Space, Type, Value,
    scope, semantics,
};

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
    let (mut is_called, mut pending) = (IdVec::filled(false, module.functions.len()), vec![entry]);
    while let Some(function) = pending.pop() {
        for id in module.walk(module.functions[function].body) {
            module.operands_of(id).iter().filter_map(|it| it.as_global()).for_each(|global| is_named[global] = true);
            if module[id].op == Op::Call && !std::mem::replace(&mut is_called[module[id].callee()], true) {
                pending.push(module[id].callee());
            }
        }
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
        let id = module.globals.push(global);
        module.entry_points[entry].variables.push(id);
        id
    })
}

fn clear_at_start(module: &mut Module, entry: usize, size: [Value; 3], globals: &[GlobalId]) -> Result<(), TooLarge> {
    let (function, span) = (module.entry_points[entry].function, module.entry_points[entry].span);
    let input = invocation_index(module, entry, span);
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
    let rest = builder.module.functions[function].body;
    (0..rest.len()).for_each(|position| builder.append(builder.module.regions[rest][position]));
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

    fn store_zero(&mut self, pointer: Value) {
        let ty = self.builder.type_of(pointer).pointee();
        let zero = self.builder.module.constants.zero(ty);
        self.builder.store(pointer, zero.into());
    }

    fn region(&mut self, fill: impl FnOnce(&mut Self)) -> Region {
        let open = self.builder.open();
        fill(self);
        self.builder.close(open)
    }

    fn branch(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let (regions, construct) = ([self.region(then), Region::EMPTY], self.builder.new_construct());
        self.builder.push_construct(Op::If, Type::VOID, &[condition], construct, &regions);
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
        let known = self.builder.module.as_u32(total).zip(self.builder.module.as_u32(self.count));
        if known.is_some_and(|(total, count)| total <= count) {
            let is_inside = self.builder.emit(Op::Less, Type::BOOL, &[self.index, total]);
            return self.branch(is_inside, |it| it.clear_element(pointer, &lengths, it.index));
        }
        let mut counter = self.index;
        let init = self.region(|it| {
            let variable = it.builder.variable(Type::U32, Some(it.index));
            it.builder.module.origins[variable].name = Some(it.builder.module.names.intern("i"));
            counter = variable.into();
        });
        let test = self.region(|it| {
            let number = it.builder.load(counter);
            let is_inside = it.builder.emit(Op::Less, Type::BOOL, &[number, total]);
            it.builder.push(Op::Yield, Type::VOID, &[is_inside], 0);
        });
        let body = self.region(|it| {
            let number = it.builder.load(counter);
            it.clear_element(pointer, &lengths, number);
        });
        let continuing = self.region(|it| {
            let number = it.builder.load(counter);
            let next = it.builder.emit(Op::Add, Type::U32, &[number, it.count]);
            it.builder.store(counter, next);
        });
        let construct = self.builder.new_construct();
        self.builder.push_construct(Op::Loop, Type::VOID, &[], construct, &[init, test, body, continuing]);
    }

    fn clear_element(&mut self, array: Value, lengths: &[Value], mut number: Value) {
        let mut indices = Vec::new();
        for &length in lengths[1..].iter().rev() {
            indices.push(self.builder.emit(Op::Rem, Type::U32, &[number, length]));
            number = self.builder.emit(Op::Div, Type::U32, &[number, length]);
        }
        indices.push(number);
        indices.reverse();
        let element = part_of(&mut self.builder, array, &indices);
        self.store_zero(element);
    }

    fn finish(mut self) -> Builder<'m> {
        let small = std::mem::take(&mut self.small);
        if !small.is_empty() {
            let first = self.builder.u32(0);
            let is_first = self.builder.emit(Op::Equal, Type::BOOL, &[self.index, first]);
            self.branch(is_first, |it| small.into_iter().for_each(|pointer| it.store_zero(pointer)));
        }
        self.builder
    }
}
