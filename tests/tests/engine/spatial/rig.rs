use std::f64::consts::TAU;

use loop_audio::{
    Config, Emitter, Engine, Falloff, HeldNote, Instrument, Looping, Offline, Preset, PresetKind,
    Room, Sample, Zone,
};
pub use loopwood_tests::greatest_difference;
use loopwood_tests::{Tone, looped_zone, sine};

pub const RATE: u32 = 48_000;
pub const AHEAD: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
pub const CLICK_FRAME: usize = 128;
const CLICK_LEVEL: f32 = 0.25;

fn zone(frames: Vec<f32>, rate: u32) -> Zone {
    let (rate, channels) = (rate.into(), vec![frames]);
    looped_zone(Sample { rate, channels, sustain_loop: None, root_key: None })
}

/// Returns a preset that plays a sine at a level of 0.5 on every key.
pub fn tone(hertz: f64, kind: PresetKind) -> Preset {
    Preset::from_zones("tone", kind, vec![zone(sine(hertz, 0.5, RATE, RATE as usize), RATE)])
        .unwrap()
}

/// An offline engine with one instrument on one emitter, and no falloff or air.
pub struct Rig {
    pub offline: Offline,
    pub engine: Engine,
    pub instrument: Instrument,
    pub emitter: Emitter,
}

impl Rig {
    pub fn new(preset: Preset, rate: u32) -> Self {
        let offline = Offline::new(Config { rate, ..Config::default() }).unwrap();
        let engine = offline.engine().clone();
        let instrument = engine.add_instrument(preset).unwrap();
        let emitter = engine.add_emitter([0.0, 0.0, -2.0]).unwrap();
        instrument.set_emitter(Some(&emitter)).unwrap();
        engine.listener().set_rolloff(0.0).unwrap();
        engine.listener().set_air(0.0).unwrap();
        Self { offline, engine, instrument, emitter }
    }

    /// Returns a rig with a 1 kHz tone that follows the doppler shift.
    pub fn with_tone() -> Self {
        Self::new(tone(1000.0, PresetKind::Kit), RATE)
    }

    /// Returns a rig that plays a click on headphones, for [`response`](Self::response).
    pub fn with_click(rate: u32) -> Self {
        let mut frames = vec![0.0; 256];
        frames[CLICK_FRAME] = CLICK_LEVEL;
        let zones = vec![zone(frames, rate).with(|it| it.looping = Looping::Off)];
        let rig = Self::new(Preset::from_zones("click", PresetKind::Kit, zones).unwrap(), rate);
        rig.engine.listener().set_headphones(true).unwrap();
        rig
    }

    pub fn press(&self) -> HeldNote {
        self.instrument.press(60, 1.0).unwrap()
    }

    pub fn run(&mut self, seconds: f64) -> [Vec<f32>; 2] {
        split_channels(&self.offline.render(seconds).unwrap())
    }

    /// Returns each ear's impulse response for a source at `position`.
    pub fn response(&mut self, position: [f32; 3]) -> [Vec<f32>; 2] {
        self.long_response(position, 1024.0 / f64::from(self.engine.stats().rate))
    }

    pub fn long_response(&mut self, position: [f32; 3], seconds: f64) -> [Vec<f32>; 2] {
        self.emitter.place(position).unwrap();
        self.instrument.strike(60, 1.0).unwrap();
        let ears = self.run(seconds);
        ears.map(|ear| ear.iter().map(|frame| frame / CLICK_LEVEL).collect())
    }
}

/// Returns the position two metres away, `azimuth` degrees to the right and `elevation` degrees up.
pub fn toward(azimuth: f32, elevation: f32) -> [f32; 3] {
    let (right, up) = (azimuth.to_radians(), elevation.to_radians());
    [right.sin() * up.cos(), up.sin(), -right.cos() * up.cos()].map(|it| 2.0 * it)
}

pub fn split_channels(audio: &[f32]) -> [Vec<f32>; 2] {
    [0, 1].map(|channel| audio.iter().skip(channel).step_by(2).copied().collect())
}

pub fn between(signal: &[f32], from: f64, to: f64) -> &[f32] {
    &signal[(from * f64::from(RATE)) as usize..(to * f64::from(RATE)) as usize]
}

pub fn rms(signal: &[f32]) -> f64 {
    (signal.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>() / signal.len() as f64).sqrt()
}

/// Returns a tone's frequency, measured from its rising zero crossings.
pub fn hertz(signal: &[f32]) -> f64 {
    let rising = signal.windows(2).enumerate().filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
    let times: Vec<_> =
        rising.map(|(i, it)| i as f64 + f64::from(it[0] / (it[0] - it[1]))).collect();
    (times.len() - 1) as f64 * f64::from(RATE) / (times[times.len() - 1] - times[0])
}

/// Returns the power and the phase of a response at one frequency.
pub fn at_frequency(response: &[f32], hertz: f64, rate: u32) -> (f64, f64) {
    let (mut re, mut im) = (0.0, 0.0);
    for (i, &x) in response.iter().enumerate() {
        let (sin, cos) = (-TAU * hertz * i as f64 / f64::from(rate)).sin_cos();
        (re, im) = (re + f64::from(x) * cos, im + f64::from(x) * sin);
    }
    (re * re + im * im, im.atan2(re))
}

/// Returns the mean power in the octave around a frequency, up to 19 kHz.
pub fn octave_db(response: &[f32], centre: f64, rate: u32) -> f64 {
    let (low, high) = (centre / 2.0_f64.sqrt(), (centre * 2.0_f64.sqrt()).min(19_000.0));
    let hertz = (0..24).map(|i| low + (high - low) * (f64::from(i) + 0.5) / 24.0);
    10.0 * (hertz.map(|hertz| at_frequency(response, hertz, rate).0).sum::<f64>() / 24.0).log10()
}

/// Returns the microseconds by which the right ear leads the left, from 200 to 1,500 Hz. This is
/// the peak of the ears' cross-correlation, with every frequency weighted equally.
pub fn right_ear_lead([left, right]: &[Vec<f32>; 2], rate: u32) -> f64 {
    let phase = |ear, hertz| at_frequency(ear, hertz, rate).1;
    let band = (4..=30).map(|i| 50.0 * f64::from(i));
    let leads: Vec<_> = band.map(|it| (it, phase(right, it) - phase(left, it))).collect();
    let fit = |micros: i32| -> f64 {
        leads.iter().map(|(hertz, lead)| (lead - TAU * hertz * f64::from(micros) / 1e6).cos()).sum()
    };
    (-1000..=1000).max_by(|&a, &b| fit(a).total_cmp(&fit(b))).unwrap().into()
}

/// Returns the ratio of the power that is 200 Hz or more from 1 kHz to the power that is nearer.
pub fn splatter_db(signal: &[f32]) -> f64 {
    let window = |i: usize| (std::f32::consts::PI * i as f32 / 2400.0).sin().powi(4);
    let (mut near, mut far) = (0.0, 0.0);
    for piece in signal.chunks_exact(2400) {
        let piece: Vec<_> = piece.iter().enumerate().map(|(i, x)| x * window(i)).collect();
        for hertz in (10..100).map(|bin| 20.0 * f64::from(bin)) {
            let power = Tone::measure(&piece, hertz, RATE).level.powi(2);
            *(if (hertz - 1000.0).abs() < 200.0 { &mut near } else { &mut far }) += power;
        }
    }
    10.0 * (far / near).log10()
}

/// Returns the nominal time and the real length, in seconds, of game frames at 72 Hz that are each
/// up to 2 ms early or late.
pub fn jittery_frames(count: u32) -> impl Iterator<Item = (f32, f64)> {
    let jitter = |frame: u32| 0.002 * f64::from(frame * frame * 7919 % 101) / 50.0;
    (0..count).map(move |it| (it as f32 / 72.0, 1.0 / 72.0 + jitter(it + 1) - jitter(it)))
}

/// Returns a rig that plays a click on speakers, in a room, with the real law of distance.
pub fn click_in(room: Room, rate: u32) -> Rig {
    let rig = Rig::with_click(rate);
    let listener = rig.engine.listener();
    listener.set_headphones(false).unwrap();
    listener.set_falloff(Falloff::Inverse).and(listener.set_rolloff(1.0)).unwrap();
    listener.set_room(Some(room)).unwrap();
    rig
}

/// Returns the energy of both channels between two times.
pub fn energy(ears: &[Vec<f32>; 2], from: f64, to: f64) -> f64 {
    ears.iter().flat_map(|ear| between(ear, from, to)).map(|&x| f64::from(x).powi(2)).sum()
}

pub fn decibels(energy: f64) -> f64 {
    10.0 * energy.log10()
}

/// Returns a tone's sharpest bend. A click bends far more sharply than the tone does.
pub fn sharpest_bend(signal: &[f32]) -> f32 {
    signal.windows(3).map(|it| (it[0] - 2.0 * it[1] + it[2]).abs()).fold(0.0, f32::max)
}
