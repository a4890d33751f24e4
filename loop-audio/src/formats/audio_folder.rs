//! The folder beside a song or a script that holds its audio.
//!
//! Each file is named after its contents, and is never changed. A save writes the files that are
//! missing, then replaces the text, and only then removes the files that no text names. So the text
//! and its audio change together, whenever the process dies.

#![allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "not on the audio thread")]

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs::{self, File},
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use loop_core::Audio;
use note_library::{RonFile, StagedFile};

use super::wav::WavWriter;

const BATCH_FRAMES: usize = 4096;
const LOCK_FILE: &str = ".lock";

/// The audio that a text names, gathered as the text is written.
pub(crate) struct AudioFolder {
    /// The path of the text.
    owner: PathBuf,
    folder: PathBuf,
    files: BTreeMap<String, Audio>,
}

impl AudioFolder {
    /// Starts the folder for a text: `song.audio` for `song.ron`. If the text's path is a link, the
    /// folder is beside the link's target.
    pub fn beside(owner: &Path) -> Self {
        let target = owner.is_symlink().then(|| owner.canonicalize().ok()).flatten();
        let real = target.as_deref().unwrap_or(owner);
        let is_ron = real.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"));
        let folder =
            if is_ron { real.with_extension("audio") } else { real.with_added_extension("audio") };
        Self { owner: owner.into(), folder, files: BTreeMap::new() }
    }

    /// Returns the folder that the text is in.
    pub fn dir(&self) -> &Path {
        self.owner.parent().unwrap_or(Path::new(""))
    }

    /// Adds a clip's audio, and returns the paths by which the text names it.
    ///
    /// A take that is still growing is stored in parts, so that each save writes only the newest. It
    /// stays in those parts once it has ended, because joining them would write it all again.
    pub fn add_clip(&mut self, audio: &Audio) -> Vec<String> {
        let has_parts = audio.is_growing() || self.folder.join(name_of(&audio.parts()[0])).exists();
        let parts = if has_parts { audio.parts() } else { std::slice::from_ref(audio) };
        parts.iter().map(|part| self.add(part)).collect()
    }

    /// Adds audio as one file, and returns the path by which the text names it.
    pub fn add(&mut self, audio: &Audio) -> String {
        self.files.insert(name_of(audio), audio.clone());
        format!("{}/{}", self.folder.file_name().unwrap_or_default().display(), name_of(audio))
    }

    /// Returns the path in this folder for a file that a save has put in any such folder.
    pub fn own_path_for(&self, written: &str) -> Option<String> {
        let name = written.rsplit(['/', '\\']).next().filter(|name| is_hashed(name))?;
        let folder = self.folder.strip_prefix(self.dir()).unwrap_or(&self.folder);
        Some(format!("{}/{name}", folder.to_str()?))
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.keys().map(|name| self.folder.join(name))
    }

    /// Writes the audio and then the text. An error comes with the path that could not be written.
    pub fn save_with(&self, text: &str) -> Result<(), (PathBuf, io::Error)> {
        let of_folder = |error| (self.folder.clone(), error);
        let staged =
            StagedFile::create(&self.owner).map_err(|error| (self.owner.clone(), error))?;
        if !self.files.is_empty() {
            if staged.is_stream()
                || self
                    .folder
                    .file_name()
                    .and_then(OsStr::to_str)
                    .is_none_or(|it| it.contains('\\'))
            {
                return Err((
                    self.owner.clone(),
                    io::Error::other("its audio cannot be put in a folder beside it"),
                ));
            }
            fs::create_dir_all(&self.folder).map_err(of_folder)?;
        }
        let _lock = self.lock();
        let write_audio = |(name, audio)| {
            let path = self.folder.join(name);
            write_wav(&path, audio).map_err(|error| (path, error))
        };
        let write_text = |()| {
            let written = io::Write::write_all(&mut staged.file(), text.as_bytes());
            written.and_then(|()| staged.commit()).map_err(|error| (self.owner.clone(), error))
        };
        let outcome = self.files.iter().try_for_each(write_audio).and_then(write_text);
        self.remove_unnamed();
        outcome
    }

    /// Stops another save from removing the new files before the text names them. Returns
    /// `None` if there is no folder, or its disk has no locks.
    fn lock(&self) -> Option<File> {
        let file = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(self.folder.join(LOCK_FILE))
            .ok()?;
        file.lock().ok().map(|()| file)
    }

    /// Removes what earlier saves have left, unless a text nearby names it. A backup or a copy of
    /// the song may do so. A file that cannot be removed only takes up room.
    fn remove_unnamed(&self) -> Option<()> {
        let names = |folder: &Path| {
            Some(fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name()))
        };
        let is_ours = |name: &String| is_hashed(name) || name.starts_with(StagedFile::PREFIX);
        let files = names(&self.folder)?.filter_map(|name| name.into_string().ok()).filter(is_ours);
        let mut unnamed = Vec::from_iter(files.filter(|name| !self.files.contains_key(name)));

        let (dir, stem) = (
            Path::new(".").join(self.folder.parent()?),
            self.folder.file_stem()?.to_string_lossy().to_lowercase(),
        );
        for name in names(&dir)? {
            let (lower, path) = (name.to_string_lossy().to_lowercase(), dir.join(name));
            let is_text =
                path.metadata().is_ok_and(|it| it.is_file() && it.len() <= RonFile::MAX_BYTES);
            if !unnamed.is_empty()
                && is_text
                && (lower.contains(".ron") || lower.starts_with(&stem))
            {
                let text = String::from_utf8_lossy(&fs::read(path).ok()?).to_lowercase();
                unnamed.retain(|name| !text.contains(name));
            }
        }
        unnamed.into_iter().try_for_each(|name| fs::remove_file(self.folder.join(name)).ok())
    }
}

fn name_of(audio: &Audio) -> String {
    format!("{:032x}.wav", audio.fingerprint())
}

fn is_hashed(name: &str) -> bool {
    name.strip_suffix(".wav")
        .is_some_and(|stem| stem.len() == 32 && stem.bytes().all(|it| it.is_ascii_hexdigit()))
}

/// Writes audio as 32-bit floats, unless the file is there already.
fn write_wav(path: &Path, audio: &Audio) -> io::Result<()> {
    let channels = audio.channels();
    if path.metadata().is_ok_and(|it| it.len() > audio.shared_memory().1 as u64) {
        return Ok(());
    }
    let staged = StagedFile::create(path)?;
    let mut wav = WavWriter::new(
        BufWriter::with_capacity(1 << 16, staged.file()),
        channels as u16,
        audio.rate(),
    )?;
    let (mut row, mut interleaved) = ([0.0; BATCH_FRAMES], vec![0.0; BATCH_FRAMES * channels]);
    for first in (0..audio.frames()).step_by(BATCH_FRAMES) {
        for channel in 0..channels {
            audio.read(channel, first as i64, &mut row);
            interleaved[channel..]
                .iter_mut()
                .step_by(channels)
                .zip(row)
                .for_each(|(to, it)| *to = it);
        }
        wav.write(&interleaved[..channels * BATCH_FRAMES.min(audio.frames() - first)])?;
    }
    drop(wav.finish()?);
    staged.commit()
}
