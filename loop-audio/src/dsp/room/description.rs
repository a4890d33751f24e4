use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{Absorption, Bands, WALLS};

/// A box that reflects the sounds on emitters. [`Listener::set_room`](crate::Listener::set_room)
/// gives one to the engine.
///
/// ```
/// use loop_audio::{Absorption, Room};
///
/// // The floor of this shelter is at y = 0, and its front is open.
/// let shelter = Room {
///     position: [0.0, 1.5, 0.0],
///     floor: Some(Absorption::WOOD),
///     front: Some(Absorption::OPEN),
///     ..Room::new([8.0, 3.0, 6.0], Absorption::STONE)
/// };
/// let [_bass, middle, _treble] = shelter.decay_seconds();
/// assert!((middle - 0.59).abs() < 0.01);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Room {
    /// The width, the height and the depth in metres, each from 0.5 to 1,000.
    pub size: [f32; 3],
    /// The position of the room's centre, in the game's units.
    pub position: [f32; 3],
    /// The room's rotation about its centre, as a quaternion `[x, y, z, w]`.
    pub orientation: [f32; 4],
    /// The absorption of each wall that has none of its own.
    pub absorption: Absorption,
    /// The wall towards -X.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<Absorption>,
    /// The wall towards +X.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub right: Option<Absorption>,
    /// The wall towards -Y.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor: Option<Absorption>,
    /// The wall towards +Y.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ceiling: Option<Absorption>,
    /// The wall towards -Z.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub front: Option<Absorption>,
    /// The wall towards +Z.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub back: Option<Absorption>,
    /// The gain of the early reflections, from 0 to 4. At 1 they are as loud as in a real room.
    pub reflections: f32,
    /// The gain of the late reverb, from 0 to 4.
    pub reverb: f32,
}

/// The default is a furnished room of 8 by 3 by 6 metres.
impl Default for Room {
    fn default() -> Self {
        Self::new([8.0, 3.0, 6.0], 0.2)
    }
}

impl Room {
    /// No reverb lasts longer than this.
    const LONGEST_DECAY_SECONDS: f32 = 30.0;

    /// Makes a room that is centred on the origin, with one absorption for all its walls.
    pub fn new(size: [f32; 3], absorption: impl Into<Absorption>) -> Self {
        let [left, right, floor, ceiling, front, back] = [None; WALLS];
        Self {
            size,
            position: [0.0; 3],
            orientation: [0.0, 0.0, 0.0, 1.0],
            absorption: absorption.into(),
            left,
            right,
            floor,
            ceiling,
            front,
            back,
            reflections: 1.0,
            reverb: 1.0,
        }
    }

    /// Returns the time in which the reverb falls by 60 dB, in the bass, the middle and the treble.
    /// This is Eyring's formula, limited to 30 seconds.
    pub fn decay_seconds(&self) -> [f32; 3] {
        self.mean_absorption().map(|absorption| {
            let loss = self.surface() * (1.0 - absorption).ln().abs();
            (0.161 * self.volume() / loss).min(Self::LONGEST_DECAY_SECONDS)
        })
    }

    /// Returns the metres from a position to the room, which are 0 inside it. A game that has several
    /// rooms can use this to pick the listener's.
    pub fn metres_from(&self, position: [f32; 3], distance_scale: f32) -> f32 {
        let offset = (Vec3::from(position) - Vec3::from(self.position)) * distance_scale;
        let local = Quat::from_array(self.orientation).normalize().conjugate() * offset;
        (local.abs() - 0.5 * Vec3::from(self.size)).max(Vec3::ZERO).length()
    }

    pub(crate) fn walls(&self) -> [Absorption; WALLS] {
        [self.left, self.right, self.floor, self.ceiling, self.front, self.back]
            .map(|wall| wall.unwrap_or(self.absorption))
    }

    pub(super) fn volume(&self) -> f32 {
        self.size.iter().product()
    }

    pub(super) fn surface(&self) -> f32 {
        (0..WALLS).map(|wall| self.area(wall)).sum()
    }

    /// Returns the mean of the walls' absorptions, weighted by their areas.
    pub(super) fn mean_absorption(&self) -> Bands {
        [0, 1, 2].map(|band| {
            let absorbed = (0..).zip(self.walls()).map(|(wall, it)| self.area(wall) * it.0[band]);
            (absorbed.sum::<f32>() / self.surface()).min(1.0)
        })
    }

    fn area(&self, wall: usize) -> f32 {
        self.volume() / self.size[wall / 2]
    }
}
