use loop_audio::{Config, Engine, HeldNote, Key, Pan, Preset, PresetKind, Renderer, Sample, Zone};
use loopwood_tests::looped_zone;

use super::Player;
use crate::{
    Result,
    workload::{CALLBACK, RATE, ROOT, Workload},
};

struct Loopwood {
    renderer: Renderer,
    _engine: Engine,
    _held: Vec<HeldNote>,
}

/// Each sample is an instrument, and each of its voices a velocity layer with its own gain and pan.
pub fn start(workload: &Workload) -> Result<Box<dyn Player>> {
    let (engine, renderer) = Engine::new(Config::default())?;
    let mut held = Vec::new();
    for (index, frames) in workload.samples.iter().enumerate() {
        let voices = || (1..).zip(workload.voices.iter().filter(|voice| voice.sample == index));
        let sample = Sample {
            rate: RATE.into(),
            channels: vec![frames.clone()],
            sustain_loop: None,
            root_key: None,
        };
        let zone = Zone { root: Some(Key::new(ROOT)?), ..looped_zone(sample) };
        let mut layers = Vec::new();
        for (layer, voice) in voices() {
            let (gain, pan) = (voice.gain, Pan::new(voice.pan)?);
            layers.push(Zone { velocities: layer..=layer, gain, pan, ..zone.clone() });
        }
        let keys =
            engine.add_instrument(Preset::from_zones("noise", PresetKind::Keyboard, layers)?)?;
        for (layer, voice) in voices() {
            held.push(keys.press(voice.key(), f32::from(layer) / 127.0)?);
        }
    }
    Ok(Box::new(Loopwood { renderer, _engine: engine, _held: held }))
}

impl Player for Loopwood {
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        self.renderer.render(out);
    }
}
