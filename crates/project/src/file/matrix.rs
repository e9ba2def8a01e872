//! Reads a matrix of defines, and what it excludes.

use std::collections::HashSet;

use super::document::{self, Document, Entry, Node};
use crate::matrix::{MOST_PERMUTATIONS, Matrix, Value};

pub(super) fn read(
    axes: Option<&Node<'_>>,
    exclusions: Option<&Node<'_>>,
    document: &mut Document<'_>,
) -> Option<Matrix> {
    let entries = axes.map(|node| document.table(node)).unwrap_or_default();
    let read: Vec<_> = entries.iter().map(|entry| axis(entry, document)).collect();
    let mut matrix = Matrix { axes: read.into_iter().collect::<Option<_>>()?, exclusions: Vec::new() };
    let count = matrix.axes.iter().fold(1usize, |count, (_, values)| count.saturating_mul(values.len()));
    if count > MOST_PERMUTATIONS {
        document
            .error(axes?.span(), format!("this matrix has more than the limit of {MOST_PERMUTATIONS} permutations"));
        return None;
    }
    for node in exclusions.map(document::list).unwrap_or_default() {
        let entries = document.table(node);
        let rule: Vec<_> = entries.iter().map(|entry| excluded(&matrix, entry, document)).collect();
        matrix.exclusions.extend(rule.into_iter().collect::<Option<_>>().filter(|_| node.get_ref().is_table()));
    }
    if matrix.permutations().next().is_none() {
        document.error(exclusions?.span(), "this excludes every permutation");
    }
    Some(matrix)
}

fn axis(entry: &Entry<'_, '_>, document: &mut Document<'_>) -> Option<(String, Vec<Value>)> {
    let (name, nodes, mut seen) = (document.name(entry)?, document::list(entry.value), HashSet::new());
    if nodes.is_empty() {
        document.error(entry.value.span(), "a define in a matrix needs at least one value");
        return None;
    }
    let value = |node: &&Node<'_>| {
        let value = document.value(node)?;
        if !seen.insert(value.clone()) {
            document.error(node.span(), "this value is listed twice");
        }
        Some(value)
    };
    Some((name.into(), nodes.iter().map(value).collect::<Option<_>>()?))
}

/// The axis that one entry of an exclusion names, and the positions of its values there.
fn excluded(matrix: &Matrix, entry: &Entry<'_, '_>, document: &mut Document<'_>) -> Option<(usize, Vec<usize>)> {
    let names = || matrix.axes.iter().map(|(name, _)| &**name);
    let axis = names().position(|name| name == entry.key);
    let axis = axis.or_else(|| document.unknown(entry.span.clone(), "define", entry.key, names()))?;
    let position = |node: &Node<'_>| {
        let wanted = document.value(node)?;
        let position = matrix.axes[axis].1.iter().position(|value| *value == wanted);
        if position.is_none() {
            document.error(node.span(), format!("the matrix never gives `{}` this value", entry.key));
        }
        position
    };
    Some((axis, document::list(entry.value).into_iter().map(position).collect::<Option<_>>()?))
}
