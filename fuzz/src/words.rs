//! Mutations of SPIR-V that keep each instruction's length right.

use fastrand::Rng;

const HEADER_BYTES: usize = 20;

fn instructions(module: &[u8]) -> Option<Vec<Vec<u32>>> {
    let words: Vec<u32> = module.get(HEADER_BYTES..)?.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
    let (mut rest, mut found) = (&words[..], Vec::new());
    while let Some(first) = rest.first() {
        found.push(rest.split_off(..(first >> 16).max(1) as usize)?.to_vec());
    }
    Some(found)
}

pub fn mutate(rng: &mut Rng, input: &[u8], donor: &[u8]) -> Option<Vec<u8>> {
    let (mut code, donor) = (instructions(input)?, instructions(donor)?);
    let (at, other) = (rng.choice(0..code.len())?, rng.choice(&donor)?);
    let position = rng.usize(..code[at].len());
    let word = code[at][position];
    match rng.u32(0..12) {
        0..3 => code[at][position] = word.wrapping_add_signed(rng.i32(-3..=3)),
        3..6 => code[at][position] = *other.get(position)?,
        6 => code[at][position] = rng.choice([0, 1, 2, 4, 64, 1 << 16, 1 << 31, u32::MAX])?,
        7 => code[at].truncate(position + 1),
        8 => code[at].push(*rng.choice(other)?),
        9 => _ = code.remove(at),
        10 => code.insert(at, other.clone()),
        _ => {
            let moved = code.remove(at);
            code.insert(at.saturating_add_signed(rng.isize(-8..=8)).min(code.len()), moved);
        }
    }
    code.iter_mut().for_each(|words| words[0] = (words.len() as u32) << 16 | words[0] & 0xffff);
    Some(input[..HEADER_BYTES].iter().copied().chain(code.concat().into_iter().flat_map(u32::to_le_bytes)).collect())
}
