use owed_text::LineKind::{self, Code, Heading, Item, Quote, Table, Text};
use owed_text::lines;

fn read(text: &str) -> Vec<(LineKind, &str)> {
    lines(text, |_| None).into_iter().map(|line| (line.kind, &text[line.range])).collect()
}

#[test]
fn each_line_has_a_kind_and_loses_its_marker() {
    assert_eq!(
        read("## Plan\n**Steps:**\n- one\n\n---\n> said\n| a |\n````\n```\n````\nDone"),
        [
            (Heading, "Plan"),
            (Heading, "**Steps:**"),
            (Item, "one"),
            (Quote, "> said"),
            (Table, "| a |"),
            (Code, "````\n```\n````"),
            (Text, "Done"),
        ]
    );
}

#[test]
fn options_have_keys_however_they_are_written() {
    let text = "1. a\nb) b\n**C.** c\nOption 4: d\n５、好\n| 6. f |\n7.5 is no key";
    let found = lines(text, |text| text.strip_prefix("Option "));
    let keys: Vec<_> = found.iter().map(|line| line.key.as_deref().unwrap_or("-")).collect();
    assert_eq!(keys, ["1", "B", "C", "4", "5", "6", "-"]);
}

#[test]
fn only_a_long_line_counts_as_wrapped() {
    let wrapped = "Write a script that walks the uploads folder and removes every file that\nhas no row.";
    assert_eq!(read(wrapped), [(Text, wrapped)]);
    assert_eq!(read("fix it\npush it"), [(Text, "fix it"), (Text, "push it")]);
}
