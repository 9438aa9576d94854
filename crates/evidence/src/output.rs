//! The lines by which tools say how a check, a push or a merge went.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use self::Place::{AfterCount, Anywhere, BeforeCount, LineStart};
use self::Sign::{
    Failed, LintPassed, MergeFailed, Merged, Passed, PullRequest, PushFailed, Pushed, TestsFailed, TestsPassed,
};
use crate::phrases::starts_with_any;

/// A longer line is data or code.
const LINE_BYTES_MAX: usize = 400;
/// Tools sum up at the end, so only this much of an output is searched.
const SEARCHED_BYTES_MAX: usize = 16 << 10;
const KEPT_PER_SIGN: usize = 2;

/// What a line says. Where it says several things the first of these holds, so "2 failed, 118 passed" is a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sign {
    TestsFailed,
    PushFailed,
    MergeFailed,
    /// A build, a linter or a task runner.
    Failed,
    TestsPassed,
    Pushed,
    Merged,
    PullRequest,
    LintPassed,
    Passed,
}

/// Where a phrase must stand. Beside a count of zero it gives the other sign, if any.
#[derive(Clone, Copy)]
enum Place {
    Anywhere,
    LineStart,
    AfterCount(Option<Sign>),
    BeforeCount(Option<Sign>),
}

const PHRASES: [(Sign, Place, &str); 18] = [
    (
        TestsFailed,
        AfterCount(Some(TestsPassed)),
        " failed| failing| fail| failures| failure| test failed| tests failed",
    ),
    (TestsFailed, BeforeCount(Some(TestsPassed)), "Failures: |Failed: |# fail |ℹ fail "),
    (TestsFailed, LineStart, "FAIL|FAILED|(fail)|not ok |test result: FAILED|TEST FAILED"),
    (TestsPassed, AfterCount(None), " passed| passing| pass| test passed| tests passed"),
    (TestsPassed, LineStart, "ok  \t|ok \t|PASS|OK (|test result: ok|TEST SUCCEEDED|All tests passed"),
    (PushFailed, LineStart, "[rejected]|[remote rejected]|error: failed to push"),
    (Pushed, Anywhere, "[new branch]|[new tag]|Everything up-to-date|(forced update)|set up to track"),
    (MergeFailed, Anywhere, "CONFLICT (|Automatic merge failed|is not mergeable|(mergePullRequest)"),
    (Merged, Anywhere, "MERGED|erged pull request|Merge made by|already merged|Merge pull request #"),
    (PullRequest, BeforeCount(None), "/pull/|/merge_requests/"),
    (Failed, AfterCount(Some(Passed)), " error| errors| error(s)| issues"),
    (Failed, BeforeCount(Some(Passed)), "EXIT: |EXIT=|exit=|exit: |exit code: |Exit: |EXIT_CODE=|rc="),
    (Failed, LineStart, "error: |error[E|npm ERR!|npm error|make: ***|Failed to compile|Would reformat"),
    (
        Failed,
        Anywhere,
        "error TS|error CS|error MD|: error: |BUILD FAIL|Build failed|ELIFECYCLE|task failed|run failed",
    ),
    (Failed, Anywhere, "script failed|exited with code|...Failed|\tfail\t|Code style issues|[build failed]"),
    (
        Passed,
        LineStart,
        "Finished `|Compiled successfully|BUILD SUCCESS|Build succeeded|BUILD SUCCEEDED|Output written on",
    ),
    (
        LintPassed,
        Anywhere,
        "No fixes applied|All checks passed!|All matched files use|no offenses detected|[COMPLETED] Running tasks",
    ),
    (Passed, Anywhere, " successful, |no issues found|No issues found|built in |...Passed|\tpass\t"),
];

fn phrases() -> impl Iterator<Item = (&'static str, Sign, Place)> {
    PHRASES.into_iter().flat_map(|(sign, place, list)| list.split('|').map(move |phrase| (phrase, sign, place)))
}

struct Finder {
    search: AhoCorasick,
    meanings: Vec<(Sign, Place)>,
}

static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder {
    search: AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(aho_corasick::AhoCorasickKind::ContiguousNFA))
        .build(phrases().map(|(phrase, ..)| phrase))
        .expect("the phrases are few and short"),
    meanings: phrases().map(|(_, sign, place)| (sign, place)).collect(),
});

/// The last lines of each kind that report a result, in their order. `output` has no colour codes.
pub fn telling_lines(output: &str) -> Vec<&str> {
    let (mut counts, mut lines) = ([0; Passed as usize + 1], Vec::new());
    for (sign, line) in signs(searched_part(output)).rev() {
        counts[sign as usize] += 1;
        lines.extend((counts[sign as usize] <= KEPT_PER_SIGN).then_some(line));
    }
    lines.reverse();
    lines
}

/// The whole lines at the end of `output` in which results are looked for.
pub fn searched_part(output: &str) -> &str {
    match output.len().checked_sub(SEARCHED_BYTES_MAX) {
        Some(start) => output[output.ceil_char_boundary(start)..].split_once('\n').map_or("", |(_, rest)| rest),
        None => output,
    }
}

/// Each line that reports a result, trimmed.
pub(crate) fn signs(output: &str) -> impl DoubleEndedIterator<Item = (Sign, &str)> {
    let lines = output.lines().filter(|line| line.len() <= LINE_BYTES_MAX).map(str::trim);
    lines.filter_map(|line| Some((sign(line)?, line)))
}

pub fn tells_of_failure(output: &str) -> bool {
    signs(output).any(|(sign, _)| sign <= Failed)
}

pub(crate) fn tells_of_tests(line: &str) -> bool {
    matches!(sign(line), Some(TestsFailed | TestsPassed))
}

fn sign(line: &str) -> Option<Sign> {
    let by_phrase = FINDER.search.find_iter(line).filter_map(|found| {
        let (sign, place) = FINDER.meanings[found.pattern()];
        let (before, after) = (&line[..found.start()], &line[found.end()..]);
        let ends_word = !after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        match place {
            Anywhere => Some(sign),
            LineStart => {
                let is_whole =
                    ends_word || !line[..found.end()].ends_with(char::is_alphabetic) || line.starts_with("error[");
                (is_whole && !without_task_name(before).contains(char::is_alphanumeric)).then_some(sign)
            }
            AfterCount(if_none) if ends_count(after) => {
                if last_number(before)? == 0 {
                    if_none
                } else {
                    Some(sign)
                }
            }
            AfterCount(_) => None,
            BeforeCount(if_none) => {
                if first_number(after)? == 0 {
                    if_none
                } else {
                    Some(sign)
                }
            }
        }
    });
    by_phrase.min().or_else(|| by_shape(line))
}

/// Task runners put `[name]` or `package:task:` before each line.
fn without_task_name(start: &str) -> &str {
    match start.split_once(' ') {
        Some((name, rest)) if name.ends_with(']') || name.matches(':').count() > 1 => rest,
        _ => start,
    }
}

/// In "3 failed attempts" the number counts something else.
fn ends_count(rest: &str) -> bool {
    match rest.strip_prefix(' ').map(str::trim_start) {
        Some(next) => {
            !next.starts_with(char::is_alphabetic) || starts_with_any(next, "in |out of|and |found|generated")
        }
        None => !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '-'),
    }
}

fn last_number(text: &str) -> Option<u64> {
    text.rsplit([' ', '\t', '(', '/']).next()?.parse().ok()
}

fn first_number(text: &str) -> Option<u64> {
    text.trim_start().split([' ', ',', ')']).next()?.parse().ok()
}

fn by_shape(line: &str) -> Option<Sign> {
    let first = line.split(' ').next()?;
    let is_id = |id: &str| id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let moves_branch =
        || first.split_once("..").is_some_and(|(old, new)| is_id(old) && is_id(new)) && line.contains(" -> ");
    // Go's compiler says only `file.go:3:7: what`.
    let names_go_column = || first.split_once(".go:").is_some_and(|(_, place)| place.matches(':').count() == 2);
    match line {
        "OK" => Some(TestsPassed),
        _ if line.starts_with("ok ") && line.contains('\t') => Some(TestsPassed),
        _ if moves_branch() => Some(Pushed),
        _ => (names_go_column() && first.ends_with(':')).then_some(Failed),
    }
}
