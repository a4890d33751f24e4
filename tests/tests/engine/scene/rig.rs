use std::{f64::consts::FRAC_1_SQRT_2, fs, path::Path};

use loop_audio::{Bank, Config, CueEvent, Engine, Events, Renderer, Scene};
pub use loopwood_tests::assert_near;
use loopwood_tests::{Tone, peak, sine};
use tempfile::TempDir;

pub const RATE: u32 = 16_000;
const LEVEL: f64 = 0.125;

/// An engine with a bank loaded. Its cues go through the lock-free queue.
pub struct Rig {
    pub engine: Engine,
    pub scene: Scene,
    pub renderer: Renderer,
    pub events: Events<CueEvent>,
    pub folder: TempDir,
}

/// One channel of a stretch of output.
pub struct Heard(pub Vec<f32>);

impl Rig {
    /// Loads a bank with these RON `fields`. A file that they name like `"500.wav"` is created as
    /// one second of a sine at 500 Hz.
    pub fn new(fields: &str) -> Self {
        Self::with(fields, Config::default(), tempfile::tempdir().unwrap())
    }

    pub fn with(fields: &str, config: Config, folder: TempDir) -> Self {
        for name in fields.split('"') {
            if let Some(Ok(hertz)) = name.strip_suffix(".wav").map(str::parse) {
                write_tone(&folder.path().join(name), hertz, 1.0);
            }
        }
        fs::write(folder.path().join("bank.ron"), format!("(version: 1, {fields})")).unwrap();
        Self::load(config, folder)
    }

    pub fn load(config: Config, folder: TempDir) -> Self {
        let bank = Bank::load(folder.path().join("bank.ron")).unwrap();
        assert!(bank.report().is_empty(), "{:?}", bank.report());
        let (engine, renderer) = Engine::new(Config { rate: RATE, ..config }).unwrap();
        let scene = engine.load_bank(&bank).unwrap();
        Self { events: scene.events(), engine, scene, renderer, folder }
    }

    pub fn stereo(&mut self, seconds: f64) -> Vec<f32> {
        let mut audio = vec![0.0; 2 * frames(seconds)];
        self.renderer.render_offline(&mut audio).unwrap();
        audio
    }

    pub fn run(&mut self, seconds: f64) -> Heard {
        channel(&self.stereo(seconds), 0)
    }

    /// Waits for fades to end, and returns those of `tones` that then sound at their full level.
    /// Fails unless the others are silent.
    pub fn settled(&mut self, tones: &[u32]) -> Vec<u32> {
        self.run(0.8);
        let heard = self.run(0.1);
        let sounds = |&hertz: &u32| {
            let gain = heard.gain(hertz.into());
            assert!(gain < 0.01 || (gain - 1.0).abs() < 0.01, "{hertz} Hz at {gain}");
            gain > 0.5
        };
        tones.iter().copied().filter(sounds).collect()
    }

    pub fn started(&mut self) -> Vec<CueEvent> {
        let events = self.events.drain().collect();
        assert_eq!(self.events.missed(), 0);
        events
    }
}

impl Heard {
    /// Returns a tone's level, relative to the level of its file when played in the centre.
    pub fn gain(&self, hertz: f64) -> f64 {
        Tone::measure(&self.0, hertz, RATE).level / (LEVEL * FRAC_1_SQRT_2)
    }

    pub fn between(&self, from: f64, to: f64) -> Self {
        Self(self.0[frames(from)..frames(to)].to_vec())
    }

    /// Returns the gain with which `other` is present in this signal: 1 if they are the same.
    pub fn share_of(&self, other: &Self) -> f64 {
        let dot = |a: &Self, b: &Self| a.0.iter().zip(&b.0).map(|(a, b)| a * b).sum::<f32>();
        (dot(self, other) / dot(other, other)).into()
    }

    pub fn is_silent(&self) -> bool {
        self.0.iter().all(|&frame| frame == 0.0)
    }

    pub fn peak(&self) -> f64 {
        peak(&self.0).into()
    }

    /// Returns the greatest step between frames, relative to the greatest step in one steady tone
    /// at `hertz`. A click gives far more than 1.
    pub fn roughness(&self, hertz: f64) -> f64 {
        let step = self.0.windows(2).map(|it| (it[1] - it[0]).abs()).fold(0.0, f32::max);
        f64::from(step) / (LEVEL * FRAC_1_SQRT_2 * std::f64::consts::TAU * hertz / f64::from(RATE))
    }
}

pub fn frames(seconds: f64) -> usize {
    (seconds * f64::from(RATE)).round() as usize
}

pub fn channel(audio: &[f32], channel: usize) -> Heard {
    Heard(audio.iter().skip(channel).step_by(2).copied().collect())
}

pub fn write_tone(path: &Path, hertz: f64, seconds: f64) {
    let sample_format = hound::SampleFormat::Float;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 32, sample_format };
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut wav = hound::WavWriter::create(path, spec).unwrap();
    let tone = sine(hertz, LEVEL, RATE, frames(seconds));
    tone.into_iter().for_each(|frame| wav.write_sample(frame).unwrap());
    wav.finalize().unwrap();
}

/// Checks the starts of one ambient line against its chance in 1,000 and its ranges, each to four
/// standard deviations.
#[track_caller]
pub fn assert_drawn(starts: &[&CueEvent], draws: f64, chance: f64, ranges: [(f64, f64); 2]) {
    let (count, share) = (starts.len() as f64, chance / 1000.0);
    assert_near(count, draws * share, 4.0 * (draws * share * (1.0 - share)).sqrt());
    let volumes = starts.iter().map(|it| 100.0 * f64::from(it.volume)).collect();
    let balances = starts.iter().map(|it| 50.0 + 50.0 * f64::from(it.pan)).collect();
    for (values, (low, high)) in [volumes, balances].into_iter().zip::<[_; 2]>(ranges) {
        let values: Vec<f64> = values;
        assert!(values.iter().all(|it| (low..=high).contains(&it.round())), "{low} to {high}");
        let (middle, variance) = ((low + high) / 2.0, ((high - low + 1.0).powi(2) - 1.0) / 12.0);
        let mean = values.iter().sum::<f64>() / count;
        assert_near(mean, middle, 4.0 * (variance / count).sqrt() + 1e-3);
        let spread = values.iter().map(|it| (it - middle).powi(2)).sum::<f64>() / count;
        assert_near(spread, variance, 4.0 * variance * (0.8 / count).sqrt() + 1e-3);
    }
}

/// Returns a rig whose cues take no lock, and one whose cues are actions.
pub fn both_rigs(fields: &str, config: Config) -> [Rig; 2] {
    [false, true].map(|log_performance| {
        Rig::with(fields, Config { log_performance, ..config }, tempfile::tempdir().unwrap())
    })
}
