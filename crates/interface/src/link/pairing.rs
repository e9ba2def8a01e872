//! Finds the output that feeds each input: by location, by semantic or by name.

use rustc_hash::FxHashMap;

use crate::ports::Port;

/// What two ports are paired by, from the surest to the least.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Location(u32, u32),
    Semantic(&'a str),
    Name(Option<&'a str>, &'a str),
    /// A name in capitals, or a semantic whose index is zero.
    Word(String),
}

const ROUNDS: usize = 6;

fn key<'a>(port: &'a Port<'_>, round: usize) -> Option<Key<'a>> {
    let component = port.io.component.unwrap_or(0);
    Some(match round {
        0 => Key::Location(port.io.location?, component),
        1 => Key::Semantic(port.semantic.as_deref()?),
        2 => Key::Name(port.block, port.name?),
        3 => Key::Name(None, port.name?),
        4 => match &port.semantic {
            Some(semantic) => Key::Word(semantic.strip_suffix('0')?.into()),
            None => Key::Word(port.name?.to_ascii_uppercase()),
        },
        _ => Key::Location(port.usual?, component),
    })
}

/// Whether a round may pair these. What both sides state is never overruled by a later round.
fn may_pair(output: &Port<'_>, input: &Port<'_>, round: usize) -> bool {
    let located = [output, input].iter().filter(|port| port.io.location.is_some()).count();
    let with_semantics = [output, input].iter().filter(|port| port.semantic.is_some()).count();
    match round {
        0 => true,
        _ if located == 2 => false,
        1 => true,
        _ if with_semantics == 2 => false,
        2 => true,
        3 => output.block.is_none() || input.block.is_none(),
        4 => with_semantics == 1,
        _ => located == 1,
    }
}

/// For each input, the index of its output.
pub(super) fn find_sources(outputs: &[Port<'_>], inputs: &[Port<'_>]) -> Vec<Option<usize>> {
    let (mut sources, mut is_taken) = (vec![None; inputs.len()], vec![false; outputs.len()]);
    for round in 0..ROUNDS {
        let free = outputs.iter().enumerate().filter(|&(index, _)| !is_taken[index]).rev();
        let mut free: FxHashMap<Key<'_>, usize> =
            free.filter_map(|(index, port)| Some((key(port, round)?, index))).collect();
        for (input, source) in inputs.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
            let Some(key) = key(input, round) else { continue };
            if let Some(&output) = free.get(&key).filter(|&&output| may_pair(&outputs[output], input, round)) {
                free.remove(&key);
                (*source, is_taken[output]) = (Some(output), true);
            }
        }
    }
    sources
}
