use std::path::PathBuf;

use clap::{Args, value_parser};
use loop_audio::{
    Playable, Preset, Problem,
    midi::{self, ExportOptions},
};

use crate::{
    Result,
    outputs::{Outputs, cannot_write},
    report::{self, count},
    source::check_section,
};

#[derive(Args)]
pub struct Export {
    /// The song
    #[arg(value_name = "SONG.ron")]
    input: PathBuf,
    /// The MIDI file to write
    #[arg(short, long, value_name = "OUT.mid")]
    output: PathBuf,
    /// Cycles to write [default: the arrangement, or every section once]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    cycles: Option<u32>,
    /// Write this section alone
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
}

impl Export {
    pub fn run(self) -> Result {
        let Playable::Song(song) = Playable::load(&self.input)? else {
            let cause = "it is a script; `render --save SONG.ron` makes a song of it to export";
            return Err(Problem::in_file(&self.input, cause).into());
        };
        self.section.iter().try_for_each(|name| check_section(&self.input, &song, name))?;
        let options = ExportOptions { cycles: self.cycles, section: self.section };
        let exported = midi::export(&song, &options).map_err(cannot_write(&self.output))?;

        let presets = song.instruments().filter_map(|(_, preset)| preset);
        let mut outputs =
            Outputs::protecting(presets.flat_map(Preset::files).chain([&*self.input]));
        outputs.stage_as(&self.output, "mid")?.write(&exported.bytes)?;
        outputs.commit()?;

        song.warnings().iter().for_each(|text| report::warning(&self.input, text));
        if song.song().has_audio() {
            report::warning(&self.input, "its audio is left out; `render --stems` writes that");
        }
        report::wrote(&self.output, count(exported.notes, "note"));
        Ok(())
    }
}
