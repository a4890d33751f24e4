//! The surroundings and music of a place.

mod hours;
mod import;
mod mes;
mod options;

use std::{ops::RangeInclusive, sync::Arc};

pub use hours::Hours;
pub use import::import_schemes;
use serde::Deserialize;

use crate::{Bus, Zone};

/// What a place sounds like: lines that loop, or come and go by chance and by the hour.
#[derive(Clone, Debug)]
pub struct Scheme {
    /// Unique in its bank.
    pub name: Arc<str>,
    /// Unique in its bank.
    pub id: Option<u32>,
    /// At most [`MAX_LINES`](Self::MAX_LINES), with at most one of each combat role.
    pub lines: Vec<Line>,
}

impl Scheme {
    /// The most lines in a scheme.
    pub const MAX_LINES: usize = 256;

    pub(crate) const MAX_IN_BANK: usize = 4096;
}

/// One sound of a [`Scheme`], and when and how it plays.
#[derive(Clone, Debug)]
pub struct Line {
    /// What starts it.
    pub role: Role,
    /// When it may play.
    pub hours: Hours,
    /// The range that its volume is drawn from, within 0 to 100.
    pub volume: RangeInclusive<u8>,
    /// The range that its balance is drawn from, within 0 (left) to 100 (right).
    pub balance: RangeInclusive<u8>,
    /// [`Bus::Music`] or [`Bus::Ambience`].
    pub bus: Bus,
    /// The metres from the listener at which it is scattered in 3D, in place of a balance.
    pub distance: Option<RangeInclusive<f32>>,
    pub(crate) zones: Vec<Zone>,
}

impl Line {
    /// Its sound, laid out as a [cue's](crate::Cue::zones). The zones loop if its role
    /// [does](Role::loops). Empty if its file is absent.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }
}

/// What starts a [`Line`].
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub enum Role {
    /// Chance.
    Ambient {
        /// Its chances in 1,000, every 250 ms.
        frequency: u16,
    },
    /// The scheme. It repeats until the scheme ends.
    Loop,
    /// The scheme. It plays once.
    Anchor,
    /// The scheme. It plays once, and then the schemes that played before return.
    Over,
    /// Combat. It plays once.
    CombatIntro,
    /// Combat. It repeats until combat ends.
    CombatMusic,
}

impl Role {
    /// Whether the sound repeats until it is stopped.
    pub fn loops(self) -> bool {
        matches!(self, Self::Loop | Self::CombatMusic)
    }

    /// Whether it plays only in combat.
    pub fn is_combat(self) -> bool {
        matches!(self, Self::CombatIntro | Self::CombatMusic)
    }
}

impl Default for Role {
    fn default() -> Self {
        Self::Ambient { frequency: 50 }
    }
}
