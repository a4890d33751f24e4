//! A simulated sound card, whose clock drifts from the game's and whose callbacks come late.

use std::time::{Duration, Instant};

use assert_no_alloc::assert_no_alloc;
use loop_audio::Renderer;

/// A seeded source of numbers from 0 to 1.
pub struct Random(pub u64);

impl Random {
    /// Returns the next number.
    pub fn fraction(&mut self) -> f64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Returns the next number, scaled to this range.
    pub fn between(&mut self, least: f64, most: f64) -> f64 {
        least + (most - least) * self.fraction()
    }

    /// Returns one of the first `count` whole numbers.
    pub fn below(&mut self, count: usize) -> usize {
        (self.fraction() * count as f64) as usize
    }
}

/// A simulated sound card. Its times are seconds on a simulated game clock, never on the real one.
pub struct Device {
    renderer: Renderer,
    epoch: Instant,
    random: Random,
    /// The delay of the next callback after its nominal time.
    lateness: f64,
    /// The number of frames in each callback.
    pub callback: usize,
    /// The time from a frame's nominal render time until it is heard.
    pub latency: f64,
    /// If true, callbacks report the latency. Otherwise they report zero.
    pub reports_latency: bool,
    /// The fraction by which the device's clock runs slower than the game's: 1e-4 is 100 ppm.
    pub drift: f64,
    /// All the audio rendered so far, as interleaved stereo.
    pub audio: Vec<f32>,
}

impl Device {
    /// Callbacks are up to this late, or half their period if that is less.
    const JITTER: f64 = 0.003;

    /// Creates a device that reports its latency and has no drift.
    pub fn new(renderer: Renderer, callback: usize, latency: f64) -> Self {
        // The epoch is so far ahead that the real clock never reaches it.
        let epoch = Instant::now() + Duration::from_secs(1_000_000);
        let (random, audio) = (Random(callback as u64), vec![]);
        Self {
            renderer,
            epoch,
            random,
            lateness: 0.0,
            callback,
            latency,
            reports_latency: true,
            drift: 0.0,
            audio,
        }
    }

    /// Converts seconds into the `Instant` that the game would pass to the engine.
    pub fn instant(&self, seconds: f64) -> Instant {
        self.epoch + Duration::from_secs_f64(seconds)
    }

    /// Returns the time at which the player really hears a frame.
    pub fn time_heard(&self, frame: f64) -> f64 {
        self.nominal_time(frame) + self.latency
    }

    /// Runs every callback that is due by `seconds`.
    pub fn run_until(&mut self, seconds: f64) {
        loop {
            let start = self.audio.len();
            let time = self.nominal_time((start / 2) as f64) + self.lateness;
            if time > seconds {
                return;
            }
            let reported = if self.reports_latency { self.latency - self.lateness } else { 0.0 };
            let (now, latency) = (self.instant(time), Duration::from_secs_f64(reported));
            self.audio.resize(start + 2 * self.callback, 0.0);
            assert_no_alloc(|| self.renderer.render_timed(&mut self.audio[start..], now, latency));
            let most = Self::JITTER.min(self.nominal_time(self.callback as f64) / 2.0);
            self.lateness = most * self.random.fraction();
        }
    }

    fn nominal_time(&self, frame: f64) -> f64 {
        frame / f64::from(self.renderer.rate()) * (1.0 + self.drift)
    }
}
