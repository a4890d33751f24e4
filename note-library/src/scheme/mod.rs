//! Schemes, which describe the background sounds and the music of a place in a game.
//!
//! This folder holds the types, and an importer for schemes in `.mes` files.

mod hours;
mod import;
mod mes;
mod options;

use std::{ops::RangeInclusive, sync::Arc};

pub use hours::Hours;
pub use import::import_schemes;
use serde::Deserialize;

use crate::{Bus, Zone};

/// The sound of a place. Each of its lines loops, or plays at random during certain hours.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheme {
    /// The scheme's name, which is unique in its bank.
    pub name: Arc<str>,
    /// The scheme's id, which is unique in its bank.
    pub id: Option<u32>,
    /// The scheme's lines. There are at most [`MAX_LINES`](Self::MAX_LINES), and at most one has
    /// each combat role.
    pub lines: Vec<Line>,
}

impl Scheme {
    /// The most lines in a scheme.
    pub const MAX_LINES: usize = 256;

    pub(crate) const MAX_IN_BANK: usize = 4096;
}

/// One sound of a [`Scheme`], and when and how it plays.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// The trigger that starts the line.
    pub role: Role,
    /// The hours in which the line may play.
    pub hours: Hours,
    /// The range that the volume is picked from at random, within 0 to 100.
    pub volume: RangeInclusive<u8>,
    /// The range that the balance is picked from at random, within 0 (left) to 100 (right).
    pub balance: RangeInclusive<u8>,
    /// The bus that the line is mixed into: [`Bus::Music`] or [`Bus::Ambience`].
    pub bus: Bus,
    /// The range of distances from the listener, in metres. If this is set, the sound is placed at
    /// random in 3D instead of using `balance`.
    pub distance: Option<RangeInclusive<f32>>,
    pub(crate) zones: Vec<Zone>,
}

impl Line {
    /// Returns the line's zones, which are laid out like a [cue's](crate::Cue::zones). They loop if
    /// the role [loops](Role::loops). There are no zones if the line's file is missing.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }
}

/// The trigger that starts a [`Line`], and the way that the line ends.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub enum Role {
    /// Starts at random.
    Ambient {
        /// The chance that the line starts, out of 1,000. It is tried every 250 ms.
        frequency: u16,
    },
    /// Starts with the scheme, and repeats until the scheme ends.
    Loop,
    /// Starts with the scheme, and plays once.
    Anchor,
    /// Starts with the scheme, and plays once. Then the schemes that were playing before return.
    Over,
    /// Starts with combat, and plays once.
    CombatIntro,
    /// Plays in combat, and repeats until combat ends.
    CombatMusic,
}

impl Role {
    /// Returns whether the sound repeats until it is stopped.
    pub fn loops(self) -> bool {
        matches!(self, Self::Loop | Self::CombatMusic)
    }

    /// Returns whether the sound plays only in combat.
    pub fn is_combat(self) -> bool {
        matches!(self, Self::CombatIntro | Self::CombatMusic)
    }
}

impl Default for Role {
    fn default() -> Self {
        Self::Ambient { frequency: 50 }
    }
}
