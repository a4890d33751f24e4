//! Smooth paths from poses that arrive a frame at a time. Times are seconds of output.

use glam::{Quat, Vec3};

use crate::link::{LONGEST_STEP_SECONDS, Travel};

/// How late the next step may be before the thing counts as having stopped.
const PATIENCE_SECONDS: f32 = 0.1;
/// Speed is averaged over about this long, since the times of frames jitter.
const AVERAGING_SECONDS: f32 = 0.04;
/// The share of an unfinished step's time that the next one takes over. Steps that land in a bunch
/// are thus spread out again, and the lag drains away once they stop doing so.
const CARRIED_OVER: f32 = 0.75;

/// A point that moves.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Motion {
    from: Vec3,
    to: Vec3,
    arrival: f64,
    /// One over the seconds from `from` to `to`.
    pace: f32,
    velocity: Vec3,
    stopped_from: f64,
    /// Whether this is a long move, rather than one frame's step.
    gliding: bool,
}

impl Motion {
    pub fn at(position: Vec3) -> Self {
        Self { from: position, to: position, ..Self::default() }
    }

    pub fn go(&mut self, to: Vec3, travel: Travel, now: f64) {
        let Travel::Moved(seconds) = travel else { return *self = Self::at(to) };
        let (from, unfinished) = (self.position(now), (self.arrival - now).max(0.0) as f32);
        let is_step = seconds <= LONGEST_STEP_SECONDS;
        let (step, duration) = if is_step && !self.gliding {
            (to - self.to, (seconds + CARRIED_OVER * unfinished).min(LONGEST_STEP_SECONDS))
        } else {
            (to - from, seconds)
        };
        // Each step counts by its length in time, so a mistimed frame cancels with the next.
        let span = seconds.max(AVERAGING_SECONDS);
        let patience = if is_step { PATIENCE_SECONDS } else { 0.0 };
        *self = Self {
            from,
            to,
            arrival: now + f64::from(duration),
            pace: 1.0 / duration.max(f32::EPSILON),
            velocity: self.velocity(now) * (1.0 - seconds / span) + step / span,
            gliding: !is_step,
            stopped_from: now + f64::from(seconds + patience),
        };
    }

    #[inline(always)]
    pub fn position(&self, now: f64) -> Vec3 {
        self.to + (self.from - self.to) * self.share_left(now)
    }

    #[inline(always)]
    pub fn velocity(&self, now: f64) -> Vec3 {
        if now < self.stopped_from { self.velocity } else { Vec3::ZERO }
    }

    #[inline(always)]
    fn share_left(&self, now: f64) -> f32 {
        ((self.arrival - now) as f32 * self.pace).clamp(0.0, 1.0)
    }
}

/// A place in the world that sounds come from.
#[derive(Default)]
pub(super) struct Emitter {
    pub motion: Motion,
    /// The number of buses on which it sounds.
    pub sounding_buses: u8,
    /// Whether its id has gone to another emitter, so that it lasts only while it sounds.
    pub orphaned: bool,
}

/// The listener's head, which turns as it moves.
#[derive(Default)]
pub(super) struct Head {
    motion: Motion,
    from: Quat,
    to: Quat,
}

/// The head at one moment.
pub(super) struct Ears {
    pub position: Vec3,
    pub velocity: Vec3,
    /// Turns a direction in the world into one from the head.
    pub from_world: glam::Mat3,
}

impl Head {
    pub fn go(&mut self, position: Vec3, orientation: Quat, travel: Travel, now: f64) {
        (self.from, self.to) = (self.orientation(now), orientation);
        self.motion.go(position, travel, now);
    }

    pub fn ears(&self, now: f64) -> Ears {
        Ears {
            position: self.motion.position(now),
            velocity: self.motion.velocity(now),
            from_world: glam::Mat3::from_quat(self.orientation(now).conjugate()),
        }
    }

    fn orientation(&self, now: f64) -> Quat {
        self.to.slerp(self.from, self.motion.share_left(now)).normalize()
    }
}
