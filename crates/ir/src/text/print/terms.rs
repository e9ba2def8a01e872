//! Prints the parts of a line: labels, types, constants and attributes. What a broken module lacks is shown as `?`.

use shadewright_base::{Span, Symbol};

use super::Printer;
use super::labels::Label;
use crate::text::PLAIN_TYPES;
use crate::text::attributes::{self, Field, Fields};
use crate::text::lexer::is_word;
use crate::{Const, ConstKind, Image, LayoutId, Length, Number, Scalar, Type, TypeKind, Value, ValueKind};

impl Printer<'_> {
    pub(super) fn name(&mut self, name: Symbol) -> &mut Self {
        let name = &self.module.names[name];
        if is_word(name) { self.put(name) } else { self.string(name) }
    }

    pub(super) fn label(&mut self, sigil: char, label: Option<&Label>) -> &mut Self {
        self.put(sigil);
        match label.copied() {
            None => self.put('?'),
            Some(Label { name: None, number }) => self.put(number),
            Some(Label { name: Some(name), number: 0 }) => self.name(name),
            Some(Label { name: Some(name), number }) => self.name(name).put('.').put(number),
        }
    }

    /// A label in a type. Messages show types without labelling the whole module, so there the bare name will do.
    fn label_or_name(&mut self, sigil: char, label: Option<&Label>, name: Option<Symbol>) -> &mut Self {
        self.label(sigil, label.or(name.map(|_| Label { name, number: 0 }).as_ref()))
    }

    pub(super) fn layout_label(&mut self, id: LayoutId) -> &mut Self {
        let label = self.labels.layouts.get(id).map(|number| Label { name: None, number: number as u32 });
        self.label('&', label.as_ref())
    }

    pub(super) fn ty(&mut self, ty: Type) -> &mut Self {
        let (module, labels) = (self.module, self.labels);
        match module.types.kind(ty) {
            TypeKind::Scalar(scalar) => self.put(scalar.name()),
            TypeKind::Vector { scalar, size } => self.put(format_args!("vec{size}<{}>", scalar.name())),
            TypeKind::Matrix { scalar, columns, rows } => {
                self.put(format_args!("mat{columns}x{rows}<{}>", scalar.name()))
            }
            TypeKind::Pointer { pointee, space } => self.put("ptr<").put(space.name()).put(", ").ty(pointee).put('>'),
            TypeKind::Array { element, length } => self.put("array<").ty(element).length(length).put('>'),
            TypeKind::Struct(id) => self.label_or_name('$', labels.structs.get(&id), module.types.structs[id].name),
            TypeKind::Reference(id) => {
                self.label_or_name('$', labels.references.get(&id), module.types.references[id].name)
            }
            TypeKind::Pair(first, second) => self.put("pair<").ty(first).put(", ").ty(second).put('>'),
            TypeKind::Alias(pointer) => self.put("alias<").ty(pointer).put('>'),
            TypeKind::Image(image) => self.put("image").image(image),
            TypeKind::SampledImage(image) => self.put("sampled_image").image(image),
            _ => self.put(PLAIN_TYPES.iter().find(|(_, plain)| *plain == ty).map_or("?", |(word, _)| word)),
        }
    }

    fn length(&mut self, length: Length) -> &mut Self {
        let (module, labels) = (self.module, self.labels);
        match length {
            Length::Fixed(count) => self.put(", ").put(count),
            Length::Specialized(id) => {
                let name = module.origins.get(id).and_then(|origin| origin.name);
                self.put(", ").label_or_name('%', labels.values.get(&id), name)
            }
            Length::Runtime => self,
        }
    }

    fn image(&mut self, mut image: Image) -> &mut Self {
        self.put(format_args!("<{}, {}", image.dim.name(), image.texel.name()));
        self.fields(", ", attributes::of_image(&mut image), "").put('>')
    }

    pub(super) fn value(&mut self, value: Value) -> &mut Self {
        let labels = self.labels;
        match value.kind() {
            ValueKind::Inst(id) => self.label('%', labels.values.get(&id)),
            ValueKind::Global(id) => self.label('@', labels.globals.get(id)),
            ValueKind::Const(constant) if labels.constants.get(constant).is_some() => self.part(constant),
            ValueKind::Const(constant) => self.typed_constant(constant),
        }
    }

    pub(super) fn shared_constant(&mut self, constant: Const) -> &mut Self {
        self.put("const ").part(constant).put(" = ").typed_constant(constant)
    }

    fn typed_constant(&mut self, constant: Const) -> &mut Self {
        let ty = self.module.constants.ty(constant);
        match self.module.constants.kind(constant) {
            ConstKind::Scalar(number) if number.scalar == Scalar::Bool => self.number(number),
            ConstKind::Scalar(number) if number.scalar.is_float() && !number.float().is_finite() => {
                self.ty(ty).put('(').number(number).put(')')
            }
            ConstKind::Scalar(number) => self.number(number).ty(ty),
            ConstKind::Composite(parts) => self.ty(ty).parts(parts),
            ConstKind::Zero | ConstKind::Undefined => self.part(constant).put('<').ty(ty).put('>'),
        }
    }

    fn parts(&mut self, parts: &[Const]) -> &mut Self {
        self.put('(').list(parts.iter().copied(), Self::part).put(')')
    }

    /// A constant whose type the reader knows.
    fn part(&mut self, constant: Const) -> &mut Self {
        if let Some(number) = self.labels.constants.get(constant) {
            return self.put('#').put(number);
        }
        match self.module.constants.kind(constant) {
            ConstKind::Scalar(number) => self.number(number),
            ConstKind::Composite(parts) => self.parts(parts),
            ConstKind::Zero => self.put("zero"),
            ConstKind::Undefined => self.put("undefined"),
        }
    }

    fn number(&mut self, number: Number) -> &mut Self {
        let shortest = match number.scalar {
            Scalar::Bool => return self.put(number.bits != 0),
            scalar if scalar.is_integer() => return self.put(number.integer()),
            _ if number.float().is_nan() => return self.put(format_args!("{:#x}", number.bits)),
            Scalar::F64 => format!("{:?}", number.float()),
            _ => format!("{:?}", number.float() as f32),
        };
        self.put(shortest.strip_suffix(".0").unwrap_or(&shortest))
    }

    pub(super) fn attributes(&mut self, fields: Fields<'_>) -> &mut Self {
        self.fields(" [", fields, "]")
    }

    /// The fields that do not hold their defaults, between `open` and `close`; nothing if there are none.
    pub(super) fn fields(&mut self, open: &str, fields: Fields<'_>, close: &str) -> &mut Self {
        let start = self.out.len();
        for (key, field) in fields {
            self.field(key, field);
        }
        if self.out.len() > start {
            self.out.replace_range(start..start + ", ".len(), open);
            self.put(close);
        }
        self
    }

    fn key(&mut self, key: &str) -> &mut Self {
        if key.is_empty() { self.put(", ") } else { self.put(", ").put(key).put(" = ") }
    }

    /// Each attribute is printed after a comma.
    fn field(&mut self, key: &str, field: Field<'_>) -> &mut Self {
        match field {
            Field::Words(words) => {
                words.present().iter().fold(self, |printer, word| printer.key(key).put(word.to_ascii_lowercase()))
            }
            Field::Switch(true) => self.key("").put(key),
            Field::Number(Some(number)) | Field::Count(number) => self.key(key).put(number),
            Field::Layout(Some(layout)) => self.key(key).layout_label(*layout),
            Field::Size(Some(size)) => self.key(key).put('(').list(*size, Self::value).put(')'),
            Field::Globals(globals) if !globals.is_empty() => {
                self.key(key).put('(').list(globals.iter().map(|&id| id.into()), Self::value).put(')')
            }
            Field::Strides(strides) if !strides.is_empty() => {
                self.key(key).put('(').list(strides, |printer, stride| {
                    printer.put(format_args!("{}: {}", stride.buffer, stride.stride));
                    printer.attributes([attributes::at(&mut stride.span)].into_iter().collect())
                });
                self.put(')')
            }
            Field::Hints(hints) => hints.iter().fold(self, |printer, &(hint, count)| {
                if hint.has_count() { printer.key(hint.name()).put(count) } else { printer.key("").put(hint.name()) }
            }),
            Field::Lines(marks) if !marks.is_empty() => {
                self.key(key).put('(').list(marks, |printer, mark| {
                    printer.put(format_args!("{}: {}", mark.offset, mark.line));
                    mark.path.iter().fold(printer, |printer, path| printer.put(' ').string(path))
                });
                self.put(')')
            }
            Field::Text(Some(symbol)) => {
                let module = self.module;
                self.key(key).string(&module.names[*symbol])
            }
            Field::Span(span) if !self.files.is_empty() => self.key(key).place(*span),
            _ => self,
        }
    }

    fn place(&mut self, span: Span) -> &mut Self {
        let module = self.module;
        module.sources.inlinings(span).fold(self.range(span), |printer, inlining| {
            printer.put(" in ").string(&module.names[inlining.function]).put(' ').range(inlining.call)
        })
    }

    fn range(&mut self, span: Span) -> &mut Self {
        match self.module.sources.expanded(span).and_then(|range| Some((self.files[range.file]?, range))) {
            Some((file, range)) => self.put(format_args!("{file}:{}:{}", range.start, range.end)),
            None => self.put("none"),
        }
    }
}
