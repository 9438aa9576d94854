//! Which rules are in force, where each holds, and how far it is trusted.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use owed_engine::{Command, Engine, Entries, Result, Turns, merge};
use owed_evidence::rule::{self, Ban, Watch};
use owed_ledger::{Conversation, ConversationId, ItemId, Reach, Standing, StandingKind, StandingState};
use owed_store::Held;
use owed_text::normalise;

use super::project::{Project, Projects};

/// A rule, or a lift of one.
#[derive(Debug, Clone)]
pub(crate) struct Rule {
    pub(crate) standing: Standing,
    pub(super) conversation: Conversation,
    /// Every conversation that has a copy, as resumed ones do.
    pub(super) holders: BTreeSet<ConversationId>,
    pub(super) project: Option<Project>,
    /// It was said or added on this machine. Another may stop a call, which harms nothing, but is told to no agent.
    pub(super) is_first_hand: bool,
}

/// The rules in force, newest first.
pub(super) fn all(engine: &Engine) -> Result<Vec<Rule>> {
    let copies = engine.store().rules()?;
    Ok(without_ended(read(engine, copies)?))
}

/// The rules among `copies` that forbid something and may hold in one of these conversations, newest first. A long
/// history has many others, and reading them takes time.
pub(super) fn near<'a>(
    engine: &Engine,
    mut copies: Vec<Held<Standing>>,
    conversations: impl Iterator<Item = &'a Conversation>,
    projects: &mut Projects,
) -> Result<Vec<Rule>> {
    if copies.is_empty() {
        return Ok(Vec::new());
    }
    let theirs: HashSet<Project> = conversations.filter_map(|conversation| projects.of(conversation).clone()).collect();
    copies.retain(|Held { value, conversation, .. }| {
        let is_near = |own: &Project| {
            theirs.iter().any(|it| own.holds(it) || it.holds(own) || it.name() == conversation.project())
        };
        value.terms.reach == Reach::Everywhere || projects.of(conversation).as_ref().is_some_and(is_near)
    });
    let mut rules = without_ended(read(engine, copies)?);
    rules.retain(|rule| !rule.bans().is_empty());
    Ok(rules)
}

/// The rules that an agent may be told, newest first and each once.
pub(crate) fn holding_in(engine: &Engine, conversation: &Conversation) -> Result<Vec<Rule>> {
    let mut rules = binding(engine, conversation, None)?;
    rules.retain(|rule| rule.is_first_hand || rule.holders.contains(&conversation.id));
    let mut seen = BTreeSet::new();
    rules.retain(|rule| seen.insert(rule.wording()));
    Ok(rules)
}

/// The rules of the conversation, of its project, and of the one that its agent is in now. Newest first.
pub(super) fn binding(engine: &Engine, conversation: &Conversation, now_in: Option<&Path>) -> Result<Vec<Rule>> {
    let mut copies = engine.store().rules()?;
    let own: BTreeSet<ItemId> =
        copies.iter().filter(|held| held.conversation.id == conversation.id).map(|held| held.value.id).collect();
    copies.retain(|held| held.value.terms.reach > Reach::Conversation || own.contains(&held.value.id));
    if copies.is_empty() {
        return Ok(Vec::new());
    }
    let projects: Vec<Project> = Project::of(conversation).into_iter().chain(now_in.map(Project::at)).collect();
    Ok(for_conversation(&without_ended(read(engine, copies)?), &conversation.id, &projects))
}

pub(super) fn for_conversation(all: &[Rule], conversation: &ConversationId, projects: &[Project]) -> Vec<Rule> {
    let holds = |rule: &&Rule| {
        rule.holders.contains(conversation)
            || rule.reach() == Reach::Everywhere
            || projects.iter().any(|project| rule.holds_in(project))
    };
    let holding: Vec<&Rule> = all.iter().filter(holds).collect();
    let stands = |rule: &&&Rule| !holding.iter().any(|newer| newer.replaces(rule));
    holding.iter().filter(stands).map(|&rule| rule.clone()).collect()
}

/// The rules among these standings that another conversation's words have ended, which their own cannot know.
pub(crate) fn ended_elsewhere(engine: &Engine, copies: &[Held<Standing>]) -> Result<BTreeSet<ItemId>> {
    let of_rules = copies.iter().filter(|held| matches!(held.value.kind, StandingKind::Rule | StandingKind::Lift));
    Ok(ended(&read(engine, of_rules.cloned().collect())?))
}

/// The person's own rules and lifts in any state, newest first.
fn read(engine: &Engine, copies: Vec<Held<Standing>>) -> Result<Vec<Rule>> {
    let mut holders: BTreeMap<ItemId, BTreeSet<ConversationId>> = BTreeMap::new();
    let copies = engine.owners().mine(copies, |held| &held.conversation.id)?;
    for held in &copies {
        holders.entry(held.value.id).or_default().insert(held.conversation.id.clone());
    }
    let mut rules = Vec::new();
    for Held { value: mut standing, conversation, .. } in merge::standings(copies) {
        if !standing.is_persons_rule() && standing.kind != StandingKind::Lift {
            continue;
        }
        // Anyone may have written a copy or a feed of a conversation.
        if standing.since.turn.is_some() && !owed_hosts::is_hosts_own(conversation.format) {
            standing.terms.reach = Reach::Conversation;
        }
        let (holders, project) = (holders.remove(&standing.id).unwrap_or_default(), Project::of(&conversation));
        let is_first_hand = is_first_hand(engine, &standing, &conversation.id)?;
        rules.push(Rule { standing, conversation, holders, project, is_first_hand });
    }
    rules.sort_by_key(|rule| std::cmp::Reverse((rule.standing.since.said, rule.standing.since.position)));
    Ok(rules)
}

fn is_first_hand(engine: &Engine, standing: &Standing, conversation: &ConversationId) -> Result<bool> {
    let store = engine.store();
    if standing.since.turn.is_none() {
        return Ok(store.senders::<Command>(conversation)?.is_empty());
    }
    let is_read_here = store.elsewhere(conversation)?.is_none_or(|elsewhere| !elsewhere.leads);
    let senders = [store.senders::<Entries>(conversation)?, store.senders::<Turns<'_>>(conversation)?];
    Ok(is_read_here && !senders.concat().contains(&store.id()))
}

fn without_ended(mut rules: Vec<Rule>) -> Vec<Rule> {
    let ended = ended(&rules);
    rules.retain(|Rule { standing, .. }| {
        standing.kind == StandingKind::Rule && standing.state == StandingState::InForce && !ended.contains(&standing.id)
    });
    rules
}

fn ended(all: &[Rule]) -> BTreeSet<ItemId> {
    let (lifts, rules): (Vec<&Rule>, Vec<&Rule>) =
        all.iter().partition(|rule| rule.standing.kind == StandingKind::Lift);
    let mut ended = BTreeSet::new();
    for lift in lifts {
        let named = rules.iter().filter(|rule| lift.outranks(rule) && lift.shares_place(rule));
        ended.extend(owed_readers::lifted_by(&lift.standing.text, named.map(|rule| &rule.standing)));
    }
    let is_about_managers = |rule: &&Rule| rule.bans().iter().any(|ban| matches!(ban, Ban::PackageManager(_)));
    let rivals: Vec<&Rule> = rules.into_iter().filter(is_about_managers).collect();
    let is_replaced = |rule: &&&Rule| rivals.iter().any(|newer| newer.shares_place(rule) && newer.replaces(rule));
    ended.extend(rivals.iter().filter(is_replaced).map(|rule| rule.standing.id));
    ended
}

impl Rule {
    pub(super) fn reach(&self) -> Reach {
        self.standing.terms.reach
    }

    pub(super) fn bans(&self) -> Vec<Ban> {
        rule::bans(&self.standing.text, &self.standing.terms)
    }

    pub(super) fn watches(&self, root: Option<&str>) -> Vec<Watch> {
        Watch::all_of(self.standing.id, &self.standing.text, &self.standing.terms, root)
    }

    /// The same for a rule that was said again.
    pub(super) fn wording(&self) -> (String, Vec<String>, Vec<String>) {
        let Standing { text, terms, .. } = &self.standing;
        (normalise(text), terms.commands.clone(), terms.paths.clone())
    }

    /// Another machine keeps the project in another folder, so there only its name can tell.
    pub(super) fn holds_in(&self, project: &Project) -> bool {
        let is_named_alike = || !self.is_first_hand && self.conversation.project() == project.name();
        self.reach() == Reach::Project
            && self.project.as_ref().is_some_and(|own| own.holds(project) || is_named_alike())
    }

    /// Whether it holds wherever the other does.
    pub(super) fn shares_place(&self, other: &Self) -> bool {
        let is_together =
            |one: &Self, other: &Self| other.project.as_ref().is_some_and(|project| one.holds_in(project));
        match (self.reach(), other.reach()) {
            (Reach::Everywhere, _) => true,
            (_, Reach::Everywhere) => false,
            (Reach::Conversation, _) => other.reach() == Reach::Conversation && self.project == other.project,
            (Reach::Project, _) => is_together(self, other) || is_together(other, self),
        }
    }

    fn outranks(&self, other: &Self) -> bool {
        self.standing.state == StandingState::InForce
            && self.reach() > Reach::Conversation
            && (self.is_first_hand || !other.is_first_hand)
            && self.standing.since.said > other.standing.since.said
    }

    fn replaces(&self, older: &Self) -> bool {
        self.outranks(older) && rule::contradicts(&self.standing.text, &older.standing.text)
    }
}
