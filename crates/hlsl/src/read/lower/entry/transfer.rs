//! Reading stage inputs into values, and writing values to stage outputs.

use shadewright_ir::{Builtin, Global, GlobalId, Io, Module, Op, Space, Type, Value};
use smallvec::SmallVec;

use super::io::{Node, NodeId, NodeKind};
use super::semantics::builtin_type;
use crate::read::lower::Lowering;
use crate::read::lower::expr::{Operand, Root};
use crate::read::lower::types::Ty;

type Scalars = SmallVec<[Value; 8]>;

impl Lowering<'_> {
    /// The value of a built-in that an intrinsic gives, which any entry point may reach.
    pub(crate) fn builtin_input(&mut self, builtin: Builtin) -> Value {
        let span = self.b.span;
        let global = self.shared_input(builtin, |module| {
            let (name, io) =
                (Some(module.names.intern(builtin.name())), Io { builtin: Some(builtin), ..Io::default() });
            Global { io, ..Global::new(name, span, builtin_type(builtin).0, Space::Input) }
        });
        self.b.load(global.into())
    }

    /// The one variable of a built-in that any function may read, which `declare` makes if there is none yet.
    pub(crate) fn shared_input(&mut self, builtin: Builtin, declare: impl FnOnce(&mut Module) -> Global) -> GlobalId {
        *self.entries.shared.entry(builtin).or_insert_with(|| {
            let global = declare(self.b.module);
            self.b.module.globals.push(global)
        })
    }

    pub(crate) fn io_child(&self, node: NodeId, index: u32) -> NodeId {
        if let NodeKind::Parts(parts) = &self.entries.nodes[node].kind { parts[index as usize] } else { node }
    }

    /// A part of a mesh shader's outputs. Other invocations write the rest, so it is written in place.
    pub(crate) fn mesh_output(&mut self, ty: Ty, node: NodeId, vertex: Value) -> Operand {
        let ir = self.ir(ty);
        match self.entries.nodes[node].kind {
            NodeKind::Variable { global, .. }
                if !self.is_distance(global)
                    && self.b.module.types.part(self.b.module.globals[global].ty, 0) == Some(ir) =>
            {
                let all = self.variable(ty, global.into(), false);
                self.part(all, ty, vertex)
            }
            _ => self.rooted(ty, Root::Mesh(node, Some(vertex))),
        }
    }

    fn is_distance(&self, global: GlobalId) -> bool {
        matches!(self.b.module.globals[global].io.builtin, Some(Builtin::ClipDistance | Builtin::CullDistance))
    }

    fn io_pointer(&mut self, global: GlobalId, vertex: Option<Value>) -> Value {
        vertex.map_or(global.into(), |vertex| self.element_pointer(global.into(), vertex))
    }

    pub(crate) fn read_io(&mut self, node: NodeId, vertex: Option<Value>) -> Value {
        let (Node { ty, kind }, span) = (self.entries.nodes[node].clone(), self.b.span);
        let ir = self.ir(ty);
        match kind {
            NodeKind::Nothing => self.b.module.constants.zero(ir).into(),
            NodeKind::Parts(parts) => {
                let parts: Scalars = parts.into_iter().map(|part| self.read_io(part, vertex)).collect();
                self.b.emit(Op::Construct, ir, &parts)
            }
            NodeKind::IsHelper => {
                let is_helper = Operand::value(Ty::BOOL, self.b.emit(Op::IsHelperInvocation, Type::BOOL, &[]));
                self.cast(is_helper, ty, span)
            }
            NodeKind::Variable { global, is_arrayed, first } => {
                let pointer = self.io_pointer(global, vertex.filter(|_| is_arrayed));
                let mut value = self.b.load(pointer);
                if self.settings.has_dx_position_w
                    && self.b.module.globals[global].io.builtin == Some(Builtin::FragCoord)
                {
                    let operands = [self.b.filled(Type::F32, 1), self.b.extract(value, 3)];
                    let reciprocal = self.b.emit(Op::Div, Type::F32, &operands);
                    value = self.b.emit_with(Op::Insert, Type::F32.with_size(4), &[value, reciprocal], 3);
                }
                let mut scalars = Scalars::new();
                match self.b.type_of(value) {
                    stored if stored == ir => return value,
                    stored
                        if stored.is_numeric()
                            && !stored.is_matrix()
                            && let Some(scalar) = ir.component() =>
                    {
                        let lanes = self.b.swizzle(value, (0..ir.lanes()).collect());
                        return self.b.convert(lanes, scalar);
                    }
                    _ => self.scalars_of(value, &mut scalars),
                }
                self.rebuild(ir, &mut scalars.into_iter().skip(first as usize))
            }
        }
    }

    pub(crate) fn write_io(&mut self, node: NodeId, vertex: Option<Value>, value: Value) {
        match self.entries.nodes[node].kind.clone() {
            NodeKind::Nothing | NodeKind::IsHelper => {}
            NodeKind::Parts(parts) => parts.into_iter().zip(0..).for_each(|(part, index)| {
                let value = self.b.extract(value, index);
                self.write_io(part, vertex, value);
            }),
            NodeKind::Variable { global, is_arrayed, first } => {
                let pointer = self.io_pointer(global, vertex.filter(|_| is_arrayed));
                let (stored, mut scalars) = (self.b.type_of(pointer).pointee(), Scalars::new());
                if stored == self.b.type_of(value) {
                    self.b.store(pointer, value);
                    return;
                }
                self.scalars_of(value, &mut scalars);
                let is_shared = self.b.module.globals[global].io.builtin.is_some() && !stored.is_numeric();
                if !is_shared {
                    let converted = self.rebuild(stored, &mut scalars.into_iter());
                    self.b.store(pointer, converted);
                    return;
                }
                for (scalar, index) in scalars.into_iter().zip(first..) {
                    let index = self.b.u32(index);
                    let element = self.element_pointer(pointer, index);
                    let scalar = self.rebuild(self.b.type_of(element).pointee(), &mut [scalar].into_iter());
                    self.b.store(element, scalar);
                }
            }
        }
    }

    fn scalars_of(&mut self, value: Value, scalars: &mut Scalars) {
        let Some(count) = self.b.module.types.part_count(self.b.type_of(value)) else { return scalars.push(value) };
        for index in 0..count {
            let part = self.b.extract(value, index);
            self.scalars_of(part, scalars);
        }
    }

    /// A value from scalars of any kind, with zeros once they run out.
    fn rebuild(&mut self, ty: Type, scalars: &mut impl Iterator<Item = Value>) -> Value {
        let Some(count) = self.b.module.types.part_count(ty) else {
            return scalars
                .next()
                .zip(ty.component())
                .map_or(self.b.filled(ty, 0), |(value, scalar)| self.b.convert(value, scalar));
        };
        let part = self.b.module.types.part(ty, 0).unwrap_or(Type::ERROR);
        let parts: Scalars = (0..count).map(|_| self.rebuild(part, scalars)).collect();
        self.b.emit(Op::Construct, ty, &parts)
    }
}
