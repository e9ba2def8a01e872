//! What each parameter of an entry point is to its stage.

use shadewright_base::List;
use shadewright_front::syntax::Name;
use shadewright_ir::{Builtin, EntryPoint, Global, GlobalId, Io, IoFlags, Primitive, Space, Stage};

use super::io::{Interface, Item, Node, NodeId, NodeKind, Port};
use super::{Callee, Entry};
use crate::read::lower::Lowering;
use crate::read::lower::declare::SignatureId;
use crate::read::lower::names::Entity;
use crate::read::lower::types::{Object, Ty};
use crate::read::words::{Modifiers, stage_name};

#[derive(Clone, Copy, Debug)]
pub(super) enum Use {
    /// The function's body names the variable itself.
    Bound(Entity),
    Plain {
        input: Option<NodeId>,
        output: Option<NodeId>,
    },
    Uniform(Entity, Name),
    /// An array with so many vertices.
    Vertices(NodeId, u32),
    Stream(Ty, u32, NodeId),
    /// What another ray tracing shader hands over.
    Handed(GlobalId),
}

const UNUSED: Use = Use::Plain { input: None, output: None };

impl Lowering<'_> {
    pub(super) fn new_entry(&mut self, id: SignatureId, stage: Stage) -> Entry {
        let (unit, signature) = (self.unit, &self.functions.signatures[id]);
        let (syntax, scope, symbol) = (&unit.functions[signature.syntax], signature.scope, signature.name.symbol);
        let mut point = EntryPoint::new(symbol, unit.last(syntax.path).name.span, stage, self.function_of(id));
        self.within(scope, |this| {
            this.read_modes(&mut point, syntax.attributes);
            let mut interface = Interface::new(point);
            let count = interface.point.output_vertices.filter(|_| stage == Stage::TessControl);
            let main = this.callee(&mut interface, id, Port { count, ..Port::new(Space::Output) }, None);
            this.merge_distances(&mut interface);
            this.check_primitives(&interface.point);
            Entry { interface, main }
        })
    }

    fn check_primitives(&mut self, point: &EntryPoint) {
        let lack = match point.stage {
            _ if self.diagnostics.has_errors() => return,
            Stage::Geometry if point.input_primitive.is_none() => {
                "an array marked `point`, `line`, `triangle`, `lineadj` or `triangleadj`"
            }
            Stage::Geometry if point.output_primitive.is_none() => "a stream",
            Stage::Mesh if point.output_vertices.is_none() => "an array marked `out vertices`",
            Stage::Mesh if point.output_primitives.is_none() => "an array marked `out indices`",
            _ => return,
        };
        self.fail(point.span, format!("{} shaders need as a parameter {lack}", stage_name(point.stage)));
    }

    /// A hull shader's second function.
    pub(super) fn patch_function(&mut self, entry: &mut Entry) -> Option<Callee> {
        let attributes = self.unit.functions[self.functions.signatures[entry.main.signature].syntax].attributes;
        let (name, span) = (entry.interface.point.stage == Stage::TessControl)
            .then(|| self.attribute_string(attributes, "patchconstantfunc"))??;
        let Some(id) = self.function_named(self.text(name)) else {
            return self.refuse(span, format!("there is no function `{}`", self.text(name)));
        };
        entry.interface.semantics.clear();
        let port = Port { flags: IoFlags::PATCH, ..Port::new(Space::Output) };
        let patch = self.within(self.functions.signatures[id].scope, |this| {
            this.callee(&mut entry.interface, id, port, Some(&entry.main))
        });
        self.merge_distances(&mut entry.interface);
        Some(patch)
    }

    /// `main` is the hull shader whose patch function this is.
    fn callee(
        &mut self,
        interface: &mut Interface,
        signature: SignatureId,
        output: Port,
        main: Option<&Callee>,
    ) -> Callee {
        let (unit, mut uses) = (self.unit, Vec::new());
        let (syntax, ty) =
            (&unit.functions[self.functions.signatures[signature].syntax], self.functions.signatures[signature].result);
        let (name, modifiers) = (unit.last(syntax.path).name, unit.types[syntax.result].modifiers);
        let item = Item { name, ty, modifiers, attributes: syntax.attributes, annotations: syntax.annotations };
        let result = match interface.point.stage {
            _ if ty == Ty::Void || ty == Ty::Error => None,
            Stage::Vertex | Stage::TessControl | Stage::TessEvaluation | Stage::Fragment => {
                Some(self.io_tree(interface, output, item))
            }
            stage => self.refuse(name.span, format!("{} shaders return nothing", stage_name(stage))),
        };
        for (position, written) in unit.parameters[syntax.parameters].iter().enumerate() {
            let parameter = self.functions.signatures[signature].parameters[position];
            let name = written.name.unwrap_or(Name { span: unit.types[written.ty].span, ..name });
            let item = Item {
                name,
                ty: parameter.ty,
                modifiers: parameter.modifiers,
                attributes: written.attributes,
                annotations: written.annotations,
            };
            let used = match interface.point.stage {
                _ if item.ty == Ty::Error => Some(Use::Bound(Entity::Error)),
                _ if item.modifiers.contains(Modifiers::UNIFORM) => {
                    Some(Use::Uniform(self.uniform_parameter(name, written, item.ty), name))
                }
                stage if stage.is_ray_tracing() => self.handed(stage, item),
                Stage::Mesh if item.modifiers.intersects(Modifiers::MESH_OUTPUTS | Modifiers::PAYLOAD) => {
                    Some(Use::Bound(self.mesh_parameter(interface, item).unwrap_or(Entity::Error)))
                }
                _ => self.stage_parameter(interface, output, item, &uses, main),
            };
            uses.push(used.unwrap_or(UNUSED));
        }
        Callee { signature, uses, result }
    }

    fn stage_parameter(
        &mut self,
        interface: &mut Interface,
        output: Port,
        item: Item,
        earlier: &[Use],
        main: Option<&Callee>,
    ) -> Option<Use> {
        let (stage, input, span) = (interface.point.stage, Port::new(Space::Input), item.name.span);
        let (element, count) = match (self.types.object(item.ty), self.types.array(item.ty), stage) {
            (Some(Object::Stream(primitive, element)), _, Stage::Geometry) => {
                return self.stream(interface, item, primitive, element, earlier);
            }
            (Some(Object::Patch { is_output, element, count }), _, Stage::TessControl) if let Some(main) = main => {
                let input = main
                    .uses
                    .iter()
                    .find_map(|used| if let Use::Vertices(node, count) = *used { Some((node, count)) } else { None });
                match if is_output { main.result.zip(interface.point.output_vertices) } else { input } {
                    Some((node, most)) if self.entries.nodes[node].ty == element => {
                        return Some(Use::Vertices(node, count.min(most)));
                    }
                    None if !is_output => (element, count),
                    _ => return self.refuse(span, "this patch is not that of the hull shader"),
                }
            }
            (Some(Object::Patch { is_output: false, element, count }), _, Stage::TessControl | Stage::Geometry)
            | (Some(Object::Patch { element, count, .. }), _, Stage::TessEvaluation) => (element, count),
            (_, Some(array), Stage::Geometry) => (array.element, array.length?),
            _ => {
                let flags = if stage == Stage::TessEvaluation { IoFlags::PATCH } else { IoFlags::empty() };
                if item.modifiers.contains(Modifiers::OUT) && (stage.has_workgroups() || stage == Stage::Geometry) {
                    return self.refuse(span, format!("this cannot be an output of {} shaders", stage_name(stage)));
                }
                let [input, output] =
                    [(Modifiers::IN, Port { flags, ..input }), (Modifiers::OUT, output)].map(|(modifier, port)| {
                        item.modifiers.contains(modifier).then(|| self.io_tree(interface, port, item))
                    });
                return Some(Use::Plain { input, output });
            }
        };
        if stage == Stage::Geometry {
            self.input_primitive(&mut interface.point, item, count);
        }
        Some(Use::Vertices(
            self.io_tree(interface, Port { count: Some(count), ..input }, Item { ty: element, ..item }),
            count,
        ))
    }

    fn input_primitive(&mut self, point: &mut EntryPoint, item: Item, count: u32) {
        let primitives = [
            Primitive::Points,
            Primitive::Lines,
            Primitive::Triangles,
            Primitive::LinesAdjacency,
            Primitive::TrianglesAdjacency,
        ];
        for (modifier, primitive) in
            Modifiers::INPUT_PRIMITIVES.iter().zip(primitives).filter(|pair| item.modifiers.contains(pair.0))
        {
            if point.input_primitive.replace(primitive).is_some_and(|earlier| earlier != primitive) {
                self.fail(item.name.span, "a geometry shader takes only one kind of primitive");
            } else if count != primitive.vertices() {
                self.fail(
                    item.name.span,
                    format!("a `{}` has {} vertices, not {count}", modifier.word(), primitive.vertices()),
                );
            }
        }
    }

    fn stream(
        &mut self,
        interface: &mut Interface,
        item: Item,
        primitive: Primitive,
        element: Ty,
        earlier: &[Use],
    ) -> Option<Use> {
        let number = earlier.iter().filter(|used| matches!(used, Use::Stream(..))).count() as u32;
        if interface
            .point
            .output_primitive
            .replace(primitive)
            .is_some_and(|first| first != Primitive::Points || primitive != first)
        {
            return self.refuse(item.name.span, "only streams of points can be several");
        }
        interface.semantics.retain(|key, _| key.0 == Space::Input);
        let port = Port { stream: (number > 0).then_some(number), ..Port::new(Space::Output) };
        Some(Use::Stream(item.ty, number, self.io_tree(interface, port, Item { ty: element, ..item })))
    }

    fn handed(&mut self, stage: Stage, item: Item) -> Option<Use> {
        let space = match (stage, item.modifiers.contains(Modifiers::OUT)) {
            (Stage::AnyHit | Stage::ClosestHit | Stage::Miss, true) => Space::IncomingRayPayload,
            (Stage::AnyHit | Stage::ClosestHit, false) => Space::HitAttribute,
            (Stage::Callable, true) => Space::IncomingCallableData,
            _ => return self.refuse(item.name.span, format!("{} shaders take no such parameter", stage_name(stage))),
        };
        Some(Use::Handed(self.handed_global(item, space)?))
    }

    fn handed_global(&mut self, item: Item, space: Space) -> Option<GlobalId> {
        let ty = self.data_type(item.ty, item.name).map(|ty| self.ir(ty))?;
        Some(self.b.module.globals.push(Global::new(Some(item.name.symbol), item.name.span, ty, space)))
    }

    fn mesh_parameter(&mut self, interface: &mut Interface, item: Item) -> Option<Entity> {
        let (kind, span) = (item.modifiers & Modifiers::MESH_OUTPUTS, item.name.span);
        if kind.is_empty() {
            return Some(Entity::Variable {
                ty: item.ty,
                pointer: self.handed_global(item, Space::TaskPayload)?.into(),
                is_const: true,
            });
        }
        let array = self
            .types
            .array(item.ty)
            .filter(|array| self.types.array(array.element).is_none() && !item.modifiers.contains(Modifiers::IN));
        let Some(array) = array else {
            return self.refuse(span, format!("`{}` marks an `out` array of one dimension", kind.word()));
        };
        let stated = if kind == Modifiers::VERTICES {
            &mut interface.point.output_vertices
        } else {
            &mut interface.point.output_primitives
        };
        if stated.replace(array.length?).is_some_and(|earlier| Some(earlier) != array.length) {
            return self.refuse(span, "the indices and the primitives must be as many");
        }
        let flags = if kind == Modifiers::PRIMITIVES { IoFlags::PER_PRIMITIVE } else { IoFlags::empty() };
        let (port, element) =
            (Port { count: array.length, flags, ..Port::new(Space::Output) }, Item { ty: array.element, ..item });
        if kind != Modifiers::INDICES {
            return Some(Entity::MeshOutput(item.ty, self.io_tree(interface, port, element)));
        }
        let corners = interface.point.output_primitive?.vertices();
        if !array.element.num().is_some_and(|num| num.base.is_integer() && num.lanes() == corners) {
            return self.refuse(
                span,
                format!("each primitive has {corners} indices, so they cannot be `{}`", self.type_name(array.element)),
            );
        }
        let builtin =
            [Builtin::PrimitivePointIndices, Builtin::PrimitiveLineIndices, Builtin::PrimitiveTriangleIndices]
                [corners as usize - 1];
        let element = Item { attributes: List::EMPTY, ..element };
        let kind = self
            .builtin_leaf(interface, port, element, Io { builtin: Some(builtin), ..Io::default() }, 0)
            .unwrap_or(NodeKind::Nothing);
        Some(Entity::MeshOutput(item.ty, self.entries.nodes.push(Node { ty: array.element, kind })))
    }
}
