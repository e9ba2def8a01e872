//! Reflection as text for people, with each buffer's bytes drawn.

use std::collections::HashSet;
use std::fmt::Write;

use shadewright_base::CompactSort;

use super::{Access, EntryPoint, Interpolation, Major, Reflection, Resource, Sampling, Struct, Type, Value, Variable};
use crate::diagnostic::printable_line;

/// The bytes in a row of the drawing.
const ROW: u64 = 16;

impl Reflection {
    /// The reflection as text for people. In each buffer's drawing, `#` is a byte of a member and `.` is padding.
    pub fn to_table(&self) -> String {
        let mut sections: Vec<String> = self.entry_points.iter().map(entry_point).collect();
        for resource in &self.resources {
            sections
                .push(self.heading(resource) + &resource.block.map(|block| self.drawing(block)).unwrap_or_default());
        }
        for push in &self.push_constants {
            let users: Vec<usize> = push.ranges.iter().map(|range| range.entry_point).collect();
            sections.push(format!(
                "push constants {}: {}\n{}",
                name(&push.name),
                self.users(&users),
                self.drawing(push.block)
            ));
        }
        for pointer in &self.pointers {
            sections.push(format!(
                "pointer {}: aligned to {}\n{}",
                name(&pointer.name),
                pointer.alignment,
                self.drawing(pointer.block)
            ));
        }
        let constants = self.specialization_constants.iter().map(|it| {
            let default =
                it.default.as_ref().map_or("no default".into(), |default| format!("default {}", value(default)));
            format!("specialization constant {}: id {}, {}, {default}\n", name(&it.name), it.id, words(it.scalar))
        });
        let renamings = self
            .renamings
            .iter()
            .map(|it| format!("renamed {} {} to {}\n", words(it.kind), name(&it.from), printable_line(&it.to)));
        sections.extend([constants.collect::<String>(), renamings.collect()].into_iter().filter(|it| !it.is_empty()));
        sections.join("\n")
    }

    fn users(&self, entries: &[usize]) -> String {
        let users: Vec<String> = entries
            .iter()
            .map(|&it| &self.entry_points[it])
            .map(|it| format!("{} {}", it.stage.name(), printable_line(&it.name)))
            .collect();
        if users.is_empty() { "unused".into() } else { format!("used by {}", users.join(", ")) }
    }

    fn heading(&self, resource: &Resource) -> String {
        let numbers = [
            ("set", resource.set),
            ("binding", resource.binding),
            ("location", resource.location),
            ("offset", resource.offset),
        ];
        let mut facts: Vec<String> =
            numbers.into_iter().filter_map(|(word, number)| Some(format!("{word} {}", number?))).collect();
        facts.extend(resource.register.as_ref().map(|register| format!("register {register}")));
        facts.extend(
            resource.count.map_or(Some("any number".into()), |count| (count != 1).then(|| format!("{count} of them"))),
        );
        if let Some(image) = &resource.image {
            let dimension = words(image.dimension);
            let dimension = dimension.strip_prefix('d').map_or(dimension.clone(), |count| format!("{count}d"));
            let flags =
                [(image.is_arrayed, " array"), (image.is_multisampled, " multisampled"), (image.is_depth, " depth")];
            let flags: String = flags.into_iter().filter_map(|(is_on, word)| is_on.then_some(word)).collect();
            facts.push(format!(
                "{dimension}{flags} of {}",
                image.format.clone().unwrap_or_else(|| words(image.sample_type))
            ));
        }
        facts.extend((resource.access != Access::Read).then(|| words(resource.access)));
        facts.extend(resource.compares.then(|| "compares".into()));
        let stated = resource.declared.as_ref().and_then(|declared| declared.binding);
        facts.extend(stated.filter(|&it| resource.binding != Some(it)).map(|it| format!("declared at binding {it}")));
        facts.push(self.users(&resource.used_by));
        format!("{} {}: {}\n", words(resource.kind), name(&resource.name), facts.join(", "))
    }

    fn drawing(&self, block: usize) -> String {
        let mut drawing = Drawing { structs: &self.structs, drawn: HashSet::new(), text: String::new() };
        drawing.text += "  offset    size  0   4   8   12\n";
        drawing.members(block, 0, 0, self.structs[block].padded_size.unwrap_or(0).into());
        drawing.text
    }
}

fn name(name: &Option<String>) -> String {
    name.as_deref().map_or("(unnamed)".into(), printable_line)
}

/// A variant's name in small letters, with spaces between its words.
fn words(variant: impl std::fmt::Debug) -> String {
    let spaced = format!("{variant:?}")
        .chars()
        .flat_map(|c| [c.is_uppercase().then_some(' '), Some(c)])
        .flatten()
        .collect::<String>();
    spaced.trim_start().to_lowercase()
}

fn value(value: &Value) -> String {
    match value {
        Value::Bool(it) => it.to_string(),
        Value::Unsigned(it) => it.to_string(),
        Value::Negative(it) => it.to_string(),
        Value::Float(it) => format!("{it:?}"),
        Value::NotFinite(it) => printable_line(it),
    }
}

fn entry_point(entry: &EntryPoint) -> String {
    let size = entry.workgroup_size.map(|[x, y, z]| format!(": workgroups of {x} by {y} by {z}")).unwrap_or_default();
    let mut text = format!("{} entry point {}{size}\n", entry.stage.name(), printable_line(&entry.name));
    for (direction, variables) in [("in", &entry.inputs), ("out", &entry.outputs)] {
        variables.iter().for_each(|it| _ = writeln!(text, "  {direction:<3} {}", variable(it)));
    }
    let builtins: Vec<&str> = entry.builtins.iter().map(|it| &*it.name).collect();
    let capabilities: Vec<&str> = entry.capabilities.iter().map(|it| &**it).collect();
    for (what, list) in
        [("built-ins", builtins), ("capabilities", capabilities)].into_iter().filter(|it| !it.1.is_empty())
    {
        _ = writeln!(text, "  {what}: {}", printable_line(&list.join(", ")));
    }
    for buffer in &entry.transform_feedback {
        let captures: Vec<String> =
            buffer.captures.iter().map(|it| format!("{} at {}", name(&it.name), it.offset)).collect();
        _ = writeln!(text, "  feedback buffer {}, stride {}: {}", buffer.buffer, buffer.stride, captures.join(", "));
    }
    text
}

fn variable(variable: &Variable) -> String {
    let location = variable.location.map_or("-".into(), |location| location.to_string());
    let mut text = format!("{location:>2}  {} {}", printable_line(&variable.type_name), name(&variable.declared_name));
    let facts = [
        variable.semantic.as_deref().map(printable_line),
        (variable.component > 0).then(|| format!("component {}", variable.component)),
        (variable.interpolation != Interpolation::Perspective).then(|| words(variable.interpolation)),
        (variable.sampling != Sampling::Center).then(|| words(variable.sampling)),
        variable.is_invariant.then(|| "invariant".into()),
        (!variable.is_used).then(|| "unused".into()),
    ];
    facts.into_iter().flatten().for_each(|fact| _ = write!(text, ", {fact}"));
    text
}

struct Drawing<'a> {
    structs: &'a [Struct],
    /// Each struct is opened once.
    drawn: HashSet<usize>,
    text: String,
}

impl Drawing<'_> {
    /// A line for some bytes, which shows where in a row they lie. With no `mark`, the lines after it show them.
    fn line(&mut self, start: u64, size: Option<u64>, mark: Option<char>, depth: usize, label: &str) {
        let covers = |column: u64| (column + ROW - start % ROW) % ROW < size.unwrap_or(0);
        let row: String = (0..ROW).map(|column| mark.filter(|_| covers(column)).unwrap_or(' ')).collect();
        let size = size.map_or(String::new(), |size| size.to_string());
        _ = writeln!(self.text, "{start:>8}{size:>8}  {row}  {}{label}", "  ".repeat(depth));
    }

    fn padding(&mut self, start: u64, end: u64, depth: usize) {
        if start < end {
            self.line(start, Some(end - start), Some('.'), depth, "padding");
        }
    }

    /// Draws a struct's members, and the padding up to `end`.
    fn members(&mut self, index: usize, start: u64, depth: usize, end: u64) {
        let mut members = Vec::from_iter(&self.structs[index].members);
        members.compact_sort_by_key(|member| member.offset);
        let mut next = start;
        for member in members {
            let (at, size) = (start + u64::from(member.offset.unwrap_or(0)), u64::from(member.size.unwrap_or(0)));
            self.padding(next, at, depth);
            let label = format!("{} {}", printable_line(&member.type_name), name(&member.name));
            self.value(&member.ty, at, size, depth, &label);
            next = if matches!(member.ty, Type::Array { length: None, .. }) { u64::MAX } else { at + size };
        }
        self.padding(next, end, depth);
    }

    /// Draws a value that has `size` bytes to itself, and any padding inside them.
    fn value(&mut self, ty: &Type, start: u64, size: u64, depth: usize, label: &str) {
        match *ty {
            Type::Struct { index } if self.drawn.insert(index) => {
                self.line(start, Some(size), None, depth, label);
                self.members(index, start, depth + 1, start + size);
            }
            Type::Struct { .. } => self.line(start, Some(size), None, depth, &format!("{label}, as above")),
            Type::Matrix { scalar, columns, rows, major, stride: Some(stride) } => {
                let (count, run) = if major == Some(Major::Row) { (rows, columns) } else { (columns, rows) };
                let (run, stride) = (u64::from(run * scalar.size()), u64::from(stride));
                self.line(
                    start,
                    Some(size),
                    (run == stride).then_some('#'),
                    depth,
                    &format!("{label}: {count} vectors, stride {stride}"),
                );
                if run != stride {
                    self.line(start, Some(run), Some('#'), depth + 1, "each vector");
                    self.padding(start + run, start + stride, depth + 1);
                }
            }
            Type::Array { ref element, length, stride: Some(stride), .. } => {
                let (own, stride) = (element.size(self.structs), u64::from(stride));
                let is_solid =
                    own == stride && length.is_some() && matches!(**element, Type::Scalar { .. } | Type::Vector { .. });
                self.line(
                    start,
                    length.map(|_| size),
                    is_solid.then_some('#'),
                    depth,
                    &format!("{label}: stride {stride}"),
                );
                if !is_solid {
                    self.value(element, start, own.min(stride), depth + 1, "each element");
                    self.padding(start + own, start + stride, depth + 1);
                }
            }
            _ => self.line(start, Some(size), Some('#'), depth, label),
        }
    }
}
