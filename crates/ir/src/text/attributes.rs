//! What may stand in square brackets after each kind of thing. The printer and the parser both work from these lists,
//! and each list names every field of its struct, so that a new field cannot be forgotten.

use shadewright_base::{Span, Symbol};
use smallvec::{SmallVec, smallvec};

use crate::{
    Builtin, EntryPoint, FeedbackStride, Flags, Format, Function, Global, GlobalId, Hint, Image, ImageOperands, Io,
    IoFlags, LayoutId, Major, Member, Memory, Modes, Packing, Param, Passing, Primitive, Reference, Struct, Value,
};

/// A place that an attribute fills. An attribute is left out while the place holds its default.
pub(super) enum Field<'a> {
    /// Bare words, or one word after a key.
    Words(&'a mut dyn Words),
    Switch(&'a mut bool),
    Number(&'a mut Option<u32>),
    /// A number that is always written.
    Count(&'a mut u32),
    Layout(&'a mut Option<LayoutId>),
    Size(&'a mut Option<[Value; 3]>),
    Globals(&'a mut Vec<GlobalId>),
    Strides(&'a mut Vec<FeedbackStride>),
    Hints(&'a mut Vec<(Hint, u32)>),
    Lines(&'a mut Vec<LineMark>),
    Span(&'a mut Span),
    Text(&'a mut Option<Symbol>),
}

/// Fields with their keys. The key is empty where the words are the field's own.
pub(super) type Fields<'a> = SmallVec<[(&'static str, Field<'a>); 4]>;

/// The effect of a `#line`.
pub(super) struct LineMark {
    pub offset: u32,
    pub line: u32,
    pub path: Option<String>,
}

/// A set of flags, or a choice of one keyword. Words are written in lower case.
pub(super) trait Words {
    fn present(&self) -> Vec<&'static str>;
    fn possible(&self) -> Vec<&'static str>;
    /// Whether the word is one of its own.
    fn add(&mut self, word: &str) -> bool;
}

macro_rules! flag_words {
    ($($type:ty $(, except $hidden:expr)?;)*) => {$(
        impl Words for $type {
            fn present(&self) -> Vec<&'static str> {
                (*self $(- $hidden)?).iter_names().map(|(name, _)| name).collect()
            }

            fn possible(&self) -> Vec<&'static str> {
                Self::all().present()
            }

            fn add(&mut self, word: &str) -> bool {
                let is_spelt = |name: &str| name.bytes().map(|byte| byte.to_ascii_lowercase()).eq(word.bytes());
                let found = (Self::all() $(- $hidden)?).iter_names().find(|(name, _)| is_spelt(name));
                found.map(|(_, flag)| self.insert(flag)).is_some()
            }
        }
    )*};
}

flag_words! { Flags, except Flags::PRELUDE; Memory; IoFlags; Modes; ImageOperands; }

macro_rules! choice_words {
    ($($type:ident),*) => {$(
        impl Words for Option<$type> {
            fn present(&self) -> Vec<&'static str> {
                self.iter().map(|choice| choice.name()).collect()
            }

            fn possible(&self) -> Vec<&'static str> {
                $type::ALL.iter().map(|choice| choice.name()).collect()
            }

            fn add(&mut self, word: &str) -> bool {
                $type::from_name(word).map(|choice| *self = Some(choice)).is_some()
            }
        }
    )*};
}

choice_words!(Builtin, Format, Major, Packing, Primitive);

impl Words for Passing {
    fn present(&self) -> Vec<&'static str> {
        if *self == Passing::Value { Vec::new() } else { vec![self.name()] }
    }

    fn possible(&self) -> Vec<&'static str> {
        Passing::ALL.iter().map(|passing| passing.name()).collect()
    }

    fn add(&mut self, word: &str) -> bool {
        Passing::from_name(word).map(|passing| *self = passing).is_some()
    }
}

fn words(set: &mut dyn Words) -> (&'static str, Field<'_>) {
    ("", Field::Words(set))
}

pub(super) fn at(span: &mut Span) -> (&'static str, Field<'_>) {
    ("at", Field::Span(span))
}

fn of_io(io: &mut Io) -> [(&'static str, Field<'_>); 10] {
    let Io {
        builtin,
        semantic,
        flags,
        location,
        component,
        index,
        stream,
        feedback_buffer,
        feedback_offset,
        feedback_stride,
    } = io;
    [
        ("builtin", Field::Words(builtin)),
        ("semantic", Field::Text(semantic)),
        ("location", Field::Number(location)),
        ("component", Field::Number(component)),
        ("index", Field::Number(index)),
        words(flags),
        ("stream", Field::Number(stream)),
        ("feedback_buffer", Field::Number(feedback_buffer)),
        ("feedback_offset", Field::Number(feedback_offset)),
        ("feedback_stride", Field::Number(feedback_stride)),
    ]
}

/// What is said of a source beside its path and text.
#[derive(Default)]
pub(super) struct SourceTraits {
    pub has_byte_order_mark: bool,
    pub is_stand_in: bool,
    pub lines: Vec<LineMark>,
    pub included_at: Span,
}

pub(super) fn of_source(source: &mut SourceTraits) -> Fields<'_> {
    let SourceTraits { has_byte_order_mark, is_stand_in, lines, included_at } = source;
    smallvec![
        ("byte_order_mark", Field::Switch(has_byte_order_mark)),
        ("stand_in", Field::Switch(is_stand_in)),
        ("lines", Field::Lines(lines)),
        at(included_at),
    ]
}

pub(super) fn of_image(image: &mut Image) -> Fields<'_> {
    let Image { dim: _, texel: _, arrayed, multisampled, depth, storage, format } = image;
    smallvec![
        ("arrayed", Field::Switch(arrayed)),
        ("multisampled", Field::Switch(multisampled)),
        ("depth", Field::Switch(depth)),
        ("storage", Field::Switch(storage)),
        words(format),
    ]
}

pub(super) fn of_struct(definition: &mut Struct) -> Fields<'_> {
    let Struct { name: _, span, is_block, members: _ } = definition;
    smallvec![("block", Field::Switch(is_block)), at(span)]
}

pub(super) fn of_member(member: &mut Member) -> Fields<'_> {
    let Member { name: _, span, ty: _, flags, memory, io, offset, align, size, major } = member;
    let layout = [
        ("offset", Field::Number(offset)),
        ("align", Field::Number(align)),
        ("size", Field::Number(size)),
        words(major),
    ];
    of_io(io).into_iter().chain(layout).chain([words(flags), words(memory), at(span)]).collect()
}

pub(super) fn of_reference(reference: &mut Reference) -> Fields<'_> {
    let Reference { name: _, span, pointee: _, layout, align, memory } = reference;
    smallvec![("layout", Field::Layout(layout)), ("align", Field::Count(align)), words(memory), at(span)]
}

pub(super) fn of_layout<'a>(size: &'a mut u32, padded_size: &'a mut Option<u32>, align: &'a mut u32) -> Fields<'a> {
    smallvec![("size", Field::Count(size)), ("padded_size", Field::Number(padded_size)), ("align", Field::Count(align))]
}

pub(super) fn of_global(global: &mut Global) -> Fields<'_> {
    let Global {
        name: _,
        span,
        ty: _,
        space: _,
        flags,
        memory,
        initializer: _,
        layout,
        packing,
        set,
        binding,
        offset,
        attachment,
        sampler: crate::SplitSampler { name: sampler_name, set: sampler_set, binding: sampler_binding },
        io,
        ancestry: _,
    } = global;
    let resource = [
        ("set", Field::Number(set)),
        ("binding", Field::Number(binding)),
        ("offset", Field::Number(offset)),
        ("attachment", Field::Number(attachment)),
        ("sampler_name", Field::Text(sampler_name)),
        ("sampler_set", Field::Number(sampler_set)),
        ("sampler_binding", Field::Number(sampler_binding)),
        ("layout", Field::Layout(layout)),
        words(packing),
    ];
    resource.into_iter().chain(of_io(io)).chain([words(flags), words(memory), at(span)]).collect()
}

pub(super) fn of_function(function: &mut Function) -> Fields<'_> {
    let Function { name: _, span, params: _, result: _, flags, body: _ } = function;
    smallvec![words(flags), at(span)]
}

pub(super) fn of_param<'a>(param: &'a mut Param, flags: &'a mut Flags, span: &'a mut Span) -> Fields<'a> {
    let Param { inst: _, passing, memory } = param;
    smallvec![words(passing), words(flags), words(memory), at(span)]
}

pub(super) fn of_inst<'a>(
    hints: Option<&'a mut Vec<(Hint, u32)>>,
    flags: &'a mut Flags,
    span: &'a mut Span,
) -> Fields<'a> {
    hints.map(|hints| ("", Field::Hints(hints))).into_iter().chain([words(flags), at(span)]).collect()
}

pub(super) fn of_entry(entry: &mut EntryPoint) -> Fields<'_> {
    let EntryPoint {
        name: _,
        span,
        stage: _,
        function: _,
        variables,
        modes,
        workgroup_size,
        input_primitive,
        output_primitive,
        output_vertices,
        output_primitives,
        invocations,
        feedback_strides,
        io_structs: _,
        is_linked: _,
    } = entry;
    smallvec![
        ("variables", Field::Globals(variables)),
        words(modes),
        ("workgroup_size", Field::Size(workgroup_size)),
        ("input_primitive", Field::Words(input_primitive)),
        ("output_primitive", Field::Words(output_primitive)),
        ("output_vertices", Field::Number(output_vertices)),
        ("output_primitives", Field::Number(output_primitives)),
        ("invocations", Field::Number(invocations)),
        ("feedback_strides", Field::Strides(feedback_strides)),
        at(span),
    ]
}

pub(super) fn of_image_operands(operands: &mut ImageOperands) -> Fields<'_> {
    smallvec![words(operands)]
}
