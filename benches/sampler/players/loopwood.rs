use loop_audio::{
    Bus, Config, Emitter, Engine, HeldNote, Instrument, Key, Pan, Preset, PresetKind, Renderer,
    Sample, Zone,
    note_library::{
        Envelope, EnvelopeCurve, Filter, FilterKind, Lfo, LfoShape, ModSource, ModTarget,
        Modulation,
    },
};
use loopwood_tests::looped_zone;

use super::Player;
use crate::{
    Result,
    workload::{CALLBACK, RATE, ROOT, Workload, modulation::*},
};

const ZONES_PER_INSTRUMENT: usize = 32;

/// Loopwood as a player. Each voice is a velocity layer of an instrument, with its own sample, gain
/// and pan.
pub struct Loopwood {
    pub engine: Engine,
    pub held: Vec<HeldNote>,
    renderer: Renderer,
    /// The instrument, key and velocity that start each voice.
    notes: Vec<(Instrument, u8, f32)>,
    _emitters: Vec<Emitter>,
}

/// The ways in which Loopwood alone can vary a workload.
#[derive(Clone, Copy)]
pub struct Setup {
    pub config: Config,
    /// The seconds that a released note takes to fade.
    pub release: f32,
    pub sample_rate: u32,
    pub channels: usize,
    /// Whether each voice plays on an emitter of its own, for headphones and with reverb.
    pub is_in_3d: bool,
}

impl Default for Setup {
    fn default() -> Self {
        let config = Config::default();
        Self { config, release: 0.0, sample_rate: RATE, channels: 1, is_in_3d: false }
    }
}

impl From<Config> for Setup {
    fn from(config: Config) -> Self {
        Self { config, ..Self::default() }
    }
}

pub fn start(workload: &Workload) -> Result<Box<dyn Player>> {
    let mut loopwood = Loopwood::new(workload, Setup::default())?;
    loopwood.press_all()?;
    Ok(Box::new(loopwood))
}

fn modulate(zone: &mut Zone) {
    (zone.decay, zone.sustain, zone.curve) = (0.6 * DECAY_SECONDS, 0.0, EnvelopeCurve::Exponential);
    let (mut filter, mut sweep) =
        (Filter::new(FilterKind::LowPass, CUTOFF_HERTZ), Envelope::default());
    filter.resonance = RESONANCE_DB;
    (sweep.decay, sweep.sustain, sweep.curve) = (SWEEP_SECONDS, 0.0, EnvelopeCurve::Linear);
    let mut vibrato = Lfo::new(VIBRATO_HERTZ);
    vibrato.shape = LfoShape::Triangle;
    (zone.filters, zone.mod_envelopes, zone.lfos) = (vec![filter], vec![sweep], vec![vibrato]);
    zone.modulations = [
        Modulation::new(ModSource::Envelope(1), ModTarget::Cutoff(1), SWEEP_CENTS),
        Modulation::new(ModSource::Lfo(1), ModTarget::Pitch, VIBRATO_CENTS),
    ]
    .into();
}

impl Loopwood {
    /// Loads the workload, but presses no key.
    pub fn new(workload: &Workload, setup: Setup) -> Result<Self> {
        let Setup { config, release, sample_rate, channels, is_in_3d } = setup;
        let (engine, renderer) = Engine::new(config)?;
        let root = Some(Key::new(ROOT)?);
        let zone = |frames: &Vec<f32>| {
            let (rate, channels) = (sample_rate.into(), vec![frames.clone(); channels]);
            let sample = Sample { rate, channels, sustain_loop: None, root_key: None };
            let zone = looped_zone(sample).with(|it| (it.root, it.release) = (root, release));
            if workload.is_modulated { zone.with(modulate) } else { zone }
        };
        let zones: Vec<_> = workload.samples.iter().map(zone).collect();

        if is_in_3d {
            engine.listener().set_headphones(true)?;
            engine.mixer().set_reverb(Bus::Instruments, 0.3)?;
        }
        let (mut notes, mut emitters) = (Vec::new(), Vec::new());
        for voices in workload.voices.chunks(if is_in_3d { 1 } else { ZONES_PER_INSTRUMENT }) {
            let mut layers = Vec::new();
            for (layer, voice) in (1..).zip(voices) {
                let (gain, pan, zone) = (voice.gain, Pan::new(voice.pan)?, &zones[voice.sample]);
                layers.push(zone.clone().with(|it| {
                    it.velocities = layer..=layer;
                    it.gain = gain;
                    it.pan = pan;
                }));
            }
            let keys = engine.add_instrument(Preset::from_zones(
                "noise",
                PresetKind::Keyboard,
                layers,
            )?)?;
            if is_in_3d {
                let (sin, cos) = (notes.len() as f32).sin_cos();
                emitters.push(engine.add_emitter([2.0 * sin, voices[0].pan, 2.0 * cos])?);
                keys.set_emitter(emitters.last())?;
            }
            for (layer, voice) in (1u8..).zip(voices) {
                notes.push((keys.clone(), voice.key(), f32::from(layer) / 127.0));
            }
        }
        Ok(Self { engine, held: Vec::new(), renderer, notes, _emitters: emitters })
    }

    /// Starts every voice in the next callback.
    pub fn press_all(&mut self) -> Result<()> {
        for (keys, key, velocity) in &self.notes {
            self.held.push(keys.press(*key, *velocity)?);
        }
        Ok(())
    }

    /// Starts every voice in the next callback as an impact note, which lasts a tenth of a second.
    pub fn strike_all(&mut self) -> Result<()> {
        Ok(self.notes.iter().try_for_each(|(keys, key, velocity)| keys.strike(*key, *velocity))?)
    }

    /// Starts each voice a callback after the last, so that no two read the same frames together.
    pub fn press_in_turn(&mut self) -> Result<()> {
        for (keys, key, velocity) in &self.notes {
            self.held.push(keys.press(*key, *velocity)?);
            self.renderer.render(&mut [0.0; 2 * CALLBACK]);
        }
        Ok(())
    }

    pub fn expect_voices(&self, expected: usize) -> Result<()> {
        match self.engine.stats().voices {
            voices if voices == expected => Ok(()),
            voices => Err(format!("Loopwood played {voices} voices, not {expected}").into()),
        }
    }
}

impl Player for Loopwood {
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        self.renderer.render(out);
    }
}
