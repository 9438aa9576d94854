//! Tells the lines that the person wrote from those that they pasted or quoted.

use std::ops::Range;

use owed_text::{is_question_mark, lines_and_pastes, opening_fence};

use crate::features::Token;
use crate::lexicon::Class;

/// Of a huge turn only the start and the end are read, which is where people put their own words.
const HEAD_BYTES_MAX: usize = 6 * 1024;
const TAIL_BYTES_MAX: usize = 2 * 1024;

/// The ranges of the person's own lines, trimmed.
pub(crate) fn own_lines(text: &str) -> Vec<Range<usize>> {
    let head_end = text.floor_char_boundary(HEAD_BYTES_MAX);
    let tail_start = text.ceil_char_boundary(text.len().saturating_sub(TAIL_BYTES_MAX));
    let mut own: Vec<Range<usize>> = Vec::new();
    let mut block = Block::Prose;
    let mut end = 0;
    for (line, is_paste) in lines_and_pastes(text) {
        let start = end;
        end += line.len();
        if is_paste || block.passes_fence(line) {
            continue;
        }
        let parts = if tail_start <= head_end {
            [start..end, 0..0]
        } else {
            [start..end.min(head_end), start.max(tail_start)..end]
        };
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            if block.is_own(&text[part.clone()]) {
                let words = text[part.clone()].trim_start();
                let start = part.end - words.len();
                let line = start..start + before_paste(words).trim_end().len();
                match own.last_mut() {
                    Some(last) if is_wrapped(text, last, &line) => last.end = line.end,
                    _ => own.push(line),
                }
            }
        }
    }
    own
}

/// Whether `next` goes on with a sentence that an editor broke at its margin.
fn is_wrapped(text: &str, line: &Range<usize>, next: &Range<usize>) -> bool {
    let (gap, next) = (&text[line.end..next.start], &text[next.clone()]);
    let starts_with_word = next.starts_with(char::is_lowercase) && !matches!(next.get(1..2), Some("." | ")"));
    let is_unfinished = || {
        let last = Token::of(text[line.clone()].rsplit(' ').next().unwrap_or_default());
        let wants_more = matches!(last.class, Class::Determiner | Class::Preposition | Class::Auxiliary | Class::Modal);
        wants_more || matches!(last.spelling.as_bytes(), b"and" | b"or") || gap.ends_with(' ')
    };
    starts_with_word && gap.trim().is_empty() && gap.matches('\n').count() == 1 && is_unfinished()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    Prose,
    /// After a pasted line, where a line needs to look like prose to count as the person's.
    Paste,
    /// After a command or a diff's header, where even prose is pasted until a blank line.
    Output,
    Fence {
        mark: char,
        len: usize,
    },
}

impl Block {
    /// Whether the line opens, closes or lies in a code fence.
    fn passes_fence(&mut self, line: &str) -> bool {
        let line = line.trim();
        let run = |mark| line.len() - line.trim_start_matches(mark).len();
        if let Self::Fence { mark, len } = *self {
            if run(mark) >= len || line.ends_with("```") && len == 3 {
                *self = Self::Prose;
            }
            return true;
        }
        if let Some(fence) = opening_fence(line) {
            *self = Self::Fence { mark: if fence.starts_with('`') { '`' } else { '~' }, len: fence.len() };
            return true;
        }
        // A block that opens and closes on one line.
        ['`', '~'].into_iter().any(|mark| run(mark) >= 3 && line.ends_with(mark))
    }

    fn is_own(&mut self, raw: &str) -> bool {
        let line = raw.trim();
        let indented = raw.starts_with("  ") || raw.starts_with('\t');
        let (own, next) = if line.is_empty() {
            (false, if *self == Self::Output { Self::Paste } else { *self })
        } else if line.starts_with('>') && !line.starts_with(">>>") {
            (false, Self::Prose)
        } else if starts_output(line) {
            (false, Self::Output)
        } else if *self == Self::Output {
            let own = !indented && addresses_agent(line);
            (own, if own { Self::Prose } else { Self::Output })
        } else if is_machine_text(before_paste(line))
            || (*self == Self::Paste && (indented || !is_wordy(line) || opens_with_place(line)))
        {
            (false, Self::Paste)
        } else if line.ends_with("```") && line.matches("```").count() == 1 {
            (true, Self::Fence { mark: '`', len: 3 })
        } else {
            (true, Self::Prose)
        };
        *self = next;
        own
    }
}

/// What comes before a paste that starts in the middle of the line.
fn before_paste(line: &str) -> &str {
    let starts_paste = |&(at, _): &(usize, &str)| {
        let rest = line[at + 1..].trim_start();
        line[at + 1..].starts_with(' ') && (rest.starts_with("```") || rest.starts_with("{\"") || starts_output(rest))
    };
    line.match_indices(':').take(4).find(starts_paste).map_or(line, |(at, _)| &line[..=at])
}

/// A shell prompt, or the first line of a diff or a trace.
fn starts_output(line: &str) -> bool {
    const STARTS: [&str; 12] =
        ["$ ", "% ", "❯ ", "➜ ", "⏺ ", ">>> ", "PS ", "diff --git", "@@ ", "--- a/", "Traceback (", "thread '"];
    let is_prompt = |word: &str| word.find('@').is_some_and(|at| at > 0 && word[at..].contains(['$', '#', '~']));
    STARTS.iter().any(|start| line.starts_with(start) && (*start != "PS " || line.contains(":\\")))
        || line.split(' ').take(2).any(is_prompt)
}

fn is_machine_text(line: &str) -> bool {
    const STARTS: [&str; 26] = [
        "{",
        "}",
        "]",
        "</",
        "<!",
        "//",
        "/*",
        "|",
        "│",
        "├",
        "└",
        "⎿",
        "-->",
        "+ ",
        "+\t",
        "File \"",
        "npm ERR",
        "npm WARN",
        "Caused by:",
        "error[",
        "error:",
        "warning:",
        "fatal:",
        "panic:",
        "hint:",
        "#include",
    ];
    let first = line.split(' ').next().unwrap_or_default();
    let is_call =
        line.starts_with("at ") && line.ends_with(|c: char| c == ')' || c.is_ascii_digit()) && line.contains(':');
    let is_code = line.ends_with(['{', '}']) || line.ends_with(';') && line.contains(['(', '=']);
    let is_field = first.starts_with('"') && first.ends_with("\":");
    let is_tag = line.starts_with('<') && line.ends_with('>');
    let is_pasted = STARTS.iter().any(|start| line.starts_with(start)) || is_log_head(first);
    is_pasted || is_call || is_code || is_field || is_tag || is_mostly_symbols(line)
}

/// A log level, an exception's name, a timestamp or a place in a file.
fn is_log_head(word: &str) -> bool {
    let name = word.trim_matches(['[', ']', ':']);
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    matches!(
        name,
        "ERROR" | "WARN" | "WARNING" | "INFO" | "DEBUG" | "TRACE" | "FATAL" | "FAIL" | "FAILED" | "PASS" | "PASSED"
    ) || (word.ends_with(':') && ["Error", "Exception", "Warning"].iter().any(|end| name.ends_with(end)))
        || (digits >= 6 && name.starts_with(|c: char| c.is_ascii_digit()) && name.matches([':', '-', '/']).count() >= 2)
        || (word.ends_with(':')
            && name.contains('.')
            && name.contains(':')
            && name.ends_with(|c: char| c.is_ascii_digit()))
}

/// "app.js:120 …" and "[worker] …" may be the person's, but not straight after a paste.
fn opens_with_place(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default();
    (first.contains(':') && first.ends_with(|c: char| c.is_ascii_digit()))
        || (first.starts_with('[') && first.ends_with(']'))
}

fn is_mostly_symbols(line: &str) -> bool {
    let is_symbol = |byte: &u8| byte.is_ascii_punctuation() && !b"!\"',./:?@`".contains(byte);
    let symbols = line.bytes().filter(is_symbol).count();
    let drawn = line.starts_with(|c| ('─'..='▟').contains(&c));
    drawn
        || (symbols >= 3
            && symbols * 4 > line.len()
            && !line.contains('`')
            && !line.starts_with("**")
            && !is_wordy(line))
}

/// Whether most of the line is plain words, or it is a short reply such as "2".
fn is_wordy(line: &str) -> bool {
    let is_plain = |word: &&str| {
        let bare = word.trim_end_matches(['.', ',', '?', '!', ')']);
        bare.len() <= 2 && bare.chars().all(char::is_alphanumeric)
            || bare.starts_with('`')
            || bare.chars().all(|c| c.is_alphabetic() || c == '\'' || !c.is_ascii())
    };
    let words = || line.split_ascii_whitespace();
    words().filter(is_plain).count() * 3 >= words().count() * 2 && !line.contains("   ")
}

/// Whether a line straight after a program's output is the person speaking again.
fn addresses_agent(line: &str) -> bool {
    const OPENINGS: [&str; 12] =
        ["can you ", "could you ", "please ", "pls ", "fix ", "why ", "what", "how ", "any ", "i ", "let's ", "but "];
    let opens = |opening: &&str| line.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening));
    is_wordy(line) && (line.ends_with(is_question_mark) || OPENINGS.iter().any(opens))
}
