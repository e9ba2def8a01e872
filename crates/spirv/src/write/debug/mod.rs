//! Debug information, as `NonSemantic.Shader.DebugInfo.100`: the sources, and the line and scope of each instruction.
//!
//! OpenGL takes no such instruction set, so it gets the sources and lines that the core instructions can say.

mod files;
mod scopes;
mod types;

use rustc_hash::FxHashMap;
use shadewright_base::{FileId, Span, Symbol};
use shadewright_ir::{InstId, Op, Type};
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op as Spv, Word};

use super::Writer;
use super::section::Section;
use files::{Source, Stretch};
use scopes::{Context, Scope};

#[derive(Default)]
pub(super) struct DebugTable {
    /// Whether there is anything to write.
    is_on: bool,
    set: Word,
    unit: Word,
    /// The main file.
    first_source: Word,
    /// The expression that says that a variable's value is simply there.
    expression: Word,
    sources: FxHashMap<FileId, Source>,
    strings: FxHashMap<String, Word>,
    /// With their sizes in bits.
    types: FxHashMap<Type, (Word, u32)>,
    /// The functions that are only inlined, by name and source.
    inlined: FxHashMap<(Symbol, Word), Word>,
    /// In the function being written: the `DebugInlinedAt` of each call, and the open regions.
    calls: FxHashMap<Span, Word>,
    scopes: Vec<Scope>,
    /// What has been said in a block, which the next must say again.
    block: Word,
    context: Option<Context>,
    line: Option<Stretch>,
}

impl Writer<'_> {
    /// Whether the instruction set is in use.
    #[inline]
    fn has_debug_set(&self) -> bool {
        self.debug.set != 0
    }

    /// Comes before an instruction is written.
    #[inline]
    pub(super) fn mark_instruction(&mut self, id: InstId) {
        if !self.debug.is_on {
            return;
        }
        let (op, origin) = (self.module[id].op, self.module.origins[id]);
        // These are written where they are used.
        if matches!(op, Op::Access | Op::Deref | Op::Combine) || (op == Op::Let && origin.name.is_none()) {
            return;
        }
        if origin.name.is_some() && self.has_debug_set() {
            self.open_lexical_block(origin.span);
        }
        self.mark(origin.span);
    }

    /// Says where the instructions that follow come from. What has no place stays with the line before it.
    fn mark(&mut self, span: Span) {
        if std::mem::replace(&mut self.debug.block, self.flow.block) != self.flow.block {
            (self.debug.context, self.debug.line) = (None, None);
        }
        let line = self.stretch(span);
        if self.has_debug_set() && (line.is_some() || self.debug.context.is_none()) {
            let context = self.context_of(span);
            if self.debug.context.replace(context) != Some(context) {
                let operands = [context.scope, context.inlined_at];
                self.debug_here(Debug::DebugScope, &operands[..if context.inlined_at == 0 { 1 } else { 2 }]);
            }
        }
        let Some(Stretch { source, start, end }) = line.filter(|&line| self.debug.line.replace(line) != Some(line))
        else {
            return;
        };
        if !self.has_debug_set() {
            return self.body.push(Spv::Line, &[source, start.0, start.1]);
        }
        let [first_line, last_line, first_column, last_column] =
            [start.0, end.0, start.1, end.1].map(|it| self.u32(it));
        self.debug_here(Debug::DebugLine, &[source, first_line, last_line, first_column, last_column]);
    }

    /// An instruction of the set, among the declarations.
    fn debug_declaration(&mut self, op: Debug, operands: &[Word]) -> Word {
        self.debug_in(|this| &mut this.declarations, op, operands)
    }

    /// An instruction of the set, in the current block.
    fn debug_here(&mut self, op: Debug, operands: &[Word]) {
        self.debug_in(|this| &mut this.body, op, operands);
    }

    fn debug_in(&mut self, section: fn(&mut Self) -> &mut Section, op: Debug, operands: &[Word]) -> Word {
        let head = [self.ty(Type::VOID), self.fresh(), self.debug.set, op as Word];
        section(self).push_parts(Spv::ExtInst, &head, operands);
        head[1]
    }

    fn debug_string(&mut self, text: &str) -> Word {
        if let Some(&known) = self.debug.strings.get(text) {
            return known;
        }
        let id = self.fresh();
        self.strings.push_text(Spv::String, &[id], &files::pieces(text).next().unwrap_or_default(), &[]);
        self.debug.strings.insert(text.into(), id);
        id
    }

    fn debug_name(&mut self, name: Option<Symbol>) -> Word {
        self.debug_string(name.map_or("", |name| &self.module.names[name]))
    }
}
