//! The shared ledger. The tests in `postgres` need a real server, which .ci/postgres provides.

mod cluster;
mod postgres;

use std::net::TcpListener;

use serde_json::json;

use crate::harness::{Home, OWED, Ran};
use crate::transfer::asking;

fn with_team(home: &Home, url: &str, args: &[&str]) -> Ran {
    home.finish(home.command(OWED).args(args).env("OWED_TEAM", url), "")
}

/// A server that takes connections and never answers.
fn silent_server() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

#[test]
fn only_sync_and_watch_wait_for_the_server_and_not_for_long() {
    let (home, (server, address)) = (Home::new(), silent_server());
    let url = format!("postgres://author:hunter2@{address}/owed?connect_timeout=1");
    let transcript = asking("one", "Shall I drop the table?").save(&home);
    let payload = json!({"hook_event_name": "Stop", "session_id": "one", "transcript_path": transcript});

    home.finish(home.command(OWED).args(["hook", "claude-code"]).env("OWED_TEAM", &url), &payload.to_string());
    assert!(with_team(&home, &url, &[]).stdout.contains("drop the table"));
    assert!(server.accept().is_err(), "a hook or a list called the server");

    let synced = with_team(&home, &url, &["sync"]);
    assert_eq!(synced.status, 0);
    assert_eq!(
        synced.stderr,
        "warning: cannot use the shared ledger: it did not answer within 1 s; nothing is lost, and the next sync tries again\n"
    );

    home.append(".config/owed/settings.toml", "[watch]\ndesktop = false");
    let watched = with_team(&home, &url, &["watch", "--once"]);
    assert!(watched.stdout.contains("drop the table") && watched.stderr.contains("did not answer"), "{watched:?}");
}

#[test]
fn a_password_is_never_printed() {
    let (_server, address) = silent_server();
    let urls = [
        format!("postgres://author:hunter2@{address}/owed?connect_timeout=1"),
        format!("postgres://author@{address}/owed?password=hunter2&connect_timeout=1"),
        format!("postgres://author:hunter2@{address}x/owed"),
        format!("postgres://author:hunter2@{address}/owed?sslmode=hunter2"),
        format!("postgres://author:hunter2@{address}/owed?hunter2=1"),
        format!("postgres://author:hunter2@{address}/owed?sslrootcert=missing.pem"),
        format!("postgres://author:hunter2/x@{address}/owed"),
        format!("postgres://author:x@hunter2@{address}/owed"),
        format!("postgre://author:hunter2@{address}/owed"),
    ];
    for url in &urls {
        let ran = with_team(&Home::new(), url, &["sync", "--json"]);
        assert!(
            ran.stderr.contains("cannot use the shared ledger") && !format!("{ran:?}").contains("hunter"),
            "{ran:?}"
        );
    }
    let url = &urls[0];
    for faulty in
        [format!("team = {url:?}"), format!("[team]\nurl = {url}"), "[team]\npassword = \"hunter2\"".to_owned()]
    {
        let home = Home::new();
        home.append(".config/owed/settings.toml", faulty);
        for command in ["sync", "doctor"] {
            let ran = format!("{:?}", home.run(&[command]));
            assert!(ran.contains("cannot read the settings") && !ran.contains("hunter"), "{ran}");
        }
    }
}
