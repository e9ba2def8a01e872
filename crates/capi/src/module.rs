//! A module as C holds it: with its interface as numbered items, and the reason for its last refusal.

use std::ffi::c_char;
use std::ptr;

use shadewright::{Block, Direction, ItemId, Module};

use crate::numbers::{self, NO_RESOURCE, NONE};
use crate::result::{Failure, contain};
use crate::store::Store;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
enum Kind {
    EntryPoint,
    Resource,
    Input,
    Output,
    Block,
    Member,
}

/// C sees all but the last two fields.
#[repr(C)]
pub(crate) struct Item {
    kind: Kind,
    name: *const c_char,
    stage: u32,
    resource_kind: i32,
    set: u32,
    binding: u32,
    location: u32,
    id: ItemId,
    own_name: Option<String>,
}

pub(crate) struct Handle {
    pub(crate) module: Module,
    pub(crate) items: Vec<Item>,
    names: Store,
    refusal: Store,
}

impl Handle {
    pub(crate) fn new(module: Module) -> Self {
        let mut this = Self { module, items: Vec::new(), names: Store::default(), refusal: Store::default() };
        for entry in this.module.entry_points() {
            this.add(Kind::EntryPoint, entry.id, Some(entry.name)).stage = numbers::stage(entry.stage);
        }
        for resource in this.module.resources() {
            let item = this.add(Kind::Resource, resource.id, resource.name);
            item.resource_kind = numbers::resource_kind(resource.kind);
            (item.set, item.binding) = (resource.set.unwrap_or(NONE), resource.binding.unwrap_or(NONE));
            this.add_block(resource.block);
        }
        for variable in this.module.stage_variables() {
            let kind = if variable.direction == Direction::Input { Kind::Input } else { Kind::Output };
            this.add(kind, variable.id, variable.name).location = variable.location.unwrap_or(NONE);
            this.add_block(variable.block);
        }
        this
    }

    fn add(&mut self, kind: Kind, id: ItemId, own_name: Option<String>) -> &mut Item {
        let (name, set, binding, location) = (self.names.name(&own_name), NONE, NONE, NONE);
        self.items.push_mut(Item {
            kind,
            name,
            stage: 0,
            resource_kind: NO_RESOURCE,
            set,
            binding,
            location,
            id,
            own_name,
        })
    }

    fn add_block(&mut self, block: Option<Block>) {
        let Some(block) = block else { return };
        self.add(Kind::Block, block.id, block.name);
        for member in block.members {
            self.add(Kind::Member, member.id, member.name).location = member.location.unwrap_or(NONE);
        }
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let found = self.items.iter().position(|it| it.kind != Kind::Member && it.own_name.as_deref() == Some(name))?;
        let is_the_only_name = self.items[found].kind == Kind::Block && self.items[found - 1].own_name.is_none();
        Some(if is_the_only_name { found - 1 } else { found })
    }

    /// Makes a change to some items, and gives null or the reason why it was refused.
    pub(crate) fn change<const N: usize>(
        &mut self,
        items: [usize; N],
        change: impl FnOnce(&mut Module, [ItemId; N]) -> Result<(), Failure>,
    ) -> *const c_char {
        let attempt = || match items.iter().find(|&&item| item >= self.items.len()) {
            Some(_) => Err(String::from("the module has no such item").into()),
            None => change(&mut self.module, items.map(|item| self.items[item].id)),
        };
        let Err(Failure(_, diagnostics)) = contain(attempt) else { return ptr::null() };
        self.refusal = Store::default();
        self.refusal.text(diagnostics.first().map_or("", |first| &first.message))
    }
}
