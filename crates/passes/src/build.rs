//! Pieces of code that several passes build: a branch, a counting loop, and new lines at the start of a function.

use shadewright_ir::{Builder, FunctionId, Module, Op, OpenRegion, Region, Type, Value};

use crate::rewrite::append_first;

/// Appends an `if` with no `else` around what `then` appends.
pub fn push_if(builder: &mut Builder<'_>, condition: Value, then: &mut dyn FnMut(&mut Builder<'_>)) {
    let open = builder.open();
    then(builder);
    let (regions, construct) = ([builder.close(open), Region::EMPTY], builder.new_construct());
    builder.push_construct(Op::If, Type::VOID, &[condition], construct, &regions);
}

/// Appends all the instructions of a function's body, which is being given up.
pub(crate) fn append_body(builder: &mut Builder<'_>, function: FunctionId) {
    let body = builder.module.functions[function].body;
    append_first(builder, body, body.len());
}

/// Has a function start with what `start` appends.
pub fn prepend(module: &mut Module, function: FunctionId, start: &mut dyn FnMut(&mut Builder<'_>)) {
    let mut builder = Builder::new(module);
    let body = builder.open();
    start(&mut builder);
    append_body(&mut builder, function);
    builder.module.functions[function].body = builder.close(body);
}

/// `for (i = first; i < end; i += step)`, while its body is being appended.
pub(crate) struct CountingLoop {
    /// The counter's value in the body.
    pub index: Value,
    counter: Value,
    head: [Region; 2],
    body: OpenRegion,
}

impl CountingLoop {
    pub(crate) fn open(builder: &mut Builder<'_>, first: Value, end: Value) -> Self {
        let open = builder.open();
        let variable = builder.variable(builder.type_of(first), Some(first));
        builder.module.origins[variable].name = Some(builder.module.names.intern("i"));
        let (init, counter) = (builder.close(open), variable.into());

        let open = builder.open();
        let index = builder.load(counter);
        let goes_on = builder.emit(Op::Less, Type::BOOL, &[index, end]);
        builder.push(Op::Yield, Type::VOID, &[goes_on], 0);
        let test = builder.close(open);

        let body = builder.open();
        Self { index: builder.load(counter), counter, head: [init, test], body }
    }

    pub(crate) fn close(self, builder: &mut Builder<'_>, step: Value) {
        let (body, open) = (builder.close(self.body), builder.open());
        let index = builder.load(self.counter);
        let next = builder.emit(Op::Add, builder.type_of(index), &[index, step]);
        builder.store(self.counter, next);
        let (regions, construct) = ([self.head[0], self.head[1], body, builder.close(open)], builder.new_construct());
        builder.push_construct(Op::Loop, Type::VOID, &[], construct, &regions);
    }
}
