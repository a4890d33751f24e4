//! What each action does.

mod changes;
mod edits;
mod live;
mod loading;
mod scene;
mod space;
mod touches;

pub(super) use loading::Prepared;
use loop_core::{Command, InstrumentId, RecordState, TakePlan, When, limits};
pub(super) use scene::{Loaded, SceneState, check_distance};
pub(super) use touches::{Playfield, Role};

use super::{Control, Stamp};
use crate::{Action, Error, error::check, link::Message};

type Messages = Vec<Message>;

impl Control {
    /// Carries out an action whole, or refuses it and changes nothing.
    pub(super) fn perform(
        &mut self,
        action: Action,
        when: When,
        stamp: Stamp,
        prepared: Vec<Prepared>,
    ) -> Result<(), Error> {
        let outcome = self.carry_out(action, when, stamp, prepared);
        self.dropped_commands += u64::from(outcome == Err(Error::QueueFull));
        outcome
    }

    fn carry_out(
        &mut self,
        action: Action,
        when: When,
        stamp: Stamp,
        prepared: Vec<Prepared>,
    ) -> Result<(), Error> {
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
            Action::Undo if self.is_take_under_way() => Action::CancelTake,
            action => action,
        };
        let mut messages = std::mem::take(&mut self.messages);
        let player = self.play_live(&action, &mut messages)?;
        if player.is_none()
            && !self.arrange_space(&action, &mut messages)?
            && !self.direct_scene(&action, when, &mut messages)?
            && !self.change(&action, when, &mut messages)?
        {
            self.act(&action, stamp, prepared, &mut messages)?;
        }
        self.send(action, when, stamp, player, messages);
        Ok(())
    }

    /// Like [`perform`](Self::perform), for an action that brings a bank or a soundtrack.
    pub(super) fn perform_loaded(
        &mut self,
        action: Action,
        stamp: Stamp,
        loaded: Loaded,
    ) -> Result<(), Error> {
        let mut messages = std::mem::take(&mut self.messages);
        self.install_loaded(loaded, &mut messages)?;
        self.send(action, When::Now, stamp, None, messages);
        Ok(())
    }

    /// Logs an action and sends its messages. `player` is the instrument of a live note.
    fn send(
        &mut self,
        action: Action,
        when: When,
        stamp: Stamp,
        player: Option<InstrumentId>,
        mut messages: Messages,
    ) {
        let own_offset = player.and_then(|id| self.rack.slot(id).player_offset);
        let offset = own_offset.unwrap_or(self.timing.player_offset);
        let status = self.status.output_buffer();
        let (due, heard) = self.timing.resolve(stamp, player.is_some(), offset, status);
        let log = self.log.as_mut().filter(|_| !messages.is_empty());
        let logged = log.is_some_and(|log| log.push(action, when, status));
        self.outbox.send(messages.drain(..), due, heard, logged);
        self.messages = messages;
    }

    fn act(
        &mut self,
        action: &Action,
        stamp: Stamp,
        prepared: Vec<Prepared>,
        out: &mut Messages,
    ) -> Result<(), Error> {
        use Action::*;
        let seconds = |what, value, min| check(what, value, min, 1.0);
        match action {
            Instrument(..) => self.install(prepared, 0, out)?,
            Open(file) => self.open(file, prepared, out)?,
            Record(plan) => self.record(*plan, out)?,
            Capture => {
                self.outbox.check_room(1)?;
                self.reserved = self.editor.reserve_recordings(1)?;
                out.push(Message::Command(Command::Capture(self.reserved)));
            }
            CancelTake => self.command(Command::CancelTake, out)?,
            CancelSwitch => self.command(Command::CancelSwitch, out)?,
            CancelQueued => self.command(Command::CancelQueued, out)?,

            Latency(latency) => {
                self.timing.latency =
                    latency.map(|it| seconds("the latency", it, 0.0)).transpose()?;
            }
            PlayerOffset(offset) => {
                self.timing.player_offset = seconds("the offset", *offset, -1.0)?
            }
            InstrumentOffset(name, offset) => {
                let offset = offset.map(|it| seconds("the offset", it, -1.0)).transpose()?;
                let id = self.rack.find(name)?;
                self.rack.slot_mut(id).player_offset = offset;
            }
            SteadyLatency(margin) => {
                let margin = margin.map(|it| check("the margin", it, 0.0, 0.1)).transpose()?;
                self.timing.steady_margin = margin;
            }
            Calibrate => self.timing.calibrate(stamp, self.status.output_buffer()),
            edit => self.edit_song(edit, out)?,
        }
        Ok(())
    }

    /// Whether the player is in the middle of a take, which is then the last thing they did.
    /// Undoing past it would let its end discard the undone edit for good.
    pub(super) fn is_take_under_way(&self) -> bool {
        let transport = self.transport();
        let played = self.editor.has_draft() || self.rack.is_any_key_down() || transport.is_free();
        played && matches!(transport.record_state(), RecordState::Recording(_))
    }

    fn command(&mut self, command: Command, out: &mut Messages) -> Result<(), Error> {
        self.outbox.check_room(1)?;
        out.push(Message::Command(command));
        Ok(())
    }

    fn record(&mut self, plan: TakePlan, out: &mut Messages) -> Result<(), Error> {
        self.outbox.check_room(1)?;
        check("the number of takes", plan.takes, 1, limits::RECORDINGS as u32)?;
        let song = self.editor.song();
        plan.overdub.map(|id| song.recording(id)).transpose()?;
        let section = song.section_by_id(self.transport().section());
        if plan.free && section.is_some_and(|section| !section.recordings().is_empty()) {
            return Err(loop_core::Error::SectionNotEmpty.into());
        }
        let first = self.editor.reserve_recordings(plan.takes)?;
        self.reserved = plan.overdub.unwrap_or(first);
        out.push(Message::Command(Command::Record(plan, first)));
        Ok(())
    }
}
