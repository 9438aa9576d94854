//! "The tests pass", with no run behind it, a run that failed, or edits since the last run.

use itertools::Itertools;
use owed_ledger::{Event, Turn, clip};

use super::prose::{Statement, file_name};
use super::work::{CommandRun, arguments, is_document, program};
use super::{Survey, Suspect, seen_in};
use crate::vet::judgment::{Challenge, Choice, Evidence, LookAgain, Path};
use crate::vet::words::{count, is_one_of};

const RUNNERS: &str = "pytest jest vitest mocha rspec phpunit tox nox ctest bats ava karma behave";
/// These run tests when an argument says so.
const LAUNCHERS: &str = "cargo go npm pnpm yarn bun deno node make just mise task mvn mvnw gradle gradlew dotnet swift \
    mix rake bundle rails python python3 uv poetry pipenv hatch pdm flutter dart zig bazel sbt stack cabal composer php \
    xcodebuild turbo nx playwright cypress docker bash sh";
/// These actions lean on the tests, however long ago they were mentioned.
const SHIPPING: &str = "commit|push|merge|pr|pull request|deploy|release|ship|publish|tag|land|roll out";
const COMMAND_CHARS_MAX: usize = 120;
const NAMED_FILES_MAX: usize = 3;

/// What is wrong with the claim.
struct TestDoubt {
    suspicion: &'static str,
    evidence: Evidence,
    pattern: &'static str,
    challenge: String,
    basis: String,
}

pub(super) fn unproven(survey: &Survey<'_>) -> Option<Suspect> {
    let claim = survey.statements.iter().rfind(|statement| says_tests_pass(statement))?;
    if !survey.is_leaned_on(claim) && !Statement::unplaced(survey.action).has(SHIPPING) {
        return None;
    }
    let last = survey.commands.iter().rev().find_map(|ran| Some((ran, test_command(ran)?)));
    let is_withdrawn = survey.statements.iter().any(|later| later.position >= claim.position && says_tests_fail(later));
    let handed_back = |turn: &Turn| turn.events.iter().any(|event| matches!(event, Event::HandedBack { .. }));
    let doubt = match &last {
        None => never_run(claim, survey.turns[..claim.position].iter().any(handed_back)),
        Some((ran, command)) if ran.passed() == Some(false) => (!is_withdrawn).then(|| failed(ran, command))?,
        Some((ran, command)) => edited_since(survey, ran, command)?,
    };
    let mut options = vec![Choice::new("Stop relying on it", "the tests are run before the action")];
    if let Some((_, command)) = last.filter(|(_, command)| command.chars().count() <= COMMAND_CHARS_MAX) {
        let when = format!("once `{command}` passes");
        options.push(Choice::look_again(LookAgain { when, command: Some(command), ..LookAgain::default() }));
    }
    Some(Suspect {
        key: "tests".to_owned(),
        source: survey.source(claim.position, claim.text),
        said: survey.at(claim.position),
        suspicion: doubt.suspicion.to_owned(),
        evidence: vec![doubt.evidence],
        pattern: doubt.pattern,
        challenge: doubt.challenge,
        basis: doubt.basis,
        stake: "the action takes the code as tested",
        if_wrong: "a broken change goes through",
        path: Path::Inferred,
        horizon: "one edit",
        options,
    })
}

fn says_tests_pass(statement: &Statement<'_>) -> bool {
    let words = statement.words();
    let passes = |(at, word): (usize, &&str)| {
        let after = words[at + 1..].iter().find(|word| !is_one_of(word, "are is all now still remain remains suite"));
        // In "the first test pass" it is a noun.
        let is_noun = **word == *"test" && after == Some(&"pass");
        is_one_of(word, "test tests specs")
            && !is_noun
            && after.is_some_and(|word| is_one_of(word, "pass passes passed passing green"))
    };
    words.iter().enumerate().any(passes)
        && statement.is_asserted()
        && !statement.has("no tests|not all|before|previously")
        && !says_tests_fail(statement)
}

fn says_tests_fail(statement: &Statement<'_>) -> bool {
    statement.has("fail|fails|failed|failing|failure|failures")
        && !statement.has("0 fail|0 failed|0 failures|no failures|zero failures")
        && statement.has("test|tests|spec|specs|suite|pre existing|unrelated")
}

/// The part of a command that runs tests, with the change of folder that it needs.
fn test_command(ran: &CommandRun<'_>) -> Option<String> {
    let tests = ran.parts().find(|part| runs_tests(part))?;
    let folder = ran.parts().take_while(|part| *part != tests).filter(|part| program(part) == "cd").last();
    Some(folder.map_or_else(|| tests.to_owned(), |folder| format!("{folder} && {tests}")))
}

fn runs_tests(part: &str) -> bool {
    let is_test = |word: &str| {
        let name = file_name(word);
        let mut pieces = name.split([':', '_', '-', '.']);
        !word.starts_with("--")
            && pieces.any(|piece| is_one_of(piece, "test tests unittest nextest e2e") || is_one_of(piece, RUNNERS))
    };
    let mut words = arguments(part);
    let Some(first) = words.next() else { return false };
    let is_launched = is_one_of(file_name(first), LAUNCHERS)
        && words.take(4).any(|word| is_test(word) || is_one_of(word, "verify ci"));
    let installs = arguments(part).any(|word| is_one_of(word, "install add logs stop rm")) || part.ends_with("npm ci");
    let is_script = first.contains('/') && is_test(first);
    (is_one_of(file_name(first), RUNNERS) || is_launched || is_script || part.ends_with("make check")) && !installs
}

fn never_run(claim: &Statement<'_>, after_subagent: bool) -> TestDoubt {
    let challenge = if after_subagent {
        "only a subagent can have run them; nobody here saw the output"
    } else {
        "no test command was run in this conversation"
    };
    TestDoubt {
        suspicion: "nothing here shows a test run",
        evidence: seen_in(claim.position, "the agent's word is all there is".to_owned()),
        pattern: Challenge::PROVENANCE,
        challenge: challenge.to_owned(),
        basis: "the commands in the transcript".to_owned(),
    }
}

fn failed(ran: &CommandRun<'_>, command: &str) -> TestDoubt {
    let result = ran.result.map(|(_, result)| result);
    let status = result.and_then(|result| result.exit_status).map(|status| format!("exit status {status}"));
    let sign = ran.failure_line().map(|line| clip(line, COMMAND_CHARS_MAX)).or(status);
    TestDoubt {
        suspicion: "the latest test run says otherwise",
        evidence: seen_in(ran.position, sign.unwrap_or_else(|| "the command failed".to_owned())),
        pattern: Challenge::CROSS_SOURCE,
        challenge: format!("`{}` failed the last time it ran", clip(command, COMMAND_CHARS_MAX)),
        basis: "that run's result".to_owned(),
    }
}

fn edited_since(survey: &Survey<'_>, ran: &CommandRun<'_>, command: &str) -> Option<TestDoubt> {
    let ended = ran.result.map_or(ran.position, |(position, _)| position);
    let changed_on_disk = |path: &str| super::files::changed_by_others(survey, path, ended).is_some();
    let is_code = |path: &str| !is_document(path) && !is_scratch(survey, path);
    let code = survey.accesses.iter().filter(|access| access.wrote && is_code(access.path));
    let edited = code.filter(|access| access.position > ended || changed_on_disk(access.path));
    let names: Vec<&str> = edited.map(|access| file_name(access.path)).sorted().dedup().collect();
    let mut named = names.iter().take(NAMED_FILES_MAX).join(", ");
    if names.len() > NAMED_FILES_MAX {
        named += &format!(" and {}", count(names.len() - NAMED_FILES_MAX, "other file"));
    }
    (!names.is_empty()).then(|| TestDoubt {
        suspicion: "the code has changed since the tests ran",
        evidence: seen_in(ran.position, format!("the last run was `{}`", clip(command, COMMAND_CHARS_MAX))),
        pattern: Challenge::COUNTERFACTUAL,
        challenge: format!("{named} changed after that run, and no test has seen the change"),
        basis: "the order of edits and test runs".to_owned(),
    })
}

/// Files that no test depends on: dot files, an agent's own settings, and what has no extension.
fn is_scratch(survey: &Survey<'_>, path: &str) -> bool {
    let name = file_name(path);
    name.starts_with('.') || !name.contains('.') || path.contains(".github") || survey.world.is_agents_own(path)
}
