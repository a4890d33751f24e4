//! Decides which emitter a note sounds on.

use loop_core::{InstrumentId, RecordingId, limits};

use crate::link::EmitterId;

/// The audio thread's index for an emitter. It stays valid as long as any voice is on that emitter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub(super) u16);

impl Slot {
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

/// The destination of a voice's sound. It is fixed when the voice starts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Route {
    /// The emitter that the voice plays on, or `None` for plain stereo.
    pub emitter: Option<Slot>,
    /// True if the voice's pitch follows the emitter's doppler shift.
    pub doppler: bool,
}

pub(super) struct Routes {
    pub instruments: [Option<EmitterId>; 256],
    /// Each instrument's doppler setting. With `None`, only an unpitched instrument is shifted.
    pub doppler: [Option<bool>; 256],
    /// The recordings that have their own emitter, sorted by id. The control side never sends more
    /// than the capacity, so inserting does not allocate.
    pub recordings: Vec<(RecordingId, EmitterId)>,
}

impl Routes {
    pub fn new() -> Self {
        let recordings = Vec::with_capacity(limits::RECORDINGS);
        Self { instruments: [None; _], doppler: [None; _], recordings }
    }

    pub fn set_recording(&mut self, recording: RecordingId, emitter: Option<EmitterId>) {
        match (self.find(recording), emitter) {
            (Ok(index), Some(emitter)) => self.recordings[index].1 = emitter,
            (Ok(index), None) => drop(self.recordings.remove(index)),
            (Err(index), Some(emitter)) => self.recordings.insert(index, (recording, emitter)),
            (Err(_), None) => {}
        }
    }

    pub fn emitter(
        &self,
        instrument: InstrumentId,
        owner: Option<RecordingId>,
    ) -> Option<EmitterId> {
        owner.and_then(|it| self.emitter_of(it)).or(self.instruments[usize::from(instrument.0)])
    }

    pub fn emitter_of(&self, recording: RecordingId) -> Option<EmitterId> {
        self.find(recording).ok().map(|index| self.recordings[index].1)
    }

    fn find(&self, recording: RecordingId) -> Result<usize, usize> {
        self.recordings.binary_search_by_key(&recording.0, |(recording, _)| recording.0)
    }
}
