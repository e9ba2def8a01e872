//! Reads functions and instructions, as the table of operations describes them. Nested regions are kept on a stack of
//! the parser's own.

use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{Id, List, Span, limits};
use smallvec::smallvec;

use super::items::Meaning;
use super::{Binding, Failed, Parsed, Parser};
use crate::text::lexer::{CONSTRUCT, Kind, Token, VALUE};
use crate::text::{COMPONENTS, attributes, region_words};
use crate::{
    Case, Construct, CounterOp, Flags, FunctionId, ImageOperands, Immediate, Inst, InstId, Memory, Op, Origin, Param,
    Passing, RayProperty, Region, Scan, Swizzle, Type,
};

/// A function that is being read.
#[derive(Default)]
struct Body {
    definition: Option<DefinitionId>,
    /// The instructions of the open regions, innermost last.
    pending: Vec<InstId>,
    /// Likewise, the index's definitions whose scopes have not ended, with where they start.
    visible: Vec<(DefinitionId, Span)>,
    open: Vec<OpenConstruct>,
}

#[derive(Clone, Copy)]
struct OpenConstruct {
    owner: Inst,
    label: Option<Token>,
    /// The number of the open region or, between regions, the least that the next can have.
    region: usize,
    /// The lengths of the body's stacks before the construct.
    pending: usize,
    visible: usize,
}

/// An instruction without its result's label and its regions.
struct Head {
    inst: Inst,
    span: Span,
    construct_label: Option<Token>,
}

impl Parser<'_> {
    pub(super) fn prelude_inst(&mut self, id: InstId, label: Token) -> Parsed {
        self.expect(b':')?;
        let ty = self.ty()?;
        self.expect(b'=')?;
        let Head { inst, span, .. } = self.head(label, ty)?;
        self.module.insts[id] = inst;
        self.module.origins[id].span = span;
        let operands = self.module.operands_of(id).iter().filter_map(|operand| operand.as_inst());
        if operands.map(|operand| self.module[operand]).any(|operand| !operand.flags.contains(Flags::PRELUDE)) {
            return Err(Failed);
        }
        // Adding it evaluates it, which only a sound instruction is fit for.
        self.terms.add_to_prelude(self.module, id).or_else(|message| self.fail(span, message))?;
        self.module.add_to_prelude(id);
        Ok(())
    }

    pub(super) fn function(&mut self, id: FunctionId, definition: Option<DefinitionId>) -> Parsed {
        let mut body = Body { definition, ..Body::default() };
        let outcome = self.signature(id, &mut body).and_then(|()| self.regions(&mut body));
        self.end_scopes(&mut body, 0);
        // A new table, since clearing one that a long function has grown would cost as much for each short one.
        self.locals = Default::default();
        self.module.functions[id].body = outcome?;
        Ok(())
    }

    fn signature(&mut self, id: FunctionId, body: &mut Body) -> Parsed {
        let mut function = self.module.functions[id].clone();
        function.params = self.tuple(|parser| parser.param(body))?;
        function.result = Type::VOID;
        if self.peek().kind == Kind::Arrow {
            self.bump();
            function.result = self.plain_type()?;
        }
        self.attributes(attributes::of_function(&mut function))?;
        self.module.functions[id] = function;
        self.expect(b'{')
    }

    fn param(&mut self, body: &mut Body) -> Parsed<Param> {
        let label = self.take(VALUE, "a parameter")?;
        let mut origin = Origin { span: self.span(label), name: self.name_in(label)? };
        self.check_unused(label)?;
        self.expect(b':')?;
        let (first, ty) = (self.peek(), self.ty()?);
        let (inst, mut flags) = (self.module.insts.next_id(), Flags::empty());
        self.bind(body, label, Meaning::Value(inst), DefinitionKind::Parameter, self.since(first));
        let mut param = Param { inst, passing: Passing::Value, memory: Memory::empty() };
        self.attributes(attributes::of_param(&mut param, &mut flags, &mut origin.span))?;
        self.module.add_inst(Inst { op: Op::Param, flags, ty, immediate: 0, operands: List::EMPTY }, origin);
        Ok(param)
    }

    fn bind(&mut self, body: &mut Body, label: Token, meaning: Meaning, kind: DefinitionKind, detail: Token) {
        let (span, definition) = (self.span(label), self.define(label, kind, body.definition, detail));
        body.visible.extend(definition.map(|definition| (definition, span)));
        self.locals.insert(self.spelling(label), Binding { meaning, span, definition, item: None });
    }

    /// Ends, at the token that was just read, the scopes of all but the first `kept` definitions.
    fn end_scopes(&mut self, body: &mut Body, kept: usize) {
        let last = self.span(self.tokens[self.at - 1]);
        body.visible.drain(kept..).for_each(|(definition, start)| self.set_scope(Some(definition), start.to(last)));
    }

    /// From after the opening brace of a function to its closing one.
    fn regions(&mut self, body: &mut Body) -> Parsed<Region> {
        loop {
            if self.diagnostics.is_full() {
                return Err(Failed);
            }
            if self.at < self.end && !self.is_at(b'}') {
                let start = self.at;
                match self.statement(body) {
                    Ok(Some(open)) => self.next_region(body, open)?,
                    Ok(None) => {}
                    Err(Failed) => self.skip_line(start),
                }
                continue;
            }
            self.expect(b'}')?;
            let Some(open) = body.open.pop() else { return Ok(self.module.regions.add(&body.pending)) };
            let region = self.module.regions.add_tail(&mut body.pending, open.pending);
            self.module.constructs[open.owner.construct()].regions[open.region] = region;
            if open.owner.op != Op::Loop {
                self.end_scopes(body, open.visible + usize::from(open.label.is_some() && self.index.is_some()));
            }
            self.next_region(body, OpenConstruct { region: open.region + 1, ..open })?;
        }
    }

    /// Opens the construct's next region or, if it has no more, ends it.
    fn next_region(&mut self, body: &mut Body, open: OpenConstruct) -> Parsed {
        let (op, words) = (open.owner.op, region_words(open.owner.op));
        let region = if op == Op::Switch {
            (!self.eat(b'}')).then(|| self.case_labels(open)).transpose()?
        } else {
            (open.region..words.len()).find(|&number| words[number].is_empty() || self.eat_word(words[number]))
        };
        let Some(region) = region else {
            self.end_scopes(body, open.visible);
            if let Some(label) = open.label {
                self.locals.remove(self.spelling(label));
            }
            return match self.peek() {
                token if token.kind == Kind::Word && !token.starts_line => {
                    self.unknown(token, "a region that can come next", words.iter().skip(open.region).copied())
                }
                _ => self.end_line(),
            };
        };
        if body.open.len() == limits::CONTROL_FLOW_DEPTH {
            let message = format!("control flow is nested more than {} deep", limits::CONTROL_FLOW_DEPTH);
            return self.fail(self.span(self.peek()), message);
        }
        body.open.push(OpenConstruct { region, ..open });
        self.expect(b'{')
    }

    /// Adds a region to a switch, and gives its number.
    fn case_labels(&mut self, open: OpenConstruct) -> Parsed<usize> {
        if !self.eat_word("case") {
            return self.expected("`case` or `}`");
        }
        self.module.constructs[open.owner.construct()].regions.push(Region::EMPTY);
        loop {
            let value = (!self.eat_word("default")).then(|| self.constant()).transpose()?;
            self.module.constructs[open.owner.construct()].cases.push(Case { value, region: open.region as u32 });
            if !self.eat(b',') {
                return Ok(open.region);
            }
        }
    }

    /// An instruction of a function, and the construct that it opens.
    fn statement(&mut self, body: &mut Body) -> Parsed<Option<OpenConstruct>> {
        let first = self.peek();
        let result = (first.kind == VALUE).then(|| self.bump());
        let (mut name, mut detail) = (None, first);
        if let Some(label) = result {
            self.check_unused(label)?;
            name = self.name_in(label)?;
        }
        let ty = result.map_or(Ok(Type::VOID), |_| {
            self.expect(b':')?;
            let (first, ty) = (self.peek(), self.ty()?);
            detail = self.since(first);
            self.expect(b'=').map(|()| ty)
        });
        let head = ty.and_then(|ty| self.head(first, ty));
        let id = head.as_ref().ok().map(|head| self.module.add_inst(head.inst, Origin { span: head.span, name }));
        if let Some(label) = result {
            self.bind(body, label, id.map_or(Meaning::Missing, Meaning::Value), DefinitionKind::Local, detail);
        }
        body.pending.extend(id);
        let Head { inst, construct_label: label, .. } = head?;
        if !inst.op.owns_construct() {
            return self.end_line().map(|()| None);
        }
        if inst.op == Op::Switch {
            self.expect(b'{')?;
        }
        let open =
            OpenConstruct { owner: inst, label, region: 0, pending: body.pending.len(), visible: body.visible.len() };
        if let Some(label) = label {
            self.bind(body, label, Meaning::Construct(inst.construct()), DefinitionKind::Local, self.since(first));
        }
        Ok(Some(open))
    }

    /// From the operation to the attributes. The line starts with `first`.
    fn head(&mut self, first: Token, ty: Type) -> Parsed<Head> {
        let op = self.keyword("an operation", Op::ALL, Op::name)?;
        if self.module.insts.len() >= limits::INSTRUCTIONS {
            return self.fail(self.span(first), format!("a module has at most {} instructions", limits::INSTRUCTIONS));
        }
        let construct_label = (op.owns_construct() && self.peek().kind == CONSTRUCT).then(|| self.bump());
        construct_label.map_or(Ok(()), |label| self.check_unused(label))?;
        let immediate = self.immediate(op)?;
        let mut operands = Vec::new();
        if op.row().immediate == Immediate::Function {
            operands = self.tuple(Self::value)?;
        } else if !self.is_at_line_end() && !self.is_at(b'[') && !self.is_at(b'{') && op != Op::Loop {
            operands.push(self.value()?);
            while self.eat(b',') {
                operands.push(self.value()?);
            }
        }
        let operands = self.module.operands.add(&operands);
        let mut inst = Inst { op, flags: Flags::empty(), ty, immediate, operands };
        let (mut span, mut hints) = (self.span(self.since(first)), op.owns_construct().then(Vec::new));
        self.attributes(attributes::of_inst(hints.as_mut(), &mut inst.flags, &mut span))?;
        if let Some(hints) = hints {
            self.module.constructs[inst.construct()].hints = hints;
        }
        Ok(Head { inst, span, construct_label })
    }

    fn immediate(&mut self, op: Op) -> Parsed<u32> {
        let kind = op.row().immediate;
        let index = match kind {
            Immediate::None => 0,
            Immediate::Swizzle | Immediate::ImageOperands if !self.is_at(b'(') => 0,
            Immediate::Function => self.function_label()?.index(),
            Immediate::Construct if op.owns_construct() => {
                let regions = smallvec![Region::EMPTY; region_words(op).len()];
                self.module.constructs.push(Construct { regions, ..Construct::default() }).index()
            }
            Immediate::Construct => match self.resolve(CONSTRUCT, "a label such as `^0`")? {
                (_, Meaning::Construct(id)) => id.index(),
                _ => return Err(Failed),
            },
            Immediate::ImageOperands => {
                let mut operands = ImageOperands::empty();
                self.bump();
                self.fields_until(b')', attributes::of_image_operands(&mut operands))?;
                operands.bits() as usize
            }
            Immediate::Number => self.bracketed(Self::count)? as usize,
            Immediate::Swizzle => self.bracketed(Self::swizzle)?.0 as usize,
            Immediate::Scan => self.bracketed(|parser| parser.keyword("a scan", Scan::ALL, Scan::name))? as usize,
            Immediate::CounterOp => self
                .bracketed(|parser| parser.keyword("an operation on a counter", CounterOp::ALL, CounterOp::name))?
                as usize,
            Immediate::RayProperty => self
                .bracketed(|parser| parser.keyword("a ray's property", RayProperty::ALL, RayProperty::name))?
                as usize,
            Immediate::Text => self.bracketed(Self::symbol)?.index(),
        };
        Ok(index as u32)
    }

    fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(b'(')?;
        let found = inside(self)?;
        self.expect(b')').map(|()| found)
    }

    fn swizzle(&mut self) -> Parsed<Swizzle> {
        let token = self.take(Kind::Word, "a swizzle")?;
        let letters = Some(self.spelling(token)).filter(|letters| letters.len() <= 4);
        let swizzle = letters.and_then(|letters| letters.chars().map(|it| Some(COMPONENTS.find(it)? as u32)).collect());
        swizzle.map_or_else(|| self.fail(self.span(token), "a swizzle is one to four of `x`, `y`, `z` and `w`"), Ok)
    }
}
