//! Finds every fault in a draft's shape, where a parser stops at the first.

use owed_protocols::plan::{Draft, Place, Refusal};
use serde_path_to_error::Segment;
use toml::{Table, Value};

/// Each try reads the whole draft again.
const TRIES_MAX: usize = 200;

/// The faults, and the draft with each faulty value left out or stood in for, so that the rest can still be checked.
pub(super) fn read_past_faults(mut value: Value) -> (Option<Draft>, Vec<Refusal>) {
    let (mut faults, mut tried) = (Vec::<Refusal>::new(), Vec::<Place>::new());
    for _ in 0..TRIES_MAX {
        let error = match serde_path_to_error::deserialize(value.clone()) {
            Ok(draft) => return (Some(draft), faults),
            Err(error) => error,
        };
        let message = error.inner().message().to_owned();
        let missing = message.strip_prefix("missing field `").map(|name| name.trim_end_matches('`').to_owned());
        let steps = error.path().iter().map(|step| match step {
            Segment::Seq { index } => index.to_string(),
            other => other.to_string(),
        });
        let place = Place(steps.chain(missing).collect());
        if !faults.iter().any(|fault| place.0.starts_with(&fault.place.0)) {
            faults.push(Refusal { place: place.clone(), message });
        }
        if mend(&mut value, &place, tried.iter().filter(|earlier| **earlier == place).count()).is_none() {
            break;
        }
        tried.push(place);
    }
    (None, faults)
}

/// Removes the value, or on later tries puts one of each type in its place.
fn mend(root: &mut Value, place: &Place, earlier_tries: usize) -> Option<()> {
    // This word also serves as an authority's kind.
    let stand_ins = [None, Some("other".into()), Some(Value::Array(Vec::new())), Some(Value::Table(Table::new()))];
    let stand_in = stand_ins.into_iter().nth(earlier_tries)?;
    let (last, steps) = place.0.split_last()?;
    let parent = steps.iter().try_fold(root, |value, step| match value {
        Value::Array(values) => values.get_mut(step.parse::<usize>().ok()?),
        other => other.get_mut(step),
    })?;
    match (parent, stand_in) {
        (Value::Table(table), None) => drop(table.remove(last)),
        (Value::Table(table), Some(stand_in)) => drop(table.insert(last.clone(), stand_in)),
        (Value::Array(values), Some(stand_in)) => *values.get_mut(last.parse::<usize>().ok()?)? = stand_in,
        // To remove an element would renumber those after it.
        _ => {}
    }
    Some(())
}
