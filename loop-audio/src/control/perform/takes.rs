//! Arming for takes, and capturing.

use loop_core::{Command, TakePlan, limits};

use super::{Control, Messages};
use crate::{Error, error::check, link::Message};

impl Control {
    pub(super) fn record(&mut self, plan: TakePlan, out: &mut Messages) -> Result<(), Error> {
        self.outbox.check_room(1)?;
        check("the number of takes", plan.takes, 1, limits::RECORDINGS as u32)?;
        let (playing, song) = (self.transport().section(), self.editor.song());
        plan.overdub.map(|id| song.recording(id)).transpose()?;
        let section = song.section_by_id(playing);
        if plan.free && section.is_some_and(|section| !section.recordings().is_empty()) {
            return Err(loop_core::Error::SectionNotEmpty.into());
        }
        let first = self.editor.reserve_recordings(plan.takes)?;
        self.reserved = plan.overdub.unwrap_or(first);
        out.push(Message::Command(Command::Record(plan, first)));
        Ok(())
    }

    pub(super) fn capture(&mut self, out: &mut Messages) -> Result<(), Error> {
        self.outbox.check_room(1)?;
        self.reserved = self.editor.reserve_recordings(1)?;
        out.push(Message::Command(Command::Capture(self.reserved)));
        Ok(())
    }
}
