use serde_json::{Value, json};

use crate::harness::Home;

const LAWN: &str = "theory lawn\ninputs: rain = 0.2, hose = 0.5\ninterface: wet\nwet = rain or hose\n";
const PATH: &str = "\u{feff}theory path\r\ninterface: wet\r\nslippery = wet and 0.9\r\n";

fn garden() -> Home {
    let home = Home::new();
    home.append("lawn.theory", LAWN);
    home.append("path.theory", PATH);
    home
}

#[test]
fn theories_are_glued_asked_and_drawn() {
    let home = garden();
    assert_eq!(
        home.json(&["causal", "glue", "lawn.theory", "path.theory"]),
        json!({"inputs": {"hose": 0.5, "rain": 0.2}, "owners": {"slippery": "path", "wet": "lawn"}})
    );
    let question = ["--outcome", "slippery", "--given", "slippery", "--do", "hose=false"];
    assert_eq!(
        home.text(&[&["causal", "query", "lawn.theory", "path.theory"], &question[..]].concat()),
        "0.333333 · 0.18 without reasoning back from what was seen\n"
    );
    assert!(home.feed(&["causal", "draw", "-"], LAWN).stdout.contains(">rain = 0.2</text>"));
    assert!(home.text(&["causal", "draw", "--dot", "lawn.theory"]).starts_with("digraph"));
}

#[test]
fn a_refusal_names_the_lines_and_the_next_step() {
    let home = garden();
    let ran = home.feed(&["causal", "glue", "lawn.theory", "-"], "theory flood\ninterface: wet\nwet = true");
    assert_eq!(ran.status, 1);
    insta::assert_snapshot!(ran.stderr, @r"
    error: `wet` is defined twice: by lawn (lawn.theory:4) and by flood (stdin:3)
    hint: keep one equation or probability for it, or rename one of the two
    ");
}

#[test]
fn each_json_line_gets_one_line_even_if_it_is_bad() {
    let case = |evidence: Value| {
        let model = json!({"inputs": {"a": 0.25}, "equations": {"b": "not a"}});
        json!({"note": 1, "model": model, "query": {"outcome": "b", "evidence": evidence}})
    };
    let (open, impossible) = (case(json!({})), case(json!({"a": true, "b": true})));
    let home = Home::new();
    let ran = home.feed(&["causal", "query", "--json", "-"], &format!("{open}\n{{oops\n\n{impossible}\n"));
    let lines: Vec<Value> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let probabilities: Vec<_> = lines.iter().map(|line| line.get("probability")).collect();
    assert_eq!((ran.status, probabilities), (1, vec![Some(&json!(0.75)), None, Some(&Value::Null)]));
    assert!(ran.stderr.starts_with("error: stdin:2: "), "{}", ran.stderr);
    assert!(home.feed(&["causal", "query", "-"], &format!("{open:#}")).stdout.starts_with("0.75 "));
}
