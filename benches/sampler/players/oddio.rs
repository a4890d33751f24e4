use oddio::{Cycle, Frames, Mixer, Signal};

use super::Player;
use crate::{
    Result,
    workload::{CALLBACK, RATE, Workload},
};

pub fn start(workload: &Workload) -> Result<Box<dyn Player>> {
    let (mut control, mixer) = Mixer::new();
    let samples: Vec<_> = workload.samples.iter().map(|it| Frames::from_slice(RATE, it)).collect();
    for voice in &workload.voices {
        control.play(Panned {
            cycle: Cycle::new(samples[voice.sample].clone()),
            speed: voice.speed() as f32,
            gains: [-voice.pan, voice.pan].map(|pan| voice.gain * (0.5 + pan / 2.0).sqrt()),
        });
    }
    Ok(Box::new(mixer))
}

impl Player for Mixer<[f32; 2]> {
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        oddio::run(self, RATE, out.as_chunks_mut().0);
    }
}

/// A looping voice with a pan, which oddio lacks. It also does the work of oddio's `Speed`,
/// `FixedGain` and `MonoToStereo`.
struct Panned {
    cycle: Cycle<f32>,
    speed: f32,
    gains: [f32; 2],
}

impl Signal for Panned {
    type Frame = [f32; 2];

    fn sample(&mut self, interval: f32, out: &mut [[f32; 2]]) {
        let mono = &mut [0.0; CALLBACK][..out.len()];
        self.cycle.sample(interval * self.speed, mono);
        for (out, frame) in out.iter_mut().zip(mono) {
            *out = self.gains.map(|gain| gain * *frame);
        }
    }
}
