//! Errors that end an agent's work, and the branch that it worked on.

use owed_ledger::{Activity, Event, Failure, FailureKind, Phase, SaidAt, undone_positions};
use serde_json::{Value, json};

use crate::support::{Stored, read, read_bytes};
use crate::write::{claude, codex, gemini, with};

const RESET_SECONDS: i64 = 1_790_000_000;
const RESET: Option<SaidAt> = Some(SaidAt(RESET_SECONDS * 1_000_000));

fn activity(stored: &Stored) -> Activity {
    let mut activity = Activity::default();
    let turns: Vec<_> = stored.turns().collect();
    let undone = undone_positions(turns.iter().copied());
    for (_, turn) in (0..).zip(turns).filter(|(position, _)| !undone.contains(position)) {
        activity.follow(turn, turn.at.unwrap_or_default());
    }
    activity
}

fn failed(kind: FailureKind, message: &str, resets_at: Option<SaidAt>) -> Phase {
    Phase::Failed(Failure { kind, message: message.to_owned(), resets_at })
}

fn failures(stored: &Stored) -> usize {
    stored.turns().flat_map(|turn| &turn.events).filter(|event| matches!(event, Event::Failed(_))).count()
}

#[test]
fn claude_code_tells_a_limit_from_other_errors() {
    let busy = "API Error: Server is temporarily limiting requests (not your usage limit)";
    for (words, code, phase) in [
        ("Out until 1pm", "rate_limit", failed(FailureKind::UsageLimit, "Out until 1pm", None)),
        ("AI usage limit reached|1790000000", "", failed(FailureKind::UsageLimit, "AI usage limit reached", RESET)),
        (busy, "rate_limit", failed(FailureKind::Error, busy, None)),
        ("500, token=k3yZq81mXv0pLr7Tt", "server_error", failed(FailureKind::Error, "500, token=[redacted]", None)),
        ("API Error: Request was aborted.", "", Phase::Working),
    ] {
        let error = with(claude::says("m", words), json!({"isApiErrorMessage": true, "error": code}));
        let retried = json!({"type": "system", "subtype": "api_error", "retryAttempt": 1});
        let stored = read(&claude::session([claude::user("Merge it."), retried, error, claude::stop()]));
        assert_eq!(activity(&stored).phase, phase);
        assert_eq!(stored.turns().map(|turn| turn.id.as_str()).collect::<Vec<_>>(), ["u1", "u3"]);
    }
}

fn rollout(records: impl IntoIterator<Item = Value>) -> Stored {
    let opening = [codex::meta("t1", json!({})), codex::start("1"), codex::user("Merge it."), codex::says("Merging.")];
    read(&opening.into_iter().chain(records).collect::<Vec<_>>())
}

#[test]
fn a_codex_limit_ends_with_the_window_that_is_used_up() {
    let window = |used: f64, end: i64| json!({"used_percent": used, "resets_at": end});
    let limits = json!({"primary": window(100.0, RESET_SECONDS), "secondary": window(40.0, RESET_SECONDS + 9000)});
    for (info, phase) in [
        (json!("usage_limit_exceeded"), failed(FailureKind::UsageLimit, "No more.", RESET)),
        (json!({"http_connection_failed": {}}), failed(FailureKind::Error, "No more.", None)),
    ] {
        let error = json!({"message": "No more.", "codex_error_info": info});
        let count = codex::event("token_count", json!({"rate_limits": limits}));
        let (event, end) =
            (codex::event("error", error.clone()), codex::event("task_complete", json!({"error": error})));
        for ending in [vec![end.clone()], vec![event.clone(), codex::stop()], vec![event.clone()], vec![event, end]] {
            let stored = rollout([count.clone()].into_iter().chain(ending));
            assert_eq!((activity(&stored).phase, failures(&stored)), (phase.clone(), 1));
        }
    }
}

#[test]
fn a_codex_error_that_ends_no_turn_is_no_failure() {
    let error = |kind, info| codex::event(kind, json!({"message": "Oh.", "codex_error_info": info}));
    let end = codex::event("task_complete", json!({"error": null}));
    let stored = rollout([
        error("stream_error", "other"),
        error("error", "thread_rollback_failed"),
        end,
        error("error", "other"),
    ]);
    assert_eq!((activity(&stored).phase, failures(&stored)), (Phase::Idle, 0));
}

#[test]
fn a_codex_failure_leaves_the_other_turns_their_ids_and_anchors() {
    let others = |error: Option<Value>| {
        let stored = rollout(error.into_iter().chain([codex::stop(), codex::user("Again."), codex::says("Done.")]));
        let kept = stored.turns().filter(|turn| !matches!(turn.events[..], [Event::Failed(_)]));
        kept.cloned().collect::<Vec<_>>()
    };
    assert_eq!(others(Some(codex::event("error", json!({"message": "Oh."})))), others(None));
}

#[test]
fn gemini_cli_fails_by_the_apis_errors_only() {
    let spent = r#"[API Error: {"error": {"message": "Spent [today]", "code": 429}}]
Please wait."#
        .replace("\\n", "\n");
    for (words, phase) in [
        (spent.as_str(), failed(FailureKind::UsageLimit, "Spent [today]", None)),
        ("[API Error: fetch failed]", failed(FailureKind::Error, "fetch failed", None)),
        ("Unknown command: /hlep", Phase::Replied),
    ] {
        let prompt = gemini::message("p", "user", "Merge it.");
        let (reply, error) = (gemini::message("r", "gemini", "Merging."), gemini::message("e", "error", words));
        let stored = read(&[gemini::header(), prompt, reply, error]);
        assert_eq!(activity(&stored).phase, phase);
    }
}

#[test]
fn a_cancellation_outlives_the_rewind_that_gemini_cli_follows_it_with() {
    let call = json!({"toolCalls": [{"id": "c", "name": "run_shell_command", "status": "scheduled"}]});
    let note = with(gemini::message("i", "info", "Request cancelled."), json!({"timestamp": RESET_SECONDS}));
    let (prompt, reply) = (gemini::message("p", "user", "Merge it."), with(gemini::message("r", "gemini", ""), call));
    for removal in [json!({"$rewindTo": "r"}), json!({"$rewindTo": "p"}), json!({"$patch": {"removeIds": ["p", "i"]}})]
    {
        let activity = activity(&read(&[gemini::header(), prompt.clone(), reply.clone(), note.clone(), removal]));
        assert_eq!((activity.phase, Some(activity.moved)), (Phase::Interrupted, RESET));
    }
}

#[test]
fn opencode_fails_by_any_error_but_an_abort() {
    let api = |status| json!({"name": "APIError", "data": {"message": "Refused", "statusCode": status}});
    for (error, phase) in [
        (api(429), failed(FailureKind::UsageLimit, "Refused", None)),
        (api(400), failed(FailureKind::Error, "Refused", None)),
        (json!({"type": "unknown", "message": "Broken"}), failed(FailureKind::Error, "Broken", None)),
        (json!({"name": "MessageAbortedError"}), Phase::Interrupted),
    ] {
        let reply = json!({"info": {"id": "m", "role": "assistant", "error": error}, "parts": []});
        let stored = read_bytes(json!({"info": {"id": "ses_1"}, "messages": [reply]}).to_string());
        assert_eq!(activity(&stored).phase, phase);
    }
}

#[test]
fn the_branch_is_the_latest_that_was_recorded() {
    let on = |branch: &str| with(claude::user("Go on."), json!({"gitBranch": branch}));
    for (last, expected) in [("fix", Some("fix")), ("", Some("main")), ("HEAD", None)] {
        assert_eq!(read(&claude::session([on("main"), on(last)])).conversation().branch.as_deref(), expected);
    }
    let stored = read(&[codex::meta("t1", json!({"git": {"branch": "fix"}})), codex::user("Go on.")]);
    assert_eq!(stored.conversation().branch.as_deref(), Some("fix"));
}
