//! One pass over a module, which gathers what the core instructions and the sets of debug information say.

use rustc_hash::FxHashMap;
use shadewright_base::limits;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op as Spv, Word};

use crate::binary::{Binary, Instruction, Operands};

pub(super) struct SourceFile {
    pub(super) path: String,
    pub(super) text: Option<Vec<u8>>,
}

/// Lines and columns count from one. A column of zero is not known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) file: usize,
    pub(super) start: (u32, u32),
    pub(super) end: (u32, u32),
    pub(super) inlined: Option<Inlined>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Inlined {
    /// The position of the string that names the function.
    pub(super) function: Option<u32>,
    /// An index into [`Table::calls`].
    pub(super) call: usize,
}

#[derive(Default)]
pub(super) struct Table {
    pub(super) files: Vec<SourceFile>,
    /// The places of inlined calls. Each comes after the one that it was itself inlined at.
    pub(super) calls: Vec<Place>,
    /// Each position from which instructions have another place, in order.
    pub(super) marks: Vec<(u32, Option<Place>)>,
    /// The variables and functions whose declarations have places of their own, by position.
    pub(super) declarations: Vec<(u32, Place)>,
}

/// What an id is, as far as it matters here.
#[derive(Clone, Copy)]
enum Known {
    /// With its position.
    Text(u32),
    Declared(u32),
    Number(u32),
    /// A set of debug information, and whether its numbers are literals.
    Set(bool),
    File(usize),
    /// A function, block or variable, and the name of the function that it is in.
    Entity(Place, Option<u32>),
    /// An index into [`Table::calls`], and how many calls lead there.
    Call(usize, usize),
}

struct Scan<'a> {
    binary: &'a Binary,
    table: Table,
    known: FxHashMap<Word, Known>,
    /// The file of each path, and of the position of each string.
    paths: FxHashMap<String, usize>,
    strings: FxHashMap<u32, usize>,
    /// The file that a further piece of text belongs to.
    continued: Option<usize>,
    /// How many more bytes of text are taken. Many instructions can name one string.
    room: usize,
    line: Option<Place>,
    inlined: Option<Inlined>,
}

impl Table {
    pub(super) fn new(binary: &Binary) -> Self {
        let mut head = binary.instructions().take_while(|it| !it.op.is_type() && !it.op.is_annotation());
        if !head.any(|instruction| instruction.op == Spv::String) {
            return Self::default();
        }
        let (table, known, paths, strings, continued, line, inlined) = Default::default();
        let mut scan =
            Scan { binary, table, known, paths, strings, continued, room: limits::SOURCE_BYTES, line, inlined };
        binary.instructions().for_each(|instruction| _ = scan.instruction(instruction));
        for text in scan.table.files.iter_mut().filter_map(|file| file.text.as_mut()) {
            text.drain(..preamble(text));
        }
        scan.table
    }
}

/// The length of what glslang puts before the text in SPIR-V 1.0, which cannot say how a module was processed.
fn preamble(text: &[u8]) -> usize {
    const END: &[u8] = b"#line 1\n";
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let length: usize = lines.take_while(|line| line.starts_with(b"// OpModuleProcessed ")).map(<[u8]>::len).sum();
    if length > 0 && text[length..].starts_with(END) { length + END.len() } else { 0 }
}

impl Scan<'_> {
    fn instruction(&mut self, Instruction { op, at, operands }: Instruction<'_>) -> Option<()> {
        let (id, known) = match op {
            Spv::String => (operands.get(0)?, Known::Text(at)),
            Spv::Constant => (operands.get(1)?, Known::Number(operands.get(2)?)),
            Spv::Variable | Spv::Function | Spv::FunctionParameter => (operands.get(1)?, Known::Declared(at)),
            Spv::ExtInstImport => match &*operands.skip(1).text(&mut Vec::new()) {
                "OpenCL.DebugInfo.100" => (operands.get(0)?, Known::Set(true)),
                name if name.starts_with("NonSemantic.Shader.DebugInfo.") => (operands.get(0)?, Known::Set(false)),
                _ => return None,
            },
            Spv::ExtInst | Spv::ExtInstWithForwardRefsKHR => {
                let Known::Set(has_literals) = self.get(operands.get(2)?)? else { return None };
                (operands.get(1)?, self.debug(Debug::from_u32(operands.get(3)?)?, at, operands.skip(4), has_literals)?)
            }
            Spv::Source => {
                let file = self.file(operands.get(2)?)?;
                return self.start_text(file, Some(operands.skip(3)).filter(|text| !text.0.is_empty()));
            }
            Spv::SourceContinued => return self.add_text(operands),
            Spv::Line => {
                let ([string, line, column], inlined) = (operands.first().ok()?, None);
                let place = Place { file: self.file(string)?, start: (line, column), end: (0, 0), inlined };
                return self.mark(at, Some(place));
            }
            Spv::NoLine => return self.mark(at, None),
            // A line and a scope last until their block ends.
            Spv::Branch
            | Spv::BranchConditional
            | Spv::Switch
            | Spv::Return
            | Spv::ReturnValue
            | Spv::Kill
            | Spv::Unreachable
            | Spv::TerminateInvocation
            | Spv::FunctionEnd => {
                self.inlined = None;
                return self.mark(at + 1, None);
            }
            _ => return None,
        };
        self.known.insert(id, known);
        Some(())
    }

    /// Gives what the instruction's result is, if later ones need that.
    fn debug(&mut self, op: Debug, at: u32, operands: Operands<'_>, has_literals: bool) -> Option<Known> {
        let number = |this: &Self, index: usize| match (operands.get(index)?, has_literals) {
            (literal, true) => Some(literal),
            (id, false) if let Some(Known::Number(number)) = this.get(id) => Some(number),
            _ => None,
        };
        // A source, a line and a column, from this operand on.
        let place = |this: &mut Self, index: usize| {
            let start = (number(this, index + 1)?, number(this, index + 2)?);
            Some(Place { file: this.file(operands.get(index)?)?, start, end: (0, 0), inlined: None })
        };
        match op {
            Debug::DebugSource => {
                let file = self.file(operands.get(0)?)?;
                self.start_text(
                    file,
                    operands.get(1).and_then(|id| self.text(id)).map(|at| self.binary.at(at).operands.skip(1)),
                );
                return Some(Known::File(file));
            }
            Debug::DebugSourceContinued => self.add_text(self.binary.at(self.text(operands.get(0)?)?).operands.skip(1)),
            Debug::DebugLine => {
                let (start, end) = ((number(self, 1)?, number(self, 3)?), (number(self, 2)?, number(self, 4)?));
                let file = self.file(operands.get(0)?)?;
                self.mark(at, Some(Place { file, start, end, inlined: None }))
            }
            Debug::DebugNoLine => self.mark(at, None),
            Debug::DebugFunction => return Some(Known::Entity(place(self, 2)?, self.text(operands.get(0)?))),
            Debug::DebugLexicalBlock => {
                return Some(Known::Entity(place(self, 0)?, self.function_of(operands.get(3)?)));
            }
            Debug::DebugLocalVariable => return Some(Known::Entity(place(self, 2)?, None)),
            Debug::DebugGlobalVariable => {
                let place = place(self, 2)?;
                self.declare(operands.get(7)?, place)
            }
            Debug::DebugDeclare | Debug::DebugFunctionDefinition => {
                let Known::Entity(place, _) = self.get(operands.get(0)?)? else { return None };
                self.declare(operands.get(1)?, Place { inlined: self.inlined, ..place })
            }
            Debug::DebugInlinedAt => return self.add_call(number(self, 0)?, operands.get(1)?, operands.get(2)),
            Debug::DebugScope | Debug::DebugNoScope => {
                self.inlined =
                    operands.get(0).and_then(|scope| self.inlined_at(scope, operands.get(1)?)).map(|it| it.0);
                self.mark(at, self.line)
            }
            _ => None,
        };
        None
    }

    fn get(&self, id: Word) -> Option<Known> {
        self.known.get(&id).copied()
    }

    fn text(&self, id: Word) -> Option<u32> {
        if let Known::Text(at) = self.get(id)? { Some(at) } else { None }
    }

    fn function_of(&self, scope: Word) -> Option<u32> {
        if let Known::Entity(_, function) = self.get(scope)? { function } else { None }
    }

    /// With how many calls lead there.
    fn inlined_at(&self, scope: Word, call: Word) -> Option<(Inlined, usize)> {
        let Known::Call(call, depth) = self.get(call)? else { return None };
        Some((Inlined { function: self.function_of(scope), call }, depth))
    }

    fn add_call(&mut self, line: u32, scope: Word, outer: Option<Word>) -> Option<Known> {
        let Known::Entity(Place { file, .. }, _) = self.get(scope)? else { return None };
        let outer = outer.and_then(|outer| self.inlined_at(scope, outer)).filter(|it| it.1 < limits::INLINED_FRAMES);
        self.table.calls.push(Place { file, start: (line, 0), end: (0, 0), inlined: outer.map(|it| it.0) });
        Some(Known::Call(self.table.calls.len() - 1, outer.map_or(1, |it| it.1 + 1)))
    }

    fn declare(&mut self, id: Word, place: Place) -> Option<()> {
        let Known::Declared(at) = self.get(id).filter(|_| place.start.0 != 0)? else { return None };
        self.table.declarations.push((at, place));
        Some(())
    }

    /// The file that a `DebugSource` or a string stands for.
    fn file(&mut self, id: Word) -> Option<usize> {
        let at = match self.get(id)? {
            Known::File(file) => return Some(file),
            Known::Text(at) => at,
            _ => return None,
        };
        let Self { binary, table, paths, strings, .. } = self;
        Some(*strings.entry(at).or_insert_with(|| {
            let path = binary.at(at).operands.skip(1).text(&mut Vec::new()).into_owned();
            *paths.entry(path).or_insert_with_key(|path| {
                table.files.push(SourceFile { path: path.clone(), text: None });
                table.files.len() - 1
            })
        }))
    }

    /// A file keeps the first text that it is given.
    fn start_text(&mut self, file: usize, text: Option<Operands<'_>>) -> Option<()> {
        self.continued = Some(file).filter(|_| self.table.files[file].text.as_ref().is_none_or(Vec::is_empty));
        self.add_text(text?)
    }

    fn add_text(&mut self, piece: Operands<'_>) -> Option<()> {
        let text = &mut self.table.files[self.continued?].text;
        let Some(room) = self.room.checked_sub(4 * piece.0.len().saturating_sub(1)) else {
            (*text, self.continued) = (None, None);
            return None;
        };
        self.room = room;
        piece.append_text(text.get_or_insert_default());
        Some(())
    }

    fn mark(&mut self, at: u32, line: Option<Place>) -> Option<()> {
        self.line = line.filter(|place| place.start.0 != 0);
        let place = self.line.map(|place| Place { inlined: self.inlined, ..place });
        if let Some(place) = place {
            // Slang gives an empty text for none.
            self.table.files[place.file].text.take_if(|text| text.is_empty());
        }
        if self.table.marks.last().and_then(|mark| mark.1) != place {
            self.table.marks.push((at, place));
        }
        Some(())
    }
}
