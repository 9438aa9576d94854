//! An export, imported and then looked at. Whatever came in must leave the store usable.

use owed_app::items::{self, Filter, Query};
use owed_app::settings::AgentContext;
use owed_app::{admin, inbox};
use owed_engine::{Engine, Input, sharing};

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let export = |transcript: &'static str| {
        let (engine, mut export) = (Engine::in_memory().unwrap(), Vec::new());
        let input = Input::Stream { name: "input".to_owned(), bytes: Box::new(transcript.as_bytes()) };
        admin::sync(&engine, &AgentContext::default(), vec![input], &|_| {}).unwrap();
        sharing::export(&engine, &mut export).unwrap();
        export
    };
    [include_str!("../seeds/native.jsonl"), include_str!("../../app/demo/docs.jsonl")].map(export).into()
}

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let engine = Engine::in_memory().unwrap();
    let is_imported = admin::import(&engine, bytes).is_ok();
    let now = Query { all: true, ..Query::default() };
    let replayed = Query { known_at: Some(engine.now()), ..now.clone() };
    for query in [now, replayed] {
        serde_json::to_string(&inbox::standings(&engine, &query).unwrap()).unwrap();
        for item in items::list(&engine, &query).unwrap() {
            drop(inbox::show(&engine, &item.id.to_string()));
        }
    }
    inbox::stats(&engine, &Filter::default()).unwrap();
    sharing::export(&engine, std::io::sink()).unwrap();
    is_imported
}
