use std::{fmt, sync::Arc};

use crate::Problem;

/// A report that a sound in a bank does not play its first source.
#[derive(Clone, Debug, PartialEq)]
pub struct Fallback {
    /// The name of the sound's cue or scheme.
    pub name: Arc<str>,
    /// The sound that plays instead.
    pub outcome: Outcome,
    /// A message that gives the sound's place in the file, why each source was skipped, and what
    /// plays.
    pub problem: Problem,
}

/// The sound that plays when the first source cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A later source, or the remaining variations or layers.
    Replaced,
    /// The beep.
    Beep,
    /// Nothing.
    Silent,
}

impl fmt::Display for Fallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problem.fmt(f)
    }
}
