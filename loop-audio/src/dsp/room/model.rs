//! Turns the description of a room into the numbers that its sound is made from.

use std::f32::consts::PI;

use glam::{Mat3, Quat, Vec3};

use super::{Bands, Room, SPEED_OF_SOUND, WALLS};
use crate::dsp::smooth_step;

/// A source or a listener that is this many metres outside the room has none of its sound.
const OUTSIDE_METRES: f32 = 2.0;
/// The reverb has at most this many times the energy of a direct sound from one metre. A real tiled
/// closet has far more, which would overload the mix.
const LOUDEST_REVERB: f32 = 2.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct RoomModel {
    centre: Vec3,
    from_world: Mat3,
    pub(super) half_size: Vec3,
    /// The gain of a reflection from each wall, in its loudest band.
    pub(super) wall_gains: [f32; WALLS],
    /// The gain of each band of a wall's reflection, relative to its loudest.
    pub(super) wall_colours: [Bands; WALLS],
    pub(super) decay_seconds: Bands,
    /// The gain of the whole reverb, relative to a direct sound from one metre.
    pub(super) reverb_gains: Bands,
    /// The mean time between two reflections.
    pub(super) free_path_seconds: f32,
}

impl RoomModel {
    /// Models a room whose values have been checked.
    pub fn new(room: &Room) -> Self {
        let reflected = room.walls().map(|wall| wall.0.map(|it| (1.0 - it).sqrt()));
        let loudest = reflected.map(|bands| bands.into_iter().fold(0.0, f32::max));
        // This is the energy of a diffuse field, less that of the first reflections.
        let energy = room.mean_absorption().map(|absorption| {
            16.0 * PI * (1.0 - absorption).powi(2) / (room.surface() * absorption.max(1e-3))
        });
        let excess = energy.into_iter().fold(LOUDEST_REVERB, f32::max) / LOUDEST_REVERB;
        Self {
            centre: room.position.into(),
            from_world: Mat3::from_quat(Quat::from_array(room.orientation).normalize().conjugate()),
            half_size: 0.5 * Vec3::from(room.size),
            wall_gains: loudest.map(|gain| gain * room.reflections),
            wall_colours: std::array::from_fn(|wall| {
                reflected[wall]
                    .map(|gain| if gain < loudest[wall] { gain / loudest[wall] } else { 1.0 })
            }),
            decay_seconds: room.decay_seconds(),
            reverb_gains: energy.map(|it| (it / excess).sqrt() * room.reverb),
            free_path_seconds: 4.0 * room.volume() / room.surface() / SPEED_OF_SOUND,
        }
    }

    /// Returns the point of the room that is nearest to a position, in metres from its centre. The
    /// second value is the position's presence, which is 1 in the room and falls to 0 outside it.
    #[inline(always)]
    pub fn locate(&self, position: Vec3, distance_scale: f32) -> (Vec3, f32) {
        let local = self.in_own_axes((position - self.centre) * distance_scale);
        let inside = local.max(-self.half_size).min(self.half_size);
        if inside == local {
            return (inside, 1.0);
        }
        (inside, smooth_step(1.0 - (local - inside).length() / OUTSIDE_METRES))
    }

    /// Turns a vector from the world's axes to the room's.
    #[inline(always)]
    pub(super) fn in_own_axes(&self, vector: Vec3) -> Vec3 {
        self.from_world * vector
    }
}

/// A room as the listener hears it at one moment.
#[derive(Clone, Copy)]
pub(crate) struct RoomView<'a> {
    pub model: &'a RoomModel,
    /// The listener's presence in the room, from 0 to 1.
    pub presence: f32,
    /// The listener's position, in metres from the room's centre.
    pub(super) listener: Vec3,
    /// The rotation from the room's axes to the head's.
    pub(super) to_head: Mat3,
}

impl<'a> RoomView<'a> {
    /// `from_world` is the rotation from the world's axes to the head's.
    pub fn new(model: &'a RoomModel, head: Vec3, from_world: Mat3, distance_scale: f32) -> Self {
        let (listener, presence) = model.locate(head, distance_scale);
        Self { model, presence, listener, to_head: from_world * model.from_world.transpose() }
    }
}
