//! Storing a taken plan, finding it again, and telling whether it is still what was taken.

use std::path::{Path, PathBuf};

use owed_engine::{Engine, Error, Result};
use owed_ledger::{ActId, Anchor, ConversationId};
use owed_protocols::plan::contract::{Locator, Navigation};
use owed_protocols::plan::{Draft, Outline, PlanningEvent, Setback, StoredPlan};
use owed_runner::{Folder, Repository};
use owed_store::{Error as StoreError, Record};
use serde::{Deserialize, Serialize};

use super::file::DraftText;
use super::refusal::PlanRefusal;
use super::{PlanLocation, PlanStep};
use crate::environment::Environment;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PlanRecord {
    /// The digest of `body`.
    id: String,
    /// The plan's JSON, kept as text so that its digest outlives any change to our types.
    body: String,
    file: Option<PathBuf>,
}

impl Record for PlanRecord {
    const KIND: &'static str = "plan";
}

#[derive(Debug, Clone)]
pub struct Taken {
    pub id: String,
    pub conversation: ConversationId,
    pub file: Option<PathBuf>,
    pub plan: StoredPlan,
}

/// What is published of a taken plan. The stored form is free to change.
#[derive(Debug, Serialize)]
pub struct TakenView<'a> {
    pub id: &'a str,
    pub conversation: &'a ConversationId,
    pub file: Option<&'a Path>,
    pub goal: &'a str,
    /// The block that names it in another conversation.
    pub navigation: String,
    pub draft: &'a Draft,
    pub trace: Outline,
}

impl Taken {
    pub fn view(&self) -> TakenView<'_> {
        let Self { id, conversation, file, plan } = self;
        let (navigation, trace) = (self.navigation().to_string(), plan.trace(id));
        TakenView { id, conversation, file: file.as_deref(), goal: &plan.goal, navigation, draft: &plan.draft, trace }
    }

    pub fn navigation(&self) -> Navigation {
        self.plan.navigation(Locator { record: self.id.clone(), conversation: self.conversation.to_string() })
    }

    /// Whether it was taken on this machine. Only such a plan may run here, or can be seen to be running.
    pub fn is_here(&self, environment: &Environment) -> bool {
        self.folder(environment).was_taken_here()
    }

    pub(crate) fn check_is_here(&self, environment: &Environment) -> Result<()> {
        if self.is_here(environment) {
            return Ok(());
        }
        Err(PlanRefusal::TakenElsewhere { id: self.id.clone(), locator: self.navigation().locator.to_string() }.into())
    }

    /// The plan among `all` that replaces this one.
    pub(crate) fn successor<'a>(&self, all: &'a [Self]) -> Option<&'a Self> {
        all.iter().find(|later| later.plan.start.replaces.as_ref() == Some(&self.id))
    }

    pub(crate) fn folder(&self, environment: &Environment) -> Folder {
        Folder::new(&environment.data, &self.id)
    }
}

impl PlanRecord {
    /// `None` unless the record is whole and unaltered.
    fn open(self, conversation: ConversationId) -> Option<Taken> {
        let plan = serde_json::from_str(&self.body).ok().filter(|_| digest(&self.body) == self.id)?;
        Some(Taken { id: self.id, conversation, file: self.file, plan })
    }
}

fn digest(body: &str) -> String {
    ActId::of(Anchor::default(), &[body]).to_string()
}

/// The plan that `name` stands for: the start of its id, or any text with its navigation block.
pub fn find_taken(engine: &Engine, name: &str) -> Result<Taken> {
    let (locator, name) = (Locator::find(name), name.trim());
    let is_named = |taken: &Taken| match &locator {
        Some(locator) => taken.navigation().locator == *locator,
        None => !name.is_empty() && taken.id.starts_with(name),
    };
    let mut named: Vec<_> = all_taken(engine)?.into_iter().filter(is_named).collect();
    if named.len() > 1 {
        return Err(Error::AmbiguousId { prefix: name.to_owned(), ids: named.into_iter().map(|it| it.id).collect() });
    }
    let name = locator.map_or_else(|| owed_ledger::clip(name, 40), |locator| locator.record);
    match named.pop() {
        Some(taken) => Ok(taken),
        None if was_altered(engine, &name)? => Err(PlanRefusal::Altered { name }.into()),
        None => Err(PlanRefusal::NotTaken { name }.into()),
    }
}

fn was_altered(engine: &Engine, id: &str) -> Result<bool> {
    let mut records = engine.store().all_records::<PlanRecord>()?.into_iter().map(|stored| stored.record);
    Ok(records.any(|record| record.id.starts_with(id) && digest(&record.body) != record.id))
}

/// The plan with this name, or else the one taken last on this machine in the repository around `folder`.
pub fn taken_or_latest(engine: &Engine, name: Option<&str>, folder: &Path, environment: &Environment) -> Result<Taken> {
    if let Some(file) = name.filter(|name| name.to_ascii_lowercase().ends_with(".toml") && !name.contains('\n')) {
        return Err(PlanRefusal::FileForId { file: file.to_owned() }.into());
    }
    if let Some(name) = name {
        return find_taken(engine, name);
    }
    let root = Repository::around(folder)?.root;
    let latest =
        taken_here(engine, environment)?.into_iter().rfind(|taken| Path::new(&taken.plan.start.repository) == root);
    latest.ok_or_else(|| PlanRefusal::NoneTakenHere.into())
}

/// Refuses a plan that was replaced, taken on another machine, or changed in its file since the person took it.
pub(crate) fn check_stands(engine: &Engine, taken: &Taken, environment: &Environment) -> Result<()> {
    let Taken { id, file, plan, .. } = taken;
    if let Some(later) = taken.successor(&all_taken(engine)?) {
        return Err(PlanRefusal::Replaced { id: id.clone(), later: later.id.clone() }.into());
    }
    taken.check_is_here(environment)?;
    let Some(file) = file.as_deref().filter(|file| file.exists()) else { return Ok(()) };
    match DraftText::read(file).and_then(|text| text.parse()) {
        Ok(draft) if draft.proposes_same_as(&plan.draft) => Ok(()),
        _ => Err(PlanRefusal::FileChanged { file: file.display().to_string() }.into()),
    }
}

/// Writes the plan to a new record, and reads it back through its locator.
pub(super) fn store_plan(
    engine: &Engine,
    location: &PlanLocation,
    plan: &StoredPlan,
    environment: &Environment,
) -> Result<Result<Taken, Setback>> {
    let body = serde_json::to_string(plan).map_err(StoreError::from)?;
    let record = PlanRecord { id: digest(&body), body, file: location.file.clone() };
    Folder::new(&environment.data, &record.id).mark_taken_here()?;
    engine.write_one(&location.conversation, |book| book.append(&record))?;
    let records = engine.store().records::<PlanRecord>(&location.conversation.id)?;
    let stored = records.into_iter().rfind(|it| it.record.id == record.id);
    let taken = stored.and_then(|stored| stored.record.open(stored.conversation));
    Ok(taken.filter(|taken| taken.navigation().is_recorded(taken.plan == *plan)).ok_or_else(|| Setback::BadWrite {
        record: record.id,
        missing: "the whole plan could not be read back from it".to_owned(),
    }))
}

/// The plans taken on this machine, oldest first.
pub fn taken_here(engine: &Engine, environment: &Environment) -> Result<Vec<Taken>> {
    Ok(all_taken(engine)?.into_iter().filter(|taken| taken.is_here(environment)).collect())
}

/// Oldest first. A record whose taking did not close is no plan.
pub(crate) fn all_taken(engine: &Engine) -> Result<Vec<Taken>> {
    let steps = engine.store().all_records::<PlanStep>()?.into_iter();
    let closed: Vec<_> =
        steps.filter_map(|it| if let PlanningEvent::Taken(id) = it.record.step { Some(id) } else { None }).collect();
    let records = engine.store().all_records::<PlanRecord>()?.into_iter().filter(|it| closed.contains(&it.record.id));
    Ok(records.filter_map(|stored| stored.record.open(stored.conversation)).collect())
}
