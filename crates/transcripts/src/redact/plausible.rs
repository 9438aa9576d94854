//! Whether what a pattern matched is a secret, and not prose, code or a placeholder of the same shape.

use std::ops::Range;

use super::words::{is_word, last_word};

/// A token has at least this much after its prefix.
const TOKEN_BYTES_MIN: usize = 16;
const PASSWORD_BYTES_MIN: usize = 4;

/// A secret's name ends with one of these, in any case and however its words are joined.
#[rustfmt::skip]
const NAME_ENDINGS: &[&str] = &[
    "secret", "token", "password", "passwd", "passphrase", "credential", "credentials",
    "apikey", "accesskey", "secretkey", "privatekey", "signingkey", "encryptionkey", "masterkey", "accountkey",
    "rolekey", "secretkeybase",
];
/// These are too common to count except in an environment variable.
const VARIABLE_ENDINGS: &[&str] = &["_PASS", "_PWD", "_KEY"];

pub(super) struct Candidate<'a> {
    pub(super) range: Range<usize>,
    value: &'a str,
    keyword: &'a str,
    /// The text before the keyword, and after the value.
    before: &'a str,
    after: &'a str,
    /// The text up to the end of the keyword's word, and what lies between there and the value.
    through_name: &'a str,
    sign: &'a str,
}

impl<'a> Candidate<'a> {
    /// `None` if the value is empty, or splits a character.
    pub(super) fn new(text: &'a str, keyword: Range<usize>, range: Range<usize>) -> Option<Self> {
        let value = text.get(range.clone()).filter(|value| !value.is_empty())?;
        let sign = text.get(keyword.end..range.start).unwrap_or_default().trim_start_matches(is_word);
        Some(Self {
            value,
            before: &text[..keyword.start],
            keyword: &text[keyword],
            after: &text[range.end..],
            through_name: &text[..range.start - sign.len()],
            sign,
            range,
        })
    }

    fn name(&self) -> &'a str {
        last_word(self.through_name)
    }

    fn is_code(&self) -> bool {
        self.after.starts_with(['(', '[', '<'])
    }
}

pub(super) fn literal(found: &Candidate<'_>) -> bool {
    is_literal(found.value)
}

pub(super) fn token(found: &Candidate<'_>) -> bool {
    is_random(&found.value[found.keyword.len()..])
}

pub(super) fn dotted_token(found: &Candidate<'_>) -> bool {
    found.value.find('.').is_some_and(|dot| found.value.len() - dot >= TOKEN_BYTES_MIN)
}

pub(super) fn assigned(found: &Candidate<'_>) -> bool {
    let (name, sign, value) = (found.name(), found.sign, found.value);
    let is_strong = is_secret_name(name);
    let is_weak = is_variable_name(name);
    // An empty string, a comparison and a path in code assign nothing.
    if !(is_weak || is_strong) || ["\"\"", "''", "==", "::"].iter().any(|other| sign.contains(other)) {
        return false;
    }
    let is_quoted = sign.ends_with(['"', '\'']);
    let is_variable = !name.contains(char::is_lowercase);
    let is_tight = sign.starts_with('=') && !sign.contains(' ');
    let is_password = is_password_name(name);
    let is_secret = if is_variable && is_tight && (is_strong || is_password) {
        value.len() >= PASSWORD_BYTES_MIN && !is_constant(value)
    } else if is_password && (is_quoted || is_tight) {
        value.len() >= PASSWORD_BYTES_MIN && !value.eq_ignore_ascii_case(name) && (is_quoted || !value.contains('.'))
    } else {
        let is_long_string = (is_quoted || is_tight) && value.len() >= 16 && !value.contains([' ', '.', '_']);
        is_opaque(value) && value.len() >= if is_password { 6 } else { 8 } || is_long_string
    };
    is_secret && (is_quoted || !found.is_code()) && is_literal(value)
}

/// A name as prose writes it, with spaces or in Markdown.
pub(super) fn labelled(found: &Candidate<'_>) -> bool {
    let (name, value) = (found.name(), found.value);
    let is_spaced = !is_secret_name(name) && is_secret_name(found.through_name);
    let is_marked_up = is_secret_name(name) && found.sign.contains(['*', '`']);
    let is_short_password = name.eq_ignore_ascii_case("pwd") && !is_path(value);
    let is_secret = is_opaque(value) && value.len() >= if is_password_name(name) || is_short_password { 6 } else { 8 }
        || is_spaced && is_unbroken(value);
    let is_label = is_spaced || is_marked_up || is_short_password;
    let is_announced = if found.sign.contains('\n') || found.sign.contains(r"\n") {
        // The next line may as well be a sentence, a link, or an indented block of code.
        let rest = found.after.trim_start_matches([' ', '`', '*', '"', '\'']);
        let is_alone = rest.is_empty() || rest.starts_with(['\r', '\n', '\\']);
        let is_flush = is_secret_name(name) && !found.sign.ends_with([' ', '\t']);
        (is_label || is_flush) && (is_alone || is_unbroken(value)) && !value.contains("://")
    } else {
        is_label
    };
    is_announced && is_secret && !found.is_code() && is_literal(value)
}

/// A sentence says many things of a key, so here only a value that no person would write counts.
pub(super) fn told(found: &Candidate<'_>) -> bool {
    let name = &found.through_name[..found.before.len() + found.keyword.len() - " is ".len()];
    is_secret_name(name) && is_opaque(found.value) && is_random(found.value) && is_literal(found.value)
}

pub(super) fn option_value(found: &Candidate<'_>) -> bool {
    is_secret_name(found.name()) && found.value.len() >= 6 && is_opaque(found.value) && is_literal(found.value)
}

pub(super) fn credential(found: &Candidate<'_>) -> bool {
    let is_scheme = matches!(found.keyword.trim_end(), "Bearer" | "bearer" | "BEARER" | "Basic" | "Token" | "token");
    is_scheme && found.value.len() >= 12 && is_opaque(found.value) && is_literal(found.value)
}

pub(super) fn element(found: &Candidate<'_>) -> bool {
    let (name, value) = (found.name(), found.value);
    // A placeholder such as `<password>` may be followed by prose, and then by some other element's end.
    let closing = found.after.split_once("</").and_then(|(_, rest)| rest.split_once('>'));
    let is_closed = closing.is_some_and(|(tag, _)| tag.ends_with(name));
    let is_secret = is_password_name(name) || is_opaque(value) && value.len() >= 6 || is_unbroken(value);
    is_closed && is_secret_name(name) && is_secret && is_literal(value)
}

/// A connection string differs from the shell's `PWD` by its semicolons, and from code by a capital or a next field.
pub(super) fn connection_password(found: &Candidate<'_>) -> bool {
    let follows_a_field = found.before.trim_end_matches(' ').ends_with(';');
    let precedes_a_field = found.after.starts_with([';', '}']);
    let is_field = match found.keyword.starts_with('P') {
        true => follows_a_field || precedes_a_field,
        false => found.before.ends_with(';') && !found.value.contains('('),
    };
    is_field && !is_path(found.value) && !is_constant(found.value) && is_literal(found.value)
}

/// In lower case the quotation mark may as well close a string that ends with the word.
pub(super) fn sql_password(found: &Candidate<'_>) -> bool {
    let is_shouted = !found.keyword.contains(char::is_lowercase);
    let is_between_strings = found.value.starts_with([' ', ',', ')', ']', ';', '+', '.']);
    let is_word = found.value.len() >= PASSWORD_BYTES_MIN && !found.value.contains(' ');
    let is_call = found.keyword.contains('(');
    (is_shouted || is_word && !is_call) && !is_between_strings && is_literal(found.value)
}

/// With a slash, it may instead be a port and a path that has an `@`. Only web addresses and images have such paths.
pub(super) fn url_password(found: &Candidate<'_>) -> bool {
    let is_port_and_path = found.value.split_once('/').is_some_and(|(port, path)| {
        let is_web = found.before.ends_with("http") || found.before.ends_with("https");
        let is_port = port.trim_end_matches('\\').parse::<u16>().is_ok();
        let is_path = is_port || path.is_empty() || path.ends_with('/');
        let is_drive_or_ipv6 = found.before.ends_with("file") || found.sign.contains('[');
        is_drive_or_ipv6 || is_path && (is_web || found.after.starts_with("@sha256"))
    });
    !is_port_and_path && is_literal(found.value)
}

/// `-P` is the port, and the others are options of `docker` and `find` on a line that only names the program.
pub(super) fn password_argument(found: &Candidate<'_>) -> bool {
    let is_ports = found.value.contains(':') && !found.value.contains(char::is_alphabetic);
    let is_other = is_ports || ["rint", "rint0", "rune", "ath", "erm"].contains(&found.value);
    found.keyword == " -p" && !is_other && found.value.len() > 2 && is_literal(found.value)
}

pub(super) fn cookies(found: &Candidate<'_>) -> bool {
    found.value.len() >= PASSWORD_BYTES_MIN && is_literal(found.value)
}

/// Whether a value is the thing itself, and no variable, placeholder or mask.
fn is_literal(value: &str) -> bool {
    !value.starts_with(['$', '<', '{', '[', '*', '%', '…'])
        && !["..", "./", "~/"].iter().any(|it| value.starts_with(it))
}

fn is_constant(value: &str) -> bool {
    matches!(value, "true" | "false" | "null" | "none")
}

fn is_path(value: &str) -> bool {
    value.starts_with('/') || value.as_bytes().get(1) == Some(&b':')
}

/// Whether any pattern takes a value that is assigned to the name which `text` ends with.
pub(super) fn may_name_a_secret(text: &str) -> bool {
    let is_pwd = text.as_bytes().last_chunk::<3>().is_some_and(|end| end.eq_ignore_ascii_case(b"pwd"));
    is_pwd || is_variable_name(text) || is_secret_name(text)
}

fn is_variable_name(name: &str) -> bool {
    VARIABLE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn is_secret_name(name: &str) -> bool {
    NAME_ENDINGS.iter().any(|ending| {
        let mut letters = name.bytes().rev().filter(|byte| !b"_- ".contains(byte));
        ending.bytes().rev().all(|letter| letters.next().is_some_and(|byte| byte.eq_ignore_ascii_case(&letter)))
    })
}

fn is_password_name(name: &str) -> bool {
    name.to_ascii_lowercase().contains("pass")
}

/// Whether a value looks made by a machine or meant to be hard to guess, as no word of prose does.
fn is_opaque(value: &str) -> bool {
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let is_base64 = value.ends_with('=') && has(u8::is_ascii_uppercase);
    value.is_ascii() && !value.contains(' ') && has(u8::is_ascii_alphabetic) && (has(u8::is_ascii_digit) || is_base64)
}

fn is_unbroken(value: &str) -> bool {
    value.len() >= TOKEN_BYTES_MIN && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Tells a token's body from a name such as `npm_config_registry_mirror`, which is short words.
fn is_random(body: &str) -> bool {
    let is_mixed = |part: &str| part.contains(|c: char| c.is_ascii_digit()) && part.contains(char::is_uppercase);
    body.len() >= TOKEN_BYTES_MIN
        && body.split(['-', '_']).any(|part| part.len() >= TOKEN_BYTES_MIN || part.len() >= 6 && is_mixed(part))
}
