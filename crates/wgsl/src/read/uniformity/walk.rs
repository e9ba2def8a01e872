//! Builds the graph of a function, instruction by instruction.

use shadewright_base::{Diagnostics, Id, IdVec};
use shadewright_ir::{
    Builtin, Construct, ConstructId, Effect, EntryPoint, Event, FunctionId, InstId, Memory, Module, Op, Passing, Scan,
    Space, Stage, Type, Value, Walker,
};
use smallvec::SmallVec;

use super::graph::{Graph, Meaning, Node, Source};
use super::summary::{self, Dependence, Requirement, Subject, Summary};
use super::variables::{Join, Variables};
use super::{Collective, Collectives, Role, Scope};
use crate::read::root_of;

/// An open construct.
struct Frame {
    construct: ConstructId,
    is_loop: bool,
    /// The control flow before it.
    before: Node,
    /// The control flow at the start of each branch, or of each iteration.
    inside: Node,
    /// The control flow at the ends of its branches.
    ends: SmallVec<[Node; 2]>,
    /// The variables at the start of the current branch.
    mark: usize,
    after: Join,
    /// Of a loop.
    continuing: Option<Join>,
    /// Of a loop: the variables that it changes, with their values at the start of an iteration.
    carried: Vec<(InstId, Node)>,
    is_left: bool,
    is_continued: bool,
    /// The outermost frame that a jump from inside it goes to, counted from one. A return goes to zero.
    furthest: Option<usize>,
}

pub(super) struct Analysis<'a> {
    module: &'a Module,
    collectives: &'a Collectives,
    scope: Scope,
    summaries: IdVec<FunctionId, Summary>,
    values: IdVec<InstId, Option<Node>>,
    // The rest is of the current function.
    function: FunctionId,
    graph: Graph,
    variables: Variables,
    frames: Vec<Frame>,
    control: Node,
    is_reached: bool,
    requirements: Vec<(Node, Requirement)>,
    /// The result, and then what each parameter points to.
    outputs: Vec<Node>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(module: &'a Module, collectives: &'a Collectives, scope: Scope) -> Self {
        Self {
            module,
            collectives,
            scope,
            summaries: IdVec::filled(Summary::default(), module.functions.len()),
            values: IdVec::filled(None, module.insts.len()),
            function: FunctionId::from_index(0),
            graph: Graph::default(),
            variables: Variables::default(),
            frames: Vec::new(),
            control: Graph::input(0),
            is_reached: true,
            requirements: Vec::new(),
            outputs: Vec::new(),
        }
    }

    pub(super) fn function(&mut self, function: FunctionId, diagnostics: &mut Diagnostics) {
        let definition = &self.module.functions[function];
        (self.graph, self.variables, self.requirements) = Default::default();
        (self.function, self.control, self.is_reached) = (function, Graph::input(0), true);
        (0..=2 * definition.params.len() as u32).for_each(|input| _ = self.graph.add(Meaning::Input(input), []));
        self.outputs = (0..=definition.params.len()).map(|_| self.graph.add(Meaning::Plain, [])).collect();
        for (position, param) in definition.params.iter().enumerate() {
            self.values[param.inst] = Some(Graph::input(1 + 2 * position));
            if param.passing == Passing::InOut {
                self.variables.set(param.inst, Graph::input(2 + 2 * position));
            }
        }
        let mut walker = Walker::new(definition.body);
        while let Some(event) = walker.next(self.module) {
            match event {
                Event::Inst(id) if self.module[id].op.owns_construct() => self.open(id),
                Event::Inst(id) if self.is_reached => self.instruction(id),
                Event::Inst(_) => {}
                Event::Enter(id, region) => self.enter(id, region),
                Event::Leave(id, region) => self.leave(id, region),
                Event::End(id) => self.close(id),
            }
        }
        if self.is_reached {
            self.give_back();
        }
        let context = summary::Context { module: self.module, collectives: self.collectives, graph: &self.graph };
        self.summaries[function] = context.summarize(&mut self.requirements, &self.outputs, diagnostics);
    }

    /// A value where it is used, which depends on the control flow there too.
    fn used(&mut self, value: Value) -> Node {
        let known = value.as_inst().and_then(|id| self.values[id]);
        known.map_or(self.control, |node| self.graph.both(node, self.control))
    }

    fn all_operands(&mut self, id: InstId) -> Node {
        let mut nodes = SmallVec::<[Node; 4]>::new();
        let operands = self.module.operands_of(id).iter().filter_map(|operand| self.values[operand.as_inst()?]);
        nodes.extend(operands.filter(|&node| node != self.control));
        if nodes.is_empty() {
            self.control
        } else {
            self.graph.add(Meaning::Plain, nodes.into_iter().chain([self.control]))
        }
    }

    fn source(&mut self, inst: InstId) -> Node {
        self.graph.add(Meaning::Source(Source { inst, call: None }), [])
    }

    /// The local variable that a pointer leads into, and its value.
    fn local(&self, pointer: Value) -> Option<(InstId, Node)> {
        (self.module.type_of(pointer).space() == Some(Space::Function)).then_some(())?;
        let variable = root_of(self.module, pointer).as_inst()?;
        Some((variable, self.variables.get(variable)?))
    }

    fn assign(&mut self, pointer: Value, value: Node, by: InstId) {
        if let Some((variable, old)) = self.local(pointer) {
            let kept = (pointer != variable.into()).then_some(old);
            let new = self.graph.add(Meaning::Assigned(by), [value].into_iter().chain(kept));
            self.variables.set(variable, new);
        }
    }

    fn instruction(&mut self, id: InstId) {
        let (inst, operands) = (self.module[id], self.module.operands_of(id));
        let mut node = self.all_operands(id);
        match inst.op {
            Op::Var => return self.variables.set(id, self.graph.add(Meaning::Assigned(id), [node])),
            Op::Store => return self.assign(operands[0], node, id),
            Op::Call => node = self.call(id),
            Op::Yield | Op::BreakIf => return self.condition(id, node),
            Op::Break | Op::Continue => return self.jump(id),
            Op::Return => {
                self.graph.connect(self.outputs[0], node);
                self.give_back();
                self.note_jump(Some(0));
                return self.is_reached = false;
            }
            Op::Load if let Some((_, value)) = self.local(operands[0]) => node = self.graph.both(node, value),
            op if op.effect() == Effect::Pure => {}
            _ if let Some(&collective) = self.collectives.get(&id) => node = self.collective(id, collective, node),
            Op::Load if !self.is_uniform_memory(operands[0]) => node = self.source(id),
            op if op.is_atomic() => node = self.source(id),
            _ => {}
        }
        self.values[id] = Some(node);
    }

    fn is_uniform_memory(&self, pointer: Value) -> bool {
        let root = root_of(self.module, pointer);
        let Some(global) = root.as_global().map(|global| &self.module.globals[global]) else {
            let param = self.module.functions[self.function].params.iter().find(|param| root == param.inst.into());
            let is_handle = self.module.type_of(root).space() == Some(Space::Handle);
            return is_handle || param.is_some_and(|param| param.memory.contains(Memory::READ_ONLY));
        };
        match (global.space, global.io.builtin) {
            (Space::Input, Some(Builtin::WorkgroupId | Builtin::NumWorkgroups | Builtin::NumSubgroups)) => true,
            (Space::Input, Some(Builtin::SubgroupId)) => self.scope == Scope::Subgroup,
            (Space::Input, Some(Builtin::SubgroupSize)) => {
                let is_compute = |entry: &EntryPoint| entry.function == self.function && entry.stage == Stage::Compute;
                self.module.entry_points.iter().any(is_compute)
            }
            (Space::Input, _) => false,
            (space, _) => space.is_read_only() || global.memory.contains(Memory::READ_ONLY),
        }
    }

    fn collective(&mut self, id: InstId, collective: Collective, operands: Node) -> Node {
        use Op::*;
        let inst = self.module[id];
        if collective.scope() == Some(self.scope) {
            let requirement = Requirement { collective, origin: id, site: id, subject: Subject::Control };
            self.requirements.push((self.control, requirement));
            let position = match inst.op {
                SubgroupShuffleUp | SubgroupShuffleDown | SubgroupShuffleXor => Some(1),
                _ => (collective.role == Role::UniformLoad).then_some(0),
            };
            if let Some(position) = position {
                let argument = self.used(self.module.operands_of(id)[position]);
                self.requirements.push((argument, Requirement { subject: Subject::Argument(position), ..requirement }));
            }
        }
        let is_shared = match inst.op {
            SubgroupAll | SubgroupAny | SubgroupBallot | SubgroupBroadcast | SubgroupBroadcastFirst => true,
            op => (SubgroupAdd..=SubgroupXor).contains(&op) && inst.immediate == Scan::Reduce as u32,
        };
        if matches!(collective.role, Role::UniformLoad | Role::Override) || (is_shared && self.scope == Scope::Subgroup)
        {
            operands
        } else {
            self.source(id)
        }
    }

    fn call(&mut self, id: InstId) -> Node {
        let (callee, arguments) = (self.module[id].callee(), self.module.operands_of(id));
        let mut inputs = SmallVec::<[Node; 9]>::from_slice(&[self.control]);
        for &argument in arguments {
            let value = self.used(argument);
            inputs
                .extend([value, self.local(argument).map_or(value, |(_, contents)| self.graph.both(value, contents))]);
        }
        let summary = std::mem::take(&mut self.summaries[callee]);
        for &(input, requirement) in &summary.requirements {
            let subject = if input == 0 { Subject::Control } else { Subject::Argument((input as usize - 1) / 2) };
            self.requirements.push((inputs[input as usize], Requirement { site: id, subject, ..requirement }));
        }
        let call = Some((callee, self.module.origins[id].span));
        let output = |graph: &mut Graph, Dependence { source, inputs: used }: &Dependence| match *source {
            Some(inst) => graph.add(Meaning::Source(Source { inst, call }), []),
            None => graph.add(Meaning::Plain, used.iter().map(|&input| inputs[input as usize]).chain([inputs[0]])),
        };
        let result = summary.outputs.first().map_or(self.control, |result| output(&mut self.graph, result));
        for (&argument, contents) in arguments.iter().zip(summary.outputs.iter().skip(1)) {
            if self.local(argument).is_some() {
                let value = output(&mut self.graph, contents);
                self.assign(argument, value, id);
            }
        }
        self.summaries[callee] = summary;
        result
    }

    /// What a return leaves in the variables that the parameters point to.
    fn give_back(&mut self) {
        for (param, &output) in self.module.functions[self.function].params.iter().zip(&self.outputs[1..]) {
            if let Some(value) = self.variables.get(param.inst) {
                self.graph.connect(output, value);
            }
        }
    }

    fn open(&mut self, id: InstId) {
        let inst = self.module[id];
        let is_loop = inst.op == Op::Loop;
        let condition = self.all_operands(id);
        let inside = self.graph.add(if is_loop { Meaning::Plain } else { Meaning::Branch(id) }, [condition]);
        self.values[id] = Some(self.graph.add(Meaning::Plain, []));
        self.frames.push(Frame {
            construct: inst.construct(),
            is_loop,
            before: self.control,
            inside,
            ends: SmallVec::new(),
            mark: self.variables.mark(),
            after: self.variables.join(),
            continuing: None,
            carried: Vec::new(),
            is_left: false,
            is_continued: false,
            furthest: None,
        });
    }

    fn enter(&mut self, id: InstId, region: usize) {
        let carried =
            if (self.module[id].op, region) == (Op::Loop, Construct::TEST) { self.carry(id) } else { Vec::new() };
        let Some(frame) = self.frames.last_mut() else { return };
        match (self.module[id].op, region) {
            (Op::Loop, Construct::INIT) => {}
            (Op::Loop, Construct::TEST) => (frame.carried, self.control) = (carried, frame.inside),
            (Op::Loop, Construct::BODY) => frame.continuing = Some(self.variables.join()),
            (Op::Loop, _) => {
                frame.continuing.iter().for_each(|join| self.variables.resume(join));
                self.is_reached = frame.is_continued;
            }
            _ => {
                self.variables.restore(frame.mark);
                (frame.mark, self.control, self.is_reached) = (self.variables.mark(), frame.inside, true);
            }
        }
    }

    /// Gives each variable that a loop may change a value of its own, which the end of an iteration will add to.
    fn carry(&mut self, id: InstId) -> Vec<(InstId, Node)> {
        let (module, mut carried) = (self.module, Vec::<(InstId, Node)>::new());
        let insts = module.constructs[module[id].construct()].regions.iter().flat_map(|&region| module.walk(region));
        for &pointer in
            insts.filter(|&id| matches!(module[id].op, Op::Store | Op::Call)).flat_map(|id| module.operands_of(id))
        {
            // Nodes are numbered in order, so one that is not before the first of these is one of them.
            if let Some((variable, old)) =
                self.local(pointer).filter(|&(_, old)| carried.first().is_none_or(|first| old < first.1))
            {
                let new = self.graph.add(Meaning::Plain, [old]);
                self.variables.set(variable, new);
                carried.push((variable, new));
            }
        }
        carried
    }

    /// The end of a side of `&&` or `||`, or a test that may leave a loop.
    fn condition(&mut self, id: InstId, value: Node) {
        let Some(frame) = self.frames.last_mut() else { return };
        if !frame.is_loop {
            return frame.ends.push(value);
        }
        self.control = self.graph.add(Meaning::Branch(id), [value]);
        self.variables.arrive(&mut frame.after, &mut self.graph);
        frame.is_left = true;
    }

    fn jump(&mut self, id: InstId) {
        let inst = self.module[id];
        let Some(depth) = self.frames.iter().rposition(|frame| frame.construct == inst.construct()) else { return };
        let frame = &mut self.frames[depth];
        match frame.continuing.as_mut().filter(|_| inst.op == Op::Continue) {
            Some(join) => {
                self.variables.arrive(join, &mut self.graph);
                frame.is_continued = true;
            }
            None => {
                self.variables.arrive(&mut frame.after, &mut self.graph);
                frame.is_left = true;
            }
        }
        self.note_jump(Some(depth + 1));
        self.is_reached = false;
    }

    fn note_jump(&mut self, to: Option<usize>) {
        if let Some(frame) = self.frames.last_mut() {
            frame.furthest = frame.furthest.into_iter().chain(to).min();
        }
    }

    fn leave(&mut self, id: InstId, region: usize) {
        let Some(frame) = self.frames.last_mut() else { return };
        match (self.module[id].op, region) {
            (Op::Loop, Construct::BODY) if self.is_reached => {
                frame.continuing.iter_mut().for_each(|join| self.variables.arrive(join, &mut self.graph));
                frame.is_continued = true;
            }
            (Op::Loop, Construct::CONTINUING) if self.is_reached => {
                self.graph.connect(frame.inside, self.control);
                for &(variable, start) in &frame.carried {
                    self.variables.get(variable).into_iter().for_each(|end| self.graph.connect(start, end));
                }
            }
            (Op::Loop, _) => {}
            _ => {
                frame.ends.push(self.control);
                if self.is_reached {
                    self.variables.arrive(&mut frame.after, &mut self.graph);
                    frame.is_left = true;
                }
            }
        }
    }

    fn close(&mut self, id: InstId) {
        let Some(frame) = self.frames.pop() else { return };
        self.variables.resume(&frame.after);
        self.is_reached = frame.is_left;
        if let Some(result) = self.values[id].filter(|_| self.module[id].ty == Type::BOOL) {
            frame.ends.iter().for_each(|&end| self.graph.connect(result, end));
        }
        // Invocations come together again, unless some have jumped further.
        let escapes = frame.furthest.filter(|&depth| depth <= self.frames.len());
        self.control = match escapes {
            None => frame.before,
            Some(_) => self.graph.add(Meaning::Plain, frame.ends.into_iter().chain([frame.inside, self.control])),
        };
        self.note_jump(escapes);
    }
}
