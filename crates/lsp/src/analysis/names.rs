//! Every place where a name of the user's is written, with what it means there.
//!
//! Nearly all come from the index. Where no reader looked, as in a macro that is never expanded, the meaning is taken
//! from the scopes that the index gives.

use rustc_hash::FxHashMap;
use shadewright_base::CompactSort;
use shadewright_base::index::{DefinitionId, DefinitionKind};
use shadewright_base::{Span, Symbol};

use super::{Line, Place, Unit};

/// A place has one for each thing that it means, as in a macro that is expanded in two functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Occurrence {
    pub(crate) place: Place,
    pub(crate) definition: DefinitionId,
    pub(crate) is_declaration: bool,
}

#[derive(Default)]
pub(crate) struct Names {
    /// In order.
    pub(crate) occurrences: Vec<Occurrence>,
    /// The declarations and uses whose text is nowhere in a file: `##` made it, or it is in the defines.
    pub(crate) unwritten: Vec<(DefinitionId, Span)>,
    /// Names that no reader looked up, with each thing that they may or may not mean.
    pub(crate) doubtful: Vec<(DefinitionId, Place)>,
    by_name: FxHashMap<Symbol, Vec<DefinitionId>>,
}

fn is_swizzle(name: &str) -> bool {
    name.len() <= 4 && ["xyzw", "rgba", "stpq"].iter().any(|letters| name.chars().all(|it| letters.contains(it)))
}

impl Names {
    fn new(unit: &Unit) -> Self {
        let (mut names, index) = (Self::default(), &unit.index);
        let declarations = index.definitions.entries().flat_map(|(id, it)| [(id, it.span, true), (id, it.body, true)]);
        for (definition, span, is_declaration) in
            declarations.chain(index.uses.iter().map(|it| (it.definition, it.span, false)))
        {
            match unit.spelt(span).filter(|&place| unit.text(place) == unit.name(definition)) {
                Some(place) => names.occurrences.push(Occurrence { place, definition, is_declaration }),
                None if span.is_none() => {}
                None => names.unwritten.push((definition, span)),
            }
        }
        index.definitions.entries().for_each(|(id, it)| names.by_name.entry(it.name).or_default().push(id));
        names.sort();
        names.add_guesses(unit);
        names.sort();
        names
    }

    /// Of two that differ only in being a declaration, that one stays.
    fn sort(&mut self) {
        self.occurrences.sort_unstable_by_key(|it| (it.place, it.definition, !it.is_declaration));
        self.occurrences.dedup_by_key(|it| (it.place, it.definition));
    }

    fn add_guesses(&mut self, unit: &Unit) {
        let unread = unit
            .index
            .unread
            .iter()
            .filter_map(|&span| unit.spelt(span).filter(|it| it.start < it.end).or(unit.expanded(span)));
        let mut words: Vec<(usize, usize)> = unread
            .flat_map(|it| unit.files[it.file].tokens().words_in(it.range()).map(move |at| (it.file, at)))
            .collect();
        // A macro is also named where it is not defined: before its `#define`, or in a condition that was not needed.
        for (file, tokens) in unit.files.iter().map(|file| file.tokens()).enumerate() {
            let conditions = tokens.words_in(0..u32::MAX).filter(|&at| tokens[at].line == Line::Condition);
            words.extend(conditions.map(|at| (file, at)));
        }
        words.compact_sort();
        words.dedup();
        let mut guessed = Vec::new();
        for words in words.chunk_by(|one, other| one.0 == other.0) {
            let (file, left_out) = (words[0].0, unit.left_out(words[0].0));
            let tokens = unit.files[file].tokens();
            for (at, place) in words.iter().map(|&(_, at)| (at, Place::new(file, tokens[at].range()))) {
                let next = left_out.get(left_out.partition_point(|range| range.end <= place.start));
                if !self.at(place).is_empty() || next.is_some_and(|range| range.start <= place.start) {
                    continue;
                }
                let meanings = self.guess(unit, file, at);
                let Some(first) = meanings.first().map(|&id| unit.definition(id)) else { continue };
                let is_first = |&id: &DefinitionId| unit.spelt(unit.definition(id).span) == unit.spelt(first.span);
                let is_the_languages = if tokens.follows(at, ".") {
                    is_swizzle(unit.text(place))
                } else {
                    unit.words_named(unit.text(place)).next().is_some()
                };
                let is_sure = first.kind == DefinitionKind::Macro
                    || meanings.iter().all(is_first) && (!is_the_languages || unit.is_local(meanings[0]));
                match is_sure {
                    true => guessed.extend(meanings.iter().map(|&definition| Occurrence {
                        place,
                        definition,
                        is_declaration: false,
                    })),
                    false => self.doubtful.extend(meanings.iter().map(|&definition| (definition, place))),
                }
            }
        }
        self.occurrences.extend(guessed);
    }

    /// Those that start where a place does.
    pub(crate) fn at(&self, place: Place) -> &[Occurrence] {
        let rest = &self.occurrences
            [self.occurrences.partition_point(|it| (it.place.file, it.place.start) < (place.file, place.start))..];
        &rest[..rest.partition_point(|it| (it.place.file, it.place.start) == (place.file, place.start))]
    }

    /// Those of the name that an offset is in, or at either end of.
    pub(crate) fn around(&self, file: usize, offset: u32) -> &[Occurrence] {
        let before = &self.occurrences
            [..self.occurrences.partition_point(|it| (it.place.file, it.place.start) <= (file, offset))];
        before.last().filter(|it| it.place.file == file && offset <= it.place.end).map_or(&[], |it| self.at(it.place))
    }

    pub(crate) fn named(&self, unit: &Unit, name: &str) -> &[DefinitionId] {
        unit.module.names.get(name).and_then(|symbol| self.by_name.get(&symbol)).map_or(&[], Vec::as_slice)
    }

    /// What a word would most likely mean if it were looked up.
    pub(crate) fn guess(&self, unit: &Unit, file: usize, at: usize) -> Vec<DefinitionId> {
        let tokens = unit.files[file].tokens();
        let (token, named) = (tokens[at], self.named(unit, tokens.spelling(at)));
        let those = |is_such: &dyn Fn(DefinitionId) -> bool| {
            named.iter().copied().filter(|&id| is_such(id)).collect::<Vec<_>>()
        };
        let is_macro = |id| {
            let definition = unit.definition(id);
            let takes_arguments = definition.detail.starts_with(&format!("#define {}(", unit.name(id)));
            definition.kind == DefinitionKind::Macro
                && (token.line == Line::Condition || !takes_arguments || tokens.spelling(at + 1) == "(")
        };
        let macros = those(&is_macro);
        if !macros.is_empty() || !matches!(token.line, Line::Code | Line::Define) {
            return macros;
        } else if tokens.follows(at, ".") {
            return those(&|id| !unit.is_local(id) && unit.definition(id).parent.is_some());
        }
        let visible =
            those(&|id| unit.definition(id).kind != DefinitionKind::Macro && unit.is_visible(id, file, token.start));
        let meanings = match visible
            .iter()
            .copied()
            .filter(|&id| unit.is_local(id))
            .max_by_key(|&id| unit.expanded(unit.definition(id).span))
        {
            Some(innermost) => vec![innermost],
            None if visible.is_empty() => those(&|id| {
                let definition = unit.definition(id);
                let is_part = definition.kind == DefinitionKind::Member && !definition.scope.is_none();
                !unit.is_local(id) && !is_part && definition.kind != DefinitionKind::Macro
            }),
            None => visible,
        };
        // A macro's arguments may be yet to come: they are not typed yet, or follow the macro that this word ends.
        if meanings.is_empty() { those(&|id| unit.definition(id).kind == DefinitionKind::Macro) } else { meanings }
    }
}

impl Unit {
    pub(crate) fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::new(self))
    }

    /// What the name at an offset means, and its place. In code that is broken or left out, that is a guess.
    pub(crate) fn meanings_at(&self, file: usize, offset: u32) -> Option<(Place, Vec<DefinitionId>)> {
        if let found @ [first, ..] = self.names().around(file, offset) {
            return Some((first.place, found.iter().map(|it| it.definition).collect()));
        }
        let tokens = self.files[file].tokens();
        let at = tokens.word_at(offset)?;
        let (place, name) = (Place::new(file, tokens[at].range()), tokens.spelling(at));
        let is_unread = self.has_errors && !(tokens.follows(at, ".") && is_swizzle(name))
            || self.names().doubtful.iter().any(|it| it.1 == place)
            || self.left_out(file).iter().any(|range| range.contains(&place.start));
        Some((place, self.names().guess(self, file, at))).filter(|(_, meanings)| is_unread && !meanings.is_empty())
    }

    /// Whether it belongs to a function, or is the parameter of a macro or template.
    pub(crate) fn is_local(&self, id: DefinitionId) -> bool {
        let definition = self.definition(id);
        matches!(definition.kind, DefinitionKind::Local | DefinitionKind::Parameter)
            || definition.parent.is_some_and(|parent| self.definition(parent).kind == DefinitionKind::Function)
    }

    /// Whether its name can stand by itself at an offset, if nothing hides it.
    pub(crate) fn is_visible(&self, id: DefinitionId, file: usize, offset: u32) -> bool {
        let (definition, here) = (self.definition(id), self.span(Place::new(file, offset..offset)));
        match self.expanded(definition.scope) {
            _ if definition.scope == definition.span => false,
            Some(scope) if scope.start < scope.end => scope.file == file && (scope.start..=scope.end).contains(&offset),
            _ => self.reading_order(definition.span) < self.reading_order(here),
        }
    }

    /// The offset of each `#include` on the way to a span, and then its own. The defines come before all.
    fn reading_order(&self, mut span: Span) -> Vec<u32> {
        let (sources, mut offsets) = (&self.module.sources, Vec::new());
        while let Some(range) = sources.expanded(span) {
            offsets.push(range.start);
            span = sources.files[range.file].included_at;
            offsets.extend(span.is_none().then(|| u32::from(Some(range.file) == sources.files.ids().next())));
        }
        offsets.reverse();
        offsets
    }

    /// Where to show a definition: its name or, if `##` made that, the call of the macro.
    pub(crate) fn place_of(&self, id: DefinitionId, span: Span) -> Option<Place> {
        self.spelt(span).filter(|&place| self.text(place) == self.name(id)).or_else(|| self.expanded(span))
    }
}
