//! `preset import`: an SFZ file, a SoundFont's program or a Hydrogen drum kit to a preset.

use std::path::PathBuf;

use clap::{Args, error::ErrorKind};
use loop_audio::note_library::{import_hydrogen, import_sfz, is_hydrogen_kit};

use super::soundfont::Choice;
use crate::{Result, draft};

#[derive(Args)]
pub struct Import {
    /// An SFZ file, an SF2 or SF3 SoundFont, or a Hydrogen kit's folder or archive
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The preset to write
    #[arg(short, long, value_name = "PRESET.ron")]
    output: Option<PathBuf>,
    #[command(flatten)]
    soundfont: Choice,
}

impl Import {
    pub fn run(self) -> Result {
        if self.soundfont.applies_to(&self.input) {
            return self.soundfont.run(&self.input, self.output.as_deref());
        }
        let Some(output) = self.output else {
            let cause = "give the preset to write, with --output <PRESET.ron>\n";
            clap::Error::raw(ErrorKind::MissingRequiredArgument, cause).exit()
        };
        let import = if is_hydrogen_kit(&self.input) { import_hydrogen } else { import_sfz };
        draft::save(&import(&self.input, &output)?, &output)
    }
}
