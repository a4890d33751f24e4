use std::sync::Arc;

use rustysynth::{SoundFont, Synthesizer, SynthesizerSettings};

use super::{Player, sound_font};
use crate::{
    Result,
    workload::{CALLBACK, RATE, ROOT, Workload},
};

pub fn start(workload: &Workload) -> Result<Box<dyn Player>> {
    let font = SoundFont::new(&mut sound_font::write(workload).as_slice())?;
    let mut settings = SynthesizerSettings::new(RATE as i32);
    settings.maximum_polyphony = 256;
    settings.block_size = CALLBACK;
    settings.enable_reverb_and_chorus = false;
    let mut synthesizer = Synthesizer::new(&Arc::new(font), &settings)?;
    synthesizer.note_on(0, ROOT.into(), 127);
    Ok(Box::new(synthesizer))
}

impl Player for Synthesizer {
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        let (mut left, mut right) = ([0.0; CALLBACK], [0.0; CALLBACK]);
        self.render(&mut left, &mut right);
        for (i, frame) in out.as_chunks_mut().0.iter_mut().enumerate() {
            *frame = [left[i], right[i]];
        }
    }
}
