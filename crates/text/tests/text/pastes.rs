use owed_text::without_pastes;

#[test]
fn a_paste_ends_only_at_its_own_closing_tag() {
    for (text, own) in [
        (
            "a <pasted_content id=\"1\">x</pasted_content id=\"1\">b<pasted_content id=\"1\">y</pasted_content id=\"1\">",
            "a \nb",
        ),
        ("<pasted_content id=\"1\">x</pasted_content id=\"2\">y</pasted_content>z</pasted_content id=\"1\">b", "b"),
        ("<pasted_content>x</pasted_content>y</pasted_content>b", "b"),
        ("<pasted_content id=\"1\">\nx\n</pasted_content>\nb", "b"),
        ("a\n<pasted_content id=\"1\">\nnever closed", "a"),
        ("`<pasted_content id=\"1\">\nx\n</pasted_content id=\"1\">`", "`\n`"),
        ("what is `<pasted_content>`, or <pasted_contents>?", "what is `<pasted_content>`, or <pasted_contents>?"),
    ] {
        assert_eq!(without_pastes(text), own, "{text}");
    }
}
