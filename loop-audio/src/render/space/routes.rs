//! Which emitter a note sounds on.

use loop_core::{InstrumentId, RecordingId, limits};

use crate::link::EmitterId;

/// The audio thread's place for an emitter, which lasts as long as any voice is on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub(super) u16);

impl Slot {
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0.into()
    }
}

/// Where a voice's sound goes. It is fixed when the voice starts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Route {
    /// `None` for plain stereo.
    pub emitter: Option<Slot>,
    /// Whether its pitch follows the emitter's doppler shift.
    pub doppler: bool,
}

pub(super) struct Routes {
    pub instruments: [Option<EmitterId>; 256],
    /// `None` leaves it to the kind of preset.
    pub doppler: [Option<bool>; 256],
    /// Sorted. The control side never has more than fit.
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
        let own = owner.and_then(|recording| self.find(recording).ok());
        own.map(|index| self.recordings[index].1).or(self.instruments[usize::from(instrument.0)])
    }

    fn find(&self, recording: RecordingId) -> Result<usize, usize> {
        self.recordings.binary_search_by_key(&recording.0, |(recording, _)| recording.0)
    }
}
