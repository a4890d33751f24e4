//! Makes smooth paths from poses that arrive once in each game frame. Times are seconds of output.

use glam::{Quat, Vec3};

use crate::{
    dsp::EmitterAcoustics,
    link::{LONGEST_STEP_SECONDS, Travel},
};

/// An emitter or the listener counts as at rest once its next step is this late.
const STEP_TIMEOUT_SECONDS: f32 = 0.1;
/// Velocity is averaged over about this long, because the times of game frames jitter.
const AVERAGING_SECONDS: f32 = 0.04;
/// The fraction of an unfinished step's remaining time that is added to the next step. This spreads
/// out steps that arrive in a burst, and the lag decays once they arrive evenly again.
const CARRIED_OVER: f32 = 0.75;

/// A point that moves.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Motion {
    from: Vec3,
    to: Vec3,
    arrival: f64,
    /// The reciprocal of the seconds that the move from `from` to `to` takes.
    inverse_duration: f32,
    velocity: Vec3,
    stopped_from: f64,
    /// True for a single long move, and false for one game frame's step.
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
        // Each step is weighted by its duration, so one step's timing error cancels with the
        // next's.
        let span = seconds.max(AVERAGING_SECONDS);
        let timeout = if is_step { STEP_TIMEOUT_SECONDS } else { 0.0 };
        *self = Self {
            from,
            to,
            arrival: now + f64::from(duration),
            inverse_duration: 1.0 / duration.max(f32::EPSILON),
            velocity: self.velocity(now) * (1.0 - seconds / span) + step / span,
            gliding: !is_step,
            stopped_from: now + f64::from(seconds + timeout),
        };
    }

    #[inline(always)]
    pub fn position(&self, now: f64) -> Vec3 {
        self.to + (self.from - self.to) * self.fraction_left(now)
    }

    #[inline(always)]
    pub fn velocity(&self, now: f64) -> Vec3 {
        if now < self.stopped_from { self.velocity } else { Vec3::ZERO }
    }

    #[inline(always)]
    fn fraction_left(&self, now: f64) -> f32 {
        ((self.arrival - now) as f32 * self.inverse_duration).clamp(0.0, 1.0)
    }
}

/// A place in the world that sounds come from.
#[derive(Default)]
pub(super) struct Emitter {
    pub motion: Motion,
    pub acoustics: EmitterAcoustics,
    /// The number of buses on which the emitter sounds, and of cues that hold it.
    pub users: u32,
    /// True if the emitter has no id, because it is temporary or its id was reused. It then lasts
    /// only while it has users.
    pub orphaned: bool,
}

/// The listener's head, which turns as it moves.
#[derive(Default)]
pub(super) struct Head {
    motion: Motion,
    from: Quat,
    to: Quat,
}

/// The head's position, velocity and orientation at one moment.
#[derive(Clone, Copy)]
pub(super) struct HeadPose {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The rotation from world coordinates to the head's coordinates.
    pub from_world: glam::Mat3,
}

impl Head {
    pub fn go(&mut self, position: Vec3, orientation: Quat, travel: Travel, now: f64) {
        (self.from, self.to) = (self.orientation(now), orientation);
        self.motion.go(position, travel, now);
    }

    pub fn pose(&self, now: f64) -> HeadPose {
        HeadPose {
            position: self.motion.position(now),
            velocity: self.motion.velocity(now),
            from_world: glam::Mat3::from_quat(self.orientation(now).conjugate()),
        }
    }

    fn orientation(&self, now: f64) -> Quat {
        self.to.slerp(self.from, self.motion.fraction_left(now)).normalize()
    }
}
