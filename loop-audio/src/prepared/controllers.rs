use loop_core::{InstrumentId, Song};
use note_library::Zone;

/// The values that the game has given an instrument's controllers, from 0 to 1.
pub(crate) struct Controllers([Option<f32>; 128]);

impl Default for Controllers {
    fn default() -> Self {
        Self([None; _])
    }
}

impl Controllers {
    /// Returns the values that a song gives one of its instruments.
    pub fn in_song(song: &Song, instrument: InstrumentId) -> Self {
        let mut controllers = Self::default();
        song.controllers()
            .of(instrument)
            .for_each(|(number, it)| controllers.set(number, Some(it)));
        controllers
    }

    /// Returns a controller's value, or the zone's default if the game has not set it.
    pub fn get(&self, number: u8, zone: &Zone) -> f32 {
        let set = self.0.get(usize::from(number)).copied().flatten();
        set.unwrap_or_else(|| zone.default_controller(number) / 127.0)
    }

    pub fn set(&mut self, number: u8, value: Option<f32>) {
        self.0.get_mut(usize::from(number)).into_iter().for_each(|it| *it = value);
    }
}
