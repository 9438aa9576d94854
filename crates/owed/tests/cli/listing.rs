use crate::harness::Home;

#[test]
fn with_no_transcripts_it_says_where_it_looked() {
    let home = Home::new();
    let ran = home.run(&[]);
    assert_eq!((ran.status, ran.stdout.as_str()), (0, ""));
    assert!(ran.stderr.contains("~/.claude/projects") && ran.stderr.contains("owed demo"), "{}", ran.stderr);
    assert!(home.items(&["list"]).is_empty());
}

#[test]
fn a_question_in_the_usual_folder_is_listed() {
    let home = Home::new();
    home.append(".claude/projects/p/a.jsonl", r#"{"origin": "assistant", "text": "🈸 Shall I rename it?"}"#);
    assert_eq!(home.items(&[])[0]["text"], "Shall I rename it?");
}
