//! The page's views and answers, without a browser, and `owed report`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::Home;
use crate::script::{Host, Script};
use crate::served::Served;
use crate::transfer::{carry, home_of};

pub(crate) const QUESTION: &str = "Should I drop the old column?";

pub(crate) fn asking(words: &str) -> (Home, Script) {
    let (home, mut script) = (Home::new(), Script::new(Host::ClaudeCode, "c"));
    script.person("Tidy the schema.").agent(words).save(&home);
    (home, script)
}

pub(crate) fn id(home: &Home, words: &str) -> String {
    home.item(words)["id"].as_str().unwrap().to_owned()
}

fn hook(home: &Home, script: &Script, event: &str) -> Value {
    let payload =
        json!({"hook_event_name": event, "session_id": script.id, "transcript_path": home.path(script.file())});
    serde_json::from_str(&home.feed(&["hook", "claude-code"], &payload.to_string()).stdout).unwrap_or_default()
}

pub(crate) fn told(home: &Home, script: &Script) -> String {
    let reply = hook(home, script, "UserPromptSubmit");
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn an_answer_is_the_persons_and_reaches_the_agent_once() {
    let (home, script) = asking(QUESTION);
    let served = Served::new(&home);
    served.act(&format!("do=no&id={}&words=Keep+%22it%22%0Auntil+May", id(&home, QUESTION)));
    let item = home.item(QUESTION);
    assert_eq!((&item["outcome"], &item["link"]), (&json!("declined"), &json!("manual")));
    assert!(served.page("/").contains("All clear"));

    assert_eq!(told(&home, &Script::new(Host::ClaudeCode, "another")), "");
    let context = told(&home, &script);
    assert!(context.ends_with(&format!("\"{QUESTION}\"\n  Their answer: no, \"Keep \"it\"\nuntil May\"")), "{context}");
    assert_eq!(told(&home, &script), "");
}

#[test]
fn an_agent_that_stops_is_sent_on_with_the_chosen_option_even_after_a_resume() {
    let (home, script) = asking("I see two ways:\n\n1. Add an index\n2. Cache the results\n\nWhich one do you want?");
    let served = Served::new(&home);
    let id = id(&home, "Which one");
    assert_eq!(served.post(&format!("do=option:3&id={id}")).status, 409);
    served.act(&format!("do=option:2&id={id}"));
    let mut resumed = script.resumed("later");
    resumed.save(&home);
    let reply = hook(&home, &resumed, "Stop");
    assert_eq!(reply["decision"], "block");
    assert!(reply["reason"].as_str().unwrap().contains("Their answer: option \"2. Cache the results\""), "{reply}");
    assert_eq!(told(&home, &script), "");
}

#[test]
fn an_answer_that_was_taken_back_is_not_passed_on() {
    let (home, script) = asking(QUESTION);
    let (served, id) = (Served::new(&home), id(&home, QUESTION));
    for way_back in ["undo", "reopen"] {
        served.act(&format!("do=no&id={id}"));
        served.act(&format!("do={way_back}&id={id}"));
        assert!(served.page("/").contains(QUESTION));
        assert!(!told(&home, &script).contains("Their answer"), "after {way_back}");
    }
    served.act(&format!("do=reply&id={id}&words=Ask+finance"));
    let context = told(&home, &script);
    assert!(context.contains("Their answer: \"Ask finance\"") && !context.contains("answer: no"), "{context}");
}

#[test]
#[cfg(target_os = "linux")]
fn an_answer_at_the_terminal_reaches_the_agent_of_each_item() {
    let (home, first) = asking(QUESTION);
    let mut second = crate::transfer::asking("second", "Shall I rename the cart?");
    second.save(&home);
    let ids = [QUESTION, "the cart"].map(|words| id(&home, words)).join(" ");
    crate::vet::at_terminal(&home, &format!("close {ids} --as deferred --note 'in May'"), "");
    for script in [first, second] {
        let context = told(&home, &script);
        assert_eq!(context.matches("Their answer: not now, \"in May\"").count(), 1, "{context}");
    }
}

#[test]
fn another_persons_answer_never_reaches_your_agent() {
    let [author, reviewer] = ["author", "reviewer"].map(|person| home_of(person, person));
    let mut script = crate::transfer::asking("one", QUESTION);
    script.save(&author);
    carry(&author, &reviewer);
    let (served, answer) = (Served::new(&reviewer), format!("do=yes&id={}", id(&author, QUESTION)));
    assert!(!served.page("/?show=all").contains("value=\"yes\""));
    assert!(served.page("/conversations/one").contains("0 listed"));
    assert!(reviewer.run(&["report"]).stderr.contains("no conversation to report on"));
    assert!(served.post(&answer).body.contains("is for author to answer"));

    // With a copy of the transcript, the item is the reviewer's too.
    reviewer.append(script.file(), fs::read(author.path(script.file())).unwrap());
    reviewer.text(&["sync"]);
    served.act(&answer);
    carry(&reviewer, &author);
    assert_eq!(author.item(QUESTION)["state"], "closed");
    assert!(!told(&author, &script).contains("Their answer"));
}

#[test]
fn a_pause_that_has_ended_cannot_be_reopened() {
    let home = Home::new();
    home.text(&["pause", "until the release"]);
    assert!(Served::new(&home).page("/").contains("<title>Inbox"), "a pause is not counted as waiting");
    home.text(&["pause", "--end"]);
    let refused = home.run(&["reopen", &id(&home, "the release")]);
    assert!(refused.status == 1 && refused.stderr.contains("cannot be reopened"), "{refused:?}");
    let page = Served::new(&home).page("/?show=all");
    assert!(home.run(&["report"]).stderr.contains("no conversation to report on"), "pauses are no conversation");
    assert!(page.contains("until the release") && !page.contains("Put in the inbox"), "{page}");
}

#[test]
fn a_notice_undoes_its_own_change_and_not_a_later_one() {
    let (home, _) = asking(QUESTION);
    crate::transfer::asking("second", "Shall I rename the cart?").save(&home);
    let served = Served::new(&home);
    let notice = served.post(&format!("do=yes&id={}", id(&home, QUESTION))).body;
    home.text(&["dismiss", &id(&home, "the cart")]);
    let undo = format!("do=undo:{}", notice.split_once("value=\"undo:").unwrap().1.split('"').next().unwrap());
    served.act(&undo);
    assert_eq!([&home.item(QUESTION)["state"], &home.item("the cart")["state"]], ["open", "closed"]);
    assert_eq!(served.post(&undo).status, 409);
}

#[test]
fn the_inbox_is_searched_and_filtered() {
    let home = Home::new();
    let served = Served::by(&home, &["demo", "--serve"]);
    let has = |path: &str| ["total_float", "trigram"].map(|words| served.page(path).contains(words));
    assert_eq!(has("/"), [true, true]);
    assert_eq!(has("/?q=TRIGRAM"), [false, true]);
    assert_eq!(has("/?project=billing-api"), [true, false]);
    assert_eq!(has("/?project=api"), [false, false]);
    let snoozed = home.items(&["demo", "--text", "trigram"]).remove(0);
    served.act(&format!("do=snooze:1d&id={}", snoozed["id"].as_str().unwrap()));
    assert_eq!([has("/"), has("/?show=snoozed"), has("/?show=all")], [[true, false], [false, true], [true, true]]);
    assert_eq!(served.page("/").matches("agreed with").count(), 0, "the earlier weeks are settled");
    assert!(served.page("/stats").contains("<title>Accepted: 3</title>"));
}

#[test]
fn a_long_conversation_is_paged_and_can_be_seen_as_it_stood() {
    let home = Home::new();
    let turn = |number: i64| {
        let (origin, text) = match number {
            2 => ("assistant", QUESTION.to_owned()),
            3 => ("person", "no".to_owned()),
            _ => (if number % 2 == 0 { "assistant" } else { "person" }, format!("Line {number}.")),
        };
        let at = jiff::Timestamp::from_second(86_400 + 60 * number).unwrap();
        format!("{}\n", json!({"conversation": "long", "origin": origin, "text": text, "at": at}))
    };
    home.text(&["sync", home.append("long.jsonl", (1..=300).map(turn).collect::<String>()).to_str().unwrap()]);
    let (served, id) = (Served::new(&home), id(&home, QUESTION));
    let latest = served.page("/conversations/long");
    assert!(latest.contains("Line 300.") && latest.contains("?turn=200#") && !latest.contains("Line 200."));
    let first = served.page(&format!("/conversations/long?item={id}"));
    assert!(first.contains("you closed it as declined") && first.contains("settled dot full up"), "{first}");
    let then = served.page("/conversations/long?as-of=1970-01-02T00:02:30Z");
    assert!(then.contains("yours dot down") && !then.contains("id=\"turn-3\""), "{then}");

    served.act(&format!("do=unanswered&id={id}"));
    assert_ne!(home.item(QUESTION)["state"], "closed");
    served.act(&format!("do=answered-by&id={id}&words=5"));
    assert_eq!(home.item(QUESTION)["state"], "closed");
    assert_eq!(served.send("GET", &served.with_token("/conversations/none"), &[], "").status, 404);
    assert_eq!(served.send("GET", &served.with_token("/conversations/long?as-of=soon"), &[], "").status, 400);
}

#[test]
fn a_report_is_one_file_that_asks_for_nothing() {
    let (home, _) = asking(QUESTION);
    assert_eq!(home.text(&["report", &id(&home, QUESTION), "-o", "talk.html"]), "talk.html\n");
    let html = fs::read_to_string(home.path("talk.html")).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(home.path("talk.html")).unwrap()) & 0o077, 0);
    assert!(html.contains("Tidy the schema.") && html.contains(QUESTION));
    assert!(["<script", "<form", "href=", "src="].iter().all(|reference| !html.contains(reference)));
    assert_eq!(home.text(&["report"]), html);
    assert_eq!(home.run(&["report", "nothing"]).status, 1);
}

#[test]
fn the_start_of_an_id_names_a_conversation_that_has_a_subagent() {
    let home = Home::new();
    crate::transfer::asking("7c1e52d0-4b8a", QUESTION).save(&home);
    let row = json!({
        "type": "user", "uuid": "brief", "sessionId": "7c1e52d0-4b8a", "isSidechain": true, "agentId": "a1",
        "message": {"role": "user", "content": "Search the schema."},
    });
    home.append(".claude/projects/-src-shop/7c1e52d0-4b8a/subagents/agent-a1.jsonl", format!("{row}\n"));
    assert!(home.text(&["report", "7c1e52d0-4b8a/agent-a"]).contains("Search the schema."));
    for name in ["7c1e52d0", &id(&home, QUESTION)] {
        for command in [&["report"][..], &["patterns", "unpin", "--conversation"], &["vet", "push", "--conversation"]] {
            assert_eq!(home.json(&[command, &[name]].concat())["conversation"], "7c1e52d0-4b8a", "{command:?}");
        }
    }
}
