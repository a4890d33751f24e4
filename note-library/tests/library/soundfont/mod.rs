//! SF2 and SF3 SoundFonts. The command line's tests compare their sound with FluidSynth's.

mod bad_fonts;
mod programs;
mod samples;
mod writer;

use note_library::{Draft, Preset, Problem, SoundFont};

use self::writer::{Font, FontSample};
use crate::Folder;

const OGG: &[u8] = include_bytes!("../fixtures/sine.ogg");

/// Returns a sample that rises from `first` by one 16-bit step in each of its 100 frames.
fn ramp(first: i16) -> FontSample {
    let frames = (first..first + 100).map(|step| f32::from(step) / 32_768.0).collect();
    FontSample { frames, looped: 20..80, root: 60, ..FontSample::default() }
}

impl Folder {
    /// Saves a font as `font.sf2`, and imports its first program as `font.ron`.
    fn draft_of_font(&self, bytes: &[u8]) -> Result<Draft, Problem> {
        let font = SoundFont::open(self.write("font.sf2", bytes))?;
        let (bank, number) = font.programs().first().map_or((0, 0), |it| (it.bank, it.number));
        let draft = font.import(bank, number, self.path("font.ron"))?;
        self.write("font.ron", &draft.text);
        Ok(draft)
    }

    fn preset_of_font(&self, font: &Font) -> Preset {
        self.draft_of_font(&font.bytes()).unwrap();
        Preset::load(self.path("font.ron")).unwrap()
    }
}
