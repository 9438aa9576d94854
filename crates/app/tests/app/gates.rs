//! Only turns that this store read itself speak for the person.

use owed_app::{App, Input};
use owed_ledger::{Conversation, Format};
use owed_protocols::ground::{Citation, Moment};
use serde_json::json;

fn read_transcript(app: &App) {
    let row = json!({"type": "user", "sessionId": "one", "uuid": "1", "origin": {"kind": "human"},
        "timestamp": "2026-03-02T09:00:00Z", "message": {"role": "user", "content": "Take the plan."}});
    let bytes = Box::new(std::io::Cursor::new(format!("{row}\n")));
    assert_eq!(app.sync(vec![Input::Stream { name: "one".to_owned(), bytes }], &|_| {}).unwrap().turns, 1);
}

#[test]
fn an_imported_turn_can_be_cited_and_passes_no_gate() {
    let (there, here) = (App::in_memory().unwrap(), App::in_memory().unwrap());
    read_transcript(&there);
    let mut export = Vec::new();
    there.export(&mut export).unwrap();
    here.import(export.as_slice()).unwrap();
    let context = |app: &App| app.context(&Conversation::new("one".into(), Format::named("claude-code"))).unwrap();
    let passes = |app: &App| context(app).person(&Citation::of("Take the plan"), Moment::default()).is_ok();

    assert!(context(&here).source(&Citation::of("Take the plan")).is_ok());
    assert!(passes(&there) && !passes(&here));

    read_transcript(&here);
    assert!(passes(&here));
}
