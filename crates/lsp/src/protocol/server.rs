//! The loop: one thread reads messages ahead, and one answers them in order.
//!
//! Reading ahead is how stale work is dropped. No diagnostics are worked out while an edit waits, and a request whose
//! cancellation has arrived is not started.

use std::collections::VecDeque;
use std::io::{self, BufReader, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde_json::{Value, json};

use super::transport::{self, Incoming};
use super::{Client, Failure, Params, Reply};
use crate::features::{self, diagnostics, documents};
use crate::workspace::Workspace;

/// The readers' limits need 2 MiB when optimized. The main thread has only one on Windows.
const STACK_BYTES: usize = 32 << 20;

/// All that lasts from one message to the next.
#[derive(Default)]
pub(crate) struct Session {
    pub(crate) client: Client,
    pub(crate) workspace: Workspace,
    pub(crate) published: diagnostics::Published,
    /// Where translations are written for the client to open.
    pub(crate) scratch: Option<tempfile::TempDir>,
    outbox: Vec<Message>,
    requests_sent: i32,
}

impl Session {
    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.outbox.push(Notification { method: method.into(), params }.into());
    }

    /// Sends a request whose response is of no interest.
    pub(crate) fn ask(&mut self, method: &str, params: Value) {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        self.outbox.push(Request { id: self.requests_sent.into(), method: method.into(), params }.into());
    }

    /// Has the client ask again for what it shows in files that did not change themselves.
    pub(crate) fn refresh(&mut self) {
        if self.client.refreshes_tokens {
            self.ask("workspace/semanticTokens/refresh", Value::Null);
        }
        if self.client.refreshes_hints {
            self.ask("workspace/inlayHint/refresh", Value::Null);
        }
    }

    /// Runs one piece of work, so that a fault of the compiler's own fails nothing else.
    pub(crate) fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Reply<T>) -> Reply<T> {
        panic::catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|fault| {
            let text = fault.downcast_ref::<String>().map(String::as_str).or(fault.downcast_ref::<&str>().copied());
            Err(Failure::new(ErrorCode::InternalError, format!("internal fault: {}", text.unwrap_or("no message"))))
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server<W> {
    session: Session,
    phase: Phase,
    inbox: Receiver<Incoming>,
    waiting: VecDeque<Incoming>,
    output: W,
    /// Whether anything has changed since diagnostics were last published.
    is_behind: bool,
}

/// Serves one client until it says `exit` or its stream ends. The result is whether it asked for `shutdown` first.
pub fn serve(input: impl Read + Send + 'static, output: impl Write + Send + 'static) -> io::Result<bool> {
    let (sender, inbox) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut input = BufReader::with_capacity(64 << 10, input);
        while transport::read(&mut input).is_some_and(|message| sender.send(message).is_ok()) {}
    })?;
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let (session, waiting, output) = (Session::default(), VecDeque::new(), io::BufWriter::new(output));
        Server { session, phase: Phase::Starting, inbox, waiting, output, is_behind: false }.run()
    })?;
    worker.join().unwrap_or_else(|fault| panic::resume_unwind(fault))
}

impl<W: Write> Server<W> {
    fn run(mut self) -> io::Result<bool> {
        loop {
            self.catch_up()?;
            match self.waiting.pop_front().or_else(|| self.inbox.recv().ok()) {
                Some(Incoming::Malformed(response)) => transport::write_raw(&mut self.output, &response)?,
                Some(Incoming::Message(Message::Request(request))) => self.answer(request),
                Some(Incoming::Message(Message::Response(_))) => {}
                Some(Incoming::Message(Message::Notification(it))) if it.method != "exit" => self.take_note(it),
                _ => return Ok(self.phase == Phase::ShutDown),
            }
            self.flush()?;
            self.session.workspace.tidy();
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.session.outbox.drain(..).try_for_each(|message| message.write(&mut self.output))
    }

    /// The notifications of a kind that have arrived and are yet to be taken.
    fn ahead(&mut self, method: &str) -> impl Iterator<Item = &Value> {
        self.waiting.extend(self.inbox.try_iter());
        self.waiting.iter().filter_map(move |incoming| match incoming {
            Incoming::Message(Message::Notification(it)) if it.method == method => Some(&it.params),
            _ => None,
        })
    }

    fn catch_up(&mut self) -> io::Result<()> {
        let is_edited = |this: &mut Self| this.ahead("textDocument/didChange").next().is_some();
        if !self.is_behind || self.phase != Phase::Serving || is_edited(self) {
            return Ok(());
        }
        let found = diagnostics::gather(&mut self.session);
        if !is_edited(self) {
            self.is_behind = false;
            diagnostics::publish(&mut self.session, found);
        }
        self.flush()
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        let is_its =
            |cancel: &Value| serde_json::from_value::<RequestId>(cancel["id"].clone()).is_ok_and(|it| it == id);
        let is_cancelled = self.ahead("$/cancelRequest").any(is_its);
        let reply = match (self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Serving;
                self.session.client = Client::new(&params["capabilities"]);
                self.session
                    .guarded(|session| documents::start(session, &params))
                    .map(|()| self.session.client.greeting())
            }
            (Phase::Starting, _) => Err(Failure::new(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (Phase::ShutDown, _) => Err(Failure::new(ErrorCode::InvalidRequest, "the server is shut down")),
            (_, "initialize") => Err(Failure::new(ErrorCode::InvalidRequest, "the server is initialized already")),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            _ if is_cancelled => Err(Failure::new(ErrorCode::RequestCanceled, "the request was cancelled")),
            _ => match features::handler(&method) {
                Some(handler) => self.session.guarded(|session| handler(session, &params)),
                None => Err(Failure::new(ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
            },
        };
        let response = match reply {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Failure { code, message }) => Response::new_err(id, code as i32, message),
        };
        self.session.outbox.push(response.into());
    }

    fn take_note(&mut self, Notification { method, params }: Notification) {
        if method == "initialized" && self.session.client.watches_files {
            let pattern = format!("**/*.{{{}}}", crate::workspace::WATCHED_EXTENSIONS);
            let options = json!({ "watchers": [{ "globPattern": pattern }] });
            let watch =
                json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
            self.session.ask("client/registerCapability", json!({ "registrations": [watch] }));
        }
        let Some(listener) = documents::listener(&method).filter(|_| self.phase == Phase::Serving) else { return };
        self.is_behind = true;
        if let Err(Failure { message, .. }) = self.session.guarded(|session| listener(session, &params)) {
            let about = params.text("/textDocument/uri").map(|uri| format!(" of {uri}")).unwrap_or_default();
            self.session
                .notify("window/logMessage", json!({ "type": 1, "message": format!("{method}{about}: {message}") }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Reply, Session};

    #[test]
    fn a_fault_fails_one_piece_of_work() {
        let mut session = Session::default();
        let failed: Reply<()> = session.guarded(|_| panic!("a broken invariant"));
        assert_eq!(failed.unwrap_err().message, "internal fault: a broken invariant");
        assert_eq!(session.guarded(|_| Ok(1)).unwrap(), 1);
    }
}
