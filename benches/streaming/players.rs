use kira::{
    AudioManager, AudioManagerSettings, Decibels,
    sound::{static_sound::StaticSoundData, streaming::StreamingSoundData},
};
use loop_audio::{Config, Engine, HeldNote, Instrument, Key, Preset, Renderer};

use crate::{
    RATE, Result,
    kira_backend::NoDevice,
    library::{self, LOWEST_KEY, NOTES},
};

/// An engine that has loaded the library.
pub trait Player {
    fn press(&mut self, file: usize) -> Result<()>;
    fn render(&mut self, out: &mut [f32]);
    fn voices(&mut self) -> usize;
    /// Returns the number of late reads, or `None` if the engine does not count them.
    fn late_reads(&self) -> Option<u64>;
}

pub fn load(name: &str, files: usize) -> Result<Box<dyn Player>> {
    if name == "Loopwood" {
        let (engine, renderer) = Engine::new(Config::default())?;
        let add = |index| Ok(engine.add_instrument(Preset::load(library::preset(index))?)?);
        let instruments = (0..files / NOTES).map(add).collect::<Result<_>>()?;
        return Ok(Box::new(Loopwood { engine, renderer, instruments, held: vec![] }));
    }
    let decoded = if name == "kira, static" { files } else { 0 };
    let decode = |index| Ok(StaticSoundData::from_file(library::sample(index))?);
    Ok(Box::new(Kira {
        manager: AudioManager::new(AudioManagerSettings {
            backend_settings: RATE,
            ..Default::default()
        })?,
        sounds: (0..decoded).map(decode).collect::<Result<_>>()?,
    }))
}

struct Loopwood {
    engine: Engine,
    renderer: Renderer,
    instruments: Vec<Instrument>,
    held: Vec<HeldNote>,
}

impl Player for Loopwood {
    fn press(&mut self, file: usize) -> Result<()> {
        let key = Key::new((LOWEST_KEY + file % NOTES) as u8)?;
        self.held.push(self.instruments[file / NOTES].press(key, 1.0)?);
        Ok(())
    }

    fn render(&mut self, out: &mut [f32]) {
        self.renderer.render(out);
    }

    fn voices(&mut self) -> usize {
        self.engine.stats().voices
    }

    fn late_reads(&self) -> Option<u64> {
        Some(self.engine.stats().late_reads)
    }
}

struct Kira {
    manager: AudioManager<NoDevice>,
    /// The decoded sounds, or none when kira streams. A streaming sound can play only once, so each
    /// press then opens its file.
    sounds: Vec<StaticSoundData>,
}

impl Player for Kira {
    fn press(&mut self, file: usize) -> Result<()> {
        let volume = Decibels(-34.0);
        if let Some(sound) = self.sounds.get(file) {
            self.manager.play(sound.volume(volume))?;
        } else {
            let sound = StreamingSoundData::from_file(library::sample(file))?;
            self.manager.play(sound.volume(volume))?;
        }
        Ok(())
    }

    fn render(&mut self, out: &mut [f32]) {
        self.manager.backend_mut().render(out);
    }

    fn voices(&mut self) -> usize {
        self.manager.main_track().num_sounds()
    }

    fn late_reads(&self) -> Option<u64> {
        None
    }
}
