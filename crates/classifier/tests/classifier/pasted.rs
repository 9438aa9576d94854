use crate::cut;

#[test]
fn pasted_text_yields_no_fragment() {
    for paste in [
        "```\nyes\n\nno\n```",
        "````md\n```\nyes\n```\n````",
        "> Shall I delete it?\n> Or keep it?",
        "Traceback (most recent call last):\n  File \"a.py\", line 1\n    go()\nKeyError: no such key",
        "TypeError: x is undefined\n    at run (app.js:3:9)\napp.js:40 the render was aborted",
        "2026-01-05 10:00:00 ok\n[ERROR] no route to host",
        "diff --git a/x b/x\n@@ -1 +1 @@\n-yes\n+no",
        "{\n  \"answer\": \"yes\",\n  \"list\": [\n    1\n  ]\n}",
        "$ npm test\nall good\nDone in 3s",
        "dev@box:~/app$ make\nnothing to be done",
        "error[E0308]: mismatched types\n --> src/a.rs:1:1\n  |\n1 | go()\n  | ^^^^ expected a number",
        "fn main() {\n    go\n}",
    ] {
        assert_eq!(cut(&format!("Look at this:\n{paste}\n\nsort it out")), ["Look at this:", "sort it out"], "{paste}");
    }
}

#[test]
fn the_person_may_speak_straight_after_a_paste() {
    assert_eq!(cut("> Shall I push?\nyes"), ["yes"]);
    assert_eq!(cut("$ make\nno rule to make target\nwhy is that?"), ["why is that?"]);
    assert_eq!(cut("fatal: not a repository\n2"), ["2"]);
}

#[test]
fn a_paste_may_start_within_a_line() {
    assert_eq!(cut("it returns: {\"ok\": false}"), ["it returns:"]);
    assert_eq!(cut("I get this: ```\nno\n```\nfix it"), ["I get this:", "fix it"]);
}

#[test]
fn a_fence_left_open_runs_to_the_end() {
    assert_eq!(cut("see\n```\nyes"), ["see"]);
}
