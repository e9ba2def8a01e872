//! Between URIs and the paths that the compiler uses, which have `/` on every system.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The path of a `file:` URI. Any other, such as that of a buffer with no file, stands for itself.
pub(crate) fn to_path(uri: &str) -> String {
    let Some(rest) = uri.strip_prefix("file:") else { return uri.into() };
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).filter(|path| path.starts_with('/'));
    match path.unwrap_or(&rest) {
        path if matches!(path.as_bytes(), [b'/', b'a'..=b'z' | b'A'..=b'Z', b':', b'/', ..]) => path[1..].into(),
        path => path.into(),
    }
}

pub(crate) fn from_path(path: &str) -> String {
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(path, ESCAPED))
}

#[cfg(test)]
mod tests {
    use super::{from_path, to_path};

    #[test]
    fn paths_survive_the_trip() {
        for (uri, path) in [
            ("file:///a%20b/%C3%A9%23.frag", "/a b/é#.frag"),
            ("file:///c:/a.hlsl", "c:/a.hlsl"),
            ("file://server/share/a.wgsl", "//server/share/a.wgsl"),
        ] {
            assert_eq!((to_path(uri).as_str(), from_path(path).as_str()), (path, uri));
        }
        assert_eq!(to_path("file:///c%3A/a.hlsl"), "c:/a.hlsl");
        assert_eq!(to_path("untitled:Untitled-1"), "untitled:Untitled-1");
    }
}
