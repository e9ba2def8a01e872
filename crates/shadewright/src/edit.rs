//! Changing the numbers and names of a module's interface. A change that is refused leaves the module as it was.

use shadewright_base::{Symbol, limits};
use shadewright_ir::{CombinedSampler, Global, Image, Io, SplitSampler, TypeKind};

use crate::interface::Item;
use crate::{Diagnostic, Error, ItemId, Module};

impl Module {
    /// Sets a resource's descriptor set. With none, it is in set 0.
    ///
    /// # Errors
    ///
    /// If the item is not a resource that is bound by descriptor.
    pub fn set_descriptor_set(&mut self, resource: ItemId, set: Option<u32>) -> Result<(), Error> {
        self.descriptor(resource)?.set = set;
        Ok(())
    }

    /// Sets a resource's binding. With none, it gets a free one when it is written. Resources may share a binding.
    ///
    /// # Errors
    ///
    /// If the item is not a resource that is bound by descriptor.
    pub fn set_binding(&mut self, resource: ItemId, binding: Option<u32>) -> Result<(), Error> {
        self.descriptor(resource)?.binding = binding;
        Ok(())
    }

    /// Sets the first location of a stage variable, or of a member of a block of them. With none, it gets a free one
    /// when it is written, and its component is cleared too.
    ///
    /// Overlaps are reported by [`write`](Self::write), so that two variables can trade places.
    ///
    /// # Errors
    ///
    /// If the item is neither of those.
    pub fn set_location(&mut self, variable: ItemId, location: Option<u32>) -> Result<(), Error> {
        let Some(io) = self.io(variable) else {
            return Err(self.refusal("only this module's stage variables and their members have a location"));
        };
        io.location = location;
        io.component = location.and(io.component);
        self.has_new_locations = true;
        Ok(())
    }

    /// Renames an entry point, resource, stage variable, block or member, or clears its name.
    ///
    /// # Errors
    ///
    /// If the name is empty, is longer than 1024 bytes or has a control character; or if an entry point would have no
    /// name, or that of another of its stage.
    pub fn set_name(&mut self, item: ItemId, name: Option<&str>) -> Result<(), Error> {
        let name = self.symbol(name)?;
        let (globals, structs) = (&mut self.ir.globals, &mut self.ir.types.structs);
        match item.0 {
            Item::EntryPoint(index) if index < self.ir.entry_points.len() => return self.rename_entry(index, name),
            Item::Variable(id) if globals.get(id).is_some() => globals[id].name = name,
            Item::Block(id) if structs.get(id).is_some() => structs[id].name = name,
            Item::Member(id, index) if structs.get(id).is_some_and(|block| index < block.members.len()) => {
                structs[id].members[index].name = name;
            }
            _ => return Err(self.refusal("the item is not of this module")),
        }
        Ok(())
    }

    /// Chooses the name and the binding of the combined sampler that OpenGL gets for a texture and a sampler that are
    /// used together. By default it is named `texture_sampler`, and a texture's first pair has that texture's binding.
    ///
    /// # Errors
    ///
    /// If the items are not a texture and a sampler, or if [`set_name`](Self::set_name) would refuse the name.
    pub fn set_combined_sampler(
        &mut self,
        texture: ItemId,
        sampler: ItemId,
        name: Option<&str>,
        binding: Option<u32>,
    ) -> Result<(), Error> {
        let types = &self.ir.types;
        let handle = |item: ItemId| match item.0 {
            Item::Variable(id) => Some((id, types.kind(types.innermost(self.ir.globals.get(id)?.ty)))),
            _ => None,
        };
        let (Some((texture, TypeKind::Image(Image { storage: false, .. }))), Some((sampler, TypeKind::Sampler { .. }))) =
            (handle(texture), handle(sampler))
        else {
            return Err(self.refusal("only a texture and a sampler of this module can be combined"));
        };
        let name = self.symbol(name)?;
        self.ir.combined_samplers.retain(|pair| (pair.texture, pair.sampler) != (texture, sampler));
        self.ir.combined_samplers.push(CombinedSampler { texture, sampler, name, binding });
        Ok(())
    }

    /// Chooses the name, set and binding of the sampler that HLSL and WGSL split off a combined sampler. By default it is
    /// named `NAME_sampler` and is in the texture's set: in HLSL at its binding, and in WGSL
    /// [an offset](crate::Target::sampler_offset) above it.
    ///
    /// # Errors
    ///
    /// If the item is not a combined sampler, or if [`set_name`](Self::set_name) would refuse the name.
    pub fn set_split_sampler(
        &mut self,
        combined: ItemId,
        name: Option<&str>,
        set: Option<u32>,
        binding: Option<u32>,
    ) -> Result<(), Error> {
        let (name, ty) = (self.symbol(name)?, self.descriptor(combined)?.ty);
        if !matches!(self.ir.types.kind(self.ir.types.innermost(ty)), TypeKind::SampledImage(_)) {
            return Err(self.refusal("only a combined sampler can be split"));
        }
        self.descriptor(combined)?.sampler = SplitSampler { name, set, binding };
        Ok(())
    }

    fn symbol(&mut self, name: Option<&str>) -> Result<Option<Symbol>, Error> {
        let is_valid = |name: &str| (1..=limits::TOKEN_BYTES).contains(&name.len()) && !name.contains(char::is_control);
        if !name.is_none_or(is_valid) {
            let most = limits::TOKEN_BYTES;
            return Err(self.refusal(&format!("a name must have 1 to {most} bytes, and no control character")));
        }
        Ok(name.map(|name| self.ir.names.intern(name)))
    }

    fn rename_entry(&mut self, index: usize, name: Option<Symbol>) -> Result<(), Error> {
        let name = name.ok_or_else(|| self.refusal("an entry point must have a name"))?;
        let stage = self.ir.entry_points[index].stage;
        let holder = self.ir.entry_points.iter().position(|entry| entry.name == name && entry.stage == stage);
        if holder.is_some_and(|holder| holder != index) {
            let (stage, name) = (stage.description(), &self.ir.names[name]);
            return Err(self.refusal(&format!("another {stage} entry point is named `{name}`")));
        }
        self.ir.entry_points[index].name = name;
        Ok(())
    }

    fn descriptor(&mut self, item: ItemId) -> Result<&mut Global, Error> {
        match item.0 {
            Item::Variable(id) if self.ir.globals.get(id).is_some_and(|global| global.space.is_resource()) => {
                Ok(&mut self.ir.globals[id])
            }
            _ => Err(self.refusal("only this module's buffers, images, samplers and the like have a set and binding")),
        }
    }

    fn io(&mut self, item: ItemId) -> Option<&mut Io> {
        match item.0 {
            Item::Variable(id) if self.has_locations(self.ir.globals.get(id)?) => Some(&mut self.ir.globals[id].io),
            Item::Member(id, index) => {
                self.ir
                    .globals
                    .iter()
                    .find(|global| self.block_id(global) == Some(id) && self.has_locations(global))?;
                Some(&mut self.ir.types.structs[id].members.get_mut(index)?.io)
            }
            _ => None,
        }
    }

    fn refusal(&self, message: &str) -> Error {
        Error { diagnostics: vec![Diagnostic::error(message).about(&self.path)] }
    }
}
