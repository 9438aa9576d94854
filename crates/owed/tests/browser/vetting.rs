//! The step between free words and a vetted run.

use crate::asking;
use crate::browser::{Browser, ENTER};
use crate::served::Served;

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn free_words_stay_in_the_field_until_the_person_confirms_that_they_end_the_run() {
    for (button, ending) in [("round:confirm", "Vetted."), ("round:stop", "Stopped.")] {
        let home = asking("Fixed. All tests pass.");
        let run = home.json(&["vet", "deploy", "--conversation", "schema"]);
        let served = Served::new(&home);
        let path = served.with_token(&format!("/vet/{}", run["id"].as_str().unwrap()));
        let browser = Browser::open(&home, &format!("{}{path}", served.origin));
        browser.click("#reply");
        browser.press(&format!("I ran them myself{ENTER}"));
        browser.click("#toast .notice:has([value='round:confirm']) p");
        assert_eq!(home.run(&["vet", "status"]).status, 3);
        assert_eq!(browser.run("return document.getElementById('reply').value"), "I ran them myself");

        browser.click(&format!("#toast [value='{button}']"));
        browser.wait_for(ending);
        browser.wait_for("I ran them myself");
    }
}
