//! Prints functions and instructions, as the table of operations describes them.

use super::Printer;
use crate::text::{COMPONENTS, attributes, region_words};
use crate::{ConstructId, CounterOp, Event, FunctionId, Immediate, Inst, InstId, Op, RayProperty, Scan, Type, Walker};

/// Deeper code is indented no further, so that the size of the text stays in proportion.
const DEEPEST_INDENT: usize = 32;

impl Printer<'_> {
    pub(super) fn function(&mut self, id: FunctionId) -> &mut Self {
        let (module, labels) = (self.module, self.labels);
        let mut function = module.functions[id].clone();
        self.put("fn ").label('@', labels.functions.get(id)).put('(');
        self.list(&mut function.params, |printer, param| {
            let (Inst { ty, mut flags, .. }, mut span) = (module[param.inst], module.origins[param.inst].span);
            printer.value(param.inst.into()).put(": ").ty(ty);
            printer.attributes(attributes::of_param(param, &mut flags, &mut span))
        });
        self.put(')');
        if function.result != Type::VOID {
            self.put(" -> ").ty(function.result);
        }
        self.attributes(attributes::of_function(&mut function)).put(" {");
        let (mut walker, mut depth) = (Walker::new(function.body), 1);
        while let Some(event) = walker.next(module) {
            match event {
                Event::Inst(id) if module[id].op == Op::Switch => {
                    self.line(depth).inst(id).put(" {");
                    depth += 1;
                }
                Event::Inst(id) => _ = self.line(depth).inst(id),
                Event::Enter(id, number) if self.shows_region(id, number) => {
                    self.region_head(id, number, depth).put(" {");
                    depth += 1;
                }
                Event::Leave(id, number) if !self.shows_region(id, number) => {}
                Event::End(id) if module[id].op != Op::Switch => {}
                Event::Leave(..) | Event::End(_) => {
                    depth -= 1;
                    self.line(depth).put('}');
                }
                Event::Enter(..) => {}
            }
        }
        self.put("\n}")
    }

    fn line(&mut self, depth: usize) -> &mut Self {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", depth.min(DEEPEST_INDENT)));
        self
    }

    fn shows_region(&self, owner: InstId, number: usize) -> bool {
        let inst = self.module[owner];
        let is_optional = region_words(inst.op).get(number).is_some_and(|word| !word.is_empty());
        !is_optional || !self.module.constructs[inst.construct()].regions[number].is_empty()
    }

    fn region_head(&mut self, owner: InstId, number: usize, depth: usize) -> &mut Self {
        let inst = self.module[owner];
        match region_words(inst.op).get(number) {
            Some(&"") => self,
            Some(word) => self.put(' ').put(word),
            None => {
                let cases = &self.module.constructs[inst.construct()].cases;
                let cases = &cases[cases.partition_point(|case| (case.region as usize) < number)..];
                let own = cases.iter().take_while(|case| case.region as usize == number);
                self.line(depth).put("case ").list(own, |printer, case| match case.value {
                    Some(value) => printer.value(value.into()),
                    None => printer.put("default"),
                })
            }
        }
    }

    /// An instruction, without its regions.
    pub(super) fn inst(&mut self, id: InstId) -> &mut Self {
        let module = self.module;
        let (inst, operands) = (module[id], module.operands_of(id));
        if self.labels.values.contains_key(&id) {
            self.value(id.into()).put(": ").ty(inst.ty).put(" = ");
        }
        self.put(inst.op.name()).immediate(inst);
        let (before, after) = match inst.op.row().immediate {
            Immediate::Function => ("(", ")"),
            _ => (if operands.is_empty() { "" } else { " " }, ""),
        };
        self.put(before).list(operands.iter().copied(), Self::value).put(after);
        let mut hints = inst.op.owns_construct().then(|| module.constructs[inst.construct()].hints.clone());
        self.attributes(attributes::of_inst(hints.as_mut(), &mut { inst.flags }, &mut { module.origins[id].span }))
    }

    fn immediate(&mut self, inst: Inst) -> &mut Self {
        let (module, labels, index) = (self.module, self.labels, inst.immediate as usize);
        match inst.op.row().immediate {
            Immediate::None => return self,
            Immediate::Swizzle | Immediate::ImageOperands if inst.immediate == 0 => return self,
            Immediate::Function => return self.put(' ').label('@', labels.functions.get(inst.callee())),
            Immediate::Construct => return self.construct_label(inst.construct(), inst.op.owns_construct()),
            Immediate::Number => self.put('(').put(inst.immediate),
            Immediate::Swizzle => {
                let letters = inst.swizzle().components().take(4).map(|at| &COMPONENTS[at as usize..][..1]);
                letters.fold(self.put('('), Self::put)
            }
            Immediate::ImageOperands => self.fields("(", attributes::of_image_operands(&mut inst.image_operands()), ""),
            Immediate::Scan => self.put('(').put(Scan::ALL.get(index).map_or("?", |scan| scan.name())),
            Immediate::RayProperty => self.put('(').put(RayProperty::ALL.get(index).map_or("?", |it| it.name())),
            Immediate::CounterOp => self.put('(').put(CounterOp::ALL.get(index).map_or("?", |it| it.name())),
            Immediate::Text => self.put('(').string(&module.names[inst.text()]),
        };
        self.put(')')
    }

    fn construct_label(&mut self, construct: ConstructId, is_optional: bool) -> &mut Self {
        match self.labels.constructs.get(&construct) {
            Some(number) => self.put(" ^").put(number),
            None => self.put(if is_optional { "" } else { " ^?" }),
        }
    }
}
