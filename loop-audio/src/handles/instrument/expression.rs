//! The methods that move notes while they sound.

use loop_core::Expression;

use super::{HeldNote, Instrument};
use crate::{Error, action::Action, control::Stamp, link::HostTime};

impl Instrument {
    /// Moves an expression of all the instrument's live notes. `None` puts it at rest.
    ///
    /// Call this on every frame in which the value changes. The sound glides from value to value,
    /// and a take records the movement as a curve.
    ///
    /// ```
    /// use loop_audio::{Config, Expression, Offline, Preset, When};
    ///
    /// let mut offline = Offline::new(Config::default())?;
    /// let pad = offline.engine().add_instrument(Preset::builtin("pad")?)?;
    /// let take = offline.engine().looper().record(When::Now)?;
    /// let note = pad.press("A4", 0.8)?;
    /// for frame in 0..=72 {
    ///     pad.express(Expression::Pitch, 2.0 * frame as f32 / 72.0)?;
    ///     offline.render(1.0 / 72.0)?;
    /// }
    /// note.release();
    /// offline.render_cycles(1.0)?;
    ///
    /// let song = offline.engine().looper().song();
    /// let curves = song.recording(take)?.curves(pad.id());
    /// assert_eq!(curves.last().unwrap().points.last().unwrap().1, Some(2.0));
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn express(
        &self,
        expression: Expression,
        value: impl Into<Option<f32>>,
    ) -> Result<(), Error> {
        self.engine.perform(Action::Express(self.name.clone(), expression, value.into()))
    }

    /// Works like [`express`](Self::express), for a movement that the player made at `time`.
    pub fn express_at(
        &self,
        expression: Expression,
        value: impl Into<Option<f32>>,
        time: impl Into<HostTime>,
    ) -> Result<(), Error> {
        self.engine.perform_at(Action::Express(self.name.clone(), expression, value.into()), time)
    }

    /// Bends all the instrument's live notes by this many semitones.
    pub fn bend(&self, semitones: f32) -> Result<(), Error> {
        self.express(Expression::Pitch, semitones)
    }

    /// Returns the value that the player last gave an expression, or `None` if it is at rest.
    pub fn expression(&self, expression: Expression) -> Result<Option<f32>, Error> {
        Ok(self.engine.lock().instruments.find(&self.name)?.expression(expression))
    }
}

impl HeldNote {
    /// Moves the pitch, the pressure, the brightness or the gain of this note alone. `None` puts it
    /// at rest. A value that is given straight after the press is the one that the note starts
    /// with.
    pub fn express(
        &self,
        expression: Expression,
        value: impl Into<Option<f32>>,
    ) -> Result<(), Error> {
        self.engine.control().express_press(self.id, (expression, value.into()), Stamp::Now)
    }

    /// Works like [`express`](Self::express), for a movement that the player made at `time`.
    pub fn express_at(
        &self,
        expression: Expression,
        value: impl Into<Option<f32>>,
        time: impl Into<HostTime>,
    ) -> Result<(), Error> {
        self.engine.control().express_press(
            self.id,
            (expression, value.into()),
            Stamp::At(time.into()),
        )
    }

    /// Returns the value that one of the note's own expressions was last given.
    pub fn expression(&self, expression: Expression) -> Option<f32> {
        *self.engine.lock().instruments.keys.value_mut(self.id, expression)?
    }
}
