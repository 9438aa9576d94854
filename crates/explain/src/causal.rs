//! Theories from the user's files, and answers as plain views.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use owed_causal::{Case, Probability, QueryAnswer, Report, Theory};
pub use owed_causal::{Model, Query};
use owed_engine::{Error, Result, refusals};
use serde::Serialize;
use serde_json::value::RawValue;

refusals! {
    enum CausalRefusal {
        JsonForTheory { file: String } => "{file} is JSON, not a theory",
            "JSON holds its own query: pass it to `owed causal query` with no other option";
        NoTheory { file: String } => "{file} holds no theory", "docs/causal.md shows one";
        NotJsonLines { file: String } => "{file} is not JSON Lines",
            "to ask about theory files, name the variable to ask about with --outcome";
        DamagedJson { file: String, cause: serde_json::Error } => "{file} is damaged JSON: {cause}", "mend it there";
        FaultyCase { file: String, line: usize, hint: &'static str, cause: owed_causal::Error } => "{file}:{line}: {cause}",
            "{hint}";
        Unreadable { file: String, cause: owed_files::Unreadable } => "cannot read {file}: {cause}",
            "docs/causal.md describes the files";
    }
}

const FILE_BYTES_MAX: u64 = 64 << 20;

#[derive(Debug, Serialize)]
pub struct Glued<'a> {
    /// Each with its probability, if it has one.
    pub inputs: BTreeMap<&'a str, Option<f64>>,
    /// Each other variable, with the theory that defines it.
    pub owners: BTreeMap<&'a str, &'a str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct AnswerView {
    /// `None` where the evidence is impossible or the answer undetermined.
    pub probability: Option<f64>,
    /// `yes`, `no`, `chance`, `undetermined` or `impossible`.
    pub answer: &'static str,
    #[serde(skip)]
    exact: QueryAnswer,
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
        if is_json(&text) {
            return Err(CausalRefusal::JsonForTheory { file: name_of(path) }.into());
        }
        let found = Theory::parse(&name_of(path), &text)?;
        if found.is_empty() {
            return Err(CausalRefusal::NoTheory { file: name_of(path) }.into());
        }
        theories.extend(found);
    }
    Ok(Model::glue(&theories)?)
}

pub fn ask(model: &Model, query: &Query) -> Result<ReportView> {
    Ok(model.report(query)?.into())
}

/// Answers each case in a file of JSON as it comes to it. A bad line costs only its own answer.
pub fn ask_each<E: From<Error>>(
    path: &Path,
    budget: usize,
    mut take: impl FnMut(Result<ReportView>) -> Result<(), E>,
) -> Result<(), E> {
    let text = text_of(path)?;
    if !text.trim_start().is_empty() && !is_json(&text) {
        return Err(Error::from(CausalRefusal::NotJsonLines { file: name_of(path) }).into());
    }
    let damaged = |cause| Error::from(CausalRefusal::DamagedJson { file: name_of(path), cause });
    let (mut line, mut counted) = (1, 0);
    for json in cases(&text).map_err(damaged)? {
        let start = json.as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
        let report = Case::from_json(json).and_then(|Case { model, query }| model.report(&query.within(budget)));
        let placed = |cause: owed_causal::Error| {
            CausalRefusal::FaultyCase { file: name_of(path), line, hint: cause.hint(), cause }.into()
        };
        take(report.map(ReportView::from).map_err(placed))?;
    }
    Ok(())
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// The elements of an array, or objects laid out in any way. Failing those, the lines.
fn cases(text: &str) -> serde_json::Result<Box<dyn Iterator<Item = &str> + '_>> {
    if text.trim_start().starts_with('[') {
        return Ok(Box::new(serde_json::from_str::<Vec<&RawValue>>(text)?.into_iter().map(RawValue::get)));
    }
    let objects = || serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    match objects().find_map(Result::err) {
        None => Ok(Box::new(objects().flatten().map(RawValue::get))),
        Some(error) if lines().next() == Some("{") => Err(error),
        Some(_) => Ok(Box::new(lines())),
    }
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "stdin".to_owned() } else { path.display().to_string() }
}

fn text_of(path: &Path) -> Result<String> {
    owed_files::read_argument(path, FILE_BYTES_MAX)
        .map_err(|cause| CausalRefusal::Unreadable { file: name_of(path), cause }.into())
}

impl<'a> Glued<'a> {
    pub fn of(model: &'a Model) -> Self {
        Self { inputs: model.inputs().collect(), owners: model.owners().collect() }
    }
}

impl AnswerView {
    /// More likely than not.
    pub fn is_likely(&self) -> bool {
        self.probability.is_some_and(|probability| probability > 0.5)
    }

    pub fn is_undetermined(&self) -> bool {
        self.exact == QueryAnswer::Undetermined
    }
}

impl From<QueryAnswer> for AnswerView {
    fn from(exact: QueryAnswer) -> Self {
        Self { probability: exact.probability().map(Probability::value), answer: exact.name(), exact }
    }
}

impl std::fmt::Display for AnswerView {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.exact {
            QueryAnswer::Chance(probability) => probability.fmt(f),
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
