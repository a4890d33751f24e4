//! What each action does.

mod buses;
mod changes;
mod edits;
mod history;
mod instruments;
mod live;
mod loading;
mod scene;
mod songs;
mod space;
mod takes;
mod touches;

pub(super) use edits::retime;
use loop_core::{Command, TakePlan, When};
pub(super) use scene::{SceneState, check_distance};
pub(super) use songs::LeftSongs;
pub(super) use touches::{Playfield, Role};

use super::{Control, Stamp, loaded::Loaded};
use crate::{Action, Error, error::check, link::Message};

type Messages = Vec<Message>;

impl Control {
    /// Carries out an action whole, or refuses it and changes nothing.
    pub(super) fn perform(
        &mut self,
        action: Action,
        when: When,
        stamp: Stamp,
    ) -> Result<(), Error> {
        self.carry_out(action, when, stamp).inspect_err(|error| self.count_refusal(error))
    }

    /// Like [`perform`](Self::perform), for an action whose slow part has been done.
    pub(super) fn perform_loaded(
        &mut self,
        action: Action,
        stamp: Stamp,
        loaded: Loaded,
    ) -> Result<(), Error> {
        let mut messages = std::mem::take(&mut self.messages);
        self.install(&action, loaded, &mut messages)
            .inspect_err(|error| self.count_refusal(error))?;
        self.send(action, When::Now, stamp, messages);
        Ok(())
    }

    fn count_refusal(&mut self, error: &Error) {
        self.dropped_commands += u64::from(*error == Error::QueueFull);
    }

    fn carry_out(&mut self, action: Action, when: When, stamp: Stamp) -> Result<(), Error> {
        // Sticks are logged as the notes and actions that they give.
        if self.touch(&action, stamp)? {
            return Ok(());
        }
        let action = match action {
            Action::Tap if when == When::Now => {
                let beat = self.editor.song().meter().beat().quarters();
                let tempo = self.timing.tap(stamp, beat, self.status.output_buffer());
                let Some(tempo) = tempo else { return Ok(()) };
                Action::Tempo(tempo)
            }
            Action::Record(plan) if when != When::Now => Action::Record(TakePlan { when, ..plan }),
            action => action,
        };
        let mut messages = std::mem::take(&mut self.messages);
        if !self.play_live(&action, &mut messages)?
            && !self.arrange_space(&action, &mut messages)?
            && !self.direct_scene(&action, when, &mut messages)?
            && !self.mix(&action, &mut messages)?
            && !self.change(&action, when, &mut messages)?
        {
            self.act(&action, stamp, &mut messages)?;
        }
        self.send(action, when, stamp, messages);
        Ok(())
    }

    /// Logs an action and sends its messages.
    pub(super) fn send(
        &mut self,
        action: Action,
        when: When,
        stamp: Stamp,
        mut messages: Messages,
    ) {
        let player = action.live_instrument();
        let own_offset = player.and_then(|name| self.rack.find(name).ok()?.player_offset);
        let offset = own_offset.unwrap_or(self.timing.player_offset);
        let status = self.status.output_buffer();
        let (due, heard) = self.timing.resolve(stamp, player.is_some(), offset, status);
        let log = self.log.as_mut();
        let logged = log.is_some_and(|log| log.push(action, when, !messages.is_empty(), status));
        self.outbox.send(messages.drain(..), due, heard, logged);
        self.messages = messages;
    }

    /// Handles all other actions.
    fn act(&mut self, action: &Action, stamp: Stamp, out: &mut Messages) -> Result<(), Error> {
        use Action::*;
        let seconds = |what, value, min| check(what, value, min, 1.0);
        match action {
            Record(plan) => self.record(*plan, out)?,
            Capture => self.capture(out)?,
            CancelTake => self.command(Command::CancelTake, out)?,
            CancelSwitch => self.command(Command::CancelSwitch, out)?,
            CancelQueued => self.command(Command::CancelQueued, out)?,
            MarkSaved => self.editor.mark_saved(),
            Undo => self.undo(out)?,
            Redo => self.redo(out)?,
            RemoveInstrument(name) => self.remove_instrument(name, out)?,
            Poses(_) => return Err(Error::PackedPoses),

            Latency(latency) => {
                self.timing.latency =
                    latency.map(|it| seconds("the latency", it, 0.0)).transpose()?;
            }
            PlayerOffset(offset) => {
                self.timing.player_offset = seconds("the offset", *offset, -1.0)?
            }
            InstrumentOffset(name, offset) => {
                let offset = offset.map(|it| seconds("the offset", it, -1.0)).transpose()?;
                self.rack.find_mut(name)?.player_offset = offset;
            }
            SteadyLatency(margin) => {
                let margin = margin.map(|it| check("the margin", it, 0.0, 0.1)).transpose()?;
                self.timing.steady_margin = margin;
            }
            Calibrate => self.timing.calibrate(stamp, self.status.output_buffer()),
            edit => self.edit_song(edit, None, out)?,
        }
        Ok(())
    }

    fn command(&mut self, command: Command, out: &mut Messages) -> Result<(), Error> {
        self.outbox.check_room(1)?;
        out.push(Message::Command(command));
        Ok(())
    }
}
