use owed_causal::Error;

use crate::{REMINDERS, glue};

#[test]
fn each_variable_has_a_box_in_its_owners_colour() {
    let svg = glue(REMINDERS).unwrap().svg().unwrap();
    let fill = |name: &str| {
        let line = svg.lines().find(|line| line.ends_with(&format!(">{name}</text></g>"))).unwrap();
        line.split("fill=\"").nth(1).unwrap()[..7].to_owned()
    };
    assert_eq!(fill("asked"), "#ffffff");
    assert_eq!(fill("stranded"), fill("unanswered"));
    assert_ne!(fill("stranded"), fill("nudged"));
    assert_eq!(svg.matches("marker-end").count(), 8);
    assert_eq!(svg, glue(REMINDERS).unwrap().svg().unwrap());
}

#[test]
fn names_stay_text() {
    let model = glue("theory </title><b>\ninputs: <i>&amp;\n\"];x\\N\u{1b} = <i>&amp;").unwrap();
    let (svg, dot) = (model.svg().unwrap(), model.dot());
    assert!(svg.contains(">&lt;i&gt;&amp;amp;<") && !svg.contains("<b>") && !svg.contains('\u{1b}'), "{svg}");
    assert!(dot.contains("[label=\"\\\"];x\\\\N\u{fffd}\"") && dot.contains("\"<i>&amp;amp;\""), "{dot}");
}

#[test]
fn a_model_too_large_for_a_picture_still_has_dot() {
    let model = glue(&(0..201).map(|number| format!("x{number} = true\n")).collect::<String>()).unwrap();
    assert!(matches!(model.svg(), Err(Error::TooLargeToDraw { count: 201, .. })));
    assert!(model.dot().contains("v200 [label=\"x200\""));
}
