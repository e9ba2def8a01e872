//! The code of an entry point's wrapper, and of a geometry shader's streams.

use shadewright_base::{CompactSort, Id, List};
use shadewright_front::syntax::Name;
use shadewright_ir::{Builtin, Function, FunctionId, Io, Modes, Op, Passing, Space, Stage, Type, Value, scope};

use super::io::{Interface, Item, NodeKind, Port};
use super::parameters::Use;
use super::{Callee, Entry};
use crate::read::lower::Lowering;
use crate::read::lower::types::{Object, Ty};
use crate::read::words::Modifiers;

impl Lowering<'_> {
    pub(super) fn wrap(&mut self, entry: Entry, patch: Option<Callee>) {
        let Entry { mut interface, main } = entry;
        let (name, span, stage) = (interface.point.name, interface.point.span, interface.point.stage);
        self.b.span = span;
        self.fill_streams(&main);
        let open = self.b.open();
        if let Some(patch) = patch {
            self.hull(&mut interface, &main, &patch);
        } else if stage == Stage::Fragment && !self.resources.ordered.is_empty() {
            interface.point.modes |= self.interlock(&interface);
            self.b.push(Op::BeginInterlock, Type::VOID, &[], 0);
            self.call_with_io(&main, None);
            self.b.push(Op::EndInterlock, Type::VOID, &[], 0);
        } else {
            self.call_with_io(&main, None);
        }
        let (body, mut point) = (self.b.close(open), interface.point);
        point.function = self.b.module.functions.push(Function { body, ..Function::new(Some(name), span, Type::VOID) });
        // The two stages of tessellation list what passes between them in different orders, so it is numbered by name.
        if matches!(stage, Stage::TessControl | Stage::TessEvaluation) {
            let space = if stage == Stage::TessControl { Space::Output } else { Space::Input };
            let module = &*self.b.module;
            point.variables.compact_sort_by_key(|&id| {
                module.globals[id].io.semantic.filter(|_| module.globals[id].space == space).map(|it| &module.names[it])
            });
        }
        self.b.module.entry_points.push(point);
    }

    fn interlock(&self, interface: &Interface) -> Modes {
        let has =
            |builtin| interface.point.variables.iter().any(|&id| self.b.module.globals[id].io.builtin == Some(builtin));
        match (has(Builtin::SampleId), has(Builtin::ShadingRate)) {
            (true, _) => Modes::SAMPLE_INTERLOCK_ORDERED,
            (_, true) => Modes::SHADING_RATE_INTERLOCK_ORDERED,
            _ => Modes::PIXEL_INTERLOCK_ORDERED,
        }
    }

    /// Each invocation makes a control point, and the first then runs the patch function.
    fn hull(&mut self, interface: &mut Interface, main: &Callee, patch: &Callee) {
        let name = Name { symbol: self.intern("control_point"), span: self.b.span };
        let item = Item {
            name,
            ty: Ty::INT,
            modifiers: Modifiers::empty(),
            attributes: List::EMPTY,
            annotations: List::EMPTY,
        };
        let io = Io { builtin: Some(Builtin::InvocationId), ..Io::default() };
        let Some(NodeKind::Variable { global, .. }) =
            self.builtin_leaf(interface, Port::new(Space::Input), item, io, 0)
        else {
            return;
        };
        let (index, zero) = (self.b.load(global.into()), self.b.i32(0));
        self.call_with_io(main, Some(index));
        let operands = [scope::WORKGROUP, scope::INVOCATION, 0].map(|number| self.b.u32(number));
        self.b.push(Op::ControlBarrier, Type::VOID, &operands, 0);
        let is_first = self.b.emit(Op::Equal, Type::BOOL, &[index, zero]);
        self.when(is_first, |this| this.call_with_io(patch, None));
    }

    /// `vertex` is the element of the outputs that is written.
    fn call_with_io(&mut self, callee: &Callee, vertex: Option<Value>) {
        let (mut arguments, mut outputs) = (Vec::new(), Vec::new());
        for (position, &used) in callee.uses.iter().enumerate() {
            let parameter = self.functions.signatures[callee.signature].parameters[position];
            let (ty, is_value) = (self.ir(parameter.ty), parameter.passing == Passing::Value);
            let (value, output) = match used {
                Use::Bound(_) => continue,
                Use::Handed(global) if !is_value => {
                    arguments.push(global.into());
                    continue;
                }
                Use::Handed(global) => (Some(self.b.load(global.into())), None),
                Use::Uniform(entity, name) => {
                    let operand = self.entity_operand(entity, name);
                    (Some(self.read(operand)), None)
                }
                Use::Stream(_, number, _) => (Some(self.b.u32(number)), None),
                Use::Plain { input, output } => (input.map(|node| self.read_io(node, None)), output),
                Use::Vertices(node, count) => {
                    let length = self.b.module.types.part_count(ty).unwrap_or(count);
                    let read = |index: u32| {
                        let index = self.b.u32(index.min(count - 1));
                        self.read_io(node, Some(index))
                    };
                    let vertices: Vec<Value> = (0..length).map(read).collect();
                    (Some(self.b.emit(Op::Construct, ty, &vertices)), None)
                }
            };
            let argument = value.filter(|_| is_value).unwrap_or_else(|| self.b.variable(ty, value).into());
            outputs.extend(output.map(|node| (node, argument)));
            arguments.push(argument);
        }
        let (function, ty) =
            (self.function_of(callee.signature), self.ir(self.functions.signatures[callee.signature].result));
        let result = self.b.push(Op::Call, ty, &arguments, function.index() as u32);
        if let Some(node) = callee.result {
            self.write_io(node, vertex, result.into());
        }
        for (node, variable) in outputs {
            let value = self.b.load(variable);
            self.write_io(node, vertex, value);
        }
    }

    /// The function that a stream's `Append` or `RestartStrip` calls, with the stream's number and any vertex.
    pub(crate) fn stream_function(&mut self, ty: Ty, is_append: bool) -> FunctionId {
        if let Some(&(.., known)) = self.entries.streams.iter().find(|it| (it.0, it.1) == (ty, is_append)) {
            return known;
        }
        let [name, stream, vertex] =
            [if is_append { "Append" } else { "RestartStrip" }, "stream", "vertex"].map(|text| Some(self.intern(text)));
        let mut function = Function::new(name, self.b.span, Type::VOID);
        function.params.push(self.add_param(Type::U32, stream, Passing::Value));
        if let (Some(Object::Stream(_, element)), true) = (self.types.object(ty), is_append) {
            let element = self.ir(element);
            function.params.push(self.add_param(element, vertex, Passing::Value));
        }
        let id = self.b.module.functions.push(function);
        self.entries.streams.push((ty, is_append, id));
        id
    }

    fn fill_streams(&mut self, main: &Callee) {
        for (ty, is_append, id) in self.entries.streams.clone() {
            let own = |used: &Use| {
                if let Use::Stream(own, number, node) = *used
                    && own == ty
                {
                    Some((number, node))
                } else {
                    None
                }
            };
            let streams: Vec<_> = main.uses.iter().filter_map(own).collect();
            if streams.is_empty() {
                continue;
            }
            if !self.b.module.functions[id].body.is_empty() {
                self.fail(
                    self.b.span,
                    "two geometry shaders with one type of stream are not supported in one module: pass `--entry`",
                );
                return;
            }
            let (params, open) = (self.b.module.functions[id].params.clone(), self.b.open());
            for &(number, node) in &streams {
                let emit = |this: &mut Self| {
                    if let Some(vertex) = params.get(1) {
                        this.write_io(node, None, vertex.inst.into());
                    }
                    this.b.push(if is_append { Op::EmitVertex } else { Op::EndPrimitive }, Type::VOID, &[], number);
                };
                if streams.len() == 1 {
                    emit(self);
                } else {
                    let number = self.b.u32(number);
                    let is_it = self.b.emit(Op::Equal, Type::BOOL, &[params[0].inst.into(), number]);
                    self.when(is_it, emit);
                }
            }
            self.b.module.functions[id].body = self.b.close(open);
        }
    }
}
