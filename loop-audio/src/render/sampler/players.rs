//! The expressions that move all of one player's notes on one instrument.
//!
//! A player is the live player, or one group of a recording's notes. Only those who have moved
//! something have an entry.

use loop_core::{Expression, InstrumentId, NoteGroup, RecordingId};

use crate::{
    link::Part,
    prepared::{Controllers, PatchSlot},
};

/// The most players whose expressions can be away from rest at once.
const MAX_PLAYERS: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PlayerId {
    pub part: Part,
    pub owner: Option<RecordingId>,
    pub group: NoteGroup,
    pub instrument: InstrumentId,
}

impl PlayerId {
    /// Returns the slot of the player's patch. Cues and scheme lines have no player.
    pub fn slot(self) -> Option<PatchSlot> {
        match self.part {
            Part::Notes => Some(PatchSlot::Instrument(self.instrument)),
            Part::Soundtrack => Some(PatchSlot::Soundtrack(self.instrument)),
            Part::Cue(_) | Part::Line(_) => None,
        }
    }
}

/// The values of the expressions that a single note can have. The pitch is a ratio.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Values {
    pub pitch: Option<f32>,
    pub pressure: Option<f32>,
    pub brightness: Option<f32>,
    pub gain: Option<f32>,
}

#[inline]
pub(super) fn ratio_of(semitones: f32) -> f32 {
    (semitones / 12.0).exp2()
}

impl Values {
    pub fn set(&mut self, expression: Expression, value: Option<f32>) {
        match expression {
            Expression::Pitch => self.pitch = value.map(ratio_of),
            Expression::Pressure => self.pressure = value,
            Expression::Brightness => self.brightness = value,
            Expression::Gain => self.gain = value,
            _ => {}
        }
    }

    /// Returns these values, and those of `others` for the expressions that are at rest.
    pub fn over(self, others: Self) -> Self {
        Self {
            pitch: self.pitch.or(others.pitch),
            pressure: self.pressure.or(others.pressure),
            brightness: self.brightness.or(others.brightness),
            gain: self.gain.or(others.gain),
        }
    }
}

pub(super) struct Player {
    pub values: Values,
    /// The controllers that the player has moved, if there are any.
    pub controllers: Option<Controllers>,
}

pub(super) struct Players {
    /// The ids are kept apart from the players, which are large, so that a search is quick.
    ids: Vec<PlayerId>,
    players: Vec<Player>,
}

impl Players {
    pub fn new() -> Self {
        Self { ids: Vec::with_capacity(MAX_PLAYERS), players: Vec::with_capacity(MAX_PLAYERS) }
    }

    #[inline]
    pub fn get(&self, id: PlayerId) -> Option<&Player> {
        self.players.get(self.ids.iter().position(|&it| it == id)?)
    }

    pub fn forget(&mut self, part: Part) {
        while let Some(index) = self.ids.iter().position(|id| id.part == part) {
            self.remove(index);
        }
    }

    fn remove(&mut self, index: usize) {
        self.ids.swap_remove(index);
        self.players.swap_remove(index);
    }

    pub fn set(&mut self, id: PlayerId, expression: Expression, value: Option<f32>) {
        let index = self.ids.iter().position(|&it| it == id).unwrap_or(self.ids.len());
        if index == self.ids.len() && index < MAX_PLAYERS {
            self.ids.push(id);
            self.players.push(Player { values: Values::default(), controllers: None });
        }
        let Some(Player { values, controllers }) = self.players.get_mut(index) else { return };
        values.set(expression, value);
        if let Expression::Controller(number) = expression {
            controllers.get_or_insert_default().set(number, value);
            controllers.take_if(|it| it.is_empty());
        }
        if *values == Values::default() && controllers.is_none() {
            self.remove(index);
        }
    }
}

impl Player {
    /// Returns the controllers that the player's notes follow, if they differ from the song's.
    pub fn controllers_over(&self, song: &Controllers) -> Option<Controllers> {
        self.controllers.as_ref().map(|own| own.over(song))
    }
}
