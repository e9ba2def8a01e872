//! Prints a module: here its declarations, and in the submodules its code and its terms.

mod code;
mod labels;
mod terms;

use std::fmt::{Display, Write};

use shadewright_base::{File, FileId, IdVec};

use super::attributes::{self, LineMark};
use super::lexer::{Lexer, quote};
use super::{MAGIC, VERSION};
use crate::{EntryPoint, GlobalId, Language, LayoutId, LayoutShape, Module, ReferenceId, StructId, Type};
use labels::Labels;

#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// Whether to write the source files, and the place in them of each instruction and declaration.
    pub locations: bool,
}

/// The text form of a module, which [`parse`](super::parse) reads back.
pub fn print(module: &Module, options: &PrintOptions) -> String {
    let labels = Labels::new(module);
    let mut printer = Printer::new(module, &labels);
    printer.header();
    if options.locations {
        printer.sources();
    }
    for &id in &labels.struct_order {
        printer.section([id], Printer::structure);
    }
    printer.section(module.types.references.ids(), Printer::reference);
    printer.section(labels.layouts.order.iter().copied(), Printer::layout);
    printer.section(labels.constants.order.iter().copied(), Printer::shared_constant);
    printer.section(module.prelude().iter().copied(), Printer::inst);
    printer.section(module.globals.ids(), Printer::global);
    for id in module.functions.ids() {
        printer.section([id], Printer::function);
    }
    printer.section(module.setup, |printer, id| printer.put("setup ").label('@', labels.functions.get(id)));
    printer.section(&module.entry_points, Printer::entry);
    printer.out
}

/// A type as a message shows it.
pub(crate) fn type_name(module: &Module, ty: Type) -> String {
    let labels = Labels::default();
    let mut printer = Printer::new(module, &labels);
    printer.ty(ty);
    printer.out
}

struct Printer<'m> {
    module: &'m Module,
    labels: &'m Labels,
    /// The number of each source that was printed. Empty without locations.
    files: IdVec<FileId, Option<usize>>,
    out: String,
}

impl<'m> Printer<'m> {
    fn new(module: &'m Module, labels: &'m Labels) -> Self {
        Self { module, labels, files: IdVec::default(), out: String::new() }
    }

    fn put(&mut self, text: impl Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{text}");
        self
    }

    fn string(&mut self, text: &str) -> &mut Self {
        quote(text, &mut self.out);
        self
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            each(self.put(if index == 0 { "" } else { ", " }), item);
        }
        self
    }

    /// A line for each item, after an empty one.
    fn section<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T) -> &mut Self) {
        for (index, item) in items.into_iter().enumerate() {
            each(self.put(if index == 0 { "\n" } else { "" }), item).put('\n');
        }
    }

    fn header(&mut self) {
        self.put(format_args!("{MAGIC} {VERSION}\n"));
        match self.module.language {
            Language::Unknown => self.put(""),
            Language::Glsl(version) => self.put(format_args!("language glsl {version}\n")),
            Language::Essl(version) => self.put(format_args!("language essl {version}\n")),
            Language::Hlsl(year) => self.put(format_args!("language hlsl {year}\n")),
            Language::Spirv { source, version } => self.put(format_args!("language spirv {source} {version}\n")),
            Language::Wgsl => self.put("language wgsl\n"),
        };
        if self.module.api_is_opengl {
            self.put("api opengl\n");
        }
        if self.module.vulkan_memory_model {
            self.put("memory_model vulkan\n");
        }
    }

    fn sources(&mut self) {
        let files = &self.module.sources.files;
        // Text that carried sources comes after them. Printing it too would nest one more copy with each round trip.
        let is_carrier = |file: &File| {
            let first = Lexer::new(&file.text).next();
            first.is_some_and(|token| &file.text[token.start as usize..token.end as usize] == MAGIC)
        };
        let count = files.len() - usize::from(files.len() > 1 && files.last().is_some_and(is_carrier));
        for number in 0..files.len() {
            self.files.push((number < count).then_some(number));
        }
        self.section(files.iter().take(count).enumerate(), |printer, (number, file)| {
            printer.put(format_args!("source {number} ")).string(&file.path).put(' ').string(&file.text);
            let &File { has_byte_order_mark, is_stand_in, included_at, .. } = file;
            let mut traits =
                attributes::SourceTraits { has_byte_order_mark, is_stand_in, lines: line_marks(file), included_at };
            printer.attributes(attributes::of_source(&mut traits))
        });
    }

    fn structure(&mut self, id: StructId) -> &mut Self {
        let mut definition = self.module.types.structs[id].clone();
        let label = self.labels.structs.get(&id);
        self.put("struct ").label('$', label).attributes(attributes::of_struct(&mut definition)).put(" {\n");
        for (index, member) in definition.members.iter_mut().enumerate() {
            match member.name {
                Some(name) => self.put("  ").name(name),
                None => self.put("  ").put(index),
            };
            self.put(": ").ty(member.ty).attributes(attributes::of_member(member)).put('\n');
        }
        self.put('}')
    }

    fn reference(&mut self, id: ReferenceId) -> &mut Self {
        let (mut reference, label) = (self.module.types.references[id].clone(), self.labels.references.get(&id));
        self.put("reference ").label('$', label).put(" -> ").ty(reference.pointee);
        self.attributes(attributes::of_reference(&mut reference))
    }

    fn layout(&mut self, id: LayoutId) -> &mut Self {
        let layout = &self.module.layouts[id];
        self.put("layout ").layout_label(id).put(" = ");
        match &layout.shape {
            LayoutShape::Plain => self.put("plain"),
            LayoutShape::Matrix { stride, major } => self.put(format_args!("matrix({stride}, {})", major.name())),
            LayoutShape::Array { stride, element } => {
                self.put(format_args!("array({stride}, ")).layout_label(*element).put(')')
            }
            LayoutShape::Struct(members) => self
                .put("struct(")
                .list(members, |printer, member| printer.put(member.offset).put(": ").layout_label(member.layout))
                .put(')'),
        };
        let mut padded_size = Some(layout.padded_size).filter(|&padded| padded != layout.size);
        self.attributes(attributes::of_layout(&mut { layout.size }, &mut padded_size, &mut { layout.align }))
    }

    fn global(&mut self, id: GlobalId) -> &mut Self {
        let mut global = self.module.globals[id].clone();
        self.put("global ").value(id.into()).put(": ").put(global.space.name()).put(' ').ty(global.ty);
        if let Some(value) = global.initializer {
            self.put(" = ").value(value);
        }
        self.attributes(attributes::of_global(&mut global))
    }

    fn entry(&mut self, entry: &EntryPoint) -> &mut Self {
        let (name, function) = (&self.module.names[entry.name], self.labels.functions.get(entry.function));
        self.put("entry ").put(entry.stage.name()).put(' ').string(name).put(" = ").label('@', function);
        self.attributes(attributes::of_entry(&mut entry.clone()))
    }
}

/// Where the lines that the user is told stop following one another.
fn line_marks(file: &File) -> Vec<LineMark> {
    let mut expected = (file.path.as_str(), 1);
    let marks = file.line_starts().iter().filter_map(|&offset| {
        let (path, line) = file.presumed_line(offset);
        let before = std::mem::replace(&mut expected, (path, line.saturating_add(1)));
        let is_new_path = !std::ptr::eq(path, before.0) && path != before.0;
        (is_new_path || line != before.1).then(|| LineMark { offset, line, path: is_new_path.then(|| path.into()) })
    });
    marks.collect()
}
