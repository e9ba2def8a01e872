//! The server, as an editor sees it: messages in and messages out, over files in a folder of the test's own.

mod completion;
mod diagnostics;
mod editor;
mod hover;
mod navigation;
mod protocol;
mod rename;
mod typing;
mod views;
