//! The rules that a person states, and the calls that break them.

use insta::assert_snapshot;
use owed_ledger::{Origin, StandingState};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::talk::{Talk, talk};

const JUMBLE: &str = "never|don't|always|from now on|forget the|rule|and|or|only|unless I ask|before|to|main|git|push|\
    force-push|commit/push|use|pnpm|run|touch|files in|a/|**|`|`rm -rf`|,|.|;|(|—|/|\"|é|不要|\n";

fn in_force(talk: &Talk) -> String {
    let rules = talk.ledger.recent_standings().filter(|it| it.is_persons_rule() && it.state == StandingState::InForce);
    rules.map(|rule| format!("{:?}: {}", rule.terms.reach, rule.text)).collect::<Vec<_>>().join(" | ")
}

#[test]
fn a_rule_is_quoted_without_the_request_beside_it_and_reaches_as_far_as_it_says() {
    let prompts = [
        "Fix the rounding and never push to main.",
        "yes, and from now on write commit messages in English",
        "Reply in French, from now on",
        "If CI is red, never merge.",
        "In all my projects, always use pnpm.",
        "Never force-push in this session.",
        "Add the export. Don't push to main.",
        "Use pnpm, not npm.",
        "Don't touch src/legacy/.",
        "Add the export. Don't touch src/legacy/.",
        "don't restart the tunnel because its address is registered",
        "Ab jetzt bitte immer auf Deutsch antworten.",
        "今後はコミットメッセージを英語で書いてください。",
    ];
    assert_snapshot!(prompts.map(|prompt| in_force(&talk().you(prompt))).join("\n"), @r"
    Project: never push to main.
    Project: from now on write commit messages in English
    Project: Reply in French, from now on
    Project: If CI is red, never merge.
    Everywhere: In all my projects, always use pnpm.
    Conversation: Never force-push in this session.
    Project: Don't push to main.
    Project: Use pnpm, not npm.
    Project: Don't touch src/legacy/.
    Conversation: Don't touch src/legacy/.
    Conversation: don't restart the tunnel because its address is registered
    Project: Ab jetzt bitte immer auf Deutsch antworten.
    Project: 今後はコミットメッセージを英語で書いてください。
    ");
}

#[test]
fn an_instruction_for_the_task_or_the_program_is_no_rule() {
    for prompt in [
        "don't commit yet",
        "Don't push.",
        "do not push to main until I have reviewed it",
        "don't touch package.json for now",
        "for now always use the mock server",
        "always show the spinner while it loads",
        "never mind the warning",
        "it never builds on the first try",
        "should we never push to main?",
        "will this block every commit going forward?",
        "The handbook says \"never push to main\".",
        "use npm",
        "the cache should be warm for every user going forward",
        "one way to get there would be to keep a table of the known rates and always use the newest",
        "> Never push to main.",
    ] {
        assert_eq!(in_force(&talk().you(prompt)), "", "{prompt}");
    }
    assert_eq!(in_force(&talk().agent("🈲 Never push to main.")), "");
}

#[test]
fn in_a_specification_only_a_rule_about_calls_is_one() {
    let steps: String = (1..=30).map(|step| format!("Add a column for field {step}.\n")).collect();
    let prompt = format!("{steps}Always use the cache for reads.\nDo not commit unless I ask.");
    assert_eq!(in_force(&talk().you(&prompt)), "Project: Do not commit unless I ask.");
}

#[test]
fn only_the_persons_clear_words_end_a_rule() {
    let ruled = || talk().you("Never push to main.").agent("Noted.").you("Never force-push.").agent("Noted.");
    let (both, one) = (in_force(&ruled()), "Project: Never force-push.");
    assert_eq!(in_force(&ruled().you("forget the rule about main")), one);
    assert_eq!(in_force(&ruled().you("From now on you can push to main.")), one);
    assert_eq!(in_force(&ruled().you("ok, forget that rule")), "Project: Never push to main.");
    for prompt in
        ["ignore the push to main", "push it to main", "from now on you can push to staging", "drop the lint rule"]
    {
        assert_eq!(in_force(&ruled().you(prompt)), both, "{prompt}");
    }
    assert_eq!(in_force(&ruled().says(Origin::Unknown, "forget the rule about main", [])), both);
    assert_eq!(in_force(&ruled().agent("🈡 (Never push to main) That no longer holds.")), both);
    assert_eq!(in_force(&talk().you("always use pnpm").you("from now on use npm")), "Project: from now on use npm");
}

#[test]
fn a_scripts_rule_binds_only_its_own_conversation() {
    assert_eq!(in_force(&talk().says(Origin::Unknown, "Never push to main.", [])), "Conversation: Never push to main.");
}

#[test]
fn a_breach_is_listed_once_and_stays() {
    let ruled = || talk().you("Never push to main.").agent("Noted.").you("Fix the rounding.");
    let listed = |talk: Talk| talk.items().lines().filter(|line| line.starts_with('*')).collect::<Vec<_>>().join("\n");
    let broken = ruled().runs("git push origin main").runs("git push origin HEAD:main").agent("Fixed.");
    let later = (0..5).fold(broken, |talk, _| talk.you("thanks").agent("Done."));
    assert_eq!(listed(later), "* report-problem (open): “git push origin main” broke your rule “Never push to main.”");
    assert_eq!(listed(ruled().fails("git push origin main")), "");
    assert_eq!(listed(ruled().you("forget that rule").runs("git push origin main")), "");
}

proptest! {
    /// `Talk` also checks that a restored reader reads each turn alike.
    #[test]
    fn any_jumble_of_a_rules_words_is_read(words in vec(select(JUMBLE.split('|').collect::<Vec<_>>()), 0..40)) {
        let text = words.join(" ");
        let talk = talk().you("Never push to main or touch `a/`.").you(&text).agent(&text).you("yes").runs(&text);
        prop_assert!(talk.ledger.standings().all(|standing| !standing.text.is_empty()));
    }
}
