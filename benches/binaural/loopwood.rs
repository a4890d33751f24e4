use std::time::{Duration, Instant};

use loop_audio::{Config, Emitter, Engine, HeldNote, Preset, PresetKind, Renderer, Sample};
use loopwood_tests::looped_zone;

use crate::{Result, workload::*};

pub struct Loopwood {
    renderer: Renderer,
    sources: Vec<(Emitter, HeldNote)>,
    start: Instant,
}

impl Loopwood {
    pub fn new(place: Place) -> Result<Self> {
        let (engine, renderer) = Engine::new(Config::default())?;
        engine.listener().set_headphones(true)?;
        engine.listener().set_room((place == Place::Room).then(room))?;
        let mut sources = vec![];
        for (source, pose) in poses(0).iter().enumerate() {
            let (rate, channels) = (RATE.into(), vec![noise(source)]);
            let zone = looped_zone(Sample { rate, channels, sustain_loop: None, root_key: None });
            let preset = Preset::from_zones("noise", PresetKind::Keyboard, vec![zone])?;
            let (keys, emitter) =
                (engine.add_instrument(preset)?, engine.add_emitter(pose.position)?);
            if place == Place::Room {
                emitter.set_occlusion(0.5)?;
            }
            keys.set_emitter(Some(&emitter))?;
            keys.set_doppler(true)?;
            sources.push((emitter, keys.press(60, 1.0)?));
        }
        Ok(Self { renderer, sources, start: Instant::now() })
    }
}

impl Player for Loopwood {
    fn move_sources(&mut self, poses: &[Pose], moves: u32) {
        let time = self.start + moves * Duration::from_secs_f64(MOVE_SECONDS);
        for ((emitter, _), pose) in self.sources.iter().zip(poses) {
            emitter.move_to_at(pose.position, time).expect("the queue is emptied each callback");
        }
    }

    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        self.renderer.render(out);
    }
}
