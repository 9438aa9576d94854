//! Adding, confirming and removing a rule, which only the person may do.

use std::collections::BTreeSet;
use std::path::Path;

use owed_engine::{Command, Engine, Error, Result, TurnVerdict, id_prefix, refusals, rule_conversation};
use owed_evidence::rule::{is_command_pattern, is_path_pattern};
use owed_ledger::{
    Act, ActId, ConversationId, Intent, ItemId, Link, Reach, Reason, TEXT_CHARS_MAX, Terms, Via, is_unprintable,
    one_line,
};
use owed_store::Select;
use owed_transcripts::redact;

use super::RuleView;
use super::in_force::{self, Rule};
use super::project::Project;
use crate::environment::Caller;

refusals! {
    enum RuleRefusal {
        NotThePerson => "only the person adds or lifts a rule, and this is not their terminal",
            "they can say it in the conversation, or run this command themselves";
        NoWords => "a rule needs words", "say it as you would to an agent: `owed rule add \"Never push to main\"`";
        TooLong { chars_max: usize } => "a rule has at most {chars_max} characters",
            "make it several rules, or put it in AGENTS.md";
        Secret => "the rule seems to hold a secret, which owed never stores", "say it without the secret";
        BadCommand { pattern: String } => "`{pattern}` is not one plain command",
            "give a program and any of its arguments, as in `terraform apply`, with no pipe and no wrapper such as sudo";
        BadPath { pattern: String } => "`{pattern}` is not a pattern of paths",
            "give a file, a folder or a pattern such as `src/**/*.gen.ts`";
        NoSuchRule { id: String } => "no rule in force has the id `{id}`", "`owed rule list --all` shows each with its id";
        NothingToConfirm { id: String } => "the rule {id} already holds", "nothing more is needed";
        OtherProject { id: String, name: String } => "the rule {id} is for the project {name}, whose folder is not there",
            "run this in that project's folder";
    }
}

#[derive(Debug)]
pub struct NewRule {
    pub words: String,
    pub commands: Vec<String>,
    pub paths: Vec<String>,
    pub is_everywhere: bool,
}

/// Adds a rule for the project that holds `folder`.
pub fn add(engine: &Engine, rule: NewRule, folder: &Path, caller: Caller) -> Result<RuleView> {
    check_is_person(caller)?;
    let NewRule { words, commands, paths, is_everywhere } = rule;
    let words = one_line(&words).replace(is_unprintable, "");
    let project = Project::at(folder);
    let refusal = match () {
        () if !words.contains(char::is_alphanumeric) => Some(RuleRefusal::NoWords),
        () if words.chars().count() > TEXT_CHARS_MAX => Some(RuleRefusal::TooLong { chars_max: TEXT_CHARS_MAX }),
        () if commands.iter().chain(&paths).chain([&words]).any(|it| redact(it) != *it) => Some(RuleRefusal::Secret),
        () => None,
    };
    let bad_command =
        commands.iter().find(|it| !is_command_pattern(it)).map(|it| RuleRefusal::BadCommand { pattern: it.clone() });
    let bad_path = paths.iter().find(|it| !is_path_pattern(it)).map(|it| RuleRefusal::BadPath { pattern: it.clone() });
    if let Some(refusal) = refusal.or(bad_command).or(bad_path) {
        return Err(refusal.into());
    }
    // A path within the project then also fits its worktrees.
    let within = |path: &String| Path::new(path).strip_prefix(&project.root).ok()?.to_str().map(str::to_owned);
    let paths = paths.into_iter().map(|path| within(&path).filter(|it| !it.is_empty()).unwrap_or(path)).collect();
    let reach = if is_everywhere { Reach::Everywhere } else { Reach::Project };
    record(engine, &words, Terms { reach, commands, paths, lifts: false }, &project, caller)
}

/// Makes a rule of one conversation, or of another machine, the person's own for its project.
pub fn confirm(engine: &Engine, id: &str, folder: &Path, caller: Caller) -> Result<RuleView> {
    check_is_person(caller)?;
    let all = in_force::all(engine)?;
    let rule = find(&all, id)?;
    if rule.is_first_hand && rule.reach() > Reach::Conversation {
        return Err(RuleRefusal::NothingToConfirm { id: id.to_owned() }.into());
    }
    let here = Project::at(folder);
    let project = match (&rule.project, rule.conversation.project()) {
        (Some(own), _) if own.root.is_dir() => own,
        (_, Some(name)) if rule.reach() != Reach::Everywhere && here.name() != Some(name) => {
            return Err(RuleRefusal::OtherProject { id: id.to_owned(), name: name.to_owned() }.into());
        }
        _ => &here,
    };
    let terms = Terms { reach: rule.reach().max(Reach::Project), ..rule.standing.terms.clone() };
    record(engine, &rule.standing.text, terms, project, caller)
}

fn record(engine: &Engine, words: &str, terms: Terms, project: &Project, caller: Caller) -> Result<RuleView> {
    let id = engine.new_id(words);
    let folder = (terms.reach == Reach::Project).then(|| project.root.display().to_string());
    let act = Act { terms, ..Act::new(id, Intent::Constrain, Via::Tool, words) };
    let command = Command::new(id, format!("rule add {}", id.short()), caller.origin(), caller.name(), vec![act]);
    engine.write_one(&rule_conversation(id, folder), |book| book.command(command.clone()))?;
    Ok(RuleView::new(find(&in_force::all(engine)?, &id.to_string())?))
}

/// Withdraws the rules, and those in the same words that the list shows them for.
pub fn remove(engine: &Engine, ids: &[String], caller: Caller) -> Result<Vec<RuleView>> {
    check_is_person(caller)?;
    let all = in_force::all(engine)?;
    let named = ids.iter().map(|id| find(&all, id)).collect::<Result<Vec<_>>>()?;
    let is_meant = |rule: &&Rule| named.iter().any(|it| it.wording() == rule.wording() && it.shares_place(rule));
    let is_named = |rule: &&Rule| named.iter().any(|it| it.standing.id == rule.standing.id);
    let removed: Vec<&Rule> = all.iter().filter(|rule| is_named(rule) || is_meant(rule)).collect();
    let id = engine.new_id(&ids.join(" "));
    let links = removed.iter().map(|rule| Link::manual(rule.standing.id, Reason::RuleRemoved)).collect();
    let act = Act { links, ..Act::new(id, Intent::Release, Via::Tool, "") };
    let command = Command::new(id, format!("rule remove {}", ids.join(" ")), caller.origin(), caller.name(), vec![act]);
    let conversations: BTreeSet<_> = removed.iter().flat_map(|rule| rule.holders.iter().cloned()).collect();
    engine.amend(&conversations, |book| book.command(command.clone()), |_| Ok(()))?;
    Ok(named.into_iter().map(RuleView::new).collect())
}

/// For any other command that would withdraw this standing.
pub(crate) fn check_may_change(engine: &Engine, standing: ItemId, caller: Caller) -> Result<()> {
    let copies = engine.store().standings(Select::IdPrefix(&standing.to_string()))?;
    if copies.iter().any(|held| held.value.is_persons_rule()) { check_is_person(caller) } else { Ok(()) }
}

/// Taking back a change to a rule is a change to it. `conversations` are those that have recorded it.
pub(crate) fn check_may_undo(
    engine: &Engine,
    change: ActId,
    conversations: &BTreeSet<ConversationId>,
    caller: Caller,
) -> Result<()> {
    if caller == Caller::Person {
        return Ok(());
    }
    let mut touched = BTreeSet::new();
    for conversation in conversations {
        let commands = engine.store().records::<Command>(conversation)?;
        let acts = commands.iter().filter(|it| it.record.id == change).flat_map(|it| &it.record.entry.acts);
        touched.extend(acts.flat_map(|act| act.links.iter().map(|link| link.target).chain([act.id])));
    }
    touched.into_iter().try_for_each(|id| check_may_change(engine, id, caller))?;
    let corrections = engine.store().all_records::<TurnVerdict>()?;
    let mut fragments =
        corrections.iter().filter(|it| it.record.id == change).flat_map(|it| &it.record.reading.fragments);
    if fragments.any(|fragment| fragment.intent == Intent::Constrain) { check_is_person(caller) } else { Ok(()) }
}

fn check_is_person(caller: Caller) -> Result<()> {
    if caller == Caller::Person { Ok(()) } else { Err(RuleRefusal::NotThePerson.into()) }
}

fn find<'a>(all: &'a [Rule], id: &str) -> Result<&'a Rule> {
    let prefix = id_prefix(id)?;
    match all.iter().filter(|rule| rule.standing.id.to_string().starts_with(&prefix)).collect::<Vec<_>>()[..] {
        [] => Err(RuleRefusal::NoSuchRule { id: id.to_owned() }.into()),
        [rule] => Ok(rule),
        ref several => {
            let ids = several.iter().map(|rule| rule.standing.id.to_string()).collect();
            Err(Error::AmbiguousId { prefix, ids })
        }
    }
}
