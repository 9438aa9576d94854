//! A page of labelled rows. Sheets, traces and reports all take this form, so every front end shows the same words.

use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Outline {
    pub title: String,
    pub sections: Vec<Section>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Section {
    /// Empty for rows that need none.
    pub heading: String,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Row {
    pub label: String,
    pub text: String,
    /// A shell command, to be shown exactly.
    pub command: Option<String>,
    pub notes: Vec<String>,
    /// Lines that a program printed.
    pub output: Vec<String>,
    /// "new" or "changed", since the last sheet.
    pub change: Option<&'static str>,
    pub tone: Tone,
    /// For an option, the reply that chooses it.
    #[serde(skip)]
    pub reply: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Warning,
    Bad,
}

impl Outline {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), sections: Vec::new() }
    }

    /// Adds a row to the last section, or to a new one if that has another heading.
    pub fn push(&mut self, heading: &str, row: Row) {
        match self.sections.last_mut() {
            Some(section) if section.heading == heading => section.rows.push(row),
            _ => self.sections.push(Section { heading: heading.to_owned(), rows: vec![row] }),
        }
    }

    pub fn extend(&mut self, heading: &str, rows: impl IntoIterator<Item = Row>) {
        rows.into_iter().for_each(|row| self.push(heading, row));
    }
}

impl Row {
    pub fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { label: label.into(), text: text.into(), ..Self::default() }
    }

    #[must_use]
    pub fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    #[must_use]
    pub fn running(self, command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..self }
    }

    #[must_use]
    pub fn noting(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}
