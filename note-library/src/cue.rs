use std::{ops::RangeInclusive, sync::Arc};

use crate::{Bus, Zone};

/// A sound that a game plays by name or by id. Cues are held in a [`Bank`](crate::Bank).
#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    /// The cue's name, which is unique in its bank.
    pub name: Arc<str>,
    /// The cue's id, which is unique in its bank.
    pub id: Option<u32>,
    /// The seconds that must pass after the cue plays before it can play again.
    pub cooldown: f32,
    /// The cue's channel. A new sound on a channel stops the previous sound on that channel.
    pub channel: Option<u8>,
    /// Whether the cue repeats until it is stopped.
    pub looping: bool,
    /// The bus that the cue is mixed into. It is never [`Bus::Master`].
    pub bus: Bus,
    /// The range from which each play draws a factor on its volume, within 0 to 1.
    pub volume: RangeInclusive<f32>,
    /// The range from which each play draws a factor on its pitch and speed, within 0.25 to 4.
    pub pitch: RangeInclusive<f32>,
    /// The most sounds of the cue that play at once. One more stops the oldest, or one that cannot be
    /// heard.
    pub limit: Option<u16>,
    /// The cue's claim to voices, from -100 to 100. It never takes those of a higher priority.
    pub priority: i8,
    pub(crate) zones: Vec<Zone>,
}

impl Cue {
    /// Returns one unpitched zone for each layer. Each zone covers every key, includes the cue's
    /// gain and rate, and holds the variations as round-robins.
    ///
    /// There are no zones if the cue has no playable source and its beep is turned off.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }
}
