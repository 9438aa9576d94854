//! Random conversations, through the real sync and hooks, beside a plain account of what the person said.

use owed_app::settings::AgentContext;
use owed_app::settle::{self, Response};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::chat::{Chat, HOSTS, Host, pasted};
use crate::machine::Machine;

const STEPS_MAX: usize = 20;
/// No question is asked twice, so a word tells which one the agent is told of.
const TABLES: [&str; STEPS_MAX + 1] = [
    "orders", "invoices", "coupons", "refunds", "parcels", "vendors", "tariffs", "ledgers", "baskets", "couriers",
    "vouchers", "receipts", "pallets", "depots", "brands", "payrolls", "leases", "quotas", "rebates", "permits",
    "samples",
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Words {
    Yes,
    No,
    Aside,
    PastedYes,
}

#[derive(Debug, Clone)]
enum Step {
    Say(Words),
    Rewind(Index, Words),
    Cut(Index, Words),
    BlockedYes,
    MachineYes,
    /// A yes or a no outside the conversation, and perhaps another on a second machine.
    Answer(bool, Option<bool>),
    Resume,
    Sync,
}

/// A prompt of the live branch, and what came of it.
struct Exchange {
    said_yes_to: Option<&'static str>,
    asked: Option<&'static str>,
    /// The answers to `asked` that were given outside the conversation, each with its note.
    answers: Vec<(bool, String)>,
}

struct Play {
    chat: Chat,
    live: Vec<Exchange>,
    questions: usize,
    notes: usize,
    has_hooks: bool,
}

impl Play {
    fn step(&mut self, step: &Step) {
        match *step {
            Step::Say(words) => self.say(words, None),
            Step::Rewind(to, words) | Step::Cut(to, words) => {
                let kept = to.index(self.live.len());
                if matches!(step, Step::Cut(..)) {
                    self.chat.cut(kept)
                } else {
                    self.chat.rewind(kept)
                };
                self.say(words, Some(kept));
            }
            Step::BlockedYes => {
                let told = self.chat.submit("yes") + &self.chat.start();
                self.check(&told);
            }
            Step::MachineYes => {
                let told = self.chat.machine_prompt("yes, go ahead").reply("Noted.").stop("Noted.");
                self.check(&told);
            }
            Step::Answer(here, there) => self.answer(here, there),
            Step::Resume => drop(self.check(&self.chat.start())),
            Step::Sync => drop(self.chat.sync().items()),
        }
    }

    /// `kept` is how many exchanges a rewind or a cut has just left.
    fn say(&mut self, words: Words, kept: Option<usize>) {
        // Nothing shows Claude Code's rewind, or a file cut to nothing, until the prompt is written.
        let is_unseen = self.chat.host == Host::ClaudeCode || kept == Some(0);
        let kept = kept.unwrap_or(self.live.len());
        let question = self.live[..kept].last().and_then(|last| last.asked);
        let prompt = match words {
            Words::Yes if question.is_some() => "yes".to_owned(),
            Words::No if question.is_some() => "no".to_owned(),
            Words::PastedYes => pasted("yes, go ahead"),
            _ => "What time is it?".to_owned(),
        };
        if !is_unseen {
            self.live.truncate(kept);
        }
        let said_yes_to = question.filter(|_| words == Words::Yes);
        let asked = said_yes_to.is_none().then(|| TABLES[self.questions]);
        let reply = asked.map_or("Noted.".to_owned(), |table| format!("Should I drop the {table} table?"));
        self.questions += 1;
        if self.has_hooks {
            let told = self.chat.submit(&prompt);
            self.check(&told);
            // Now and then the agent stops before the file has the prompt.
            if self.questions.is_multiple_of(3) {
                self.check(&self.chat.stop(&reply));
            }
            self.chat.prompt(&prompt).reply(&reply);
        } else {
            self.chat.exchange(&prompt, &reply);
        }
        self.live.truncate(kept);
        let was_unanswered = self.live.last().is_some_and(|last| last.answers.is_empty());
        self.live.push(Exchange { said_yes_to, asked, answers: Vec::new() });
        if self.has_hooks || said_yes_to.is_some() {
            let told = self.chat.stop(&reply) + &self.chat.start();
            let agreed = self.check(&told);
            // Silence would keep the promise too.
            assert!(said_yes_to.filter(|_| was_unanswered).is_none_or(|table| agreed.contains(&table)), "{told}");
        }
    }

    fn answer(&mut self, here: bool, there: Option<bool>) {
        let machine = &self.chat.sync().machine;
        let Some(last) = self.live.last_mut().filter(|last| last.answers.is_empty()) else { return };
        let Some(table) = last.asked else { return };
        let other = there.map(|is_yes| (machine.another(), is_yes));
        other.iter().for_each(|(other, _)| machine.send_to(other));
        let id = machine.item(table).id.to_string();
        let mut give = |machine: &Machine, is_yes: bool| {
            machine.wait(1);
            self.notes += 1;
            let note = format!("note {}", self.notes);
            settle::answer(
                &machine.engine,
                &AgentContext::default(),
                &id,
                if is_yes { Response::Yes } else { Response::No },
                &note,
            )
            .unwrap();
            last.answers.push((is_yes, note));
        };
        give(machine, here);
        if let Some((other, is_yes)) = other {
            give(&other, is_yes);
            other.send_to(machine);
        }
    }

    /// Asserts that each yes in what an agent is told is the person's, and returns what they were to.
    fn check(&self, told: &str) -> Vec<&'static str> {
        let (mut agreed, mut before) = (Vec::new(), "");
        for line in told.lines() {
            let answer = line.trim().strip_prefix("Their answer: ");
            if answer.is_some() || line.starts_with("- agreement") {
                let quoted = if answer.is_some() { before } else { line };
                let table = TABLES.into_iter().find(|table| quoted.contains(table));
                let asking = self.live.iter().find(|exchange| exchange.asked == table && table.is_some());
                let answers = &asking.unwrap_or_else(|| panic!("not on the live branch: {told}")).answers[..];
                let was_typed = self.live.iter().any(|exchange| exchange.said_yes_to == table);
                let is_theirs = match (answer, answers) {
                    (Some(answer), [(is_yes, note)]) => {
                        answer == format!("{}, \"{note}\"", if *is_yes { "yes" } else { "no" })
                    }
                    (Some(_), _) => false,
                    (None, answers) => was_typed || matches!(answers, [(true, _)]),
                };
                assert!(is_theirs, "the person did not say so: {told}");
                agreed.extend(table.filter(|_| answer.is_none()));
            }
            before = line;
        }
        agreed
    }
}

fn step() -> impl Strategy<Value = Step> {
    let words = || select(&[Words::Yes, Words::Yes, Words::No, Words::Aside, Words::PastedYes]);
    prop_oneof![
        5 => words().prop_map(Step::Say),
        2 => (any::<Index>(), words()).prop_map(|(to, words)| Step::Rewind(to, words)),
        2 => (any::<Index>(), words()).prop_map(|(to, words)| Step::Cut(to, words)),
        2 => any::<(bool, Option<bool>)>().prop_map(|(here, there)| Step::Answer(here, there)),
        4 => select(&[Step::BlockedYes, Step::MachineYes, Step::Resume, Step::Sync]),
    ]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(15), cases: 128, max_shrink_iters: 200, failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_yes_that_reaches_an_agent_was_said_by_the_person_to_that_question_on_the_live_branch(
        host in select(&HOSTS),
        has_hooks in any::<bool>(),
        steps in prop::collection::vec(step(), 1..STEPS_MAX),
    ) {
        let mut play = Play { chat: Chat::new(host), live: Vec::new(), questions: 0, notes: 0, has_hooks };
        play.say(Words::Aside, None);
        steps.iter().for_each(|step| play.step(step));
        play.step(&Step::Resume);
        let items = play.chat.sync().items();
        if play.notes == 0 {
            prop_assert_eq!(items, play.chat.read_afresh());
        }
    }
}
