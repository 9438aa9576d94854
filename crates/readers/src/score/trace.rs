use serde::Serialize;

use super::{Feature, Question, Subject, Wording};

/// One thing that a [`super::Scorer`] was asked.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Sample {
    Bag { wording: Wording, subject: Subject, words: Vec<u32>, signs: Vec<u32> },
    Features { question: Question, subject: Subject, features: Vec<Feature> },
}
