//! Replays the curves of recordings.
//!
//! The machine keeps no place in a curve. At regular frames it looks up each curve's value at the
//! cursor, and signals those that have changed. So a seek, an edit and an undo need no handling.

use super::{
    Machine,
    command::Subject,
    recorder::Recorder,
    sink::{Signal, SinkWriter},
    song_copy::SongCopy,
};
use crate::{
    InstrumentId, RecordingId, limits,
    song::{Claim, Expression, Scope, Section, Segment},
    time::Ticks,
};

/// The frames from one look at the curves and the glides to the next.
pub(super) const CONTROL_FRAMES: u64 = 64;

/// A segment's claim and its value, or `None` if no segment has a claim.
type Strongest = Option<(Claim, Option<f32>)>;

/// The values of the curves that move whole instruments, sorted by their keys.
#[derive(Clone, Debug, Default)]
pub(super) struct CurveValues(Vec<CurveValue>);

#[derive(Clone, Copy, Debug)]
struct CurveValue {
    key: (RecordingId, InstrumentId, Expression),
    signalled: Option<f32>,
    strongest: Strongest,
}

impl CurveValues {
    pub fn preallocated() -> Self {
        Self(Vec::with_capacity(limits::MOVED_EXPRESSIONS))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn offer(&mut self, recording: RecordingId, segment: &Segment, claim: Strongest) {
        let Some(instrument) = segment.instrument() else { return };
        let key = (recording, instrument, segment.expression);
        match self.0.binary_search_by_key(&key, |it| it.key) {
            Ok(index) => keep_stronger(&mut self.0[index].strongest, claim),
            Err(index) if self.0.len() < limits::MOVED_EXPRESSIONS => {
                self.0.insert(index, CurveValue { key, signalled: None, strongest: claim });
            }
            Err(_) => {}
        }
    }

    /// Signals the values that have changed. A curve that was offered no segment comes to rest.
    fn signal(&mut self, out: &mut SinkWriter) {
        self.0.retain_mut(|CurveValue { key, signalled, strongest }| {
            let (recording, instrument, expression) = *key;
            let value = strongest.and_then(|(_, value)| value);
            if std::mem::replace(signalled, value) != value {
                let subject = Subject::Instrument(instrument, Some(recording));
                out.signal(Signal::Express(subject, expression, value));
            }
            strongest.take().is_some()
        });
    }
}

/// Of two equal claims the later wins, because it was recorded later.
fn keep_stronger(kept: &mut Strongest, other: Strongest) {
    if other.map(|(claim, _)| claim) >= kept.map(|(claim, _)| claim) {
        *kept = other;
    }
}

impl Machine {
    /// Returns whether any curve may need to be replayed.
    pub(super) fn has_curves(&self) -> bool {
        self.song_copy.has_curves() || self.recorder.has_segments() || !self.curve_values.is_empty()
    }

    /// Signals the changes in the curves that move whole instruments.
    pub(super) fn signal_instrument_curves(&mut self, out: &mut SinkWriter) {
        let Some(section) = self.song_copy.section(self.transport.section()) else { return };
        let (values, transport) = (&mut self.curve_values, &self.transport);
        for recording in section.recordings.iter().filter(|it| !it.all_curves().is_empty()) {
            let (at, length) = (transport.position_in(recording.timing()), recording.length());
            for scope in recording.instruments().iter().map(Scope::Instrument) {
                for segment in recording.all_curves().nearest(scope, at, length) {
                    values.offer(recording.id, segment, segment.claim(at, length));
                }
            }
        }
        self.recorder.visit_segments(None, section, &self.song_copy, |home, segment| {
            let claim = segment.claim(transport.position_in(&home.timing), home.timing.length());
            values.offer(home.recording, &segment, claim);
        });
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
            let age = self.transport.cursor - origin.start;
            let values = values_of_note(curves, age, section, &self.recorder, &self.song_copy);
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
    age: Ticks,
    section: &Section,
    recorder: &Recorder,
    song_copy: &SongCopy,
) -> [Option<f32>; 4] {
    let mut strongest: [Strongest; 4] = [None; 4];
    let mut offer = |segment: &Segment| {
        if let Some(index) = segment.expression.index_in_a_note() {
            keep_stronger(&mut strongest[index], segment.claim(age, Ticks::ZERO));
        }
    };
    if let Some(stored) = section.recording(recording) {
        stored.all_curves().nearest(scope, age, Ticks::ZERO).for_each(&mut offer);
    }
    recorder.visit_segments(Some(recording), section, song_copy, |_, segment| {
        if segment.scope == scope {
            offer(&segment);
        }
    });
    strongest.map(|it| it.and_then(|(_, value)| value))
}
