//! Notes the decorations on each id, groups included, and sums them up when its turn comes.

use shadewright_base::limits;
use shadewright_ir::{Builtin, Flags, Io, IoFlags, Major, Memory};
use spirv::{BuiltIn, Decoration, Op as Spv, Word};

use super::Reader;
use super::ids::Slot;
use crate::binary::{Instruction, Outcome};
use crate::spelling;

/// A decoration, or a member's name. Those of one id form a list, latest first.
#[derive(Clone, Copy)]
pub(super) struct Note {
    member: Option<u32>,
    /// `None` for a name.
    decoration: Option<Decoration>,
    /// The first operand, or the position of a name.
    number: Word,
    earlier: u32,
}

/// All that is said of an id or a member.
#[derive(Clone, Copy, Default)]
pub(super) struct Decorations {
    /// The position of a member's name.
    pub(super) name: Option<u32>,
    pub(super) flags: Flags,
    pub(super) memory: Memory,
    /// Without the built-in and the offset.
    io: Io,
    pub(super) builtin: Option<Word>,
    pub(super) offset: Option<u32>,
    pub(super) array_stride: Option<u32>,
    pub(super) matrix_stride: Option<u32>,
    pub(super) major: Option<Major>,
    pub(super) set: Option<u32>,
    pub(super) binding: Option<u32>,
    pub(super) attachment: Option<u32>,
    pub(super) spec_id: Option<u32>,
    pub(super) is_block: bool,
    pub(super) is_buffer_block: bool,
}

impl Decorations {
    /// What they say of a stage variable or of its member. Without transform feedback, an offset is only left over from
    /// a struct's use in a buffer.
    pub(super) fn io(&self, has_feedback: bool) -> Outcome<Io> {
        let builtin = self.builtin.map(builtin).transpose()?;
        Ok(Io { builtin, feedback_offset: self.offset.filter(|_| has_feedback), ..self.io })
    }

    pub(super) fn location(&self) -> Option<u32> {
        self.io.location
    }

    fn add(&mut self, Note { decoration, number, .. }: Note) {
        let (io, number) = (&mut self.io, Some(number));
        let Some(decoration) = decoration else { return self.name = number };
        match decoration {
            Decoration::Block => self.is_block = true,
            Decoration::BufferBlock => self.is_buffer_block = true,
            Decoration::Offset => self.offset = number,
            Decoration::ArrayStride => self.array_stride = number,
            Decoration::MatrixStride => self.matrix_stride = number,
            Decoration::RowMajor => self.major = Some(Major::Row),
            Decoration::ColMajor => self.major = Some(Major::Column),
            Decoration::DescriptorSet => self.set = number,
            Decoration::Binding => self.binding = number,
            Decoration::InputAttachmentIndex => self.attachment = number,
            Decoration::SpecId => self.spec_id = number,
            Decoration::BuiltIn => self.builtin = number,
            Decoration::Location => io.location = number,
            Decoration::Component => io.component = number,
            Decoration::Index => io.index = number,
            Decoration::Stream => io.stream = number,
            Decoration::XfbBuffer => io.feedback_buffer = number,
            Decoration::XfbStride => io.feedback_stride = number,
            Decoration::Flat => io.flags |= IoFlags::FLAT,
            Decoration::NoPerspective => io.flags |= IoFlags::NO_PERSPECTIVE,
            Decoration::Centroid => io.flags |= IoFlags::CENTROID,
            Decoration::Sample => io.flags |= IoFlags::SAMPLE,
            Decoration::Patch => io.flags |= IoFlags::PATCH,
            Decoration::Invariant => io.flags |= IoFlags::INVARIANT,
            Decoration::PerPrimitiveEXT => io.flags |= IoFlags::PER_PRIMITIVE,
            Decoration::PerVertexKHR => io.flags |= IoFlags::PER_VERTEX,
            Decoration::NonWritable => self.memory |= Memory::READ_ONLY,
            Decoration::NonReadable => self.memory |= Memory::WRITE_ONLY,
            Decoration::Volatile => self.memory |= Memory::VOLATILE,
            Decoration::Coherent => self.memory |= Memory::COHERENT,
            Decoration::Restrict => self.memory |= Memory::RESTRICT,
            other => self.flags |= flag(other),
        }
    }
}

fn builtin(number: Word) -> Outcome<Builtin> {
    let Some(theirs) = BuiltIn::from_u32(number) else { fail!("the built-in {number} is not known") };
    let Some(&ours) = Builtin::ALL.iter().find(|&&ours| spelling::builtin(ours) == Some(theirs)) else {
        fail!("the built-in `{theirs:?}` is not supported");
    };
    Ok(ours)
}

fn flag(decoration: Decoration) -> Flags {
    match decoration {
        Decoration::RelaxedPrecision => Flags::MEDIUMP,
        Decoration::NoContraction => Flags::PRECISE,
        Decoration::NonUniform => Flags::NON_UNIFORM,
        _ => Flags::empty(),
    }
}

impl Reader<'_> {
    pub(super) fn annotation(&mut self, Instruction { op, at, operands }: Instruction<'_>) -> Outcome {
        let target = operands.word(0)?;
        let (member, rest) = match op {
            Spv::DecorationGroup => return self.declare(target, Slot::Other),
            Spv::GroupDecorate => {
                return operands.skip(1).0.iter().try_for_each(|&id| self.apply_group(target, id, None));
            }
            Spv::GroupMemberDecorate => {
                let mut members = operands.skip(1).0.as_chunks().0.iter();
                return members.try_for_each(|&[id, member]| self.apply_group(target, id, Some(member)));
            }
            Spv::MemberName => {
                return self.note(target, Note { member: operands.get(1), decoration: None, number: at, earlier: 0 });
            }
            Spv::Decorate | Spv::DecorateId | Spv::DecorateString => (None, operands.skip(1)),
            _ => (operands.get(1), operands.skip(2)),
        };
        let number = rest.word(0)?;
        let Some(decoration) = Decoration::from_u32(number) else { fail!("the decoration {number} is not known") };
        // Leaving these out would change results. The other decorations that the IR lacks are hints or reflection.
        let matters = matches!(decoration, Decoration::FPRoundingMode | Decoration::ExplicitInterpAMD);
        ensure!(!matters, "the decoration `{decoration:?}` is not supported");
        self.note(target, Note { member, decoration: Some(decoration), number: rest.get(1).unwrap_or(0), earlier: 0 })
    }

    fn note(&mut self, id: Word, note: Note) -> Outcome {
        ensure!(self.notes.len() < limits::INSTRUCTIONS, "a module has at most {} decorations", limits::INSTRUCTIONS);
        let entry = self.ids.entry(id)?;
        if let (None, Some(decoration)) = (note.member, note.decoration) {
            entry.flags |= flag(decoration);
        }
        self.notes.push(Note { earlier: entry.notes, ..note });
        entry.notes = self.notes.len() as u32;
        Ok(())
    }

    fn apply_group(&mut self, group: Word, id: Word, member: Option<u32>) -> Outcome {
        let notes: Vec<Note> = self.notes_on(group).collect();
        notes.into_iter().try_for_each(|note| self.note(id, Note { member, ..note }))
    }

    fn notes_on(&self, id: Word) -> impl Iterator<Item = Note> {
        let note = |link: u32| Some(self.notes[link.checked_sub(1)? as usize]);
        std::iter::successors(note(self.ids.get(id).notes), move |later| note(later.earlier))
    }

    pub(super) fn decorations(&self, id: Word) -> Decorations {
        let mut all = Decorations::default();
        self.notes_on(id).filter(|note| note.member.is_none()).for_each(|note| all.add(note));
        all
    }

    pub(super) fn member_decorations(&self, id: Word, count: usize) -> Vec<Decorations> {
        let mut all = vec![Decorations::default(); count];
        for note in self.notes_on(id) {
            if let Some(member) = note.member.and_then(|member| all.get_mut(member as usize)) {
                member.add(note);
            }
        }
        all
    }
}
