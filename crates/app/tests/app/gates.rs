//! Only turns that this store read itself speak for the person.

use owed_app::settings::AgentContext;
use owed_app::{admin, gate};
use owed_engine::{Engine, Input};
use owed_ledger::{Conversation, Format};
use owed_protocols::ground::{Citation, Moment};
use serde_json::json;

fn read_transcript(engine: &Engine) {
    let row = json!({"type": "user", "sessionId": "one", "uuid": "1", "origin": {"kind": "human"},
        "timestamp": "2026-03-02T09:00:00Z", "message": {"role": "user", "content": "Take the plan."}});
    let bytes = Box::new(std::io::Cursor::new(format!("{row}\n")));
    assert_eq!(
        admin::sync(engine, &AgentContext::default(), vec![Input::Stream { name: "one".to_owned(), bytes }], &|_| {})
            .unwrap()
            .turns,
        1
    );
}

#[test]
fn an_imported_turn_can_be_cited_and_passes_no_gate() {
    let (there, here) = (Engine::in_memory().unwrap(), Engine::in_memory().unwrap());
    read_transcript(&there);
    let mut export = Vec::new();
    owed_engine::sharing::export(&there, &mut export).unwrap();
    owed_app::admin::import(&here, export.as_slice()).unwrap();
    let context = |engine: &Engine| {
        gate::context(engine, &Conversation::new("one".into(), Format::named("claude-code"))).unwrap()
    };
    let passes = |engine: &Engine| context(engine).person(&Citation::of("Take the plan"), Moment::default()).is_ok();

    assert!(context(&here).source(&Citation::of("Take the plan")).is_ok());
    assert!(passes(&there) && !passes(&here));

    read_transcript(&here);
    assert!(passes(&here));
}
