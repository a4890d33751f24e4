//! The [`Looper`] methods that edit sections and switch between them.

use loop_core::{Arrangement, Bars, When};

use super::Looper;
use crate::{Error, action::Action};

impl Looper {
    /// Adds an empty section at the end. A new song has one section, `"main"`.
    pub fn add_section(&self, name: &str, bars: Bars) -> Result<(), Error> {
        self.engine.perform(Action::AddSection(name.into(), bars))
    }

    /// Adds a copy of a section at the end. The copied recordings sound from the same emitters as
    /// their originals.
    pub fn copy_section(&self, from: &str, to: &str) -> Result<(), Error> {
        self.engine.perform(Action::CopySection(from.into(), to.into()))
    }

    /// Renames a section.
    pub fn rename_section(&self, from: &str, to: &str) -> Result<(), Error> {
        self.engine.perform(Action::RenameSection(from.into(), to.into()))
    }

    /// Moves a section to position `index` in the list of sections, counting from 0.
    pub fn move_section(&self, name: &str, index: usize) -> Result<(), Error> {
        self.engine.perform(Action::MoveSection(name.into(), index))
    }

    /// Deletes a section. If that section is playing, the loop switches to the first section.
    pub fn delete_section(&self, name: &str) -> Result<(), Error> {
        self.engine.perform(Action::DeleteSection(name.into()))
    }

    /// Deletes all of a section's recordings.
    pub fn clear_section(&self, name: &str) -> Result<(), Error> {
        self.engine.perform(Action::ClearSection(name.into()))
    }

    /// Sets the number of bars in a section's cycle. Notes past the end of the cycle are kept, but
    /// stay silent until the cycle is long enough again.
    pub fn set_bars(&self, section: &str, bars: Bars) -> Result<(), Error> {
        self.engine.perform(Action::Bars(section.into(), bars))
    }

    /// Doubles a section's cycle and repeats its music, so that a longer part can be recorded over
    /// it.
    pub fn double(&self, section: &str) -> Result<(), Error> {
        self.engine.perform(Action::Double(section.into()))
    }

    /// Switches to a section, replacing any queued switch, and stops following the arrangement.
    ///
    /// The new section starts in its first bar, at the same position within the bar, so the beat is
    /// not interrupted.
    pub fn switch_to(&self, section: &str, when: When) -> Result<(), Error> {
        self.queue(when, Action::Switch(section.into()))
    }

    /// Cancels the queued switch.
    pub fn cancel_switch(&self) -> Result<(), Error> {
        self.engine.perform(Action::CancelSwitch)
    }

    /// Sets the order in which sections play automatically, and follows it from the next cycle.
    ///
    /// For example, `Arrangement::new([("verse", 2), ("chorus", 2)])` plays two cycles of each
    /// section. If the loop is not playing, the arrangement applies from the next start. The loop
    /// stops at the arrangement's end unless `repeat` is set.
    pub fn set_arrangement(&self, arrangement: Arrangement) -> Result<(), Error> {
        self.engine.perform(Action::Arrange(arrangement))
    }

    /// Follows the arrangement again, from its first step.
    pub fn follow_arrangement(&self, when: When) -> Result<(), Error> {
        self.queue(when, Action::FollowArrangement)
    }
}
