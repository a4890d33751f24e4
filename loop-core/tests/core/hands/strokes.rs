//! Many simulated strokes, with noise.

use std::f64::consts::{PI, TAU};

use crate::hands::{Random, STICK, scene, snare, strike};

/// One swing down through the pad and back, as a cosine, while drifting sideways.
struct Swing {
    top: f64,
    amplitude: f64,
    /// The angular frequency, in radians a second.
    pace: f64,
    drift: [f64; 2],
}

impl Swing {
    /// Creates a swing that crosses the pad at `speed`. Faster strokes start higher and go further
    /// through.
    fn new(speed: f64, random: &mut Random) -> Self {
        let top = 0.01 + speed * random.between(0.02, 0.07);
        let overshoot = speed * random.between(0.004, 0.03);
        let drift = [random.between(-0.3, 0.3), random.between(-0.3, 0.3)];
        Self {
            top,
            amplitude: (top + overshoot) / 2.0,
            pace: speed / (top * overshoot).sqrt(),
            drift,
        }
    }

    fn crosses_at(&self) -> f64 {
        (1.0 - self.top / self.amplitude).acos() / self.pace
    }

    fn at(&self, time: f64) -> [f64; 3] {
        let height = self.top - self.amplitude * (1.0 - (time * self.pace).clamp(0.0, TAU).cos());
        let [x, z] = self.drift.map(|speed| speed * (time - self.crosses_at()));
        [x, height, z]
    }
}

#[test]
fn none_is_missed_doubled_or_taken_from_behind_and_nearly_all_are_timed_within_a_millisecond() {
    play(300, 0.98);
}

#[test]
#[ignore = "slow"]
fn of_a_hundred_thousand_99_percent_are_timed_within_a_millisecond() {
    play(100_000, 0.99);
}

fn play(strokes: usize, share_on_time: f64) {
    let mut random = Random(2024);
    let (mut errors, mut by_frame, mut speed_errors) = (vec![], 0f64, vec![]);
    for stroke in 0..strokes {
        let (rate, speed) = ([72.0, 90.0, 120.0][stroke % 3], random.between(0.5, 8.0));
        let swing = Swing::new(speed, &mut random);
        let first = random.between(-3.0, -2.0) / rate;
        let frames = |until: f64| {
            (0..).map(move |n| first + f64::from(n) / rate).take_while(move |&it| it < until)
        };

        let (mut surfaces, _) = scene(snare());
        let mut touches = vec![];
        for time in frames(TAU / swing.pace + 0.03) {
            let found = surfaces.move_stick(STICK, random.jitter(swing.at(time)), time).unwrap();
            touches.extend(found.iter().map(|touch| (*touch, time)));
        }
        let [(touch, frame)] = touches[..] else {
            panic!("{touches:?} at {speed} m/s and {rate} Hz")
        };
        errors.push((touch.time - swing.crosses_at()).abs());
        speed_errors.push((f64::from(strike(&touch).0) * 10.0 / speed - 1.0).abs());
        by_frame = by_frame.max(frame - swing.crosses_at());

        // The same stroke upside down, as far as its turning point.
        let (mut surfaces, _) = scene(snare());
        for time in frames(PI / swing.pace) {
            let [x, y, z] = swing.at(time);
            assert_eq!(surfaces.move_stick(STICK, random.jitter([x, -y, z]), time).unwrap(), []);
        }
    }
    errors.sort_by(f64::total_cmp);
    speed_errors.sort_by(f64::total_cmp);
    let within = errors.partition_point(|&error| error <= 1e-3) as f64 / strokes as f64;
    let [median, worst] = [errors[strokes / 2], errors[strokes - 1]].map(|error| error * 1e3);
    let speed_error = speed_errors[strokes * 99 / 100];
    println!("{:.2}% within 1 ms, median {median:.2} ms, worst {worst:.2} ms", within * 100.0);
    println!(
        "by the frame's time, up to {:.1} ms; 99% of speeds within {speed_error:.3}",
        by_frame * 1e3
    );
    assert!(within >= share_on_time && speed_error < 0.25);
}
