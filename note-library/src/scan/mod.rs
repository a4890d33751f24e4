//! Builds a preset from a folder of samples. `docs/importing.md` gives the rules.
//!
//! A scan measures each file, groups the files into instruments by their names, chooses one
//! instrument, and writes it as a keyboard or a kit.

mod by_pitch;
mod choose;
pub(crate) mod drum;
mod folder;
mod headroom;
mod instrument;
mod keyboard;
mod kit;
mod layers;
mod mark;
mod runs;
mod tuning;
mod words;

use std::path::{Path, PathBuf};

use loop_core::Key;

pub(crate) use self::kit::with_substituted;
use crate::{Draft, PresetKind, Problem, ron_writer::Entry};

/// Makes a preset from the names and the sound of a folder's samples.
///
/// ```no_run
/// # use note_library::{Scan, write_atomically};
/// let draft = Scan::default().run("samples/piano", "piano.ron")?;
/// write_atomically("piano.ron", &draft.text)?;
/// # Ok::<(), note_library::Problem>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scan {
    /// The name that the files give to key 60, such as C3 or C4. If this is `None`, it is worked
    /// out from the samples' pitch.
    pub middle_c: Option<Key>,
    /// The name of the instrument to use, if the folder holds several.
    pub only: Option<String>,
    /// A folder for copies of a keyboard's samples, named like `triangle-3-0-C.ogg`.
    pub copy_to: Option<PathBuf>,
}

impl Scan {
    /// Scans a folder and its subfolders, and drafts a preset that will be saved at `preset`.
    ///
    /// The pitch of each sample is measured by [`analysis`](crate::analysis). One `gain` is set for
    /// the whole preset, so the samples keep their relative levels.
    pub fn run(
        &self,
        folder: impl AsRef<Path>,
        preset: impl AsRef<Path>,
    ) -> Result<Draft, Problem> {
        let (folder, preset) = (folder.as_ref(), preset.as_ref());
        let problem = |cause: String| Problem::in_file(folder, cause);
        if self.middle_c.is_some_and(|key| key.get() % 12 != 0) {
            return Err(problem("middle C is a C, such as C3, C4 or C5".into()));
        }
        let mut draft = Draft::default();
        let files = folder::read(folder, self.copy_to.as_deref(), &mut draft)?;
        let instruments = instrument::sort(&files);
        let chosen = choose::choose(instruments, self.only.as_deref(), &mut draft);
        let chosen = chosen.map_err(problem)?;

        let own_name = folder.canonicalize().unwrap_or_default();
        let name = match (chosen.kind, chosen.name.as_str()) {
            (PresetKind::Kit, _) | (_, "") => {
                own_name.file_name().unwrap_or_default().to_string_lossy()
            }
            (_, name) => name.into(),
        };
        let body = match chosen.kind {
            PresetKind::Kit if self.copy_to.is_some() => {
                Err("only a keyboard can be copied".into())
            }
            PresetKind::Kit => kit::write(&chosen.members, preset, &mut draft),
            PresetKind::Keyboard => {
                keyboard::write(self, &name, &chosen.members, preset, &mut draft)
            }
        };
        let level = Entry::default().with_some("gain", headroom::gain(&chosen.members, &mut draft));
        draft.write(&name, level.join(body.map_err(problem)?));
        Ok(draft)
    }
}
