//! "Did you mean": the known name that a mistyped one most likely stands for.

/// Comparing takes quadratic time, and nobody mistypes a longer name by a letter.
const LONGEST: usize = 64;

/// The first of the nearest candidates, if it is within one edit for every three letters. Letter case costs nothing.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest_of(name, &mut candidates.into_iter())
}

#[inline(never)]
fn closest_of<'a>(name: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST {
        return None;
    }
    let (most, lower) = (name.len() / 3, name.to_ascii_lowercase());
    candidates
        .filter(|&candidate| candidate != name && candidate.len().abs_diff(name.len()) <= most)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= most)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn near_names_are_offered_and_far_ones_are_not() {
        assert_eq!(closest("nromal", ["tangent", "normal", "normals"]), Some("normal"));
        assert_eq!(closest("UV", ["uv"]), Some("uv"));
        assert_eq!(closest("x", ["y"]), None);
    }
}
