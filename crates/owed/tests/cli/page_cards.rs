//! What a card offers, and what the page says of it afterwards.

use serde_json::json;

use crate::agents::HostProcess;
use crate::harness::Home;
use crate::hooks::fire;
use crate::page::{QUESTION, asking, id, told};
use crate::project::assert_has;
use crate::script::{Host, Script};
use crate::served::Served;

#[test]
fn an_agent_at_a_prompt_or_a_dialog_gets_no_reply_box() {
    let home = Home::new();
    let [mut prompt, mut dialog] = ["prompt", "dialog"].map(|id| Script::new(Host::ClaudeCode, id));
    prompt.minutes_ago(1).person("Ship it.").starts("git push").save(&home);
    fire(&home, &prompt, "PermissionRequest", json!({"tool_name": "Bash", "tool_input": {"command": "git push"}}));
    let lines = dialog.minutes_ago(1).person("Pick a store.").dialog("Which store?", None).unsaved();
    home.append(dialog.file(), format!("{}\n", lines.trim_end().rsplit_once('\n').unwrap().0));
    let host = HostProcess::start(&home);
    host.fire(&home, &dialog, "PreToolUse", json!({"tool_name": "AskUserQuestion"}));

    let served = Served::new(&home);
    let question = format!("/items/{}", id(&home, "Which store?"));
    for (path, count) in [("/", 2), ("/agents", 2), (&question, 1)] {
        let page = served.page(path);
        assert_eq!(page.matches("Answer this in the agent's own window").count(), count, "{path}");
        assert!(!page.contains("<input name=\"words\"") && !page.contains("data-key=\"1\">"), "{page}");
    }
    drop(host);
    assert_has(&served.page(&question), "<input name=\"words\"");
}

#[test]
fn a_dialog_that_allows_several_options_takes_several() {
    for flag in ["multiSelect", "multiple"] {
        let (home, mut script) = (Home::new(), Script::new(Host::ClaudeCode, "c"));
        let lines = script.person("Set up the checks.").dialog("Which checks?", None).unsaved();
        home.append(script.file(), lines.replace("\"options\":", &format!("\"{flag}\":true,\"options\":")));
        let (served, id) = (Served::new(&home), id(&home, "Which checks?"));
        assert_has(&served.page("/"), "type=\"checkbox\" name=\"option:2\"");
        assert_has(&served.post(&format!("do=reply&id={id}&words=")).body, "The answer is empty");
        served.act(&format!("do=reply&id={id}&option%3A1=on&option%3A2=on&words=both"));
        assert_eq!(home.item("Which checks?")["chosen"], json!(["1", "2"]));
        assert_has(&told(&home, &script), "option \"1. Yes\", option \"2. No\", \"both\"");

        #[cfg(target_os = "linux")]
        {
            served.act("do=undo");
            crate::answering::answer(&home, "Which checks?", "2,1");
            assert_eq!(home.item("Which checks?")["chosen"], json!(["2", "1"]));
        }
    }
}

#[test]
fn an_accepted_offer_is_shown_as_work_and_not_asked_again() {
    let (home, _) = asking("The index is in. Want me to backfill the old rows?");
    let served = Served::new(&home);
    served.act(&format!("do=yes&id={}", id(&home, "backfill")));
    let page = served.page("/");
    assert!(page.contains("Agreed to backfill the old rows.") && !page.contains("Want me to"), "{page}");
}

#[test]
fn a_notice_names_the_item_by_its_words() {
    let (home, _) = asking(QUESTION);
    let (served, id) = (Served::new(&home), id(&home, QUESTION));
    for (form, words) in [
        ("do=dismiss", "Dismissed."),
        ("do=yes", "This is already closed"),
        ("do=undo", "no longer dismissed"),
        ("do=means&words=report", "This is no longer an item"),
        ("do=undo", "correction no longer holds"),
    ] {
        let notice = served.post(&if form == "do=undo" { form.to_owned() } else { format!("{form}&id={id}") }).body;
        assert_has(&notice, words);
        assert_has(&notice, QUESTION);
        assert!(!notice.replace(&format!("owed reopen {}", &id[..6]), "").contains(&id[..6]), "{notice}");
    }
}

#[test]
fn the_project_menu_counts_what_each_choice_would_show() {
    let home = Home::new();
    for (conversation, project, thing) in [("a", "shop", "cart"), ("b", "shop", "till"), ("c", "blog", "feed")] {
        let mut script = crate::transfer::asking(conversation, &format!("Shall I rename the {thing}?"));
        script.save_in(&home, &home.path(project));
    }
    let served = Served::new(&home);
    for (path, counts) in [("/?project=blog", [3, 2, 1]), ("/?project=blog&q=cart", [1, 1, 0])] {
        let page = served.page(path);
        for (name, count) in ["All projects", "shop", "blog"].into_iter().zip(counts) {
            assert_has(&page, &format!(">{name} ({count})<"));
        }
    }
}
