//! A simulated sound card, whose clock drifts from the game's and whose callbacks come late.

use std::time::{Duration, Instant};

use assert_no_alloc::assert_no_alloc;
use loop_audio::Renderer;

/// A seeded source of numbers from 0 to 1.
pub struct Random(pub u64);

impl Random {
    /// The next number.
    pub fn fraction(&mut self) -> f64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Times are seconds on the game's clock, which is never the real one.
pub struct Device {
    renderer: Renderer,
    epoch: Instant,
    random: Random,
    /// When the next callback comes, after its nominal time.
    lateness: f64,
    /// The frames in each callback.
    pub callback: usize,
    /// From a frame's nominal render time until it is heard.
    pub latency: f64,
    /// Whether callbacks report that latency, rather than none.
    pub reports_latency: bool,
    /// How much slower its clock runs than the game's: 1e-4 is 100 ppm.
    pub drift: f64,
    /// Interleaved stereo.
    pub audio: Vec<f32>,
}

impl Device {
    /// Callbacks are up to this late, or half their period if that is less.
    const JITTER: f64 = 0.003;

    /// A device that reports its latency and has no drift.
    pub fn new(renderer: Renderer, callback: usize, latency: f64) -> Self {
        // Far enough ahead that the real clock never gets there.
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

    /// A time as the game would give it to the engine.
    pub fn instant(&self, seconds: f64) -> Instant {
        self.epoch + Duration::from_secs_f64(seconds)
    }

    /// When the player really hears a frame.
    pub fn time_heard(&self, frame: f64) -> f64 {
        self.nominal_time(frame) + self.latency
    }

    /// Runs the callbacks that come by `seconds`.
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
