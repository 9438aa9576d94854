//! Theories from the user's files, and answers as plain views.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use owed_causal::{Answer, Case, Probability, Report, Theory};
pub use owed_causal::{Model, Query};
use serde::Serialize;

use crate::{Error, Result};

const FILE_BYTES_MAX: u64 = 256 << 20;

#[derive(Debug, Serialize)]
pub struct Glued {
    /// Each with its probability, if it has one.
    pub inputs: BTreeMap<String, Option<f64>>,
    /// Each other variable, with the theory that defines it.
    pub owners: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct AnswerView {
    /// `None` where the evidence is impossible or the answer undetermined.
    pub probability: Option<f64>,
    /// `yes`, `no`, `chance`, `undetermined` or `impossible`.
    pub answer: &'static str,
    #[serde(skip)]
    exact: Answer,
}

#[derive(Debug, Serialize)]
pub struct ReportView {
    #[serde(flatten)]
    pub answer: AnswerView,
    /// These two hold what is too small for a JSON number.
    pub log10_probability: Option<f64>,
    pub log10_evidence: Option<f64>,
    pub abduction_changed: Option<bool>,
    pub without_abduction: Option<AnswerView>,
    pub without_evidence: Option<AnswerView>,
}

/// Glues every theory in the files. `-` stands for standard input.
pub fn glue(paths: &[PathBuf]) -> Result<Model> {
    let mut theories = Vec::new();
    for path in paths {
        let text = text_of(path)?;
        if text.trim_start().starts_with('{') {
            let hint = "JSON holds its own query: pass it to `owed causal query` with no other option";
            return Err(Error::refused(format!("{} is JSON, not a theory", name_of(path)), hint));
        }
        let found = Theory::parse(&name_of(path), &text)?;
        if found.is_empty() {
            return Err(Error::refused(format!("{} holds no theory", name_of(path)), "docs/causal.md shows one"));
        }
        theories.extend(found);
    }
    Ok(Model::glue(&theories)?)
}

pub fn ask(model: &Model, query: &Query) -> Result<ReportView> {
    Ok(model.report(query)?.into())
}

/// Answers each line of a file of JSON cases. A bad line costs only its own answer.
pub fn ask_each(path: &Path, budget: usize) -> Result<Vec<Result<ReportView>>> {
    let text = text_of(path)?;
    if !text.trim_start().is_empty() && !text.trim_start().starts_with('{') {
        let hint = "to ask about theory files, name the variable to ask about with --outcome";
        return Err(Error::refused(format!("{} is not JSON Lines", name_of(path)), hint));
    }
    let mut cases: Vec<(usize, &str)> = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).collect();
    if cases.len() > 1 && serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok() {
        // One object, laid out over several lines.
        cases = vec![(1, &text)];
    }
    let answer = |(line, json): (usize, &str)| {
        let report = Case::from_json(json).and_then(|Case { model, query }| model.report(&query.within(budget)));
        let placed =
            |error: owed_causal::Error| Error::refused(format!("{}:{line}: {error}", name_of(path)), error.hint());
        report.map(ReportView::from).map_err(placed)
    };
    Ok(cases.into_iter().map(answer).collect())
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "stdin".to_owned() } else { path.display().to_string() }
}

fn text_of(path: &Path) -> Result<String> {
    let mut text = String::new();
    let mut read = |source: &mut dyn Read| source.take(FILE_BYTES_MAX + 1).read_to_string(&mut text);
    let length = match path == Path::new("-") {
        true => read(&mut io::stdin()),
        false => fs::File::open(path).and_then(|mut file| read(&mut file)),
    };
    let cannot = |cause: String, hint| Error::refused(format!("cannot read {}: {cause}", name_of(path)), hint);
    if length.map_err(|error| cannot(error.to_string(), "name a text file in UTF-8"))? as u64 > FILE_BYTES_MAX {
        return Err(cannot(format!("it is larger than {} MB", FILE_BYTES_MAX >> 20), "split it"));
    }
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

impl From<owed_causal::Error> for Error {
    fn from(error: owed_causal::Error) -> Self {
        Self::refused(error.to_string(), error.hint())
    }
}

impl Glued {
    pub fn of(model: &Model) -> Self {
        Self {
            inputs: model.inputs().map(|(name, prior)| (name.to_owned(), prior)).collect(),
            owners: model.owners().map(|(name, owner)| (name.to_owned(), owner.to_owned())).collect(),
        }
    }
}

impl AnswerView {
    /// More likely than not.
    pub fn is_likely(&self) -> bool {
        self.probability.is_some_and(|probability| probability > 0.5)
    }

    pub fn is_undetermined(&self) -> bool {
        self.exact == Answer::Undetermined
    }
}

impl From<Answer> for AnswerView {
    fn from(exact: Answer) -> Self {
        Self { probability: exact.probability().map(Probability::value), answer: exact.name(), exact }
    }
}

impl std::fmt::Display for AnswerView {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.exact {
            Answer::Chance(probability) => probability.fmt(f),
            _ => f.write_str(self.answer),
        }
    }
}

impl From<Report> for ReportView {
    fn from(report: Report) -> Self {
        Self {
            answer: report.answer.into(),
            log10_probability: report.answer.probability().map(Probability::log10),
            log10_evidence: report.evidence.map(Probability::log10),
            abduction_changed: report.abduction_changed(),
            without_abduction: report.without_abduction.map(AnswerView::from),
            without_evidence: report.without_evidence.map(AnswerView::from),
        }
    }
}
