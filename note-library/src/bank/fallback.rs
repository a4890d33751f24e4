use std::{fmt, sync::Arc};

use crate::Problem;

/// A sound of a bank that does not play its first source.
#[derive(Clone, Debug, PartialEq)]
pub struct Fallback {
    /// The name of its cue or scheme.
    pub name: Arc<str>,
    /// What plays in its place.
    pub outcome: Outcome,
    /// Where it is written, why each source was passed over, and what plays.
    pub problem: Problem,
}

/// What plays in place of a sound's first source.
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
