//! The numbers that a host needs, under names made from the shader's.

use std::collections::HashSet;

use super::names::capitals;
use crate::reflect::{Reflection, Resource};
use crate::{ResourceKind, Stage};

/// The source's name for a resource, unless the target made this one as a part or a pairing of others.
pub(super) fn own_name(resource: &Resource) -> Option<&str> {
    let is_made =
        |kind| matches!(kind, ResourceKind::Sampler | ResourceKind::CombinedImageSampler | ResourceKind::PlainUniform);
    let declared = resource
        .declared
        .as_ref()
        .filter(|it| it.kind == resource.kind || !is_made(resource.kind) && it.kind != ResourceKind::PlainUniform);
    declared.and_then(|declared| declared.name.as_deref()).or(resource.name.as_deref())
}

pub(super) fn of(reflection: &Reflection) -> Vec<(String, u64)> {
    let mut constants = Vec::new();
    let mut add = |name: Option<&str>, suffix: &str, value: Option<u32>| {
        constants
            .extend(value.map(|value| (format!("{}_{suffix}", capitals(name.unwrap_or("unnamed"))), value.into())));
    };
    for resource in &reflection.resources {
        add(own_name(resource), "SET", resource.set.filter(|_| resource.binding.is_some()));
        add(own_name(resource), "BINDING", resource.binding);
        add(own_name(resource), "LOCATION", resource.location);
    }
    for constant in &reflection.specialization_constants {
        add(constant.name.as_deref(), "ID", Some(constant.id));
    }
    for entry in &reflection.entry_points {
        for input in entry.inputs.iter().filter(|_| entry.stage == Stage::Vertex) {
            add(input.declared_name.as_deref(), "LOCATION", input.location);
        }
        for (axis, size) in ["X", "Y", "Z"].into_iter().zip(entry.workgroup_size.into_iter().flatten()) {
            add(Some(&entry.name), &format!("WORKGROUP_SIZE_{axis}"), Some(size));
        }
    }
    let mut seen = HashSet::new();
    constants.retain(|constant| seen.insert(constant.clone()));
    constants
}
