use std::sync::Arc;

use kira::{
    AudioManager, AudioManagerSettings, Decibels, Frame,
    sound::static_sound::{StaticSoundData, StaticSoundSettings},
    track::MainTrackBuilder,
};

use super::Player;
use crate::{
    Result,
    kira_backend::NoDevice,
    workload::{CALLBACK, RATE, Workload},
};

pub fn start(workload: &Workload) -> Result<Box<dyn Player>> {
    let mut manager = AudioManager::<NoDevice>::new(AudioManagerSettings {
        main_track_builder: MainTrackBuilder::new().sound_capacity(workload.voices.len()),
        backend_settings: RATE,
        ..AudioManagerSettings::default()
    })?;
    let stereo = |sample: &Vec<f32>| sample.iter().copied().map(Frame::from_mono).collect();
    let samples: Vec<Arc<[Frame]>> = workload.samples.iter().map(stereo).collect();
    for voice in &workload.voices {
        let settings = StaticSoundSettings::new()
            .loop_region(..)
            .playback_rate(voice.speed())
            .volume(Decibels(20.0 * voice.gain.log10()))
            .panning(voice.pan);
        let frames = Arc::clone(&samples[voice.sample]);
        manager.play(StaticSoundData { sample_rate: RATE, frames, settings, slice: None })?;
    }
    Ok(Box::new(manager))
}

impl Player for AudioManager<NoDevice> {
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        self.backend_mut().render(out);
    }
}
