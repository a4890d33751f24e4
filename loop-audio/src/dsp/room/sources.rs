//! Shares a few sets of reflections among any number of sources.
//!
//! Reflections cost more than the rest of a source does, and in a crowd nobody can tell whose they
//! are. So the nearest sources each have their own. The others share one set, which is placed at
//! their centre.

use glam::{Vec3, Vec4};

use super::{
    RoomView,
    reflections::{Reflections, WallRows},
};
use crate::dsp::{Directivity, Kernel, Row, add_row, settle};

/// The number of sources on a bus that can have their own reflections.
const OWN: usize = 8;
/// A source takes the reflections of one that is this many times as far away.
const MARGIN: f32 = 2.0;
/// The centre of the crowd moves this many times as slowly as a gain does, so that its reflections
/// do not jump whenever a source starts or ends.
const CROWD_INERTIA: f32 = 8.0;

/// A source in the room, at one moment.
pub(crate) struct Source {
    /// The position in metres from the room's centre.
    pub position: Vec3,
    /// The gain that the source has at any distance.
    pub gain: f32,
    /// The gain that its distance gives to its direct sound.
    pub falloff: f32,
    /// The source's cone, and the direction of that in the world.
    pub cone: Option<(Directivity, Vec3)>,
    /// True if the sound is just starting. An older one must fade into the room, or it would click.
    pub is_new: bool,
}

/// The state that one source keeps from block to block.
#[derive(Clone, Copy, Default)]
pub(crate) struct Send {
    /// The gains to the late reverb, to the source's own reflections and to the crowd's.
    gains: [f32; 3],
    /// The index of the source's own reflections.
    own: Option<u8>,
    /// True while the source fades out of its own reflections.
    is_leaving: bool,
}

pub(super) struct Sources {
    own: [Reflections; OWN],
    /// Whether each of `own` has had a source in this block, and in the block before.
    is_owned: [[bool; OWN]; 2],
    crowd: Reflections,
    /// The sum of the crowd's positions and distances, each weighted by its claim.
    crowd_sum: Vec4,
    crowd_weight: f32,
    /// The extremes of this block so far, and those of the block before.
    claims: [Claims; 2],
}

/// A source's claim to reflections is its gain divided by its distance.
#[derive(Clone, Copy)]
struct Claims {
    strongest_in_crowd: f32,
    /// The weakest claim of an owner, and the index of its reflections.
    weakest_owner: (f32, u8),
    /// The number of owners that are not leaving.
    owners: usize,
}

impl Claims {
    const NONE: Self =
        Self { strongest_in_crowd: 0.0, weakest_owner: (f32::INFINITY, 0), owners: 0 };
}

impl Sources {
    pub fn new(rate: f32) -> Self {
        let (own, crowd) =
            (std::array::from_fn(|_| Reflections::new(rate)), Reflections::new(rate));
        Self {
            own,
            is_owned: Default::default(),
            crowd,
            crowd_sum: Vec4::ZERO,
            crowd_weight: 0.0,
            claims: [Claims::NONE; 2],
        }
    }

    /// Adds a block of a source to its reflections, and to `late`, the input of the reverb. `glide`
    /// is the share of the way to their targets that its gains move.
    #[inline(always)]
    pub fn add(
        &mut self,
        kernel: impl Kernel,
        (sound, source, send): (&Row, &Source, &mut Send),
        (view, glide): (&RoomView, f32),
        late: &mut Row,
    ) {
        let metres = source.position.distance(view.listener);
        let claim = source.gain / metres.max(1.0);
        self.assign(send, claim, source.is_new);
        let (early, spread) =
            (source.gain * source.falloff, source.cone.map_or(1.0, |it| it.0.mean_gain));
        let targets = match send.own {
            Some(_) if !send.is_leaving => [source.gain * spread, early, 0.0],
            _ => [source.gain * spread, 0.0, early * spread],
        };
        let starts = if source.is_new { targets } else { send.gains };
        send.gains = std::array::from_fn(|it| settle(starts[it], targets[it], glide));
        let [to_late, to_own, to_crowd] = std::array::from_fn(|it| starts[it]..send.gains[it]);

        add_row(kernel, sound, to_late, late);
        if let Some(index) = send.own.map(usize::from) {
            let own = &mut self.own[index];
            (own.position, own.cone, self.is_owned[0][index]) =
                (source.position, source.cone, true);
            own.metres = metres;
            add_row(kernel, sound, to_own, own.input());
        }
        if to_crowd != (0.0..0.0) {
            self.crowd_sum += claim * source.position.extend(metres);
            self.crowd_weight += claim;
            add_row(kernel, sound, to_crowd, self.crowd.input());
        }
    }

    /// Adds a block of all the reflections to the walls' sums.
    #[inline(always)]
    pub fn reflect(
        &mut self,
        kernel: impl Kernel,
        listener: (&RoomView, bool, f32),
        glide: f32,
        walls: &mut WallRows,
    ) {
        let (sum, weight) =
            (std::mem::take(&mut self.crowd_sum), std::mem::take(&mut self.crowd_weight));
        if weight > 0.0 {
            let share = if self.crowd.is_starting() { 1.0 } else { glide / CROWD_INERTIA };
            let mean = self.crowd.position.extend(self.crowd.metres).lerp(sum / weight, share);
            self.crowd.position = mean.truncate();
            // The listener may have moved away faster than the mean follows.
            self.crowd.metres = mean.w.max(mean.truncate().distance(listener.0.listener));
        }
        for reflections in self.own.iter_mut().chain([&mut self.crowd]) {
            if !reflections.is_silent() {
                reflections.process(kernel, listener, walls);
            }
        }
        self.is_owned = [[false; OWN], self.is_owned[0]];
        self.claims = [Claims::NONE, self.claims[0]];
    }

    pub fn is_silent(&self) -> bool {
        self.own.iter().chain([&self.crowd]).all(Reflections::is_silent)
    }

    pub fn silence(&mut self) {
        self.own.iter_mut().chain([&mut self.crowd]).for_each(Reflections::silence);
        self.is_owned = Default::default();
    }

    /// Gives a source reflections of its own, or starts to take them away.
    #[inline(always)]
    fn assign(&mut self, send: &mut Send, claim: f32, is_new: bool) {
        let [claims, before] = &mut self.claims;
        let has_left = send.is_leaving && send.gains[1] == 0.0;
        if send.own.is_some_and(|index| has_left || !self.is_owned[1][usize::from(index)]) {
            (send.own, send.is_leaving) = (None, false);
        }
        // This allows 10%, because the other claims are from the last block.
        let is_next = is_new || claim >= 0.9 * before.strongest_in_crowd;
        if send.own.is_none() && claim > 0.0 && is_next {
            send.own = self.own.iter().position(Reflections::is_silent).map(|index| index as u8);
        }
        match send.own {
            None => claims.strongest_in_crowd = claims.strongest_in_crowd.max(claim),
            Some(_) if send.is_leaving => {}
            Some(index) => {
                // Only one owner leaves at a time, and only when no reflections are about to be free.
                let gives_way = before.owners == OWN
                    && before.weakest_owner.1 == index
                    && before.strongest_in_crowd > MARGIN * claim;
                send.is_leaving = gives_way || claim == 0.0;
                claims.owners += usize::from(!send.is_leaving);
                if claim < claims.weakest_owner.0 {
                    claims.weakest_owner = (claim, index);
                }
            }
        }
    }
}
