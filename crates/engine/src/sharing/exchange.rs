//! Pushing to and pulling from the shared ledger. Only `owed sync`, `owed watch` and `owed serve` come here.

use owed_ledger::{ActId, Anchor, Conversation, ConversationId};
use owed_store::{Error as StoreError, Outgoing, Route};
use owed_team::{Address, Line, Server};
use serde::{Deserialize, Serialize};

use super::{Arrived, Shared, receive, refresh_caches};
use crate::purpose::Purpose;
use crate::{Engine, Error, Result};

/// The note that holds the [`Cursor`].
const CURSOR: &str = "team";

/// What an exchange moved.
#[derive(Debug, Default, Serialize)]
pub struct Exchanged {
    pub pushed: usize,
    pub pulled: Arrived,
    /// What kept it from finishing, with the next step.
    pub warning: Option<String>,
}

/// How far this store has come with the server. Losing it costs only time, since nothing is taken twice.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Cursor {
    /// The rest holds only while the server knows this mark, and the same conversations are shared.
    mark: Option<String>,
    projects: Option<Vec<String>>,
    excluded: Vec<String>,
    pulled: i64,
    pushed: i64,
    tombstones_pushed: usize,
}

/// The connection to the shared ledger, if there is one. A server's failure ends it, and is a warning and no error.
pub struct Connection<'a> {
    engine: &'a Engine,
    server: Option<Server>,
    pub exchanged: Exchanged,
}

pub fn has_team(engine: &Engine) -> bool {
    engine.scope.team.url.is_some()
}

/// Pulls and pushes what is new. `None` unless there is a shared ledger.
pub fn exchange(engine: &Engine) -> Result<Option<Exchanged>> {
    // A forgetting or an import may have been cut short.
    engine.store().scrub()?;
    let mut connection = connect(engine)?;
    connection.exchange()?;
    Ok(has_team(engine).then_some(connection.exchanged))
}

pub fn connect(engine: &Engine) -> Result<Connection<'_>> {
    let mut connection = Connection { engine, server: None, exchanged: Exchanged::default() };
    let Some(url) = &engine.scope.team.url else { return Ok(connection) };
    let password = std::env::var("PGPASSWORD").ok();
    let server = Address::parse(&url.0, password.as_deref()).and_then(|address| Server::connect(&address));
    connection.server = connection.warn_if_lost(server.map_err(Error::from))?;
    Ok(connection)
}

fn shares(engine: &Engine, conversation: &Conversation) -> bool {
    let is_named = |projects: &Vec<String>| projects.iter().any(|name| conversation.project() == Some(name));
    Purpose::of(conversation) != Purpose::Pauses
        && !engine.scope.excludes_conversation(conversation)
        && engine.scope.team.projects.as_ref().is_none_or(is_named)
}

impl Connection<'_> {
    pub fn exchange(&mut self) -> Result<()> {
        let Some(server) = &mut self.server else { return Ok(()) };
        let finished = Exchange::start(self.engine, server, &mut self.exchanged).and_then(Exchange::run);
        self.warn_if_lost(finished)?;
        refresh_caches(self.engine)
    }

    /// Whether this store is the one to send a reminder. With the server out of reach, only the store that reads the
    /// conversation is, since a reminder that comes twice does less harm than one that never comes.
    pub fn claim(&mut self, conversation: &ConversationId, reminder: &[&str]) -> Result<bool> {
        let Some(head) = self.engine.store().head(conversation)? else { return Ok(false) };
        if !has_team(self.engine) || !shares(self.engine, &head.conversation) {
            return Ok(true);
        }
        let (key, claimant) =
            (digest(&[conversation.as_str(), &digest(reminder)]), String::from(self.engine.store().id()));
        let claimed = self.server.as_ref().map(|server| server.claim(&key, &claimant)).transpose();
        Ok(self.warn_if_lost(claimed.map_err(Error::from))?.flatten().unwrap_or(head.leads_here()))
    }

    /// Turns a failure of the server into a warning, and drops the connection.
    fn warn_if_lost<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error @ Error::Team(_)) => {
                (self.server, self.exchanged.warning) = (None, Some(error.with_hint()));
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}

/// One exchange.
struct Exchange<'a> {
    engine: &'a Engine,
    server: &'a mut Server,
    cursor: Cursor,
    exchanged: &'a mut Exchanged,
}

impl<'a> Exchange<'a> {
    fn start(engine: &'a Engine, server: &'a mut Server, exchanged: &'a mut Exchanged) -> Result<Self> {
        let fresh = Cursor {
            projects: engine.scope.team.projects.clone(),
            excluded: engine.scope.excluded(),
            ..Cursor::default()
        };
        let saved: Cursor = engine.store().note(CURSOR)?.unwrap_or_default();
        let holds = (&saved.projects, &saved.excluded) == (&fresh.projects, &fresh.excluded)
            && saved.mark.as_deref().map_or(Ok(false), |mark| server.knows(mark))?;
        Ok(Self { engine, server, cursor: if holds { saved } else { fresh }, exchanged })
    }

    /// What arrives can change how our own turns are read, so the pull comes first and that reading goes out at once.
    fn run(mut self) -> Result<()> {
        self.pull()?;
        self.engine.read_again_if_outdated()?;
        self.push_tombstones()?;
        self.push_records()?;
        self.pull()
    }

    fn pull(&mut self) -> Result<()> {
        while let Some(page) = self.server.pull(self.cursor.pulled, self.cursor.projects.as_deref())? {
            let shared: Vec<Shared> = page.bodies.iter().filter_map(|body| serde_json::from_str(body).ok()).collect();
            if shared.len() < page.bodies.len() {
                self.exchanged.warning =
                    Some("the shared ledger holds lines that no owed wrote; they were passed over".into());
            }
            receive(self.engine, shared, Route::Pulled, &mut self.exchanged.pulled)?;
            self.cursor.pulled = page.position;
            self.save()?;
        }
        Ok(())
    }

    fn push_tombstones(&mut self) -> Result<()> {
        let tombstones = self.engine.store().tombstones(self.cursor.tombstones_pushed)?;
        if tombstones.is_empty() {
            return Ok(());
        }
        self.cursor.tombstones_pushed += tombstones.len();
        self.server.push(&tombstones.into_iter().map(tombstone_line).collect::<Result<Vec<_>>>()?)?;
        self.save()
    }

    fn push_records(&mut self) -> Result<()> {
        loop {
            let page = self.engine.store().outgoing(self.cursor.pushed, false, self.engine.owner())?;
            let Some(last) = page.last() else { return Ok(()) };
            self.cursor.pushed = last.seq;
            let shared = page.into_iter().filter(|outgoing| shares(self.engine, &outgoing.about));
            let lines = shared.map(record_line).collect::<Result<Vec<_>>>()?;
            if !lines.is_empty() {
                self.exchanged.pushed += self.server.push(&lines)?;
            }
            self.save()?;
        }
    }

    fn save(&mut self) -> Result<()> {
        self.cursor.mark = self.server.mark()?;
        Ok(self.engine.store().set_note(CURSOR, &self.cursor)?)
    }
}

fn record_line(Outgoing { about, record, .. }: Outgoing) -> Result<Line> {
    let conversation = digest(&[about.id.as_str()]);
    let id = format!("{conversation}/{}/{}/{}", digest(&[&record.kind]), record.tick, String::from(record.store));
    let body = serde_json::to_string(&Shared::Record(record)).map_err(StoreError::from)?;
    Ok(Line { id, conversation, project: about.project().map(str::to_owned), body })
}

fn tombstone_line(id: ConversationId) -> Result<Line> {
    let conversation = digest(&[id.as_str()]);
    let body = serde_json::to_string(&Shared::Forgotten(id)).map_err(StoreError::from)?;
    Ok(Line::tombstone(conversation, body))
}

/// A key of bounded length, for names of any length.
fn digest(parts: &[&str]) -> String {
    ActId::of(Anchor::default(), parts).to_string()
}
