use loop_core::When;
use note_library::{Place, Problem};

use super::Script;
use crate::{Error, action::Action, error::check};

/// One action of a script. Times are seconds from the start.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// When it is performed.
    pub at: f64,
    /// What is performed.
    pub action: Action,
    /// The boundary that it then waits for.
    pub when: When,
    /// What the player was hearing. The default is `at`, less the latency and the player's offset.
    pub heard: Option<f64>,
    /// How far the engine had got when the game made the call, if not to `at`. Logs need this to
    /// replay a call that raced with the end of a take.
    pub sent: Option<f64>,
    /// Where it stands in its file, for errors.
    pub place: Option<Place>,
}

impl Step {
    /// An action that takes effect at `at` seconds.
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

    pub(crate) fn blame(&self, error: Error) -> Error {
        self.place.clone().map_or(error.clone(), |place| Problem::at(place, error).into())
    }
}
