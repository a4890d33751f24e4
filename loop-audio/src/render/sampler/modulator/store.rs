use std::sync::Arc;

use loop_core::Key;
use note_library::{Trigger, Zone};

use super::{Modulator, PanLaw};
use crate::{prepared::Controllers, render::sampler::note::NoteFacts};

/// Room for a modulator for every voice. Keeping modulators outside their voices keeps a plain
/// voice small, and the room is allocated in advance because the audio thread cannot allocate.
pub(in crate::render::sampler) struct ModulatorStore {
    #[expect(clippy::vec_box, reason = "the boxes are lent to voices")]
    spare: Vec<Box<Modulator>>,
    /// The zone of every spare modulator. A real zone must not be kept here, or the audio thread
    /// could be left with the last reference to it.
    no_zone: Arc<Zone>,
}

impl ModulatorStore {
    pub fn new(voices: usize) -> Self {
        let no_zone = Arc::new(Zone::new(Key::LOWEST..=Key::LOWEST, vec![]));
        let (key, trigger, controllers) = (Key::LOWEST, Trigger::First, Controllers::default());
        let note = NoteFacts {
            key,
            velocity: 0.0,
            switch: None,
            trigger,
            seconds_held: 0.0,
            seed: 0,
            pressure: 0.0,
            brightness: 0.5,
        };
        let spare =
            |_| Box::new(Modulator::new(&no_zone, &note, &controllers, PanLaw::Mono, 1.0).0);
        Self { spare: (0..voices).map(spare).collect(), no_zone }
    }

    /// Moves a modulator into a spare box.
    #[inline(always)]
    pub fn take(&mut self, modulator: Modulator) -> Option<Box<Modulator>> {
        let mut room = self.spare.pop()?;
        *room = modulator;
        Some(room)
    }

    pub fn give_back(&mut self, mut modulator: Box<Modulator>) {
        (modulator.zone, modulator.unlooped) = (Arc::clone(&self.no_zone), None);
        self.spare.push(modulator);
    }
}
