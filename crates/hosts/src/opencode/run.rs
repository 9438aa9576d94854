//! OpenCode as the agent of a run. It allows most tools unless told otherwise, and of its rules the last match wins.

use owed_ledger::shell_word;
use owed_protocols::plan::{AgentRun, Authority, Power};
use serde_json::Value;

use crate::headless::model_option;

/// Its rule for the web has no form for one domain, so no `fetch` line opens it.
pub(super) fn command(run: &AgentRun) -> String {
    let (edit, bash) = (rules(run, Power::Edit), rules(run, Power::Run));
    // Where it would have asked, it ends its turn. After a denial, it goes on.
    let closed = r#""external_directory":"deny","webfetch":"deny","websearch":"deny""#;
    let permission = format!(r#"{{"edit":{edit},"bash":{bash},{closed}}}"#);
    format!("OPENCODE_PERMISSION={} opencode run{}", shell_word(&permission), model_option(run))
}

/// The object is written out here, since the order of its keys matters.
fn rules(run: &AgentRun, power: Power) -> String {
    let mut rules = vec![r#""*":"deny""#.to_owned()];
    for (lines, action) in [(&run.granted, "allow"), (&run.withheld, "deny")] {
        let patterns = lines.iter().filter(|line| line.kind == power).flat_map(patterns);
        rules.extend(patterns.map(|pattern| format!(r#"{}:"{action}""#, Value::from(pattern))));
    }
    format!("{{{}}}", rules.join(","))
}

/// Its `*` also matches a slash, and a command's closing ` *` may match nothing.
fn patterns(Authority { kind, target, .. }: &Authority) -> Vec<String> {
    if *kind == Power::Run {
        return vec![format!("{target} *")];
    }
    match target.trim_start_matches("./").trim_end_matches('/').replace("**/", "*") {
        path if matches!(path.as_str(), "" | ".") => vec!["**".to_owned()],
        path if path.ends_with('*') => vec![path],
        path => vec![format!("{path}/*"), path],
    }
}
