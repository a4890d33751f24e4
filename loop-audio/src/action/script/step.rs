use loop_core::When;
use note_library::{Place, Problem};

use super::Script;
use crate::{Error, action::Action, error::check};

/// One action of a script. Times are seconds from the start.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The time at which the action is performed.
    pub at: f64,
    /// The action to perform.
    pub action: Action,
    /// The beat, bar or cycle that the action waits for after `at`.
    pub when: When,
    /// The time in the output that the player was hearing when they acted. The default is `at`
    /// minus the latency and the player's offset.
    pub heard: Option<f64>,
    /// How far the engine had rendered when the game made the call, if that is before `at`. A log
    /// needs this to replay a call that raced with the end of a take.
    pub sent: Option<f64>,
    /// The step's position in its file, for error messages.
    pub place: Option<Place>,
}

impl Step {
    /// Returns a step whose action takes effect at `at` seconds.
    pub fn new(at: f64, action: Action) -> Self {
        Self { at, action, when: When::Now, heard: None, sent: None, place: None }
    }

    pub(crate) fn check_time(seconds: f64) -> Result<f64, Error> {
        check("a time in seconds", seconds, 0.0, Script::MAX_SECONDS)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Self::check_time(self.at)?;
        let max = Script::MAX_SECONDS;
        self.heard.map(|heard| check("`heard`", heard, -max, max)).transpose()?;
        self.sent.map(|sent| check("`sent`", sent, 0.0, self.at)).transpose()?;
        Ok(())
    }

    pub(crate) fn locate_error(&self, error: Error) -> Error {
        self.place.clone().map_or(error.clone(), |place| Problem::at(place, error).into())
    }
}
