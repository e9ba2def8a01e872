//! The index of definitions and uses, which readers fill when a caller asks for it.
//!
//! Readers hold an `Option<&mut Index>`, so it costs a compilation nothing. Spans are those of the tokens; queries look
//! at where a name is spelt, which may be in a macro's body.
//!
//! What would be dear to record everywhere is recorded for one place, in a reading of its own: see [`Index::focus`] and
//! [`CURSOR`].

mod vocabulary;

use std::sync::Arc;

pub use vocabulary::{Glossary, Vocabulary, Word, WordKind};

use crate::{CompactSort, FileRange, IdVec, Sources, Span, Symbol, define_id};

/// A name that an editor puts where the user is typing. A reader that meets it lists in [`Index::offers`] what could
/// stand there, beyond what [`Definition::scope`] and the vocabulary tell.
pub const CURSOR: &str = "shadewright_cursor";

define_id! {
    pub DefinitionId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Macro,
    /// A block or a namespace too.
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
    /// The name again, where a function that was declared earlier gets its body; else [`Span::NONE`].
    pub body: Span,
    /// Where the name can be used by itself: [`Span::NONE`] if from here to the end, and `span` if nowhere.
    pub scope: Span,
    /// The struct of a member; the function of a parameter or local.
    pub parent: Option<DefinitionId>,
    /// The type, or the head of the declaration of a function, macro or type, in the source's language.
    pub detail: String,
    /// That of a constant.
    pub value: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub span: Span,
    pub definition: DefinitionId,
}

#[derive(Clone, Debug)]
pub struct Include {
    /// The name with its delimiters.
    pub span: Span,
    pub name: String,
    /// Where it was found.
    pub path: Option<String>,
}

/// A name that could stand at the [`CURSOR`]. A function is offered once for each overload.
#[derive(Clone, Debug)]
pub struct Offer {
    pub name: String,
    pub kind: WordKind,
    pub detail: String,
}

#[derive(Clone, Debug, Default)]
pub struct Index {
    pub definitions: IdVec<DefinitionId, Definition>,
    pub uses: Vec<Use>,
    /// Code that the preprocessor left out.
    pub skipped: Vec<Span>,
    /// Live code whose names may never have been looked up: the body of a macro that is not expanded, an argument that
    /// a macro drops, or a template.
    pub unread: Vec<Span>,
    pub includes: Vec<Include>,
    /// Functions that are plainly meant as entry points, in a shader that chooses none.
    pub evident_entries: Vec<DefinitionId>,
    pub vocabulary: Option<Arc<dyn Vocabulary>>,

    /// Set before reading, to the name of a macro or of a built-in function in a call.
    pub focus: Span,
    /// What that macro expands to, or the signature that this call has.
    pub answer: Option<String>,
    pub offers: Vec<Offer>,
}

impl Index {
    /// Adds a definition with no parent and no end to its scope.
    pub fn define(&mut self, name: Symbol, kind: DefinitionKind, span: Span, detail: String) -> DefinitionId {
        let (body, scope, parent, value) = Default::default();
        self.definitions.push(Definition { name, kind, span, body, scope, parent, detail, value })
    }

    /// Says that a name means nothing by itself, as that of a member does.
    pub fn confine(&mut self, id: DefinitionId, parent: Option<DefinitionId>) {
        let definition = &mut self.definitions[id];
        (definition.scope, definition.parent) = (definition.span, parent);
    }

    pub fn offer(&mut self, name: impl Into<String>, kind: WordKind, detail: impl Into<String>) {
        self.offers.push(Offer { name: name.into(), kind, detail: detail.into() });
    }

    /// Offers each component of a vector, and each run from the first. `types` has the type of every length of run.
    pub fn offer_swizzles(&mut self, alphabets: &[&str], types: &[String]) {
        for letters in alphabets {
            (0..types.len()).for_each(|at| self.offer(&letters[at..=at], WordKind::Member, &types[0]));
            (1..types.len()).for_each(|last| self.offer(&letters[..=last], WordKind::Member, &types[last]));
        }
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
        ranges.compact_sort();
        ranges.dedup();
        ranges
    }
}
