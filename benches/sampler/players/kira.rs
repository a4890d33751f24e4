use std::{convert::Infallible, sync::Arc};

use kira::{
    AudioManager, AudioManagerSettings, Decibels, Frame,
    backend::{Backend, Renderer},
    sound::static_sound::{StaticSoundData, StaticSoundSettings},
    track::MainTrackBuilder,
};

use super::Player;
use crate::{
    Result,
    workload::{CALLBACK, RATE, Workload},
};

pub fn start(workload: &Workload) -> Result<Box<dyn Player>> {
    let mut manager = AudioManager::<Offline>::new(AudioManagerSettings {
        main_track_builder: MainTrackBuilder::new().sound_capacity(workload.voices.len()),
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

impl Player for AudioManager<Offline> {
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        let renderer = self.backend_mut().0.as_mut().expect("the manager starts its backend");
        renderer.on_start_processing();
        renderer.process(out, 2);
    }
}

/// A backend that only holds the renderer.
struct Offline(Option<Renderer>);

impl Backend for Offline {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> std::result::Result<(Self, u32), Infallible> {
        Ok((Self(None), RATE))
    }

    fn start(&mut self, renderer: Renderer) -> std::result::Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}
