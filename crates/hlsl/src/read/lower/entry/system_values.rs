//! The leaves of stage inputs and outputs that are built-in variables, which several leaves may share.

use shadewright_base::{CompactSort, Span};
use shadewright_ir::{Builtin, Io, IoFlags, Scalar, Space, Stage, Type};

use super::io::{Interface, Item, NodeKind, Port};
use super::semantics;
use crate::read::lower::Lowering;
use crate::read::lower::types::Shape;
use crate::read::words::Modifiers;

impl Lowering<'_> {
    /// Keeps of a leaf's qualifiers only those that its built-in can have.
    pub(super) fn system_value(
        &mut self,
        interface: &mut Interface,
        mut port: Port,
        item: Item,
        mut io: Io,
        (text, index, span): (&str, u32, Span),
    ) -> Option<NodeKind> {
        let (builtin, stage, is_input) = (io.builtin?, interface.point.stage, port.space == Space::Input);
        let is_of_vertex =
            matches!(builtin, Builtin::Position | Builtin::PointSize | Builtin::ClipDistance | Builtin::CullDistance);
        if stage == Stage::Mesh && !is_input && is_of_vertex == port.flags.contains(IoFlags::PER_PRIMITIVE) {
            return self.refuse(
                span,
                format!("`{text}` belongs with the {}", if is_of_vertex { "vertices" } else { "primitives" }),
            );
        }
        port.count = port.count.filter(|_| is_of_vertex || stage == Stage::Mesh);
        io.flags &= if matches!(builtin, Builtin::BaryCoord | Builtin::BaryCoordNoPerspective) {
            IoFlags::CENTROID | IoFlags::SAMPLE
        } else {
            IoFlags::empty()
        };
        io.flags.set(
            IoFlags::INVARIANT,
            builtin == Builtin::Position && !is_input && item.modifiers.contains(Modifiers::PRECISE),
        );
        io.flags |= port.flags
            & if matches!(builtin, Builtin::TessLevelOuter | Builtin::TessLevelInner) {
                IoFlags::PATCH
            } else {
                IoFlags::PER_PRIMITIVE
            };
        self.builtin_leaf(interface, port, item, io, index)
    }

    pub(super) fn builtin_leaf(
        &mut self,
        interface: &mut Interface,
        port: Port,
        item: Item,
        io: Io,
        index: u32,
    ) -> Option<NodeKind> {
        let (builtin, num) = (io.builtin?, self.types.arithmetic(self.types.innermost(item.ty))?);
        let (is_distance, components) =
            (matches!(builtin, Builtin::ClipDistance | Builtin::CullDistance), self.types.facts(item.ty).components);
        let (element, length) =
            if is_distance { (Type::F32, Some(components as u32)) } else { semantics::builtin_type(builtin) };
        let is_float = element.component().is_some_and(Scalar::is_float);
        let is_exact = is_distance
            || matches!(
                builtin,
                Builtin::BaseVertex | Builtin::BaseInstance | Builtin::DrawIndex | Builtin::DeviceIndex
            );
        let fits = components <= length.map_or(element.lanes(), |length| length).into()
            && !matches!(num.shape, Shape::Matrix(2.., 2..));
        if !fits || is_exact && num.base.is_float() != is_float {
            return self.refuse(item.name.span, format!("this system value cannot be `{}`", self.type_name(item.ty)));
        }
        let globals = &self.b.module.globals;
        let known = interface
            .point
            .variables
            .iter()
            .find(|&&id| globals[id].io.builtin == Some(builtin) && globals[id].space == port.space);
        let kind = match known {
            Some(&global) => NodeKind::Variable { global, is_arrayed: port.count.is_some(), first: 0 },
            None => {
                let ty = if length.is_some() { self.ir_array(length, |_| element) } else { element };
                self.io_variable(interface, port, item, ty, io)
            }
        };
        if let (true, NodeKind::Variable { global, .. }) = (is_distance, &kind) {
            interface.distances.push((*global, index, self.entries.nodes.next_id()));
        }
        Some(kind)
    }

    /// Lays the distances end to end in order of their indices, and sizes their variables.
    pub(super) fn merge_distances(&mut self, interface: &mut Interface) {
        interface.distances.compact_sort();
        for group in interface.distances.chunk_by(|one, other| one.0 == other.0) {
            let (global, mut total, mut is_per_vertex) = (group[0].0, 0, false);
            for &(_, _, id) in group {
                let node = &mut self.entries.nodes[id];
                if let NodeKind::Variable { first, is_arrayed, .. } = &mut node.kind {
                    (*first, is_per_vertex) = (total, *is_arrayed);
                }
                total += self.types.facts(node.ty).components as u32;
            }
            let (ty, types) = (self.ir_array(Some(total), |_| Type::F32), &mut self.b.module.types);
            let outer = types.as_array(self.b.module.globals[global].ty).filter(|_| is_per_vertex);
            self.b.module.globals[global].ty = outer.map_or(ty, |(_, length)| types.array(ty, length));
        }
    }
}
