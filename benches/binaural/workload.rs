//! Sixty-four loops of noise, each circling the listener at its own speed and height.

use loop_audio::{Absorption, Room};

pub const RATE: u32 = 48_000;
pub const CALLBACK: usize = 128;
pub const SOURCES: usize = 64;
/// Every source is moved once in this many callbacks: 94 times a second.
pub const CALLBACKS_A_MOVE: usize = 4;
pub const MOVE_SECONDS: f64 = (CALLBACKS_A_MOVE * CALLBACK) as f64 / RATE as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    OpenAir,
    /// Every source is in a room, and is occluded.
    Room,
}

/// Returns a room that holds every source's circle, and has all six reflections.
pub fn room() -> Room {
    Room { floor: Some(Absorption::CARPET), ..Room::new([14.0, 6.0, 11.0], Absorption::PLASTER) }
}

pub struct Pose {
    pub position: [f32; 3],
    pub velocity: [f32; 3],
}

pub trait Player {
    /// Moves each source to its pose. `moves` is the number of the game's frame.
    fn move_sources(&mut self, poses: &[Pose], moves: u32);
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]);
}

/// Returns two seconds of noise, quiet enough that all the sources together stay under full scale.
pub fn noise(source: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(source as u64);
    (0..2 * RATE).map(|_| 0.02 * (random.f32() - 0.5)).collect()
}

/// Returns every source's pose on game frame `moves`. The circles are off centre, so each source
/// has a doppler shift that keeps changing.
pub fn poses(moves: u32) -> Vec<Pose> {
    let pose = |source: usize| {
        let (speed, height) = (0.5 + source as f32 / 32.0, (source % 5) as f32 - 2.0);
        let (sin, cos) = (source as f32 + speed * moves as f32 * MOVE_SECONDS as f32).sin_cos();
        Pose {
            position: [1.0 + 4.0 * sin, height, -4.0 * cos],
            velocity: [4.0 * speed * cos, 0.0, 4.0 * speed * sin],
        }
    };
    (0..SOURCES).map(pose).collect()
}
