//! Functions, the blocks and inlined calls in them, and their variables.

use shadewright_base::{Span, Symbol};
use shadewright_ir::{Construct, Event, Function, Global, InstId, Op, Type};
use smallvec::SmallVec;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Word};

use super::super::Writer;
use super::super::contents::Contents;

const IS_PUBLIC: u32 = 0x03;
const IS_LOCAL: u32 = 0x04;
const IS_DEFINITION: u32 = 0x08;

/// An open region. Only one that declares something gets a lexical block of its own.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    id: Word,
    is_own: bool,
}

/// What `DebugScope` says. Code that is not inlined has zero for its call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Context {
    pub(super) scope: Word,
    pub(super) inlined_at: Word,
}

impl Writer<'_> {
    /// Comes first in the first block of a function, whose id is `id`.
    pub(in crate::write) fn describe_function(&mut self, function: &Function, id: Word) {
        if !self.has_debug_set() {
            return;
        }
        let module = self.module;
        let types = function.params.iter().map(|param| module[param.inst].ty.pointee());
        let types: SmallVec<[Type; 8]> = [function.result].into_iter().chain(types).collect();
        let described = self.debug_function(function.name, function.span, &types);
        self.debug.calls.clear();
        self.debug.scopes = vec![Scope { id: described, is_own: true }];
        self.mark(function.span);
        self.debug_here(Debug::DebugFunctionDefinition, &[described, id]);
        if let Some(entry) = self.entry.point.take() {
            self.describe_entry_point(&module.entry_points[entry], described);
        }
        for (number, param) in (1..).zip(&function.params) {
            self.describe_local(param.inst, Some(number));
        }
    }

    /// `types` are those of the result and the parameters.
    fn debug_function(&mut self, name: Option<Symbol>, span: Span, types: &[Type]) -> Word {
        let mut signature: SmallVec<[Word; 8]> = SmallVec::from_slice(&[self.u32(IS_PUBLIC)]);
        signature.extend(types.iter().map(|&ty| if ty == Type::VOID { self.ty(ty) } else { self.debug_type(ty).0 }));
        let (ty, name) = (self.debug_declaration(Debug::DebugTypeFunction, &signature), self.debug_name(name));
        let ([source, line, column], flags) = (self.declared_at(span), self.u32(IS_PUBLIC | IS_DEFINITION));
        self.debug_declaration(
            Debug::DebugFunction,
            &[name, ty, source, line, column, self.debug.unit, name, flags, line],
        )
    }

    /// Follows the walk in and out of regions. What a loop's init declares lasts until the loop ends.
    #[inline]
    pub(in crate::write) fn follow_scopes(&mut self, event: Event) {
        let Some(&Scope { id, .. }) = self.debug.scopes.last() else { return };
        let is_loop = |owner: InstId| self.module[owner].op == Op::Loop;
        match event {
            Event::Enter(owner, Construct::TEST | Construct::CONTINUING) if is_loop(owner) => {}
            Event::Enter(..) => self.debug.scopes.push(Scope { id, is_own: false }),
            Event::Leave(owner, region) if !is_loop(owner) || region == Construct::BODY => _ = self.debug.scopes.pop(),
            Event::End(owner) if is_loop(owner) => _ = self.debug.scopes.pop(),
            _ => {}
        }
    }

    /// Gives the innermost region a block, unless it has one or the declaration at `span` is in inlined code.
    pub(super) fn open_lexical_block(&mut self, span: Span) {
        let is_inlined = self.module.sources.inlinings(span).next().is_some();
        if let Some(outer) = self.debug.scopes.pop_if(|scope| !scope.is_own && !is_inlined && !span.is_none()) {
            let id = self.lexical_block(span, outer.id);
            self.debug.scopes.push(Scope { id, is_own: true });
        }
    }

    fn lexical_block(&mut self, span: Span, parent: Word) -> Word {
        let [source, line, column] = self.declared_at(span);
        self.debug_declaration(Debug::DebugLexicalBlock, &[source, line, column, parent])
    }

    pub(super) fn context_of(&mut self, span: Span) -> Context {
        let own = self.debug.scopes.last().map_or(self.debug.unit, |scope| scope.id);
        let chain: SmallVec<[_; 4]> = self.module.sources.inlinings(span).collect();
        chain.into_iter().rev().fold(Context { scope: own, inlined_at: 0 }, |outer, inlining| Context {
            scope: self.inlined_function(inlining.function, inlining.code),
            inlined_at: self.inlined_call(inlining.call, outer),
        })
    }

    /// All that is left of such a function is its name and its code.
    fn inlined_function(&mut self, name: Symbol, code: Span) -> Word {
        let key = (name, self.stretch(code).map_or(0, |stretch| stretch.source));
        if let Some(&known) = self.debug.inlined.get(&key) {
            return known;
        }
        let id = self.debug_function(Some(name), code, &[Type::VOID]);
        self.debug.inlined.insert(key, id);
        id
    }

    fn inlined_call(&mut self, call: Span, outer: Context) -> Word {
        if let Some(&known) = self.debug.calls.get(&call) {
            return known;
        }
        // A call has only a line, and takes its file from its scope.
        let operands = [self.declared_at(call)[1], self.lexical_block(call, outer.scope), outer.inlined_at];
        let id = self.debug_declaration(Debug::DebugInlinedAt, &operands[..if outer.inlined_at == 0 { 2 } else { 3 }]);
        self.debug.calls.insert(call, id);
        id
    }

    /// Comes after a variable, a value or the parameter of this number has been written.
    #[inline]
    pub(in crate::write) fn describe_local(&mut self, id: InstId, parameter: Option<u32>) {
        if self.has_debug_set() && self.module.origins[id].name.is_some() {
            self.describe_named(id, parameter);
        }
    }

    fn describe_named(&mut self, id: InstId, parameter: Option<u32>) {
        let (inst, origin) = (self.module[id], self.module.origins[id]);
        let op = match (inst.op, inst.ty.space()) {
            (Op::Var | Op::Param, Some(_)) => Debug::DebugDeclare,
            // A narrow number may be used for nothing but storage, and a sampled image only to sample.
            (_, None)
                if !self.contents(inst.ty).intersects(Contents::NARROW) && !self.module.types.is_opaque(inst.ty) =>
            {
                Debug::DebugValue
            }
            _ => return,
        };
        if inst.ty == Type::VOID {
            return;
        }
        self.mark(origin.span);
        let scope = self.context_of(origin.span).scope;
        let (name, ty, flags) =
            (self.debug_name(origin.name), self.debug_type(inst.ty.pointee()).0, self.u32(IS_LOCAL));
        let [source, line, column] = self.declared_at(origin.span);
        let mut operands = SmallVec::<[Word; 8]>::from_slice(&[name, ty, source, line, column, scope, flags]);
        operands.extend(parameter.map(|number| self.u32(number)));
        let operands = [
            self.debug_declaration(Debug::DebugLocalVariable, &operands),
            self.value(id.into()),
            self.debug.expression,
        ];
        self.debug_here(op, &operands);
    }

    pub(in crate::write) fn describe_global(&mut self, global: &Global, variable: Word) {
        if !self.has_debug_set() {
            return;
        }
        let (name, ty, flags) = (self.debug_name(global.name), self.debug_type(global.ty).0, self.u32(IS_DEFINITION));
        let [source, line, column] = self.declared_at(global.span);
        let operands = [name, ty, source, line, column, self.debug.unit, name, variable, flags];
        self.debug_declaration(Debug::DebugGlobalVariable, &operands);
    }
}
