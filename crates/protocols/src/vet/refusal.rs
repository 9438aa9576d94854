use std::fmt::Display;

/// The most characters in one text of a judgment. A busy person has to read it.
const FIELD_CHARS_MAX: usize = 500;

/// Why a judgment was not taken: where in it, and how to repair it. The run is unchanged.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {problem}")]
pub struct Refusal {
    pub field: String,
    pub problem: String,
}

pub(super) type Checked<T = ()> = Result<T, Refusal>;

impl Refusal {
    pub(super) fn new(field: &str, problem: impl Display) -> Self {
        Self { field: field.to_owned(), problem: problem.to_string() }
    }

    #[must_use]
    pub(super) fn within(self, outer: &str) -> Self {
        Self { field: format!("{outer}.{}", self.field), ..self }
    }
}

pub(super) fn require(holds: bool, field: &str, problem: impl Display) -> Checked {
    if holds { Ok(()) } else { Err(Refusal::new(field, problem)) }
}

pub(super) fn filled(field: &str, text: &str) -> Checked {
    require(!text.trim().is_empty(), field, "it is blank; say it in a few words")?;
    let too_long = format_args!("it is over {FIELD_CHARS_MAX} characters; shorten it");
    require(text.chars().count() <= FIELD_CHARS_MAX, field, too_long)
}

/// Checks each entry of a list, naming the one that fails.
pub(super) fn each<T>(field: &str, list: &[T], mut check: impl FnMut(&T) -> Checked) -> Checked {
    let mut entries = list.iter().enumerate();
    entries.try_for_each(|(index, entry)| check(entry).map_err(|refusal| refusal.within(&format!("{field}[{index}]"))))
}
