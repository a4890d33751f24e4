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
        self.value(number).unwrap_or_else(|| zone.default_controller(number) / 127.0)
    }

    /// Returns these values, and those of `others` for the controllers that have none.
    pub fn over(&self, others: &Self) -> Self {
        Self(std::array::from_fn(|number| self.0[number].or(others.0[number])))
    }

    /// Returns a controller's value, if it has been set.
    pub fn value(&self, number: u8) -> Option<f32> {
        *self.0.get(usize::from(number))?
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    pub fn set(&mut self, number: u8, value: Option<f32>) {
        self.0.get_mut(usize::from(number)).into_iter().for_each(|it| *it = value);
    }
}
