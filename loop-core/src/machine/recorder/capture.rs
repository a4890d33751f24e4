//! Capture, which makes a take from notes and sound that were played while nothing was recording.

use super::{
    Recorder,
    notes::TrackedNote,
    take::{Take, early_margin},
};
use crate::{
    RecordingId,
    machine::{
        sink::SinkWriter,
        transport::{Transport, TransportState},
    },
    song::{InstrumentSet, Timing},
    time::{LoopTime, Ticks},
};

impl Recorder {
    /// Makes a take from the unrecorded notes in one cycle's length, ending with the last such
    /// note, and from the input's last phrase.
    ///
    /// Returns the tick of the take's downbeat, or `None` if there is nothing. Notes that were
    /// played over the loop keep their positions in it. If the loop was not playing, the first note
    /// becomes the downbeat.
    pub fn capture(
        &mut self,
        recording: RecordingId,
        transport: &Transport,
        out: &mut SinkWriter,
    ) -> Option<Ticks> {
        let length = transport.span.cycle.length();
        let mut sound = self.phrase.take().filter(|it| it.is_remembered(transport));
        let mut notes = self.last_notes(transport);
        // If the notes and the sound were not played together, only the more recent is captured. But
        // notes over a running loop are always kept, since the later sound may be a stray noise.
        if let (Some((last, _)), Some(phrase)) = (&notes, &sound) {
            let is_near = (last.start - phrase.ticks.end).0.abs() < length.0;
            let is_same_run = run_of(last) == phrase.run.map(|run| run.began);
            match is_same_run && (is_near || last.run.is_some() && last.start < phrase.ticks.end) {
                true => {}
                false if last.start < phrase.ticks.end => notes = None,
                false => sound = None,
            }
        }
        let belongs = |played: &TrackedNote| notes.as_ref().is_some_and(|(_, it)| it(played));
        let first_note = self.unrecorded().filter(|it| belongs(it)).map(|it| it.start).min();
        let (window, run) = match first_note.zip(notes.as_ref()) {
            Some((start, (last, _))) => (start..last.start + Ticks(1), last.run),
            None => sound.as_ref().map(|it| (it.ticks.clone(), it.run))?,
        };
        let start = window.start;
        let downbeat = run.map_or(start, |run| run.downbeat);

        let mut take = Take::new(self.next_take, recording, Timing::default(), start, transport);
        (take.window, take.ended) = (window, Some(out.frame));
        (take.phase, take.early_margin) = ((start - downbeat).wrapped(length), Ticks::ZERO);
        take.input_lag = sound.as_ref().map(|it| it.lag);
        // The window ends when the last note starts. Curves are recorded for a whole cycle, or until
        // the last note ends if that is later.
        let captured = self.unrecorded().filter(|it| belongs(it));
        let lengths = captured.map(|it| it.end.unwrap_or(transport.cursor) - start);
        take.least_curve_length = lengths.fold(length, Ticks::max);
        let in_present_pass = match transport.state() {
            TransportState::Playing => run.map(|run| run.began) == Some(transport.unbroken_since),
            // The loop is about to start as a continuation of these notes.
            TransportState::Stopped => true,
            TransportState::Paused => false,
        };
        if !in_present_pass {
            take.began = LoopTime::NEVER;
        }
        let index = self.push_take(take, transport);
        if let Some(sound) = sound {
            sound.stints(downbeat, length).for_each(|stint| self.add_stint(index, stint));
            self.commit_if_overdue(index, out);
        }
        self.add_earlier_notes_if(index, out, |_, played| belongs(played));
        // The remaining notes are earlier attempts at the phrase. A second capture must not take
        // them.
        self.tracked_notes_mut().for_each(TrackedNote::mark_skipped);
        Some(downbeat)
    }

    /// Returns the instruments of the notes that [`capture`](Self::capture) would keep now.
    pub fn capturable_instruments(&self, transport: &Transport) -> InstrumentSet {
        let Some((_, belongs)) = self.last_notes(transport) else {
            return InstrumentSet::default();
        };
        self.unrecorded().filter(|played| belongs(played)).map(|it| it.live.instrument).collect()
    }

    pub fn forget_notes(&mut self, instruments: InstrumentSet) {
        self.forget_pieces(instruments);
        self.tracked_notes_mut()
            .filter(|it| instruments.contains(it.live.instrument))
            .for_each(TrackedNote::mark_skipped);
    }

    /// Returns the last unrecorded note, and a predicate that accepts the notes in the cycle that
    /// ends with it.
    fn last_notes(
        &self,
        transport: &Transport,
    ) -> Option<(TrackedNote, impl Fn(&TrackedNote) -> bool + use<>)> {
        let last = *self.unrecorded().max_by_key(|played| played.start)?;
        let length = transport.span.cycle.length();
        // The margin leaves out the same note as it was played one pass earlier.
        let earliest = last.start - length + early_margin(transport.tempo(), length);
        Some((last, move |it: &TrackedNote| it.start >= earliest && run_of(it) == run_of(&last)))
    }
}

fn run_of(played: &TrackedNote) -> Option<Ticks> {
    played.run.map(|run| run.began)
}
