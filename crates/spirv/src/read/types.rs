//! Types. Layouts and decorations are no part of the IR's types, so several of SPIR-V's may become one.

use rustc_hash::FxHashMap;
use shadewright_base::{Symbol, limits};
use shadewright_ir::{Dim, Flags, Format, Image, LayoutId, Length, Member, Memory, Scalar, Struct, Type, TypeKind};
use spirv::{ImageFormat, Op as Spv, StorageClass, Word};

use super::Reader;
use super::ids::Slot;
use crate::binary::{Instruction, Operands, Outcome};
use crate::spelling;

/// All that tells one plain struct from another.
type StructKey = (Option<Symbol>, Vec<(Option<Symbol>, Type, Flags, Memory)>);

#[derive(Default)]
pub(super) struct TypeTable {
    /// Producers declare a struct once for each layout that it has.
    structs: FxHashMap<StructKey, Type>,
    pub(super) layouts: FxHashMap<Word, LayoutId>,
    /// The pointer type that each of the IR's references stands for.
    pub(super) references: Vec<Word>,
    /// How many of those have been given their pointees.
    pub(super) defined: usize,
    /// Whether all declarations have been read.
    pub(super) is_complete: bool,
}

/// What a block is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockUse {
    Buffer,
    Stage,
}

impl<'a> Reader<'a> {
    /// The type of a value.
    #[inline]
    pub(super) fn ty(&mut self, id: Word) -> Outcome<Type> {
        match self.ids.slot(id) {
            Slot::Type(ty, _) | Slot::Pointer(Some(ty), _) => Ok(ty),
            Slot::Pointer(None, at) => self.new_reference(id, at),
            _ => fail!("%{id} is not a type that has been declared"),
        }
    }

    /// The instruction that declares a type.
    pub(super) fn type_declaration(&self, id: Word) -> Outcome<Instruction<'a>> {
        match self.ids.slot(id) {
            Slot::Type(_, at) | Slot::Pointer(_, at) => Ok(self.binary.at(at)),
            _ => fail!("%{id} is not a type that has been declared"),
        }
    }

    /// The id of the type that a pointer type points to.
    pub(super) fn pointee(&self, pointer: Word) -> Outcome<Word> {
        let declaration = self.type_declaration(pointer)?;
        ensure!(declaration.op == Spv::TypePointer, "%{pointer} is not a pointer type that has been declared");
        declaration.operands.word(2)
    }

    /// The declaration of the type under all array dimensions.
    pub(super) fn innermost(&self, id: Word) -> Outcome<Instruction<'a>> {
        let mut declaration = self.type_declaration(id)?;
        while matches!(declaration.op, Spv::TypeArray | Spv::TypeRuntimeArray) {
            declaration = self.type_declaration(declaration.operands.word(1)?)?;
        }
        Ok(declaration)
    }

    pub(super) fn declare_type(&mut self, Instruction { op, at, operands }: Instruction<'_>) -> Outcome {
        let (id, operands) = (operands.word(0)?, operands.skip(1));
        let ty = match op {
            Spv::TypePointer | Spv::TypeForwardPointer => return self.declare_pointer(id, op, at),
            Spv::TypeFunction => return self.declare(id, Slot::Other),
            Spv::TypeVoid => Type::VOID,
            Spv::TypeBool => Type::BOOL,
            Spv::TypeInt | Spv::TypeFloat => Type::scalar(number(op, operands)?),
            Spv::TypeVector | Spv::TypeMatrix => self.numeric(op, operands)?,
            Spv::TypeArray | Spv::TypeRuntimeArray => {
                let element = self.ty(operands.word(0)?)?;
                let length = if op == Spv::TypeArray { self.length(operands.word(1)?)? } else { Length::Runtime };
                self.builder.module.types.array(element, length)
            }
            Spv::TypeStruct => self.plain_struct(id, operands)?,
            Spv::TypeImage => {
                let image = self.image(operands)?;
                self.builder.module.types.intern(TypeKind::Image(image))
            }
            Spv::TypeSampledImage => {
                let image = self.ty(operands.word(0)?)?;
                let Some(image) = self.module().types.as_image(image) else { fail!("only an image takes a sampler") };
                self.builder.module.types.intern(TypeKind::SampledImage(image))
            }
            Spv::TypeSampler => Type::SAMPLER,
            Spv::TypeAccelerationStructureKHR => Type::ACCELERATION_STRUCTURE,
            Spv::TypeRayQueryKHR => Type::RAY_QUERY,
            _ => fail!("this type is not supported"),
        };
        let most = limits::TYPE_DEPTH;
        ensure!(self.module().types.depth(ty) <= most, "types are nested more than {most} deep");
        self.declare(id, Slot::Type(ty, at))
    }

    fn declare_pointer(&mut self, id: Word, op: Spv, at: u32) -> Outcome {
        if op == Spv::TypePointer {
            self.type_declaration(self.binary.at(at).operands.word(2)?)?;
        }
        match self.ids.slot(id) {
            Slot::Pointer(reference, earlier) if self.binary.at(earlier).op == Spv::TypeForwardPointer => {
                ensure!(op == Spv::TypePointer, "%{id} is declared twice");
                self.ids.entry(id)?.slot = Slot::Pointer(reference, at);
                Ok(())
            }
            _ => self.declare(id, Slot::Pointer(None, at)),
        }
    }

    fn numeric(&mut self, op: Spv, operands: Operands<'_>) -> Outcome<Type> {
        let [part, count] = operands.first()?;
        let part = self.ty(part)?;
        ensure!((2..=4).contains(&count), "a vector or matrix has 2 to 4 parts, not {count}");
        Ok(match part.component() {
            Some(scalar) if op == Spv::TypeVector && part.is_scalar() => Type::vector(scalar, count),
            Some(scalar) if op == Spv::TypeMatrix && part.is_vector() => Type::matrix(scalar, count, part.rows()),
            _ => fail!("a vector is made of scalars, and a matrix of vectors"),
        })
    }

    fn length(&mut self, id: Word) -> Outcome<Length> {
        let value = self.constant(id)?;
        Ok(match (self.module().as_u32(value), value.as_inst()) {
            (Some(count), _) => Length::Fixed(count),
            (None, Some(inst)) => Length::Specialized(inst),
            (None, None) => fail!("the length of an array is an integer from 1 to {}", u32::MAX),
        })
    }

    fn image(&mut self, operands: Operands<'_>) -> Outcome<Image> {
        let [texel, dim, depth, arrayed, multisampled, sampled, format] = operands.first()?;
        let Some(texel) = self.ty(texel)?.component() else { fail!("the texels of an image are numbers") };
        let Some(&dim) = Dim::ALL.iter().find(|&&ours| spelling::dim(ours) as Word == dim) else {
            fail!("images with the dimensionality {dim} are not supported");
        };
        let storage = sampled == 2 || dim == Dim::Subpass;
        let known = Format::ALL.iter().copied().find(|&ours| spelling::format(ours) as Word == format);
        ensure!(known.is_some() || format == ImageFormat::Unknown as Word, "the image format {format} is not known");
        let (depth, arrayed, multisampled) = (depth == 1 && !storage, arrayed != 0, multisampled != 0);
        Ok(Image { dim, texel, arrayed, multisampled, depth, storage, format: known.filter(|_| storage) })
    }

    fn members(&mut self, id: Word, types: Operands<'_>, role: Option<BlockUse>) -> Outcome<Vec<Member>> {
        ensure!(types.0.len() <= limits::MEMBERS, "a struct has at most {} members", limits::MEMBERS);
        let mut members = Vec::with_capacity(types.0.len());
        for (&ty, decorations) in types.0.iter().zip(self.member_decorations(id, types.0.len())) {
            let name = decorations.name.and_then(|at| self.symbol(at, 2));
            let mut member = Member::new(name, self.builder.span, self.ty(ty)?);
            member.flags = decorations.flags - Flags::NON_UNIFORM;
            match role {
                Some(BlockUse::Buffer) => member.memory = decorations.memory,
                Some(BlockUse::Stage) => member.io = decorations.io(self.entries.has_feedback)?,
                // glslang repeats a block's qualifiers on the structs in it, which says nothing more. Coherence may.
                None => member.memory = decorations.memory & (Memory::COHERENT | Memory::VOLATILE),
            }
            members.push(member);
        }
        Ok(members)
    }

    fn plain_struct(&mut self, id: Word, types: Operands<'_>) -> Outcome<Type> {
        let (name, members) = (self.name_of(id), self.members(id, types, None)?);
        let key = (name, members.iter().map(|it| (it.name, it.ty, it.flags, it.memory)).collect());
        let (span, types) = (self.builder.span, &mut self.builder.module.types);
        let add = || types.add_struct(Struct { name, span, members, ..Struct::default() });
        Ok(*self.types.structs.entry(key).or_insert_with(add))
    }

    /// A new block with the members of a struct. A value is never of this type, but of the struct's plain one.
    pub(super) fn block(&mut self, declaration: Instruction<'_>, role: BlockUse) -> Outcome<Struct> {
        ensure!(declaration.op == Spv::TypeStruct, "a buffer is a struct, or an array of them");
        self.spend(declaration.operands.0.len())?;
        let id = declaration.operands.word(0)?;
        let members = self.members(id, declaration.operands.skip(1), Some(role))?;
        Ok(Struct { name: self.name_of(id), span: self.builder.span, is_block: true, members })
    }

    pub(super) fn is_physical(&self, pointer: Word) -> bool {
        let is_of_class = |at| self.binary.at(at).operands.get(1) == Some(StorageClass::PhysicalStorageBuffer as Word);
        matches!(self.ids.slot(pointer), Slot::Pointer(_, at) if is_of_class(at))
    }
}

fn number(op: Spv, operands: Operands<'_>) -> Outcome<Scalar> {
    let (bits, kind) = (operands.word(0)?, operands.get(1));
    let suits = |scalar: Scalar| match op {
        Spv::TypeFloat => scalar.is_float() && kind.is_none(),
        _ => scalar.is_integer() && kind == Some(scalar.is_signed().into()),
    };
    let Some(&scalar) = Scalar::ALL.iter().find(|&&scalar| scalar.bits() == bits && suits(scalar)) else {
        fail!("such a number of {bits} bits is not supported");
    };
    Ok(scalar)
}
