//! Reads the module-level items other than code.

use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::limits;

use super::items::Meaning;
use super::{Failed, Parsed, Parser};
use crate::text::attributes;
use crate::text::lexer::{GLOBAL, Kind, LAYOUT, Token};
use crate::{
    EntryPoint, FunctionId, GlobalId, Language, Layout, LayoutId, LayoutShape, Major, Member, MemberLayout, Space,
    Stage, Struct, Type,
};

impl Parser<'_> {
    pub(super) fn language(&mut self) -> Parsed {
        let span = self.span(self.peek());
        let language = match self.keyword("a language", &["glsl", "essl", "hlsl", "spirv", "wgsl"], |word| word)? {
            "glsl" => Language::Glsl(self.count()?),
            "essl" => Language::Essl(self.count()?),
            "hlsl" => Language::Hlsl(self.count()?),
            "spirv" => Language::Spirv { source: self.count()?, version: self.count()? },
            _ => Language::Wgsl,
        };
        match std::mem::replace(&mut self.module.language, language) {
            Language::Unknown => Ok(()),
            _ => self.fail(span, "the language is stated twice"),
        }
    }

    pub(super) fn api(&mut self) -> Parsed {
        self.keyword("an API", &["opengl"], |word| word)?;
        self.module.api_is_opengl = true;
        Ok(())
    }

    pub(super) fn memory_model(&mut self) -> Parsed {
        self.keyword("a memory model", &["vulkan"], |word| word)?;
        self.module.vulkan_memory_model = true;
        Ok(())
    }

    pub(super) fn source(&mut self) -> Parsed {
        let (span, next) = (self.span(self.peek()), self.carried_sources());
        if self.count()? as usize != next {
            return self.fail(span, format!("sources are numbered in order, so this one is {next}"));
        }
        let (path, text) = (self.string()?, self.string()?);
        let mut traits = attributes::SourceTraits::default();
        self.attributes(attributes::of_source(&mut traits))?;
        let marks = traits.lines;
        if !marks.is_sorted_by_key(|mark| mark.offset) || marks.iter().any(|mark| mark.offset as usize > text.len()) {
            return self.fail(span, "the offsets of `lines` must be in order, and in the source");
        }
        if self.at < self.end {
            return self.expected("the end of the line");
        }
        let Some(file) = self.module.sources.add_file(path, text.into(), traits.included_at) else {
            return self.fail(span, "there is too much source text");
        };
        let added = &mut self.module.sources.files[file];
        (added.has_byte_order_mark, added.is_stand_in) = (traits.has_byte_order_mark, traits.is_stand_in);
        marks.iter().for_each(|mark| self.module.sources.renumber(file, mark.offset, mark.line, mark.path.as_deref()));
        Ok(())
    }

    /// How many sources have been read from the text, which itself comes after them.
    pub(super) fn carried_sources(&self) -> usize {
        self.module.sources.files.len() - usize::from(self.base != 0)
    }

    pub(super) fn structure(&mut self, label: Token, definition: Option<DefinitionId>) -> Parsed<Type> {
        let mut structure = Struct { name: self.name_in(label)?, span: self.span(label), ..Struct::default() };
        self.attributes(attributes::of_struct(&mut structure))?;
        self.expect(b'{')?;
        let mut outcome = Ok(());
        while self.at < self.end && !self.is_at(b'}') {
            let start = self.at;
            match self.member(definition) {
                Ok(member) => structure.members.push(member),
                Err(failed) => {
                    outcome = Err(failed);
                    self.skip_line(start);
                }
            }
        }
        outcome.and_then(|()| self.expect(b'}'))?;
        if structure.members.len() > limits::MEMBERS {
            return self.fail(self.span(label), format!("a struct has at most {} members", limits::MEMBERS));
        }
        let ty = self.module.types.add_struct(structure);
        self.within_depth(ty, label)
    }

    fn member(&mut self, parent: Option<DefinitionId>) -> Parsed<Member> {
        if !matches!(self.peek().kind, Kind::Word | Kind::String) && self.spelling(self.peek()).parse::<u32>().is_err()
        {
            return self.expected("a member's name");
        }
        let label = self.bump();
        self.expect(b':')?;
        let first = self.peek();
        let mut member = Member::new(self.name_in(label)?, self.span(label), self.plain_type()?);
        let definition = self.define(label, DefinitionKind::Member, parent, self.since(first));
        self.set_scope(definition, self.span(label));
        self.attributes(attributes::of_member(&mut member))?;
        if !self.eat(b',') {
            self.end_line()?;
        }
        Ok(member)
    }

    pub(super) fn reference(&mut self, ty: Type) -> Parsed {
        let id = self.module.types.as_reference(ty).ok_or(Failed)?;
        let mut reference = self.module.types.references[id].clone();
        self.take(Kind::Arrow, "`->`")?;
        reference.pointee = self.plain_type()?;
        self.attributes(attributes::of_reference(&mut reference))?;
        self.module.types.references[id] = reference;
        Ok(())
    }

    pub(super) fn layout(&mut self) -> Parsed<LayoutId> {
        self.expect(b'=')?;
        let span = self.span(self.peek());
        let shape = self.layout_shape()?;
        let depth_of = |layout| self.layout_depths[layout] + 1;
        let depth = match &shape {
            LayoutShape::Plain | LayoutShape::Matrix { .. } => 0,
            LayoutShape::Array { element, .. } => depth_of(element),
            LayoutShape::Struct(members) => members.iter().map(|member| depth_of(&member.layout)).max().unwrap_or(0),
        };
        if depth > limits::TYPE_DEPTH {
            return self.fail(span, format!("layouts are nested more than {} deep", limits::TYPE_DEPTH));
        }
        let (mut size, mut padded_size, mut align) = (0, None, 1);
        self.attributes(attributes::of_layout(&mut size, &mut padded_size, &mut align))?;
        let id = self.module.layouts.intern(Layout { size, padded_size: padded_size.unwrap_or(size), align, shape });
        self.layout_depths.insert(id, depth);
        Ok(id)
    }

    fn layout_shape(&mut self) -> Parsed<LayoutShape> {
        let word = self.keyword("a kind of layout", &["plain", "matrix", "array", "struct"], |word| word)?;
        match word {
            "plain" => return Ok(LayoutShape::Plain),
            "struct" => return self.tuple(Self::member_layout).map(LayoutShape::Struct),
            _ => self.expect(b'(')?,
        }
        let stride = self.count()?;
        self.expect(b',')?;
        let shape = match word {
            "array" => LayoutShape::Array { stride, element: self.layout_label()? },
            _ => LayoutShape::Matrix { stride, major: self.keyword("an order", Major::ALL, Major::name)? },
        };
        self.expect(b')').map(|()| shape)
    }

    fn member_layout(&mut self) -> Parsed<MemberLayout> {
        let offset = self.count()?;
        self.expect(b':')?;
        Ok(MemberLayout { offset, layout: self.layout_label()? })
    }

    pub(super) fn layout_label(&mut self) -> Parsed<LayoutId> {
        if let (_, Meaning::Layout(id)) = self.resolve(LAYOUT, "a layout")? { Ok(id) } else { Err(Failed) }
    }

    pub(super) fn global_label(&mut self) -> Parsed<GlobalId> {
        match self.resolve(GLOBAL, "a global")? {
            (_, Meaning::Global(id)) => Ok(id),
            (label, _) => self.fail(self.span(label), "expected a global, found a function"),
        }
    }

    pub(super) fn function_label(&mut self) -> Parsed<FunctionId> {
        match self.resolve(GLOBAL, "a function")? {
            (_, Meaning::Function(id)) => Ok(id),
            (label, _) => self.fail(self.span(label), "expected a function, found a global"),
        }
    }

    pub(super) fn global(&mut self, id: GlobalId) -> Parsed {
        let mut global = self.module.globals[id].clone();
        self.expect(b':')?;
        global.space = self.keyword("an address space", Space::ALL, Space::name)?;
        global.ty = self.plain_type()?;
        if self.eat(b'=') {
            global.initializer = Some(self.value()?);
        }
        self.attributes(attributes::of_global(&mut global))?;
        self.module.globals[id] = global;
        Ok(())
    }

    pub(super) fn setup(&mut self) -> Parsed {
        let (span, function) = (self.span(self.peek()), self.function_label()?);
        match self.module.setup.replace(function) {
            None => Ok(()),
            Some(_) => self.fail(span, "a module has only one setup function"),
        }
    }

    pub(super) fn entry(&mut self) -> Parsed {
        let stage = self.keyword("a stage", Stage::ALL, Stage::name)?;
        let (span, name) = (self.span(self.peek()), self.symbol()?);
        self.expect(b'=')?;
        let mut entry = EntryPoint::new(name, span, stage, self.function_label()?);
        self.attributes(attributes::of_entry(&mut entry))?;
        self.module.entry_points.push(entry);
        Ok(())
    }
}
