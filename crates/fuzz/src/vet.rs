//! Judgments and the person's replies to a round. A part that is not JSON is a reply, or after a `>` the agent's words.

use owed_ledger::{Origin, SaidAt};
use owed_protocols::ground::{Channel, Context, Utterance};
use owed_protocols::vet::{Judgment, PassInputs, Run, World, plain_text};

use crate::{NOW, parts, turn};

/// Every file says the same and is very old, and every command fails.
struct Project;

impl World for Project {
    fn text(&self, _: &str) -> Option<String> {
        Some("Staging mirrors production.".to_owned())
    }

    fn modified(&self, _: &str) -> Option<SaidAt> {
        Some(SaidAt(1))
    }

    fn edited(&self, path: &str) -> Option<SaidAt> {
        self.modified(path)
    }

    fn instant(&self, date: &str) -> Option<SaidAt> {
        date.starts_with('2').then_some(NOW)
    }

    fn passes(&self, _: &str) -> bool {
        false
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let said = ">Totals are integer cents now. All tests pass. You approved the force push, as docs/plan.md says.";
    let replies = [
        "A1, b 2 and C: 3\0done",
        "A: look again once `make drift` passes\nB: hand it to convention\0B: vet it here\0go on to plan",
        "look again on 2030-01-31\0{\"closing\": {\"kind\": \"stop\", \"quote\": \"look again\"}}",
        "why?\0{\"answers\": [{\"claim\": \"A\", \"quote\": \"why\", \"option\": 2}], \"revisions\": [{\"claim\": \"B\"}]}",
    ];
    replies.map(|replies| [said, include_str!("../../app/demo/vet.json"), replies].join("\0").into_bytes()).into()
}

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let (mut context, mut run, mut log) = (Context::new(Vec::new(), Channel::Host), Run::default(), Vec::new());
    for (position, part) in parts(bytes).enumerate() {
        let now = SaidAt(NOW.0 + position as i64);
        let mut judgment = Judgment::default();
        match (serde_json::from_str(&part).ok().filter(serde_json::Value::is_object), part.strip_prefix('>')) {
            (Some(json), _) => judgment = owed_app::vet::judgment(json).unwrap_or_default(),
            (_, Some(words)) => context.push(turn(position, Origin::Assistant, words)),
            _ => context.push_typed(Utterance::typed(context.end(now), &part)),
        }
        if let Ok(pass) =
            run.pass(&judgment, PassInputs { context: &context, world: &Project, now, judge: "a", direct: true })
        {
            run.apply(&pass);
            assert!(!plain_text(&run.page()).is_empty());
            log.push(pass);
        }
    }
    assert_eq!(Run::replay(&log), run);
    !run.claims().is_empty()
}
