use std::sync::Arc;

use crate::{Bus, Zone};

/// A sound that a game plays by name or by id. A [`Bank`](crate::Bank) holds them.
#[derive(Clone, Debug)]
pub struct Cue {
    /// Unique in its bank.
    pub name: Arc<str>,
    /// Unique in its bank.
    pub id: Option<u32>,
    /// Seconds after it plays in which it will not play again.
    pub cooldown: f32,
    /// A new sound on a channel cuts the last one there.
    pub channel: Option<u8>,
    /// Whether it repeats until it is stopped.
    pub looping: bool,
    /// Where it is mixed. Never [`Bus::Master`].
    pub bus: Bus,
    pub(crate) zones: Vec<Zone>,
}

impl Cue {
    /// One unpitched zone on every key for each layer, with the cue's gain and rate in it and its
    /// variations as round-robins. Empty if it has no source and declines the beep.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }
}
