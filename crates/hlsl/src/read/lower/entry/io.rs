//! What a parameter or result means as stage input or output: a tree in the shape of its type, with a variable at each
//! leaf. The struct itself is not touched, so it stays what it is everywhere else.

use rustc_hash::FxHashMap;
use shadewright_base::{Diagnostic, List, Span, Symbol, define_id};
use shadewright_front::syntax::{Attribute, Name};
use shadewright_ir::{Builtin, EntryPoint, Global, GlobalId, Io, IoFlags, Space, Stage, Type};

use super::semantics::{self, Meaning};
use crate::read::lower::Lowering;
use crate::read::lower::types::{Base, Field, Ty};
use crate::read::syntax::Annotation;
use crate::read::words::{Modifiers, stage_name};

define_id!(pub(crate) NodeId);

/// More locations than any device has.
const LOCATIONS: u64 = 4096;

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) ty: Ty,
    pub(super) kind: NodeKind,
}

#[derive(Clone, Debug)]
pub(super) enum NodeKind {
    /// The members of a struct, or the elements of an array of structs.
    Parts(Vec<NodeId>),
    /// `first` is where it starts in an array of floats that it shares.
    Variable {
        global: GlobalId,
        is_arrayed: bool,
        first: u32,
    },
    IsHelper,
    /// It is in error, or means nothing to this stage.
    Nothing,
}

/// The interface of an entry point, as it grows.
#[derive(Debug)]
pub(super) struct Interface {
    pub(super) point: EntryPoint,
    pub(super) semantics: FxHashMap<(Space, bool, String, u32), Span>,
    /// The clip and cull distances with their indices, which share one variable for each kind and direction.
    pub(super) distances: Vec<(GlobalId, u32, NodeId)>,
}

impl Interface {
    pub(super) fn new(point: EntryPoint) -> Self {
        Self { point, semantics: FxHashMap::default(), distances: Vec::new() }
    }
}

/// What holds for all of a parameter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Port {
    pub(super) space: Space,
    /// The number of vertices or primitives, if each has a value.
    pub(super) count: Option<u32>,
    pub(super) flags: IoFlags,
    pub(super) stream: Option<u32>,
}

impl Port {
    pub(super) fn new(space: Space) -> Self {
        Self { space, count: None, flags: IoFlags::empty(), stream: None }
    }
}

/// A parameter, result or member.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub(super) name: Name,
    pub(super) ty: Ty,
    pub(super) modifiers: Modifiers,
    pub(super) attributes: List<Attribute>,
    pub(super) annotations: List<Annotation>,
}

/// The next semantic and location, which a struct's own hand on to its members in turn.
#[derive(Clone, Debug, Default)]
struct Next {
    semantic: Option<(String, u32, Span)>,
    location: Option<u32>,
    /// What an array of structs adds to the indices of its members' own semantics.
    element: u32,
}

impl Lowering<'_> {
    pub(super) fn io_tree(&mut self, interface: &mut Interface, port: Port, item: Item) -> NodeId {
        if self.types.facts(item.ty).components > LOCATIONS * 4 {
            self.fail(item.name.span, format!("this takes more than the limit of {LOCATIONS} locations"));
            return self.entries.nodes.push(Node { ty: item.ty, kind: NodeKind::Nothing });
        }
        self.io_node(interface, port, item, &mut Next::default())
    }

    fn io_node(&mut self, interface: &mut Interface, port: Port, item: Item, outer: &mut Next) -> NodeId {
        let (unit, mut next) = (self.unit, outer.clone());
        let own = unit.annotations[item.annotations]
            .iter()
            .find_map(|it| if let Annotation::Semantic(name) = it { Some(*name) } else { None });
        if let Some(name) = own.filter(|_| outer.semantic.is_none()) {
            let (text, index) = semantics::split(self.text(name.symbol));
            let rows = if outer.element == 0 { 0 } else { self.rows(item.ty) };
            next.semantic =
                Some((text.to_owned(), index.unwrap_or(u32::MAX).saturating_add(outer.element * rows), name.span));
        }
        next.location = self
            .attribute_number(item.attributes, "vk::location")
            .filter(|_| outer.location.is_none() || outer.element == 0)
            .or(outer.location);
        let kind = match (item.ty, self.types.array(item.ty)) {
            _ if self.types.facts(item.ty).components == 0 || !self.may_go_on() => NodeKind::Nothing,
            (Ty::Struct(id), _) => {
                let whole = self.ir(item.ty);
                interface.point.io_structs.extend(self.b.module.types.as_struct(whole).map(|id| (port.space, id)));
                let fields = self.types.records[id].fields.clone();
                let member = |field: Field| {
                    if field.bits.is_some() {
                        self.fail(field.name.span, "a bit-field cannot pass between stages");
                    }
                    let own = field.modifiers.intersects(Modifiers::INTERPOLATION);
                    let modifiers =
                        field.modifiers | if own { item.modifiers - Modifiers::INTERPOLATION } else { item.modifiers };
                    let item = Item {
                        name: field.name,
                        ty: field.ty,
                        modifiers,
                        attributes: field.attributes,
                        annotations: field.annotations,
                    };
                    self.io_node(interface, port, item, &mut next)
                };
                NodeKind::Parts(fields.into_iter().map(member).collect())
            }
            (_, Some(array)) if matches!(self.types.innermost(item.ty), Ty::Struct(_)) => {
                let (length, inner) = (
                    array.length.unwrap_or(0),
                    Item { ty: array.element, attributes: List::EMPTY, annotations: List::EMPTY, ..item },
                );
                let element = |index| {
                    next.element = outer.element * length + index;
                    self.io_node(interface, port, inner, &mut next)
                };
                NodeKind::Parts((0..length).map(element).collect())
            }
            _ => self.io_leaf(interface, port, item, &mut next).unwrap_or(NodeKind::Nothing),
        };
        (outer.semantic, outer.location) =
            (outer.semantic.take().and(next.semantic), outer.location.and(next.location));
        self.entries.nodes.push(Node { ty: item.ty, kind })
    }

    /// How many semantic indices, and locations, a type takes.
    fn rows(&self, ty: Ty) -> u32 {
        match (ty, self.types.array(ty)) {
            (_, Some(array)) => array.length.unwrap_or(1) * self.rows(array.element),
            (Ty::Struct(id), _) => self.types.records[id].fields.iter().map(|field| self.rows(field.ty)).sum(),
            _ => ty.num().map_or(1, |num| num.ir().columns()),
        }
    }

    fn io_leaf(&mut self, interface: &mut Interface, port: Port, item: Item, next: &mut Next) -> Option<NodeKind> {
        let (stage, is_input, name) = (interface.point.stage, port.space == Space::Input, item.name);
        let Some(num) = self.types.arithmetic(self.types.innermost(item.ty)) else {
            if item.ty != Ty::Error {
                self.fail(name.span, format!("`{}` cannot pass between stages", self.type_name(item.ty)));
            }
            return None;
        };
        let (rows, named) =
            (self.rows(item.ty), self.attribute_choice(item.attributes, "vk::builtin", &semantics::NAMED_BUILTINS));
        let location = next.location;
        next.location = location.map(|location| {
            location.saturating_add(rows * if num.base.scalar().bits() == 64 && num.ir().rows() > 2 { 2 } else { 1 })
        });
        let (text, index, span) = match (&mut next.semantic, named) {
            (Some((text, index, span)), _) => {
                (text.clone(), std::mem::replace(index, index.saturating_add(rows)), *span)
            }
            (None, Some(builtin)) => (builtin.name().to_owned(), 0, name.span),
            (None, None) => {
                let error = Diagnostic::error(name.span, format!("`{}` needs a semantic", self.text(name.symbol)));
                self.report(error.help("all that an entry point takes or gives has one, such as `: TEXCOORD0`"));
                return None;
            }
        };
        let is_patch = port.flags.contains(IoFlags::PATCH);
        if let Some(first) = interface.semantics.insert((port.space, is_patch, text.to_ascii_uppercase(), index), span)
        {
            let error = Diagnostic::error(span, format!("the semantic `{text}{index}` is used twice"));
            self.report(if first == span { error } else { error.label(first, "first used here") });
            return None;
        }
        let mut io = Io {
            location,
            stream: port.stream,
            flags: self.interpolation(item, stage, is_input, num.base),
            ..Io::default()
        };
        io.semantic = Some(self.intern(&format!("{text}{index}")));
        let meaning = match named {
            Some(_) if location.is_some() => return self.refuse(name.span, "a built-in has no location"),
            Some(builtin) => semantics::named_meaning(builtin, stage, is_input),
            None => semantics::meaning(&text, stage, is_input, is_patch),
        };
        let builtin = match meaning {
            Meaning::Plain | Meaning::Target => {
                io.location = location.or((meaning == Meaning::Target).then_some(index));
                io.index = self.blend_index(item, stage, is_input, io.location);
                io.flags |= port.flags;
                if port.count.is_none() && is_input && matches!(stage, Stage::TessControl | Stage::Geometry) {
                    return self.refuse(name.span, "this input must be given for each vertex");
                }
                let ty = self.stored_io(item.ty);
                return Some(self.io_variable(interface, port, item, ty, io));
            }
            Meaning::Builtin(Builtin::PointSize) if stage == Stage::Fragment => return None,
            Meaning::Builtin(Builtin::HelperInvocation) => return Some(NodeKind::IsHelper),
            Meaning::Builtin(Builtin::BaryCoord) if io.flags.contains(IoFlags::NO_PERSPECTIVE) => {
                Builtin::BaryCoordNoPerspective
            }
            Meaning::Builtin(Builtin::InstanceIndex) if self.settings.has_dx_instance_id => Builtin::InstanceNumber,
            Meaning::Builtin(builtin) => builtin,
            Meaning::Depth(modes) => {
                interface.point.modes |= modes;
                Builtin::FragDepth
            }
            Meaning::Misplaced => {
                let what = named.map_or(format!("`{text}`"), |_| "this built-in".into());
                return self
                    .refuse(span, format!("{what} is not an {} of {} shaders", port.space.name(), stage_name(stage)));
            }
            Meaning::Unknown => return self.refuse(span, format!("`{text}` is not a system value")),
        };
        self.system_value(
            interface,
            port,
            item,
            Io { builtin: Some(builtin), location: None, ..io },
            (&text, index, span),
        )
    }

    pub(super) fn io_variable(
        &mut self,
        interface: &mut Interface,
        port: Port,
        item: Item,
        ty: Type,
        io: Io,
    ) -> NodeKind {
        let ty = if port.count.is_some() { self.ir_array(port.count, |_| ty) } else { ty };
        let name = self.io_name(port.space, io, item.name.symbol);
        let flags = if io.builtin.is_none() { self.precision(item.ty) } else { Default::default() };
        let global =
            self.b.module.globals.push(Global { io, flags, ..Global::new(name, item.name.span, ty, port.space) });
        interface.point.variables.push(global);
        NodeKind::Variable { global, is_arrayed: port.count.is_some(), first: 0 }
    }

    /// DXC's name, by which hosts look for a semantic.
    fn io_name(&mut self, space: Space, io: Io, own: Symbol) -> Option<Symbol> {
        let Some(semantic) = io.semantic.filter(|_| io.builtin.is_none()) else { return Some(own) };
        Some(self.intern(&format!("{}.var.{}", if space == Space::Input { "in" } else { "out" }, self.text(semantic))))
    }

    /// No `bool` passes between stages.
    fn stored_io(&mut self, ty: Ty) -> Type {
        match (ty, self.types.array(ty)) {
            (_, Some(array)) => self.ir_array(array.length, |this| this.stored_io(array.element)),
            (Ty::Num(num), _) if num.base == Base::Bool => num.with(Base::U32).ir(),
            _ => self.ir(ty),
        }
    }

    fn interpolation(&mut self, item: Item, stage: Stage, is_input: bool, base: Base) -> IoFlags {
        let pairs = [
            (Modifiers::NOINTERPOLATION, IoFlags::FLAT),
            (Modifiers::NOPERSPECTIVE, IoFlags::NO_PERSPECTIVE),
            (Modifiers::CENTROID, IoFlags::CENTROID),
            (Modifiers::SAMPLE, IoFlags::SAMPLE),
        ];
        let mut flags: IoFlags =
            pairs.into_iter().filter(|pair| item.modifiers.contains(pair.0)).map(|pair| pair.1).collect();
        flags.set(IoFlags::CENTROID, flags.contains(IoFlags::CENTROID) && !flags.contains(IoFlags::SAMPLE));
        let is_smooth = item.modifiers.intersects(Modifiers::INTERPOLATION - Modifiers::NOINTERPOLATION);
        let is_exact = !base.is_float() || base == Base::F64;
        if is_smooth && (flags.contains(IoFlags::FLAT) || is_exact && stage == Stage::Fragment && is_input) {
            self.fail(item.name.span, "this is not interpolated, so it cannot say how it is");
        }
        match (stage, is_input) {
            (Stage::Vertex, true) | (Stage::Fragment, false) => IoFlags::empty(),
            (Stage::Fragment, true) if is_exact => IoFlags::FLAT,
            _ => flags,
        }
    }

    fn blend_index(&mut self, item: Item, stage: Stage, is_input: bool, location: Option<u32>) -> Option<u32> {
        match self.attribute_number(item.attributes, "vk::index")? {
            _ if stage != Stage::Fragment || is_input => {
                self.refuse(item.name.span, "`vk::index` is only for a pixel shader's outputs")
            }
            index @ 0..=1 if location == Some(0) => Some(index),
            _ => self.refuse(item.name.span, "dual-source blending has the indices 0 and 1, at location 0"),
        }
    }
}
