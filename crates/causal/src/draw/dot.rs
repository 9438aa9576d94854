use super::{colour, printable};
use crate::Model;

impl Model {
    /// The model in Graphviz's language, with a cluster for each theory.
    pub fn dot(&self) -> String {
        let mut owned = vec![String::new(); self.theories.len()];
        let mut dot = "digraph model {\n  rankdir=LR;\n  fontname=\"sans-serif\";\n".to_owned();
        dot += "  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\"];\n";
        for (number, variable) in self.variables.iter().enumerate() {
            let (label, colour) = (quoted(&variable.label()), colour(variable.owner()));
            let node = format!("  v{number} [label={label}, fillcolor=\"{colour}\"];\n");
            match variable.owner() {
                Some(owner) => owned[owner] += &format!("  {node}"),
                None => dot += &node,
            }
        }
        for (number, nodes) in owned.iter().enumerate().filter(|(_, nodes)| !nodes.is_empty()) {
            let label = quoted(&self.theories[number]);
            dot +=
                &format!("  subgraph cluster_{number} {{\n    label={label};\n    color=\"#bbbbbb\";\n{nodes}  }}\n");
        }
        dot.extend(self.arrows().into_iter().map(|(cause, effect)| format!("  v{cause} -> v{effect};\n")));
        dot + "}\n"
    }
}

/// Graphviz reads backslash escapes and HTML entities in a label.
fn quoted(text: &str) -> String {
    let text: String = text.chars().map(printable).collect();
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
