//! Where WGSL cannot tell that all invocations take the same way. The answers err toward doubt.

use rustc_hash::{FxHashMap, FxHashSet};
use shadewright_ir::{
    Builtin, ConstructId, Effect, Event, FunctionId, GlobalId, InstId, Memory, Module, Op, Space, Value, ValueKind,
    Walker,
};

/// The functions that hold an instruction which `is_sought`, and those that call them.
fn holders(module: &Module, is_sought: &dyn Fn(InstId) -> bool) -> FxHashSet<FunctionId> {
    let (mut pending, mut callers) = (Vec::new(), FxHashMap::<FunctionId, Vec<FunctionId>>::default());
    for (function, definition) in module.functions.entries() {
        for id in module.walk(definition.body) {
            if module[id].op == Op::Call {
                callers.entry(module[id].callee()).or_default().push(function);
            } else if is_sought(id) {
                pending.push(function);
            }
        }
    }
    let mut found = FxHashSet::default();
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(callers.remove(&function).unwrap_or_default());
        }
    }
    found
}

/// Whether any instruction that `is_sought` runs under a condition, or after a `return` that does.
pub(crate) fn is_ever_conditional(module: &Module, is_sought: &dyn Fn(InstId) -> bool) -> bool {
    let holders = holders(module, is_sought);
    holders.iter().any(|&function| {
        let (mut walker, mut may_have_left) = (Walker::new(module.functions[function].body), false);
        while let Some(id) = walker.next_inst(module) {
            let leads_there = is_sought(id) || module[id].op == Op::Call && holders.contains(&module[id].callee());
            if leads_there && (may_have_left || walker.depth() > 0) {
                return true;
            }
            may_have_left |= matches!(module[id].op, Op::Return | Op::Discard | Op::Terminate);
        }
        false
    })
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    #[default]
    None,
    /// It comes from memory that could differ between invocations.
    Unproven,
    /// It comes from the invocation's own number.
    Varying,
}

/// Something that may be in doubt: a value, a variable's contents, or the control flow at some point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    Result(FunctionId),
    Start(FunctionId),
    Inside(ConstructId),
    After(InstId),
    Source(u8),
}

/// The branches that decide whether a barrier is reached are taken to be uniform, since their source promises that.
#[derive(Default)]
pub(super) struct Uniformity {
    /// The instructions whose first operand decides such a branch, each with whether it only leads out of the function.
    pub(super) deciders: FxHashMap<InstId, bool>,
    dependents: FxHashMap<Node, Vec<Node>>,
    fences: FxHashMap<InstId, Node>,
    doubts: FxHashMap<Node, Doubt>,
}

impl Uniformity {
    pub(super) fn of(module: &Module) -> Self {
        let mut this = Self::default();
        let waiting = holders(module, &|id| module[id].op == Op::ControlBarrier);
        for function in module.functions.ids() {
            let critical = critical_constructs(module, function, &waiting);
            this.add_function(module, function, &critical);
        }
        for doubt in [Doubt::Varying, Doubt::Unproven] {
            let mut pending = vec![Node::Source(doubt as u8)];
            while let Some(node) = pending.pop() {
                this.doubts.entry(node).or_insert(doubt);
                pending.extend(this.dependents.remove(&node).unwrap_or_default());
            }
        }
        this
    }

    pub(super) fn of_value(&self, value: Value) -> Doubt {
        self.doubts.get(&Node::Value(value)).copied().unwrap_or_default()
    }

    /// Whether every invocation reaches this memory barrier, or none.
    pub(super) fn is_reached_by_all(&self, fence: InstId) -> bool {
        self.fences.get(&fence).is_some_and(|control| !self.doubts.contains_key(control))
    }

    fn link(&mut self, from: Node, to: Node) {
        if !matches!(from, Node::Value(value) if matches!(value.kind(), ValueKind::Const(_))) {
            self.dependents.entry(from).or_default().push(to);
        }
    }

    fn add_function(&mut self, module: &Module, function: FunctionId, critical: &FxHashMap<ConstructId, bool>) {
        let is_entry = module.entry_points.iter().any(|entry| entry.function == function);
        let (mut control, mut last_return) = (Node::Start(function), None);
        // Each open construct, with the control flow and the last `return` before it.
        let mut open: Vec<(InstId, Node, Option<Node>)> = Vec::new();
        let mut walker = Walker::new(module.functions[function].body);
        while let Some(event) = walker.next(module) {
            let id = match event {
                Event::Inst(id) => id,
                Event::Enter(owner, _) => {
                    control = Node::Inside(module[owner].construct());
                    continue;
                }
                Event::Leave(..) => continue,
                Event::End(owner) => {
                    let Some((_, outer, earlier_return)) = open.pop() else { continue };
                    control = outer;
                    if let Some(returned) = last_return.filter(|_| last_return != earlier_return) {
                        control = Node::After(owner);
                        [outer, returned].into_iter().for_each(|from| self.link(from, control));
                        if module[owner].op == Op::Loop {
                            self.link(returned, Node::Inside(module[owner].construct()));
                        }
                    }
                    continue;
                }
            };
            self.add_values(module, id, control, is_entry);
            let (own, innermost) = (Node::Value(id.into()), open.last().map(|open| open.0));
            let decided = match module[id].op {
                op if op.owns_construct() => {
                    self.link(control, Node::Inside(module[id].construct()));
                    open.push((id, control, last_return));
                    Some(id)
                }
                Op::Yield | Op::BreakIf => innermost,
                Op::Break | Op::Continue => {
                    self.link(control, Node::Inside(module[id].construct()));
                    None
                }
                Op::Return => {
                    [control].into_iter().chain(last_return).for_each(|from| self.link(from, Node::After(id)));
                    last_return = Some(Node::After(id));
                    self.link(own, Node::Result(function));
                    None
                }
                Op::MemoryBarrier => self.fences.insert(id, control).and(None),
                _ => None,
            };
            match decided.filter(|_| !module[id].operands.is_empty()) {
                Some(owner) if owner != id && module[owner].op == Op::If => self.link(own, Node::Value(owner.into())),
                Some(owner) => match critical.get(&module[owner].construct()) {
                    Some(&waits) => _ = self.deciders.insert(id, !waits && module[owner].op == Op::If),
                    None => self.link(Node::Value(module.operands_of(id)[0]), Node::Inside(module[owner].construct())),
                },
                None => {}
            }
        }
    }

    fn add_values(&mut self, module: &Module, id: InstId, control: Node, is_entry: bool) {
        let (op, operands, own) = (module[id].op, module.operands_of(id), Node::Value(id.into()));
        self.link(control, own);
        for &operand in operands {
            // A call's arguments reach its result only by way of the function.
            if op != Op::Call {
                self.link(Node::Value(operand), own);
            }
            let doubt = operand.as_global().map_or(Doubt::None, |global| doubt_of(module, global, is_entry));
            self.link(Node::Source(doubt as u8), own);
        }
        match op {
            // What all invocations share is the same for all, whoever wrote it.
            Op::Store if matches!(module.type_of(operands[0]).space(), Some(Space::Workgroup | Space::Storage)) => {}
            Op::Store => self.link(own, Node::Value(module.root_of(operands[0]))),
            Op::Call => {
                let callee = module[id].callee();
                self.link(control, Node::Start(callee));
                self.link(Node::Result(callee), own);
                for (param, &argument) in module.functions[callee].params.iter().zip(operands) {
                    self.link(Node::Value(argument), Node::Value(param.inst.into()));
                    if module[param.inst].ty.space().is_some_and(|space| !space.is_read_only()) {
                        let root = Node::Value(module.root_of(argument));
                        [own, Node::Value(param.inst.into())].into_iter().for_each(|from| self.link(from, root));
                    }
                }
            }
            _ if op.is_atomic() && op != Op::AtomicLoad => self.link(Node::Source(Doubt::Varying as u8), own),
            _ if op == Op::ImageRead || op.effect() == Effect::Converges => {
                self.link(Node::Source(Doubt::Unproven as u8), own)
            }
            _ => {}
        }
    }
}

/// A function other than the entry point's reads an input from a private copy.
fn doubt_of(module: &Module, id: GlobalId, is_entry: bool) -> Doubt {
    let global = &module.globals[id];
    match (global.space, global.io.builtin) {
        (Space::Input, Some(Builtin::WorkgroupId | Builtin::NumWorkgroups)) if is_entry => Doubt::None,
        (Space::Input, Some(Builtin::WorkgroupId | Builtin::NumWorkgroups)) => Doubt::Unproven,
        (Space::Input, Some(Builtin::SubgroupSize | Builtin::NumSubgroups)) => Doubt::Unproven,
        (Space::Input, _) => Doubt::Varying,
        (space, _) if space.is_read_only() || global.memory.contains(Memory::READ_ONLY) => Doubt::None,
        _ => Doubt::Unproven,
    }
}

/// The constructs that hold a barrier, or an exit that may skip one; each with whether it holds the barrier itself or
/// leads only within the function.
fn critical_constructs(
    module: &Module,
    function: FunctionId,
    waiting: &FxHashSet<FunctionId>,
) -> FxHashMap<ConstructId, bool> {
    let mut critical = FxHashMap::default();
    if !waiting.contains(&function) {
        return critical;
    }
    // For each construct, those that are critical if it is: its parent, and the homes of the exits that lead past it.
    let mut implied = FxHashMap::<ConstructId, Vec<ConstructId>>::default();
    let (mut holding, mut leaving, mut returns) = (Vec::new(), Vec::new(), Vec::new());
    let mut open: Vec<InstId> = Vec::new();
    let mut walker = Walker::new(module.functions[function].body);
    while let Some(event) = walker.next(module) {
        let home = open.last().map(|&owner| module[owner].construct());
        match event {
            Event::End(_) => _ = open.pop(),
            Event::Inst(id) => match module[id].op {
                op if op.owns_construct() => {
                    implied.entry(module[id].construct()).or_default().extend(home);
                    open.push(id);
                }
                Op::Break | Op::Continue => implied.entry(module[id].construct()).or_default().extend(home),
                Op::Return => {
                    returns.extend(home);
                    if let Some(&outermost) = open.iter().find(|&&owner| module[owner].op == Op::Loop) {
                        implied.entry(module[outermost].construct()).or_default().extend(home);
                    }
                }
                op if op == Op::ControlBarrier || op == Op::Call && waiting.contains(&module[id].callee()) => {
                    holding.extend(home);
                    leaving.append(&mut returns);
                }
                _ => {}
            },
            _ => {}
        }
    }
    for (mut pending, waits) in [(holding, true), (leaving, false)] {
        while let Some(construct) = pending.pop() {
            critical.entry(construct).or_insert(waits);
            pending.extend(implied.remove(&construct).unwrap_or_default());
        }
    }
    critical
}
