//! A chat pasted as text, in which a label such as `User:` opens each turn.

use owed_files::is_invisible;
use owed_ledger::{Conversation, Format, Origin};
use owed_transcripts::naming::Naming;
use owed_transcripts::parser::{self, Parse};
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{FileFormat, Growth, Sink, SkipReason, text};

use crate::{HOSTS, prompt};

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Never,
    by_text: |start| recognizes(start).then(|| parser::boxed(Parser::default())),
    ..FileFormat::named(Format::named("pasted"))
};

/// Each host adds its own label for the assistant.
const SPEAKERS: &[(Origin, &[&str])] = &[
    (Origin::Person, &["user", "human", "you", "me", "person"]),
    (Origin::Assistant, &["assistant", "ai", "agent"]),
    (Origin::Injected, &["system"]),
    (Origin::External, &["tool", "tool result"]),
];
/// How many lines, such as a title and a date, may come before the first turn.
const PREAMBLE_LINES_MAX: usize = 5;
const LABEL_BYTES_MAX: usize = 32;

#[derive(Clone, Default)]
struct Parser {
    labels: Labels,
    naming: Naming,
    /// The turn so far, not yet redacted.
    open: Option<(Origin, String)>,
}

/// Tells the lines that open a turn from those that only look so.
#[derive(Clone, Default)]
struct Labels {
    /// How each origin's label was first written. A chat keeps to that, so any other spelling is part of a turn.
    spellings: Vec<(Origin, String)>,
    in_code: bool,
}

/// Whether `start` is a chat: it opens with a turn, or nearly, and both sides speak.
fn recognizes(start: &str) -> bool {
    let mut labels = Labels::default();
    let (mut person, mut assistant) = (false, false);
    for (place, line) in start.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).enumerate() {
        let origin = labels.read(&text::without_colours(line)).map(|(origin, _)| origin);
        person |= origin == Some(Origin::Person);
        assistant |= origin == Some(Origin::Assistant);
        if person && assistant || place == PREAMBLE_LINES_MAX && labels.spellings.is_empty() {
            break;
        }
    }
    person && assistant
}

impl Parse for Parser {
    fn read_line(&mut self, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        text::each_line(line, |line| self.read(&text::without_colours(line), sink));
        Ok(())
    }

    fn finish(&mut self, sink: &mut Sink) {
        let draft = self.open.take().and_then(|(origin, passage)| match origin {
            Origin::Assistant => TurnDraft::reply(text::without_rule(&passage), Vec::new()),
            _ => prompt::read(text::without_rule(&passage), origin),
        });
        if let Some(draft) = draft {
            self.naming.add(Conversation::new("".into(), FORMAT.name), None, None, draft, sink);
        }
    }

    fn save(&self) -> Option<String> {
        None
    }
}

impl Parser {
    fn read(&mut self, line: &str, sink: &mut Sink) {
        let words = match self.labels.read(line) {
            Some((origin, words)) => {
                self.finish(sink);
                self.open = Some((origin, String::new()));
                words
            }
            None => line,
        };
        if let Some((_, passage)) = &mut self.open {
            text::append_line(passage, words);
        }
    }
}

impl Labels {
    /// The speaker and their first words, if `line` opens a turn.
    fn read<'a>(&mut self, line: &'a str) -> Option<(Origin, &'a str)> {
        let turn = label(line).filter(|_| !self.in_code).and_then(|(origin, words)| {
            let spelling = plain(&line[..line.len() - words.len()]).replace(' ', "");
            match self.spellings.iter().find(|(known, _)| *known == origin) {
                Some((_, first)) if *first != spelling => return None,
                Some(_) => {}
                None => self.spellings.push((origin, spelling)),
            }
            Some((origin, words.trim_start()))
        });
        let fence = turn.map_or(line, |(_, words)| words).trim_start().strip_prefix("```");
        self.in_code ^= fence.is_some_and(|rest| !rest.trim_start_matches('`').contains('`'));
        turn
    }
}

/// Reads `User:`, `You said:`, `**User:**`, `**User**:` and `## User`, and returns what follows.
fn label(line: &str) -> Option<(Origin, &str)> {
    let line = line.trim_start_matches(is_invisible);
    let is_heading = line.starts_with('#');
    let bare = if is_heading { line.trim_start_matches('#').trim_start() } else { line };
    let is_bold = bare.starts_with("**");
    let (name, words) = match bare.split_once([':', '：']) {
        Some((name, words)) if is_bold && !name.ends_with("**") => (name, words.strip_prefix("**")?),
        Some(parts) => parts,
        None if is_heading || is_bold => (bare, ""),
        None => return None,
    };
    // An indented label is part of a turn.
    let name =
        plain(Some(name).filter(|name| name.len() <= LABEL_BYTES_MAX && !name.starts_with(char::is_whitespace))?);
    let name = name.trim_matches('*').trim_end();
    let name = name.strip_suffix(" said").unwrap_or(name);
    if HOSTS.iter().any(|host| host.pasted_label == Some(name)) {
        return Some((Origin::Assistant, words));
    }
    SPEAKERS.iter().find(|(_, names)| names.contains(&name)).map(|&(origin, _)| (origin, words))
}

/// A label in lower case, with plain spaces in the place of any others.
fn plain(label: &str) -> String {
    label.replace(is_invisible, "").split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase()
}
