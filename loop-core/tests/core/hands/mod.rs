//! Sticks, pads and buttons, driven by simulated tracking.

mod buttons;
mod drawing;
mod pads;
mod rebounds;
mod refusals;
mod strokes;
mod tracking;

use loop_core::hands::{
    Button, Face, Pad, StickId, Surface, SurfaceId, Surfaces, Touch, TouchKind, VelocityCurve,
};

const STICK: StickId = StickId(0);
const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
/// The standard deviation of the tracking on each axis, in metres.
const NOISE: f64 = 0.0003;

struct Random(u64);

impl Random {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * ((self.0 >> 11) as f64 + 0.5) / (1u64 << 53) as f64
    }

    fn jitter(&mut self, point: [f64; 3]) -> [f32; 3] {
        point.map(|exact| {
            let radius = (-2.0 * self.between(0.0, 1.0).ln()).sqrt();
            (exact + NOISE * radius * self.between(0.0, std::f64::consts::TAU).cos()) as f32
        })
    }
}

/// Returns a pad on which a strike's velocity is a tenth of its speed, up to 10 m/s.
fn snare() -> Pad {
    let curve = VelocityCurve { full_speed: 10.0, exponent: 1.0, floor: 0.0 };
    Pad { curve, ..Pad::new(Face::disc(0.17)) }
}

fn key() -> Button {
    Button::new(Face::rectangle(0.024, 0.15))
}

/// Returns a strike's velocity, position and bounce number.
fn strike(touch: &Touch) -> (f32, [f32; 2], u32) {
    let TouchKind::Strike { velocity, place, bounce } = touch.kind else { panic!("{touch:?}") };
    (velocity.get(), place, bounce)
}

/// Asserts that the values are equal, apart from `f32` rounding.
#[track_caller]
fn assert_close<T: Into<f64>>(found: impl IntoIterator<Item = T>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().map(T::into).collect();
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-5);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

fn scene(surface: impl Into<Surface>) -> (Surfaces, SurfaceId) {
    let mut surfaces = Surfaces::default();
    let id = surfaces.add(surface).unwrap();
    (surfaces, id)
}

/// Follows a path at 90 Hz, with noise.
fn track(surfaces: &mut Surfaces, seconds: f64, path: impl Fn(f64) -> [f64; 3]) -> Vec<Touch> {
    let mut random = Random(1);
    let times = (0..=(seconds * 90.0) as u32).map(|frame| f64::from(frame) / 90.0);
    times
        .flat_map(|time| {
            surfaces.move_stick(STICK, random.jitter(path(time)), time).unwrap().to_vec()
        })
        .collect()
}

/// Follows a path at these times, without noise.
fn track_exactly(
    surfaces: &mut Surfaces,
    times: impl IntoIterator<Item = f64>,
    path: impl Fn(f64) -> [f64; 3],
) -> Vec<Touch> {
    let step =
        |time| surfaces.move_stick(STICK, path(time).map(|it| it as f32), time).unwrap().to_vec();
    times.into_iter().flat_map(step).collect()
}

/// Moves a stick above the origin through these pairs of time and height, without noise.
fn step_through(surfaces: &mut Surfaces, stick: StickId, frames: &[(f64, f32)]) -> Vec<Touch> {
    let step =
        |&(time, height)| surfaces.move_stick(stick, [0.0, height, 0.0], time).unwrap().to_vec();
    frames.iter().flat_map(step).collect()
}

/// Returns the times of frames at 200 Hz, from 0 to `seconds`.
fn frames(seconds: f64) -> impl Iterator<Item = f64> {
    (0..=(seconds * 200.0).round() as u32).map(|frame| f64::from(frame) / 200.0)
}

/// Returns a path above the origin that goes smoothly through these pairs of time and height.
fn heights(points: &[(f64, f64)]) -> impl Fn(f64) -> [f64; 3] {
    move |time| {
        let next = points.partition_point(|&(at, _)| at <= time).clamp(1, points.len() - 1);
        let ((t0, y0), (t1, y1)) = (points[next - 1], points[next]);
        let share = (1.0 - (((time - t0) / (t1 - t0)).min(1.0) * std::f64::consts::PI).cos()) / 2.0;
        [0.0, y0 + (y1 - y0) * share, 0.0]
    }
}
