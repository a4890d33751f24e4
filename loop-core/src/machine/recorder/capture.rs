//! Capture, which makes a take from notes that were played while nothing was recording.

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
    /// note.
    ///
    /// Returns the tick of the take's downbeat, or `None` if there are no notes. Notes that were
    /// played over the loop keep their positions in it. If the loop was not playing, the first note
    /// becomes the downbeat.
    pub fn capture(
        &mut self,
        recording: RecordingId,
        transport: &Transport,
        out: &mut SinkWriter,
    ) -> Option<Ticks> {
        let (last, belongs) = self.last_phrase(transport)?;
        let length = transport.span.cycle.length();
        let start = self.unrecorded().filter(|it| belongs(it)).map(|played| played.start).min()?;
        let downbeat = last.run.map_or(start, |run| run.downbeat);

        let mut take = Take::new(self.next_take, recording, Timing::default(), start, transport);
        take.window.end = last.start + Ticks(1);
        (take.phase, take.early_margin) = ((start - downbeat).wrapped(length), Ticks::ZERO);
        take.ended = Some(out.frame);
        // The window ends with the last note's start, but the curves fill the cycle and the notes.
        let notes = self.unrecorded().filter(|it| belongs(it));
        let lengths = notes.map(|it| it.end.unwrap_or(transport.cursor) - start);
        take.least_curve_length = lengths.fold(length, Ticks::max);
        let in_present_pass = match transport.state() {
            TransportState::Playing => run_of(&last) == Some(transport.unbroken_since),
            // The loop is about to start as a continuation of these notes.
            TransportState::Stopped => true,
            TransportState::Paused => false,
        };
        if !in_present_pass {
            take.began = LoopTime::NEVER;
        }
        let index = self.push_take(take, transport);
        self.add_earlier_notes_if(index, out, |_, played| belongs(played));
        // The remaining notes are earlier attempts at the phrase. A second capture must not take
        // them.
        self.tracked_notes_mut().for_each(TrackedNote::mark_skipped);
        Some(downbeat)
    }

    /// Returns the instruments of the notes that [`capture`](Self::capture) would keep now.
    pub fn capturable_instruments(&self, transport: &Transport) -> InstrumentSet {
        let Some((_, belongs)) = self.last_phrase(transport) else {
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
    fn last_phrase(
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
