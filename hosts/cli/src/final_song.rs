//! `--save`, which writes the song as it stands when `play` or `jam` ends.

use std::path::{Path, PathBuf};

use clap::Args;
use loop_audio::Engine;

use crate::{
    Result, interrupt,
    outputs::{Outputs, Target},
    report::{self, count},
};

#[derive(Args, Default)]
pub struct SaveArgs {
    /// Write the song as it stands at the end, even after Ctrl-C
    #[arg(long, value_name = "SONG.ron")]
    save: Option<PathBuf>,
}

pub struct FinalSong(Outputs, Target);

impl SaveArgs {
    /// Checks that the file can be written, before there is any work to lose. From then on, the
    /// caller must notice a signal itself.
    pub fn stage<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Option<FinalSong>> {
        let Some(path) = &self.save else { return Ok(None) };
        let mut outputs = Outputs::protecting(inputs);
        let target = outputs.stage_as(path, "ron")?;
        interrupt::commit();
        Ok(Some(FinalSong(outputs, target)))
    }
}

impl FinalSong {
    pub fn write(self, engine: &Engine) -> Result {
        let (Self(mut outputs, target), song) = (self, engine.looper().song_file());
        let path = target.path.clone();
        outputs.write_song(target, &song)?;
        outputs.commit()?;
        report::wrote(&path, count(song.song().recordings().count(), "recording"));
        Ok(())
    }
}
