//! Editing sections and moving between them.

use loop_core::{Arrangement, Bars, When};

use super::Looper;
use crate::{Error, action::Action};

impl Looper {
    /// Adds an empty section at the end. A new song has one section, `"main"`.
    pub fn add_section(&self, name: &str, bars: Bars) -> Result<(), Error> {
        self.engine.perform(Action::AddSection(name.into(), bars))
    }

    /// Adds a copy of a section at the end.
    pub fn copy_section(&self, from: &str, to: &str) -> Result<(), Error> {
        self.engine.perform(Action::CopySection(from.into(), to.into()))
    }

    /// Renames a section.
    pub fn rename_section(&self, from: &str, to: &str) -> Result<(), Error> {
        self.engine.perform(Action::RenameSection(from.into(), to.into()))
    }

    /// Moves a section so that `index` others come before it.
    pub fn move_section(&self, name: &str, index: usize) -> Result<(), Error> {
        self.engine.perform(Action::MoveSection(name.into(), index))
    }

    /// Deletes a section. If it is playing, the first section takes over.
    pub fn delete_section(&self, name: &str) -> Result<(), Error> {
        self.engine.perform(Action::DeleteSection(name.into()))
    }

    /// Deletes all of a section's recordings.
    pub fn clear_section(&self, name: &str) -> Result<(), Error> {
        self.engine.perform(Action::ClearSection(name.into()))
    }

    /// Sets the bars in a section's cycle. Notes past its end are kept, and silent until it grows.
    pub fn set_bars(&self, section: &str, bars: Bars) -> Result<(), Error> {
        self.engine.perform(Action::Bars(section.into(), bars))
    }

    /// Doubles a section's cycle and repeats its music, so that a longer part can go over it.
    pub fn double(&self, section: &str) -> Result<(), Error> {
        self.engine.perform(Action::Double(section.into()))
    }

    /// Switches to a section, in place of any queued switch, and leaves the arrangement.
    ///
    /// The section enters in its first bar, at the same place in the bar, so the pulse goes on.
    pub fn switch_to(&self, section: &str, when: When) -> Result<(), Error> {
        self.queue(when, Action::Switch(section.into()))
    }

    /// Forgets the queued switch.
    pub fn cancel_switch(&self) -> Result<(), Error> {
        self.engine.perform(Action::CancelSwitch)
    }

    /// Sets the order in which sections play by themselves, and follows it from the next cycle.
    pub fn set_arrangement(&self, arrangement: Arrangement) -> Result<(), Error> {
        self.engine.perform(Action::Arrange(arrangement))
    }

    /// Goes back to the arrangement, at its first step.
    pub fn follow_arrangement(&self, when: When) -> Result<(), Error> {
        self.queue(when, Action::FollowArrangement)
    }
}
