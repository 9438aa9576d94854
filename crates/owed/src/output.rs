//! The only module that prints. Whatever passes through here loses its control characters, so a transcript can never
//! drive the terminal.

mod page;
mod progress;

use std::fmt::Write as _;
use std::io::{self, Write};

use owed_app::environment::Caller;
use owed_ledger::is_unprintable;
use serde::Serialize;

pub(crate) use self::page::{Page, Span, bad, dim, good, id, plain, strong, warn};
pub(crate) use self::progress::{Calls, Progress};

pub(crate) fn page(page: &Page) -> io::Result<()> {
    write(anstream::stdout(), page.as_str())
}

/// One line of JSON.
pub(crate) fn json(value: &impl Serialize) -> io::Result<()> {
    write(io::stdout(), &json_line(value)?)
}

/// A hook's reply. Unlike other output, it fails if its reader has gone.
pub(crate) fn reply(value: &impl Serialize) -> io::Result<()> {
    io::stdout().write_all(json_line(value)?.as_bytes())
}

fn json_line(value: &impl Serialize) -> io::Result<String> {
    let json = serde_json::to_string(value)?;
    if !json.contains(is_unprintable) {
        return Ok(json + "\n");
    }
    let mut line = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        // JSON itself requires escapes only below U+0020.
        if is_unprintable(character) {
            let _ = write!(line, "\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    line.push('\n');
    Ok(line)
}

/// Standard output for data in bulk, unless it is a terminal, which such data must not drive.
pub(crate) fn bulk() -> Option<Bulk> {
    (!io::IsTerminal::is_terminal(&io::stdout())).then_some(Bulk { is_unwanted: false })
}

pub(crate) struct Bulk {
    /// The reader has seen enough, so the write that failed is no error.
    pub(crate) is_unwanted: bool,
}

impl Bulk {
    fn note(&mut self, error: &io::Error) {
        self.is_unwanted |= error.kind() == io::ErrorKind::BrokenPipe;
    }
}

impl Write for Bulk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).inspect_err(|error| self.note(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().inspect_err(|error| self.note(error))
    }
}

/// Text of our own making, such as a completion script.
pub(crate) fn verbatim(text: &str) -> io::Result<()> {
    write(io::stdout(), text)
}

pub(crate) fn error(message: &str, hint: &str) {
    aside(bad("error:"), message);
    aside(strong("hint:"), hint);
}

pub(crate) fn warning(message: &str) {
    aside(warn("warning:"), message);
}

/// What a waiting hook says to its agent. Its quotations have lost their control characters already.
pub(crate) fn wake_message(message: &str) -> io::Result<()> {
    io::stderr().write_all(message.as_bytes())
}

/// A page for the person that is not the command's data.
pub(crate) fn notice(page: &Page) {
    // With standard error gone there is nowhere left to report to.
    let _ = write(anstream::stderr(), page.as_str());
}

/// A notice of one line.
pub(crate) fn notice_line(words: Span<'_>) {
    let mut page = Page::new();
    page.line([words]);
    notice(&page);
}

/// Waits for the person's words. `None` when they leave.
pub(crate) fn ask(prompt: &str) -> Option<String> {
    verbatim(prompt).ok()?;
    let line = io::stdin().lines().next()?.ok()?;
    Some(line.trim().to_owned()).filter(|words| !["", "q", "quit", "exit"].contains(&words.as_str()))
}

/// Puts a yes-or-no question to the person. Where the caller may be a script or an agent, the answer is no.
pub(crate) fn confirm(question: &str) -> bool {
    if Caller::of_process() != Caller::Person {
        return false;
    }
    notice_line(strong(format!("{question} [y/N]")));
    let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

fn aside(label: Span<'_>, message: &str) {
    let mut page = Page::new();
    let mut lines = message.lines();
    page.line([label, plain(" "), plain(lines.next().unwrap_or_default())]);
    lines.for_each(|line| page.line([plain(line)]));
    notice(&page);
}

/// A reader that has seen enough, like `head`, is no error.
fn write(mut stream: impl Write, text: &str) -> io::Result<()> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
