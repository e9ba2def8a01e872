//! Messages over a stream. `lsp-server`'s own reader ends at the first that is malformed, so the frames are cut here.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

/// Room for the largest source, with every byte escaped.
const LARGEST_MESSAGE: u64 = 8 * shadewright::Source::MAX_BYTES as u64;
const LENGTH: &str = "content-length:";

pub(super) enum Incoming {
    Message(Message),
    /// With the response that says so.
    Malformed(Value),
}

/// The next message, or nothing once the stream has ended.
pub(super) fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        input.take(LARGEST_MESSAGE).read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let text = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a frame whose length was wrong, the rest of its body stands before the next header.
        if let Some((_, number)) = text.rsplit_once(LENGTH) {
            length = number.trim().parse::<u64>().ok().filter(|&length| length <= LARGEST_MESSAGE);
        } else if text.trim().is_empty() {
            break;
        }
    }
    let Some(length) = length else {
        return Some(malformed(Value::Null, ErrorCode::ParseError, "a message needs a valid `Content-Length`".into()));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|&count| count as u64 == length)?;
    Some(parse(&String::from_utf8_lossy(&body)))
}

fn parse(text: &str) -> Incoming {
    let value: Value = match serde_json::from_str(text) {
        Ok(value) => value,
        Err(error) => {
            return malformed(Value::Null, ErrorCode::ParseError, format!("the message is not JSON: {error}"));
        }
    };
    let id = value["id"].clone();
    match serde_json::from_value(value) {
        Ok(Message::Notification(_)) if !id.is_null() => {
            malformed(id, ErrorCode::InvalidRequest, "an id is a string or an integer of 32 bits".into())
        }
        Ok(message) => Incoming::Message(message),
        Err(_) => malformed(id, ErrorCode::InvalidRequest, "this is no request, response or notification".into()),
    }
}

fn malformed(id: Value, code: ErrorCode, message: String) -> Incoming {
    Incoming::Malformed(json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } }))
}

/// For what `Message` cannot hold: a response with no valid id.
pub(super) fn write_raw(output: &mut impl Write, message: &Value) -> io::Result<()> {
    let text = message.to_string();
    write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
    output.flush()
}
