//! Whether a call that is about to run needs the person's word.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use owed_engine::{Answered, Engine, Result};
use owed_evidence::rule::{self, Ban, Deed, Watch};
use owed_hosts::OWN_OPENING;
use owed_hosts::hook::ProposedCall;
use owed_ledger::{
    Anchor, AsOf, Conversation, ConversationId, ItemId, Origin, Outcome, Reach, SaidAt, Standing, StandingState, Turn,
    undone_positions,
};
use owed_store::Held;
use owed_transcripts::redact;

use super::in_force::{self, Rule};
use super::project::Project;
use crate::current::repository_of;
use crate::quote::quote;

/// No leave outlasts this many prompts, so earlier turns need not be read.
const PROMPTS_READ_MAX: usize = 6;
const GIT_FILE_BYTES_MAX: u64 = 8 << 10;

#[derive(Debug)]
pub(crate) struct Objection {
    rule: ItemId,
    words: String,
    ban: Ban,
    /// The words of every part of the call that a rule forbids.
    pub(crate) deeds: Vec<String>,
}

/// False if no rule of any project forbids the call. It does not open the store, which would double the hook's time.
pub fn may_forbid(store: &Path, proposed: &ProposedCall, folder: Option<&str>) -> bool {
    let bans = owed_store::rule_cache(store).and_then(|cache| serde_json::from_str::<Vec<Ban>>(&cache).ok());
    bans.is_none_or(|bans| bans.iter().any(|ban| !forbidden(ban, proposed, folder, None).is_empty()))
}

/// The newest rule that forbids the call, unless the person has since asked for it. The agent is in `folder`.
pub(crate) fn objection(
    engine: &Engine,
    conversation: &Conversation,
    proposed: &ProposedCall,
    folder: Option<&str>,
) -> Result<Option<Objection>> {
    refresh_cache(engine);
    let rules = in_force::binding(engine, conversation, folder.map(Path::new))?;
    let root = folder.map(|folder| repository_of(folder.as_ref()).and_then(Path::to_str).unwrap_or(folder));
    let mut broken: Vec<(&Rule, Watch, Vec<Deed>)> = Vec::new();
    for rule in &rules {
        for watch in rule.watches(root) {
            let mut deeds = forbidden(&watch.ban, proposed, folder, root);
            deeds.retain(|deed| !is_outside(rule, &place_of(deed, proposed, folder)));
            broken.extend((!deeds.is_empty()).then_some((rule, watch, deeds)));
        }
    }
    if broken.is_empty() {
        return Ok(None);
    }
    let turns = latest_turns(engine, &conversation.id)?;
    broken.retain_mut(|(rule, watch, _)| {
        for (_, turn) in
            turns.iter().filter(|(said, _)| said.known().is_none_or(|said| said >= rule.standing.since.said))
        {
            Watch::follow(std::slice::from_mut(watch), turn);
        }
        !watch.has_leave()
    });
    let deeds = broken.iter().flat_map(|(.., deeds)| deeds).map(|deed| redact(&deed.words).into_owned()).collect();
    Ok(broken.first().map(|(Rule { standing, .. }, watch, _)| Objection {
        rule: standing.id,
        words: standing.text.clone(),
        ban: watch.ban.clone(),
        deeds,
    }))
}

impl Objection {
    pub(crate) fn for_person(&self) -> String {
        format!("owed: your rule says {}. To drop it: owed rule remove {}", quote(&self.words), self.rule.short())
    }

    pub(crate) fn for_agent(&self) -> String {
        format!(
            "{OWN_OPENING} This call was not run. The person's rule says {}, and they have not asked for {} since. Do not \
             reach the same end another way. If it is needed, stop and ask them, saying what you would do; after their \
             yes the call goes through.",
            quote(&self.words),
            self.ban
        )
    }
}

/// If this fails, the next call only takes longer.
pub(crate) fn refresh_cache(engine: &Engine) {
    let _ = engine.store().write_rule_cache(cache);
}

/// Every ban of every rule in force. Some may have been lifted, which costs only time.
fn cache(rules: Vec<Held<Standing>>) -> String {
    let in_force =
        rules.iter().map(|held| &held.value).filter(|it| it.is_persons_rule() && it.state == StandingState::InForce);
    let bans: BTreeSet<Ban> = in_force.flat_map(|it| rule::bans(&it.text, &it.terms)).collect();
    serde_json::to_string(&bans).unwrap_or_default()
}

fn forbidden(ban: &Ban, proposed: &ProposedCall, folder: Option<&str>, root: Option<&str>) -> Vec<Deed> {
    let mut deeds = ban.deeds(&proposed.call, root);
    let is_on_branch = |deed: &Deed| branch_at(&place_of(deed, proposed, folder)).is_some_and(|it| ban.covers(&it));
    deeds.retain(|deed| !deed.depends_on_branch || is_on_branch(deed));
    deeds
}

/// The folder that the deed is done in.
fn place_of(deed: &Deed, proposed: &ProposedCall, folder: Option<&str>) -> PathBuf {
    let steps = [folder, proposed.folder.as_deref(), deed.folder.as_deref()];
    steps.into_iter().flatten().fold(PathBuf::new(), |place, step| {
        match step.strip_prefix("~/").zip(dirs::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => place.join(step),
        }
    })
}

/// A project's rule says nothing of another repository that the script goes to.
fn is_outside(rule: &Rule, place: &Path) -> bool {
    let Ok(place) = dunce::canonicalize(place) else { return false };
    let is_beside = |own: &Project| own.root.join(".git").exists() && !place.starts_with(&own.root);
    rule.reach() == Reach::Project
        && rule.project.as_ref().is_some_and(is_beside)
        && repository_of(&place).is_some()
        && !rule.holds_in(&Project::at(&place))
}

/// The branch that is checked out. Starting git would take longer than the whole hook may.
fn branch_at(folder: &Path) -> Option<String> {
    let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    let root = repository_of(&folder)?;
    let read = |file: PathBuf| owed_files::read(&file, GIT_FILE_BYTES_MAX).ok();
    let own = match root.join(".git") {
        own if own.is_dir() => own,
        link => root.join(read(link)?.strip_prefix("gitdir:")?.trim()),
    };
    Some(read(own.join("HEAD"))?.trim().strip_prefix("ref: refs/heads/")?.to_owned())
}

/// The end of the live branch, each turn with its time. An answer given in `owed` stands among them as a turn.
fn latest_turns(engine: &Engine, conversation: &ConversationId) -> Result<Vec<(SaidAt, Turn)>> {
    if !engine.is_first_hand(conversation)? {
        return Ok(Vec::new());
    }
    let turns = engine.own_history(conversation).plain_turns()?;
    let (undone, mut clock) = (undone_positions(&turns), SaidAt::default());
    let mut placed = answers(engine, conversation)?;
    for (position, turn) in (0..).zip(turns).filter(|(position, _)| !undone.contains(position)) {
        clock = clock.max(turn.at.unwrap_or_default());
        placed.push((position, clock, turn));
    }
    placed.sort_by_key(|&(position, ..)| position);
    let first = (0..placed.len()).rev().filter(|&at| placed[at].2.origin.is_prompt()).nth(PROMPTS_READ_MAX);
    Ok(placed.into_iter().skip(first.unwrap_or(0)).map(|(_, said, turn)| (said, turn)).collect())
}

/// For each answer that the person gave here and has not undone: the question, and their reply.
fn answers(engine: &Engine, conversation: &ConversationId) -> Result<Vec<(u32, SaidAt, Turn)>> {
    let answered = engine.store().records::<Answered>(conversation)?;
    if answered.is_empty() {
        return Ok(Vec::new());
    }
    let (items, commands) = (engine.items_in(conversation)?, engine.history(conversation, AsOf::LATEST).commands()?);
    let mut turns = Vec::new();
    for answer in answered.into_iter().filter(|stored| stored.is_local).map(|stored| stored.record) {
        let item =
            items.iter().find(|item| item.id == answer.item && commands.iter().any(|it| it.id == answer.command));
        let Some((item, closing)) = item.and_then(|item| Some((item, item.closing()?))) else { continue };
        let chosen =
            item.options.iter().filter(|option| closing.chosen.contains(&option.key)).map(|it| it.text.as_str());
        let yes = (closing.outcome == Outcome::Accepted && closing.chosen.is_empty()).then_some("Yes.");
        let reply: Vec<&str> = yes.into_iter().chain(chosen).chain([answer.words.as_str()]).collect();
        for (origin, text) in [(Origin::Assistant, item.text.clone()), (Origin::Person, reply.join("\n\n"))] {
            let turn = Turn::new("".into(), Anchor::default(), origin, origin.name(), text);
            turns.push((closing.at.position, closing.at.said, turn));
        }
    }
    Ok(turns)
}
