//! An export, imported and then looked at. Whatever came in must leave the store usable.

use owed_app::{App, Filter, Input, Query};

use crate::Target;

pub(crate) const IMPORT: Target = Target { name: "import", feed, seeds };

fn seeds() -> Vec<Vec<u8>> {
    let export = |transcript: &'static str| {
        let (app, mut export) = (App::in_memory().unwrap(), Vec::new());
        let input = Input::Stream { name: "input".to_owned(), bytes: Box::new(transcript.as_bytes()) };
        app.sync(vec![input], &|_| {}).unwrap();
        app.export(&mut export).unwrap();
        export
    };
    [include_str!("../seeds/native.jsonl"), include_str!("../../app/demo/docs.jsonl")].map(export).into()
}

fn feed(bytes: &[u8]) -> bool {
    let app = App::in_memory().unwrap();
    let is_imported = app.import(bytes).is_ok();
    let now = Query { all: true, ..Query::default() };
    let replayed = Query { known_at: Some(app.now()), ..now.clone() };
    for query in [now, replayed] {
        serde_json::to_string(&app.standings(&query).unwrap()).unwrap();
        for item in app.list(&query).unwrap() {
            drop(app.show(&item.id.to_string()));
        }
    }
    app.stats(&Filter::default()).unwrap();
    app.export(std::io::sink()).unwrap();
    is_imported
}
