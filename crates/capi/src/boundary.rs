//! The exported functions. They turn C's pointers into references, and leave the work to safe code.
//!
//! # Safety
//!
//! Every function here has one contract, which is the header's. A pointer is null, or points to what its type says, and
//! stays valid and unchanged throughout the call: a string up to its zero byte, and an array for its count. A result or a
//! module is one that this library gave and that has not been freed. Null where it is not allowed, and a string that is
//! not UTF-8, are reported as misuse. A pointer to one thing is taken as an `Option` of a reference or a box, which has
//! the same form in a call.

use std::ffi::{CStr, CString, c_char, c_void};
use std::io::{self, ErrorKind};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use shadewright::{DiskFiles, Files, ItemId, Module};

use crate::module::{Handle, Item};
use crate::numbers::stated;
use crate::result::{Answer, Failure, Outcome};
use crate::steps::{self, Input};

type Text = *const c_char;

/// What an include callback has answered.
type File = io::Result<Vec<u8>>;

#[repr(C)]
struct Source {
    path: Text,
    code: *const u8,
    size: usize,
    include: Option<unsafe extern "C" fn(*mut c_void, Text, *mut c_void)>,
    user: *mut c_void,
}

// SAFETY: `Files` asks for this, but the library reads files only on the thread that called it.
unsafe impl Sync for Source {}

impl Files for Source {
    fn read(&self, path: &str) -> File {
        let include = self.include.ok_or_else(|| io::Error::other("the source has no include callback"))?;
        let (path, mut file): (_, File) = (CString::new(path)?, Err(ErrorKind::NotFound.into()));
        // SAFETY: the callback is as the header says, and the path and the file outlive its call.
        unsafe { include(self.user, path.as_ptr(), (&raw mut file).cast()) };
        file
    }
}

fn present<T>(argument: Option<T>, what: &str) -> Result<T, String> {
    argument.ok_or_else(|| format!("{what} is NULL"))
}

unsafe fn array<'a, T>(start: *const T, count: usize, what: &str) -> Result<&'a [T], String> {
    if count == 0 {
        return Ok(&[]);
    } else if count > isize::MAX as usize / size_of::<T>() {
        return Err(format!("the size of {what} is impossible"));
    }
    // SAFETY: by the contract, since it is not null.
    present((!start.is_null()).then(|| unsafe { slice::from_raw_parts(start, count) }), what)
}

unsafe fn optional_text<'a>(text: Text, what: &str) -> Result<Option<&'a str>, String> {
    // SAFETY: by the contract, since it is not null.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    text.map(CStr::to_str).transpose().map_err(|_| format!("{what} is not UTF-8"))
}

unsafe fn text<'a>(text: Text, what: &str) -> Result<&'a str, String> {
    // SAFETY: by the contract.
    present(unsafe { optional_text(text, what) }?, what)
}

unsafe fn input(source: Option<&Source>) -> Result<Input<'_>, String> {
    let source = present(source, "the source")?;
    // SAFETY: the contract holds for a source's fields too.
    let (path, code) =
        unsafe { (text(source.path, "the source's path")?, array(source.code, source.size, "the code")?) };
    Ok(Input { path, code, files: source })
}

/// Runs a step with a list of flags.
unsafe fn answer(
    flags: *const Text,
    count: usize,
    step: impl FnOnce(&[&str]) -> Result<Outcome, Failure>,
) -> Box<Answer> {
    Answer::of(|| {
        // SAFETY: the contract holds for the list, and for each of its strings.
        let flags = unsafe { array(flags, count, "the list of flags")?.iter().map(|&flag| text(flag, "a flag")) };
        step(&flags.collect::<Result<Vec<_>, _>>()?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn shadewright_version() -> Text {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_file_provide(file: Option<&mut File>, bytes: *const u8, size: usize) {
    // One byte past the limit is enough for the compiler to refuse it.
    let size = size.min(shadewright::Source::MAX_BYTES + 1);
    if let Some(file) = file {
        // SAFETY: by the contract.
        *file = unsafe { array(bytes, size, "the file's text") }.map(Vec::from).map_err(io::Error::other);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_file_refuse(file: Option<&mut File>, reason: Text) {
    if let Some(file) = file {
        // SAFETY: by the contract.
        *file = Err(io::Error::other(unsafe { text(reason, "") }.unwrap_or("the include callback refused it")));
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_include_from_disk(_: *mut c_void, path: Text, file: Option<&mut File>) {
    if let Some(file) = file {
        // SAFETY: by the contract.
        *file =
            unsafe { text(path, "the path") }.map_err(io::Error::other).and_then(|path| DiskFiles::new().read(path));
    }
}

#[unsafe(no_mangle)]
extern "C" fn shadewright_result_free(_: Option<Box<Answer>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_compile(source: Option<&Source>, flags: *const Text, count: usize) -> Box<Answer> {
    // SAFETY: by the contract.
    unsafe { answer(flags, count, |flags| steps::compile(&input(source)?, flags)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_compile_as(
    tool: Text,
    source: Option<&Source>,
    arguments: *const Text,
    count: usize,
) -> Box<Answer> {
    // SAFETY: by the contract.
    unsafe {
        answer(arguments, count, |arguments| steps::compile_as(text(tool, "the tool")?, &input(source)?, arguments))
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_module_read(
    source: Option<&Source>,
    flags: *const Text,
    count: usize,
    module: Option<&mut MaybeUninit<Option<Box<Handle>>>>,
) -> Box<Answer> {
    let place = module.map(|place| place.write(None));
    let read = |flags: &[&str]| {
        let place = present(place, "the place for the module")?;
        // SAFETY: by the contract.
        let (module, outcome) = steps::read(&unsafe { input(source) }?, flags)?;
        *place = Some(Box::new(Handle::new(module)));
        Ok(outcome)
    };
    // SAFETY: by the contract.
    unsafe { answer(flags, count, read) }
}

#[unsafe(no_mangle)]
extern "C" fn shadewright_module_free(_: Option<Box<Handle>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_module_write(
    module: Option<&Handle>,
    flags: *const Text,
    count: usize,
) -> Box<Answer> {
    // SAFETY: by the contract.
    unsafe { answer(flags, count, |flags| steps::write(&present(module, "the module")?.module, flags)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_module_reflect(
    module: Option<&Handle>,
    flags: *const Text,
    count: usize,
) -> Box<Answer> {
    // SAFETY: by the contract.
    unsafe { answer(flags, count, |flags| steps::reflect(&present(module, "the module")?.module, flags)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_link(
    modules: *const Option<&Handle>,
    module_count: usize,
    flags: *const Text,
    count: usize,
) -> Box<Answer> {
    let link = |flags: &[&str]| {
        // SAFETY: by the contract.
        let handles = unsafe { array(modules, module_count, "the list of modules") }?.iter();
        let modules: Result<_, String> = handles.map(|&it| Ok(&present(it, "a module")?.module)).collect();
        steps::link(modules?, flags)
    };
    // SAFETY: by the contract.
    unsafe { answer(flags, count, link) }
}

#[unsafe(no_mangle)]
extern "C" fn shadewright_module_item(module: Option<&Handle>, item: usize) -> *const Item {
    module.and_then(|module| module.items.get(item)).map_or(ptr::null(), ptr::from_ref)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_module_find(module: Option<&Handle>, name: Text) -> usize {
    // SAFETY: by the contract.
    module.zip(unsafe { text(name, "") }.ok()).and_then(|(module, name)| module.find(name)).unwrap_or(usize::MAX)
}

fn change<const N: usize>(
    module: Option<&mut Handle>,
    items: [usize; N],
    change: impl FnOnce(&mut Module, [ItemId; N]) -> Result<(), Failure>,
) -> Text {
    module.map_or(c"the module is NULL".as_ptr(), |module| module.change(items, change))
}

#[unsafe(no_mangle)]
extern "C" fn shadewright_module_set_binding(module: Option<&mut Handle>, item: usize, set: u32, binding: u32) -> Text {
    change(module, [item], |module, [id]| {
        module.set_descriptor_set(id, stated(set))?;
        Ok(module.set_binding(id, stated(binding))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn shadewright_module_set_location(module: Option<&mut Handle>, item: usize, location: u32) -> Text {
    change(module, [item], |module, [id]| Ok(module.set_location(id, stated(location))?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_module_set_name(module: Option<&mut Handle>, item: usize, name: Text) -> Text {
    // SAFETY: by the contract.
    let name = unsafe { optional_text(name, "the name") };
    change(module, [item], |module, [id]| Ok(module.set_name(id, name?)?))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_module_set_combined_sampler(
    module: Option<&mut Handle>,
    texture: usize,
    sampler: usize,
    name: Text,
    binding: u32,
) -> Text {
    // SAFETY: by the contract.
    let name = unsafe { optional_text(name, "the name") };
    change(module, [texture, sampler], |module, [texture, sampler]| {
        Ok(module.set_combined_sampler(texture, sampler, name?, stated(binding))?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn shadewright_module_set_split_sampler(
    module: Option<&mut Handle>,
    combined: usize,
    name: Text,
    set: u32,
    binding: u32,
) -> Text {
    // SAFETY: by the contract.
    let name = unsafe { optional_text(name, "the name") };
    change(module, [combined], |module, [id]| Ok(module.set_split_sampler(id, name?, stated(set), stated(binding))?))
}
