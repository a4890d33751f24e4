use std::path::PathBuf;

use clap::Args;
use loop_audio::{MusicalKey, SongFile};

use crate::{
    Result,
    outputs::Outputs,
    report::{self, count},
};

#[derive(Args)]
pub struct Soundtrack {
    /// The song to write
    #[arg(short, long, value_name = "SONG.ron")]
    output: PathBuf,
    /// The random seed; each seed gives different music
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A major or minor key, such as C, F#m or Bb
    #[arg(long, default_value = "Em")]
    key: MusicalKey,
}

impl Soundtrack {
    pub fn run(self) -> Result {
        let song = SongFile::soundtrack(self.seed, self.key)?;
        let mut outputs = Outputs::protecting([]);
        let target = outputs.stage_as(&self.output, "ron")?;
        outputs.write_song(target, &song)?;
        outputs.commit()?;
        report::wrote(&self.output, count(song.song().sections().len(), "section"));
        Ok(())
    }
}
