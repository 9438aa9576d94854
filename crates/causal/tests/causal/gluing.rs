use std::collections::BTreeMap;

use owed_causal::Case;
use proptest::proptest;

use crate::{REMINDERS, glue};

fn refusal(text: &str) -> String {
    glue(text).unwrap_err().to_string()
}

#[test]
fn three_theories_glue_into_owners_and_inputs() {
    let model = glue(REMINDERS).unwrap();
    let owners = BTreeMap::from([
        ("chased", "operator-burden"),
        ("left-alone", "operator-burden"),
        ("nudged", "token-machine"),
        ("stranded", "answer-your-offers"),
        ("unanswered", "answer-your-offers"),
    ]);
    assert_eq!(model.owners().collect::<BTreeMap<_, _>>(), owners);
    assert_eq!(model.inputs().collect::<Vec<_>>(), [("asked", None), ("answered", None), ("machine-on", None)]);
}

#[test]
fn a_second_mechanism_is_refused() {
    assert_eq!(
        refusal(&format!("{REMINDERS}theory careless\ninterface: stranded, nudged\nstranded = nudged")),
        "`stranded` is defined twice: by answer-your-offers (test.theory:5) and by careless (test.theory:18)"
    );
}

#[test]
fn undeclared_sharing_is_refused() {
    let first = REMINDERS.split("\n\n").next().unwrap();
    assert_eq!(
        refusal(&format!("{first}\ntheory eager\ninputs: asked\ninterface: asked\nchased = asked")),
        "answer-your-offers (test.theory:2) uses `asked` without listing it in its interface, \
         and eager (test.theory:7) uses it too"
    );
    assert!(refusal("theory a\ninterface: x\ntheory b\ny = x").starts_with("b (test.theory:4) uses `x` without"));
}

#[test]
fn a_cycle_is_refused_with_its_variables_and_theories() {
    assert_eq!(
        refusal("theory hens\ninterface: hen egg\ndinner = hen\nhen = egg\ntheory eggs\ninterface: hen egg\negg = hen"),
        "the equations form a cycle: `hen` in hens (test.theory:4) needs `egg` in eggs (test.theory:7) needs `hen`"
    );
}

#[test]
fn a_probability_counts_as_a_mechanism() {
    let sharing = |first: &str, second: &str| glue(&format!("interface: x\n{first}\ntheory b\ninterface: x\n{second}"));
    assert!(sharing("inputs: x", "x = true").is_ok());
    assert!(sharing("inputs: x = 0.2", "inputs: x = 0.2").is_ok());
    assert!(sharing("inputs: x = 0.2", "inputs: x = 0.3").is_err());
    assert!(sharing("inputs: x = 0.2", "x = true").is_err());
    assert!(glue("inputs: x\nx = true").is_err());
}

#[test]
fn errors_point_at_the_line() {
    for (line, cause) in [
        ("x = a and", "expected a name at the end"),
        ("x = a && a", "expected `and` or `or` before `&&`"),
        ("x = (a or a", "a `(` is never closed"),
        ("x = a)", "a `)` closes nothing"),
        ("x = a and 1.5", "1.5 is not a probability"),
        ("x = a or b", "`b` has no equation and is not declared"),
        ("not = a", "`not` cannot be the name of a variable"),
        ("inputs: b = often", "expected inputs such as `asked, rain = 0.2`"),
        ("inputs: b = 2", "`b` is given 2, which is not a probability"),
        ("hello", "expected `theory NAME`, `inputs:`, `interface:` or an equation"),
    ] {
        assert_eq!(refusal(&format!("inputs: a # a comment\n\n{line}")), format!("test (test.theory:3): {cause}"));
    }
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    let windows = format!("\u{feff}{}", REMINDERS.replace('\n', "\r\n"));
    assert_eq!(glue(&windows).unwrap().dot(), glue(REMINDERS).unwrap().dot());
}

#[test]
fn a_repeated_json_key_is_a_second_mechanism() {
    let json = r#"{"model": {"equations": {"x": "true", "x": "false"}}, "query": {"outcome": "x"}}"#;
    assert!(Case::from_json(json).unwrap_err().to_string().contains("defined twice"));
}

proptest! {
    #[test]
    fn no_text_panics(text in "(theory|inputs:|interface|not|and|or|[ab()=#,é]|0.5| |\n|\u{3000}){0,30}") {
        if let Ok(model) = glue(&text) {
            assert!(model.svg().unwrap().ends_with("</svg>\n"));
        }
    }
}
