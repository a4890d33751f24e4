//! Passes expressions, controllers and each instrument's mix on to the voices.
//!
//! A change for a whole instrument is only noted when it arrives. Before the block is finished, one
//! pass brings every voice up to date, however many changes there were.

use loop_core::{Expression, InstrumentId, Key, NoteId};

use super::{
    Outputs, Sampler, Voices,
    context::VoiceContext,
    players::{Player, PlayerId, Players},
};
use crate::prepared::{InstrumentMix, Patch};

/// The controller that electronic drums send for the hi-hat's pedal.
const HAT_PEDAL: u8 = 4;
/// The pedal counts as closed from this value up. Drum modules that choose the open or the closed
/// key themselves send at most 90 of 127, and their choice must stand.
const HAT_CLOSED: f32 = 0.75;
/// The open and the closed key of the hi-hat's top, and of its edge.
const HAT_KEYS: [(u8, u8); 2] = [(46, 42), (26, 22)];
/// A cymbal is stopped by a grab of this value or more.
const GRABBED: f32 = 0.5;
/// The time in which a hand or the pedal stops a cymbal.
const DAMPING_SECONDS: f32 = 0.06;

/// What has changed since the voices were last brought up to date.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Staleness {
    #[default]
    Nothing,
    Pitch,
    Expression,
    /// A controller that some zone follows has moved, and perhaps other things too.
    Controller,
}

impl Sampler {
    /// Sets an expression for all of a player's notes, including those that start later.
    pub fn express(
        &mut self,
        offset: usize,
        player: PlayerId,
        (expression, value): (Expression, Option<f32>),
        mut outputs: Outputs,
    ) {
        self.settle_releases(offset, &mut outputs);
        let patch = player.slot().and_then(|slot| self.patches.current(slot)).map(|it| &*it);
        let is_closed =
            |players: &Players| patch.is_some_and(|it| is_hat_closed(it, players.get(player)));
        let was_closed = is_closed(&self.players);
        self.players.set(player, expression, value);
        let closes = !was_closed && is_closed(&self.players);
        let grabbed = match expression {
            Expression::Grab(key)
                if value >= Some(GRABBED) && patch.is_some_and(|it| it.is_kit) =>
            {
                Some(key)
            }
            _ => None,
        };
        if closes || grabbed.is_some() {
            let is_open_hat = |key: Key| HAT_KEYS.iter().any(|&(open, _)| open == key.get());
            let context = &mut VoiceContext { playback: &mut self.playback, outputs };
            self.pool.for_each(|voice| {
                if voice.player() == player
                    && (closes && is_open_hat(voice.key) || grabbed == Some(voice.key))
                {
                    voice.fade_out(offset, context.playback.frames(DAMPING_SECONDS), context);
                }
            });
        }
        self.stale = self.stale.max(match expression {
            Expression::Controller(it) if patch.is_some_and(|patch| patch.uses_controller(it)) => {
                Staleness::Controller
            }
            Expression::Controller(_) | Expression::Grab(_) => Staleness::Nothing,
            Expression::Pitch => Staleness::Pitch,
            _ => Staleness::Expression,
        });
    }

    /// Sets an expression of one note.
    pub fn express_note(
        &mut self,
        offset: usize,
        note: NoteId,
        (expression, value): (Expression, Option<f32>),
        outputs: Outputs,
    ) {
        let Self { pool, players, patches, playback, .. } = self;
        let context = &mut VoiceContext { playback, outputs };
        pool.visit(Voices::OfNote(note), |voice| {
            if voice.express(offset, expression, value, context)
                && let Some(patch) = voice.player().slot().and_then(|slot| patches.current(slot))
            {
                voice.follow_controllers(offset, patch, players.get(voice.player()), context);
            }
        });
    }

    /// Sets the song's value for one of an instrument's controllers. `None` restores its default.
    pub fn set_controller(
        &mut self,
        offset: usize,
        instrument: InstrumentId,
        (number, value): (u8, Option<f32>),
        mut outputs: Outputs,
    ) {
        self.settle_releases(offset, &mut outputs);
        let Some(patch) = self.patches.current(instrument.into()) else { return };
        patch.controllers.set(number, value);
        let context = &mut VoiceContext { playback: &mut self.playback, outputs };
        self.pool.for_each(|voice| {
            voice.follow_controllers(offset, patch, self.players.get(voice.player()), context)
        });
    }

    /// Sets an instrument's volume, pan, filter and sends.
    pub fn set_mix(&mut self, instrument: InstrumentId, mix: InstrumentMix) {
        self.patches.current(instrument.into()).into_iter().for_each(|patch| patch.mix = mix);
        self.stale = self.stale.max(Staleness::Expression);
    }

    /// Brings the voices up to date with their players and their instruments.
    #[inline(never)]
    pub(super) fn refresh_voices(&mut self, outputs: Outputs) {
        let Self { pool, players, patches, playback, stale, .. } = self;
        let (stale, context) = (std::mem::take(stale), &mut VoiceContext { playback, outputs });
        if stale == Staleness::Pitch {
            // Neighbouring voices mostly have the same player, so the last search is remembered.
            let mut last = None;
            return pool.for_each(|voice| {
                let id = voice.player();
                let search = || (id, players.get(id).and_then(|it| it.values.pitch));
                let (_, pitch) =
                    *last.insert(last.filter(|&(it, _)| it == id).unwrap_or_else(search));
                voice.follow_pitch(pitch, context.playback);
            });
        }
        pool.for_each(|voice| {
            let id = voice.player();
            let Some(patch) = id.slot().and_then(|slot| patches.current(slot)) else { return };
            let player = players.get(id);
            if voice.follow(0, player, &patch.mix, context) || stale == Staleness::Controller {
                voice.follow_controllers(0, patch, player, context);
            }
        });
    }
}

/// Returns the key that a stroke plays. With the pedal closed, an open hi-hat plays the closed one.
#[inline]
pub(super) fn key_played(key: Key, patch: &Patch, player: Option<&Player>) -> Key {
    if !is_hat_closed(patch, player) {
        return key;
    }
    let closed =
        HAT_KEYS.iter().find(|&&(open, _)| open == key.get()).and_then(|it| Key::new(it.1).ok());
    closed.filter(|&it| patch.index.zones_for(it, None).next().is_some()).unwrap_or(key)
}

/// Returns whether the hi-hat's pedal is closed. It never is for a kit that uses the pedal itself.
#[inline]
fn is_hat_closed(patch: &Patch, player: Option<&Player>) -> bool {
    let pedal = player.and_then(|it| it.controllers.as_ref()?.value(HAT_PEDAL));
    pedal >= Some(HAT_CLOSED) && patch.is_kit && !patch.uses_controller(HAT_PEDAL)
}
