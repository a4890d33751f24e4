//! Notes and releases that wait for their time.

use loop_core::{Command, Due, Moment, NoteCommand, Ticks, When, limits};

use super::{Control, timing::Stamp};
use crate::{
    Error,
    action::{Action, NoteTime, Step},
    link::Message,
};

impl Control {
    /// Performs a note's action, and turns the commands that it has pushed into scheduled ones.
    pub(super) fn schedule(
        &mut self,
        time: NoteTime,
        action: &Action,
        stamp: Stamp,
    ) -> Result<(), Error> {
        let due = match time {
            NoteTime::NextBeat => Due::Next(When::NextBeat),
            NoteTime::NextBar => Due::Next(When::NextBar),
            NoteTime::NextCycle => Due::Next(When::NextCycle),
            NoteTime::Beat(beat) => Due::Beat(Ticks::checked("a beat", beat)?),
            NoteTime::Second(second) => {
                let frame = self.status().span.frame_at(Step::check_time(second)?);
                Due::Frame(Moment::from_frames(frame).nearest_frame())
            }
        };
        let is_start = match action {
            Action::Strike(..) | Action::Hold(..) | Action::Press(..) => true,
            Action::Release(..) | Action::ReleaseNth(..) => false,
            _ => return Err(Error::NotSchedulable),
        };
        if is_start {
            self.check_room_in_schedule()?;
        }
        self.instruments.keys.is_scheduling = is_start;
        let outcome = self.dispatch(action, None, When::Now, stamp);
        self.instruments.keys.is_scheduling = false;
        for message in self.link.batch_mut() {
            let command = match *message {
                Message::Command(Command::Start(note)) => NoteCommand::Start(note, None),
                Message::Command(Command::Release(id)) => NoteCommand::Release(id),
                Message::Command(Command::Schedule(_, command)) => command,
                _ => continue,
            };
            *message = Message::Command(Command::Schedule(due, command));
        }
        outcome
    }

    /// Refuses a note if half the schedule is in use. The other half is kept for releases.
    pub(super) fn check_room_in_schedule(&self) -> Result<(), Error> {
        let limit = limits::SCHEDULED_NOTES / 2;
        match self.link.replica.scheduled_notes() < limit {
            true => Ok(()),
            false => Err(Error::TooMany { what: "scheduled notes", limit }),
        }
    }
}
