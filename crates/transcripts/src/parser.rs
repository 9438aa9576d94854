//! A parser takes one record at a time and holds back only what may still change.
//!
//! A cursor stores it, which is why reading a file in pieces cannot differ from reading it whole.

use std::path::Path;

use dyn_clone::DynClone;
use serde::de::DeserializeOwned;

use crate::{Error, Lineage, Sink, SkipReason};

pub type BoxedParser = Box<dyn Parse>;

pub trait Parse: DynClone + Send {
    fn read_line(&mut self, line: &str, sink: &mut Sink) -> Result<(), SkipReason>;

    /// Tells a parser that was recognised by its text where the file is.
    fn locate(&mut self, _path: &Path) {}

    /// Tells `sink` what is now known of the conversation.
    fn describe(&self, _sink: &mut Sink) {}

    /// Gives up the turns that were held back.
    fn finish(&mut self, _sink: &mut Sink) {}

    /// The state for a cursor. A parser that holds unredacted text gives none, and its files are always read whole.
    fn save(&self) -> Option<String>;

    /// The files to read before the one at `path`, whose first line is `header`.
    fn lineage(&mut self, _path: &Path, _header: &str) -> Result<Lineage, Error> {
        Ok(Lineage::default())
    }
}

/// The parser of a format in which each record is a whole conversation.
#[derive(Clone)]
pub struct Stateless(pub fn(&str, &mut Sink) -> Result<(), SkipReason>);

impl Parse for Stateless {
    fn read_line(&mut self, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        self.0(line, sink)
    }

    fn save(&self) -> Option<String> {
        Some(String::new())
    }
}

pub fn boxed(parser: impl Parse + 'static) -> BoxedParser {
    Box::new(parser)
}

/// The parser that saved itself as this JSON.
pub fn restore<P: Parse + DeserializeOwned + 'static>(saved: &str) -> Option<BoxedParser> {
    serde_json::from_str::<P>(saved).ok().map(boxed)
}
