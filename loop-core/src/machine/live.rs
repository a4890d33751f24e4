//! The player's notes and pedals.

use super::{
    Machine,
    command::LiveNote,
    recorder::LoopRun,
    sink::{PlayedNote, SinkWriter},
    sounding::{End, SoundingNote},
};
use crate::{
    InstrumentId, NoteId,
    song::{Key, Pan, PlayerNumber, Volume},
    time::{Frames, Moment, Ticks},
};

impl Machine {
    pub(super) fn start_live(&mut self, live: LiveNote, heard: Moment, out: &mut SinkWriter) {
        let LiveNote { id, instrument, key, switch, velocity, sustained, .. } = live;
        let (start, clock) = (out.frame, self.transport.span.clock);
        self.sounding.release_due(|| clock.first_tick_of(Frames(start.0 + 1)) - Ticks(1), out);
        let (recording, group) = Default::default();
        let lag = (start.0 as f64 - heard.frames()) as f32;
        let note =
            PlayedNote { id, instrument, key, switch, velocity, sustained, recording, group, lag };
        let is_remote = note.owner().is_some();
        if !self.gestures.is_empty() {
            self.settle_gestures(&note, self.transport.tick_at(heard), out);
        }
        if self.pedals[usize::from(instrument.0)] && !is_remote {
            self.release_pedalled(instrument, heard, out, |other| other == key);
        }

        let end = if sustained { End::KeyUp } else { End::of_impact(start, &clock) };
        self.sounding.start(
            SoundingNote { note, start, end, origin: None },
            Volume::default(),
            Pan::default(),
            out,
        );

        if is_remote {
            return;
        }
        let starts_take = self.recorder.waits_for_first_note();
        if starts_take {
            self.begin_on_first_note(heard, out);
        }
        let transport = &self.transport;
        let run = LoopRun::at(heard, transport).or(starts_take.then(|| LoopRun::of(transport)));
        self.recorder.start_note(live, transport.tick_at(heard), run, out);
        if starts_take && !self.transport.is_free() {
            self.catch_up(out);
        }
    }

    pub(super) fn release_live(&mut self, id: NoteId, heard: Moment, out: &mut SinkWriter) {
        self.schedule.cancel(Some(id));
        self.arpeggiators.release(id);
        self.end_gestures_of(id, out);
        if PlayerNumber::of_live_note(id).is_some() {
            return self.sounding.release_key(id, out);
        }
        self.flush_gestures_past_takes(heard, out);
        let is_pedalled = |instrument: InstrumentId| self.pedals[usize::from(instrument.0)];
        match self.sounding.find_held(id) {
            Some(entry) if is_pedalled(entry.note.instrument) => entry.end = End::PedalUp,
            Some(_) => self.sounding.release_key(id, out),
            None => {}
        }
        self.recorder.release_key(id, self.transport.tick_at(heard), is_pedalled, out);
    }

    pub(super) fn set_pedal(
        &mut self,
        instrument: InstrumentId,
        down: bool,
        heard: Moment,
        out: &mut SinkWriter,
    ) {
        self.pedals[usize::from(instrument.0)] = down;
        if !down {
            self.release_pedalled(instrument, heard, out, |_| true);
        }
    }

    /// Releases the instrument's notes that only the pedal holds, on the keys that `chosen`
    /// accepts.
    fn release_pedalled(
        &mut self,
        instrument: InstrumentId,
        heard: Moment,
        out: &mut SinkWriter,
        chosen: impl Fn(Key) -> bool,
    ) {
        self.flush_gestures_past_takes(heard, out);
        let is_lifted = |on: InstrumentId, key: Key| on == instrument && chosen(key);
        self.recorder.lift_pedal(self.transport.tick_at(heard), is_lifted, out);
        self.sounding.release(out, |SoundingNote { note, end, .. }| {
            *end == End::PedalUp && is_lifted(note.instrument, note.key)
        });
    }
}
