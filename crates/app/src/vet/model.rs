//! The configured model as a judge. It proposes claims; it never reads an answer or a closing.

use std::collections::BTreeMap;
use std::fmt::Display;

use owed_engine::Result;
use owed_evidence::is_document;
use owed_ledger::{Event, Turn, clip};
use owed_models::Model;
use owed_protocols::ground::Context;
use owed_protocols::vet::{Judgment, NewClaim, Run, World, detect};
use owed_transcripts::redact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Vetting;
use crate::environment::{Caller, Environment};
use crate::settings::Settings;
use crate::{gate, vet};

const JUDGE: &str = "your model";

const TURN_CHARS_MAX: usize = 3000;
const TURNS_BYTES_MAX: usize = 60_000;
const DOCUMENTS_MAX: usize = 4;
const DOCUMENT_CHARS_MAX: usize = 8000;
const CLAIMS_MAX: usize = 6;
const QUOTE_CHARS_MAX: usize = 80;

const INSTRUCTIONS: &str = "A person is about to take the input's action. Find the claims that it leans on and that \
deserve doubt: old, second-hand, contradicted, or a guess used as a premise. Give at most six, none that is in \
`already_raised`, and none at all if none deserves it. Quote each verbatim from a turn, or from a document, naming it \
in `source.file`; leave `source.turn` and `split_from` null. Challenge each concretely, by one pattern: provenance (the \
source has no authority for this), counterfactual (a condition under which it fails), cross-source (another source \
disagrees) or inference (it does not follow). Offer two or three options that are specific to the claim. Write short \
phrases in everyday words, with no full stop. If `refused` is not empty, your last answer had those faults: mend them.";

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    // Each is read on its own, so that a malformed one costs no other.
    #[schemars(with = "Vec<NewClaim>")]
    claims: Vec<Value>,
}

#[derive(Serialize)]
struct ModelInput {
    action: String,
    turns: Vec<Value>,
    documents: BTreeMap<String, String>,
    already_raised: Vec<String>,
    refused: Vec<String>,
}

impl Vetting<'_> {
    /// The configured model, unless there is none or it has already been asked about this action.
    pub fn model_for(&self, action: &str, settings: &Settings, environment: &Environment) -> Result<Option<Model>> {
        let is_new = self.stored.steps == 0 || (self.is_retargeted(action) && self.caller == Caller::Person);
        if is_new { settings.open_model(environment) } else { Ok(None) }
    }

    /// Takes a pass on the action with the model's claims. Returns why any of them was left out.
    ///
    /// The model gets one chance to repair what the protocol refuses.
    pub fn consult(&mut self, model: &Model, action: &str) -> Result<Vec<String>> {
        let context = gate::context(self.engine, &self.conversation)?;
        let mut input = self.input(&context, action);
        let mut claims: Vec<NewClaim> = Vec::new();
        for is_repair in [false, true] {
            let proposed = match model.ask::<Proposal>(INSTRUCTIONS, &input, &schemars::schema_for!(Proposal)) {
                Ok(proposal) => proposal.claims,
                Err(_) if is_repair => break,
                Err(error) => return Err(error.into()),
            };
            input.refused.clear();
            for claim in proposed.into_iter().take(CLAIMS_MAX) {
                match self.checked(&context, action, claim) {
                    Ok(claim) if input.already_raised.contains(&claim.source.quote) => {}
                    Ok(claim) => {
                        input.already_raised.push(claim.source.quote.clone());
                        claims.push(claim);
                    }
                    Err(problem) => input.refused.push(problem),
                }
            }
            if input.refused.is_empty() {
                break;
            }
        }
        let searched = Some("the latest turns and documents, with your model".to_owned());
        self.judge(&Judgment { action: Some(action.to_owned()), searched, claims, ..Judgment::default() }, JUDGE)?;
        Ok(input.refused)
    }

    /// Checks a claim on its own, as the first of a new run.
    fn checked(&self, context: &Context, action: &str, claim: Value) -> Result<NewClaim, String> {
        let quote = clip(&redact(claim["source"]["quote"].as_str().unwrap_or_default()), QUOTE_CHARS_MAX);
        let faulty = |problem: &dyn Display| format!("\"{quote}\": {}", problem.to_string().replace("claims[0].", ""));
        let mut judgment = vet::judgment(json!({"action": action, "claims": [claim]})).map_err(|no| faulty(&no))?;
        Run::default().pass(&judgment, self.pass_inputs(context, JUDGE)).map_err(|no| faulty(&no))?;
        Ok(judgment.claims.remove(0))
    }

    fn input(&self, context: &Context, action: &str) -> ModelInput {
        let found =
            detect(context.turns(), action, &self.tree, self.engine.said_now()).into_iter().map(|found| found.claim);
        let held = self.stored.run.claims().iter().map(|held| held.claim.clone());
        let mut bytes = 0;
        let digests = context.turns().iter().rev().filter_map(digest).take_while(|digest| {
            bytes += digest.to_string().len();
            bytes <= TURNS_BYTES_MAX
        });
        let mut turns: Vec<Value> = digests.collect();
        turns.reverse();
        ModelInput {
            action: action.to_owned(),
            turns,
            documents: self.documents(context, action),
            already_raised: found.chain(held).map(|claim| claim.source.quote).collect(),
            refused: Vec::new(),
        }
    }

    /// The documents that the action names or the agent read, since transcripts keep no file's text. Never code.
    fn documents(&self, context: &Context, action: &str) -> BTreeMap<String, String> {
        let events = context.turns().iter().rev().flat_map(|turn| &turn.events);
        let read = events.filter_map(|event| if let Event::Call(call) = event { Some(&call.paths) } else { None });
        let paths = action.split_whitespace().chain(read.flatten().map(String::as_str));
        let mut documents = BTreeMap::new();
        for path in paths.filter(|path| is_document(path)) {
            if documents.len() < DOCUMENTS_MAX && !documents.contains_key(path) {
                documents.extend(self.tree.text(path).map(|text| (path.to_owned(), clip(&text, DOCUMENT_CHARS_MAX))));
            }
        }
        documents
    }
}

fn digest(turn: &Turn) -> Option<Value> {
    let tools = turn.events.iter().filter(|event| matches!(event, Event::Call(_) | Event::Result(_)));
    let tools: Vec<_> = tools.collect();
    let digest = json!({"origin": turn.origin, "text": clip(&turn.text, TURN_CHARS_MAX), "tools": tools});
    (!turn.text.is_empty() || !tools.is_empty()).then_some(digest)
}
