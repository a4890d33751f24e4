//! Replays the curves of recordings.
//!
//! The machine keeps no place in a curve. At regular frames it looks up each curve's value at the
//! cursor, and signals those that have changed. So a seek, an edit and an undo need no handling.

use super::{
    Machine,
    command::Subject,
    lane_values::{Strongest, keep_stronger},
    recorder::Recorder,
    sink::{Signal, SinkWriter},
    song_copy::SongCopy,
};
use crate::{
    RecordingId,
    song::{Claim, Expression, Scope, Section, Segment, Timing},
    time::Ticks,
};

/// The frames from one look at the curves and the glides to the next.
pub(super) const CONTROL_FRAMES: u64 = 64;

impl Machine {
    /// Returns whether any curve may need to be replayed.
    pub(super) fn has_curves(&self) -> bool {
        self.song_copy.has_curves()
            || self.recorder.has_segments()
            || !self.lane_values.is_empty()
            || !self.gestures.is_empty() && self.recorder.overdub().is_some()
    }

    /// Signals the changes in the curves that move whole lanes.
    pub(super) fn signal_instrument_curves(&mut self, out: &mut SinkWriter) {
        let Some(section) = self.song_copy.section(self.transport.section()) else { return };
        let (values, transport) = (&mut self.lane_values, &self.transport);
        // Stopping resets the section's time, so its start is kept for the notes that still sound.
        if transport.is_looping() {
            self.section_start = transport.downbeat - transport.section_time;
        }
        let now = transport.cursor;
        let position_in = |timing: &Timing| {
            let start = timing.own_length.map_or(transport.downbeat, |_| self.section_start);
            (now - start).wrapped(timing.length())
        };
        for recording in section.recordings.iter().filter(|it| !it.all_curves().is_empty()) {
            let (at, length) = (position_in(recording.timing()), recording.length());
            for segment in recording.all_curves().nearest_in_lanes(at, length) {
                values.offer(recording.id, segment, at, length);
            }
        }
        self.recorder.visit_segments(None, now, section, &self.song_copy, |home, segment| {
            values.offer(home.recording, &segment, position_in(&home.timing), home.timing.length());
        });
        // The curves that an overdub draws over earlier notes are heard as they are drawn, with the
        // claims that their segments will have.
        if let Some((take, start, played)) = self.recorder.overdub() {
            for gesture in &self.gestures {
                if let Subject::Instrument(id, _) = gesture.subject
                    && let Some(glide) = gesture.glide_since(start).filter(|_| !played.contains(id))
                {
                    let claim = match gesture.is_moving(now) {
                        true => Claim::Covers(u64::MAX),
                        false => {
                            Claim::Holds(position_in(&take.timing) - (now - glide.end), u64::MAX)
                        }
                    };
                    let claim = Some((claim, glide.value_at(now)));
                    values.offer_to_all((take.recording, id), gesture.expression, claim);
                }
            }
        }
        values.signal(out);
    }

    /// Signals the changes in the curves of single notes, from the `first` sounding note on.
    pub(super) fn signal_note_curves(&mut self, first: usize, out: &mut SinkWriter) {
        let Some(section) = self.song_copy.section(self.transport.section()) else { return };
        for entry in self.sounding.iter_mut().skip(first) {
            let Some((recording, origin)) = entry.note.recording.zip(entry.origin.as_mut()) else {
                continue;
            };
            let curves = (recording, Scope::Note(origin.curves));
            let times = (origin.start, self.transport.cursor);
            let values = values_of_note(curves, times, section, &self.recorder, &self.song_copy);
            for ((signalled, value), expression) in
                origin.signalled.iter_mut().zip(values).zip(Expression::OF_A_NOTE)
            {
                if std::mem::replace(signalled, value) != value {
                    out.signal(Signal::Express(Subject::Note(entry.note.id), expression, value));
                }
            }
        }
    }
}

/// Returns the values of a note's own curves, in the order of [`Expression::OF_A_NOTE`].
fn values_of_note(
    (recording, scope): (RecordingId, Scope),
    (start, now): (Ticks, Ticks),
    section: &Section,
    recorder: &Recorder,
    song_copy: &SongCopy,
) -> [Option<f32>; 4] {
    let mut strongest: [Strongest; 4] = [None; 4];
    let mut offer = |segment: &Segment| {
        if let Some(index) = segment.expression.index_in_a_note() {
            keep_stronger(&mut strongest[index], segment.claim(now - start, Ticks::ZERO));
        }
    };
    if let Some(stored) = section.recording(recording) {
        stored.all_curves().nearest(scope, now - start, Ticks::ZERO).for_each(&mut offer);
    }
    recorder.visit_segments(Some(recording), now, section, song_copy, |_, segment| {
        if segment.scope == scope {
            offer(&segment);
        }
    });
    strongest.map(|it| it.and_then(|(_, value)| value))
}
