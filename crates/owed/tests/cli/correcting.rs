//! What `owed correct` tells the person.

use crate::harness::Home;
use crate::page::{asking, id};
use crate::script::{HOSTS, Script};

#[test]
fn an_answer_in_a_dialog_is_reopened_and_not_corrected() {
    for host in HOSTS {
        let home = Home::new();
        Script::new(host, "c").person("Tidy up.").dialog("Drop the table?", Some("No")).save(&home);
        let item = id(&home, "Drop the table");
        let ran = home.run(&["correct", &item, "--unanswered"]);
        assert!(ran.status == 1 && ran.stderr.contains("`owed reopen "), "{ran:?}");
        assert!(home.run(&["undo"]).stderr.contains("nothing to undo"));
        assert_eq!(home.items(&["reopen", &item])[0]["state"], "open");
    }
}

#[test]
fn a_later_turn_that_takes_over_as_the_answer_is_named() {
    let (home, mut script) = asking("Should I delete the staging bucket?");
    script.person("yes").person("No, keep the staging bucket.").save(&home);
    let told = home.text(&["correct", &id(&home, "Should I delete"), "--unanswered"]);
    assert!(told.contains("But turn #4 (“No") && told.contains("now closes it. `owed reopen "), "{told}");
}

#[test]
fn an_item_that_is_corrected_away_is_named() {
    let (home, _) = asking("🈸 Is the sky blue?\n\n🈸 Rotate the keys?");
    let item = id(&home, "sky");
    let told = home.text(&["correct", &item, "--is", "report"]);
    assert!(told.contains(&format!("{} is no longer an item.\nThe whole turn was read again", &item[..6])), "{told}");
}
