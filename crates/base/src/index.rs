//! The index of definitions and uses, which readers fill when a caller asks for it.
//!
//! Readers hold an `Option<&mut Index>`, so it costs a compilation nothing. Spans are those of the tokens; queries look
//! at where a name is spelt, which may be in a macro's body.

use crate::{FileRange, IdVec, Sources, Span, Symbol, define_id};

define_id! {
    pub DefinitionId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Macro,
    Type,
    Member,
    Function,
    Parameter,
    /// Declared outside functions.
    Global,
    /// Declared in a function; in the text IR, any value or label.
    Local,
    Constant,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Symbol,
    pub kind: DefinitionKind,
    /// The name in the declaration.
    pub span: Span,
    /// Where the name can be used; [`Span::NONE`] if from here to the end.
    pub scope: Span,
    /// The struct of a member; the function of a parameter or local.
    pub parent: Option<DefinitionId>,
    /// The type or signature, in the source's language.
    pub detail: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub span: Span,
    pub definition: DefinitionId,
}

#[derive(Clone, Debug, Default)]
pub struct Index {
    pub definitions: IdVec<DefinitionId, Definition>,
    pub uses: Vec<Use>,
    /// Code that the preprocessor left out.
    pub skipped: Vec<Span>,
}

impl Index {
    /// Adds a definition with no parent and no end to its scope.
    pub fn define(&mut self, name: Symbol, kind: DefinitionKind, span: Span, detail: String) -> DefinitionId {
        self.definitions.push(Definition { name, kind, span, scope: Span::NONE, parent: None, detail })
    }

    pub fn refer(&mut self, span: Span, definition: DefinitionId) {
        self.uses.push(Use { span, definition });
    }

    /// What the name at a byte offset of a file defines or refers to.
    pub fn definition_at(&self, sources: &Sources, path: &str, offset: u32) -> Option<DefinitionId> {
        let covers = |span| {
            let range = sources.spelt(span);
            range.is_some_and(|at| (at.start..at.end).contains(&offset) && sources.files[at.file].path == path)
        };
        let defined = self.definitions.entries().find(|(_, definition)| covers(definition.span)).map(|(id, _)| id);
        defined.or_else(|| self.uses.iter().find(|used| covers(used.span)).map(|used| used.definition))
    }

    /// Where a definition's uses are spelt, in order and each once.
    pub fn uses_of(&self, sources: &Sources, definition: DefinitionId) -> Vec<FileRange> {
        let uses = self.uses.iter().filter(|used| used.definition == definition);
        let mut ranges: Vec<_> = uses.filter_map(|used| sources.spelt(used.span)).collect();
        ranges.sort_unstable();
        ranges.dedup();
        ranges
    }
}
