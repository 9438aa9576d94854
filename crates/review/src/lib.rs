//! Has the person's own model read again: whole conversations (docs/review.md) or single turns (docs/models.md).

mod answer;
mod candidates;
mod case;
mod check;
mod conversations;
mod dialogue;
mod quotes;
mod reviewer;
mod schedule;
mod settings;
mod turns;

pub use case::Case;
pub use conversations::{
    Preview, ReviewProgress, UpToDate, announce_review, preview_review, review, review_at_rest, was_removed_by_review,
};
pub use reviewer::{Report, Reviewed, Reviewer, open_model};
pub use schedule::FailedReview;
pub use settings::ReviewSettings;
pub use turns::{CaughtUp, Misread, ModelReport, ReaderSettings, read_with_model};
