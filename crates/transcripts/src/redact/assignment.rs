//! Secrets that a name announces: `API_KEY=…`, `"password": "…"`, `--token …`, `Bearer …`.

use std::ops::Range;

use super::run;

/// A name ends with one of these, in any case and however its words are joined.
const ENDINGS: &[&str] = &[
    "secret",
    "token",
    "password",
    "passwd",
    "passphrase",
    "credential",
    "credentials",
    "api_key",
    "access_key",
    "secret_key",
    "private_key",
    "signing_key",
    "encryption_key",
    "master_key",
    "account_key",
    "role_key",
    "secret_key_base",
];
/// These are too common to count except in an environment variable.
const VARIABLE_ENDINGS: &[&str] = &["_PASS", "_PWD", "_KEY"];

/// Where in `rest` the secret lies that `name` announces.
pub(super) fn value(name: &str, rest: &str) -> Option<Range<usize>> {
    let separator = run(rest.as_bytes(), |byte| matches!(byte, b' ' | b'"' | b'\'' | b'\\' | b'=' | b':'));
    let (sign, tail) = rest.split_at(separator);
    let assigns = sign.bytes().any(|byte| matches!(byte, b'=' | b':'));
    if !assigns {
        let is_scheme = sign == " " && is_scheme(name.as_bytes());
        let is_flag = sign.starts_with(' ') && name.starts_with("--") && is_secret_name(name);
        let value = (is_scheme || is_flag).then(|| unquoted(tail))?;
        let bytes_min = if is_flag { 6 } else { 12 };
        return (value.len() >= bytes_min && is_literal(value.as_bytes()) && is_opaque(value))
            .then_some(separator..separator + value.len());
    }
    let is_weak = VARIABLE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let is_strong = is_secret_name(name);
    // An empty string, a comparison and a path in code assign nothing.
    if !(is_weak || is_strong) || ["\"\"", "''", "==", "::"].iter().any(|other| sign.contains(other)) {
        return None;
    }
    let quote = sign.chars().next_back().filter(|last| matches!(last, '"' | '\''));
    let value = quote.and_then(|quote| quoted(tail, quote)).unwrap_or_else(|| unquoted(tail));
    let is_variable = !name.contains(char::is_lowercase);
    let is_tight = sign.starts_with('=') && !sign.contains(' ');
    let is_password = name.to_ascii_lowercase().contains("pass");
    let is_secret = if is_variable && is_tight && (is_strong || is_password) {
        value.len() >= 4 && !matches!(value, "true" | "false" | "null" | "none")
    } else if is_password && (quote.is_some() || is_tight) {
        value.len() >= 4 && !value.eq_ignore_ascii_case(name) && (quote.is_some() || !value.contains('.'))
    } else {
        let is_long_string = (quote.is_some() || is_tight) && value.len() >= 16 && !value.contains([' ', '.', '_']);
        is_opaque(value) && value.len() >= if is_password { 6 } else { 8 } || is_long_string
    };
    let is_code = quote.is_none() && tail[value.len()..].starts_with(['(', '[', '<']);
    (is_secret && !is_code && is_literal(value.as_bytes())).then_some(separator..separator + value.len())
}

/// Whether a word is one that HTTP puts before a credential. `suspect_ends` must let each through.
fn is_scheme(word: &[u8]) -> bool {
    matches!(word, b"Bearer" | b"bearer" | b"BEARER" | b"Basic" | b"Token" | b"token")
}

/// Whether a value is the thing itself, and no variable, placeholder or mask.
pub(super) fn is_literal(value: &[u8]) -> bool {
    !matches!(value, [] | [b'$' | b'<' | b'{' | b'[' | b'*' | b'%', ..] | [b'.', b'.' | b'/', ..] | [b'~', b'/', ..])
}

fn is_secret_name(name: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
    }
    let last = letters(name).next();
    ENDINGS.iter().filter(|ending| ending.bytes().next_back() == last).any(|ending| {
        let mut name = letters(name);
        letters(ending).all(|letter| name.next() == Some(letter))
    })
}

/// Whether a value looks made by a machine or meant to be hard to guess, as no word of prose does.
fn is_opaque(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let is_base64 = value.ends_with('=') && has(u8::is_ascii_uppercase);
    value.is_ascii() && !value.contains(' ') && has(u8::is_ascii_alphabetic) && (has(u8::is_ascii_digit) || is_base64)
}

fn quoted(tail: &str, quote: char) -> Option<&str> {
    let end = tail.find([quote, '\n'])?;
    tail[end..].starts_with(quote).then(|| tail[..end].trim_end_matches('\\'))
}

/// The value up to the next delimiter. Another `=` or `:` may belong to it, but only a few do.
fn unquoted(tail: &str) -> &str {
    let signs = std::cell::Cell::new(0);
    let length = run(tail.as_bytes(), |byte| {
        signs.set(signs.get() + usize::from(matches!(byte, b'=' | b':')));
        !byte.is_ascii_whitespace() && !b"\"'`\\,;&()[]<>}".contains(&byte) && signs.get() <= 8
    });
    tail[..length].trim_end_matches('.')
}
