//! Actions that can wait for a beat, a bar or a cycle.

use loop_core::{Change, MixChange, TransportState, Tweak, When, limits};

use super::{Control, Messages};
use crate::{Action, Error, control::outbox::change, error::check, link::Message};

impl Action {
    /// Whether it can wait for a beat, a bar or a cycle.
    pub(in crate::control) fn can_wait(&self) -> bool {
        use Action::*;
        matches!(self, Play | Pause | Stop | Seek(_) | Tempo(_) | Metronome(_))
            || matches!(self, Record(_) | FinishTake | Switch(_) | FollowArrangement)
            || matches!(self, Mute(..) | Solo(..) | Volume(..) | Pan(..) | Transpose(..))
            || matches!(self, Cue(..) | CueAt(..) | CueFrom(..))
    }
}

impl Control {
    /// Handles what the machine can do by itself on a boundary, and says whether this was such.
    pub(super) fn change(
        &mut self,
        action: &Action,
        when: When,
        out: &mut Messages,
    ) -> Result<bool, Error> {
        let song = self.editor.song();
        let mix = |id, mix| song.recording(id).map(|_| Change::Tweak(Tweak::Mix(id, mix)));
        let wanted = match *action {
            Action::Play => Change::Play,
            Action::Pause => Change::Pause,
            Action::Stop => Change::Stop,
            Action::StopAfter(cycles) => {
                Change::StopAfter(check("the number of cycles", cycles, 1, u32::MAX)?)
            }
            Action::Seek(t) => Change::Seek(t),
            Action::Metronome(on) => Change::Metronome(on),
            Action::FinishTake => Change::FinishTake,
            Action::Switch(ref name) => Change::Switch(song.section(name)?.id()),
            Action::FollowArrangement => Change::Arrange,
            Action::Tempo(tempo) => Change::Tweak(Tweak::Tempo(tempo)),
            Action::Mute(id, on) => mix(id, MixChange::Muted(on))?,
            Action::Solo(id, on) => mix(id, MixChange::Solo(on))?,
            Action::Volume(id, volume) => mix(id, MixChange::Volume(volume))?,
            Action::Pan(id, pan) => mix(id, MixChange::Pan(pan))?,
            Action::Transpose(id, by) => mix(id, MixChange::Transpose(by))?,
            _ => return Ok(false),
        };
        // A stopped loop would make the edit at once. Making it here keeps it in order with undo.
        let is_due = matches!(wanted, Change::Tweak(_))
            && when != When::Now
            && self.transport().state() == TransportState::Stopped;
        let when = if is_due { When::Now } else { when };
        match (when, wanted) {
            (When::Now, Change::Stop | Change::Pause) => {
                out.extend(self.outbox.needs_halt(wanted).then(|| change(when, wanted)));
            }
            (When::Now, Change::Tweak(tweak)) => {
                self.outbox.check_room(1)?;
                self.expect_ending_takes();
                // A log keeps this frame, so its replay has the same steps of undo.
                let transport = &self.status().transport;
                let seconds = transport.now().0 as f64 / f64::from(transport.rate());
                self.editor.tweak(tweak, seconds);
                out.extend(self.editor.take_snapshot().map(Message::Snapshot));
            }
            _ => {
                self.outbox.check_room(1)?;
                if when != When::Now && !self.transport().has_room_for(wanted) {
                    let limit = limits::QUEUED_CHANGES;
                    return Err(Error::TooMany { what: "queued actions", limit });
                }
                out.push(change(when, wanted));
            }
        }
        Ok(true)
    }
}
