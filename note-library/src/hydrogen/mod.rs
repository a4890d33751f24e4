//! Converts a drum kit of the Hydrogen drum machine to a preset. `docs/importing.md` lists what is
//! carried over.
//!
//! The kit's `drumkit.xml` is read as instruments, whose samples are then found in the kit's folder
//! or archive. Each instrument gets a key, and its layers become zones.

mod archive;
mod filter;
mod instrument;
mod keys;
mod samples;
mod xml;
mod zones;

use std::path::Path;

use self::{samples::Location, xml::Element};
use crate::{Draft, Problem, draft::check_size, ron_writer::Entry, text::file_stem};

/// The name of the file that describes a kit.
const INDEX: &str = "drumkit.xml";
/// The preset's gain. Most kits have normalised samples, and a drummer strikes three at once.
const HEADROOM: f64 = 0.3;

/// Returns whether a path is a folder, or has the extension of a kit's XML file or archive.
///
/// ```
/// assert!(note_library::is_hydrogen_kit("Rock.h2drumkit"));
/// assert!(!note_library::is_hydrogen_kit("Rock.sfz"));
/// ```
pub fn is_hydrogen_kit(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    path.is_dir()
        || ["xml", "h2drumkit", "tar", "tgz", "gz"].iter().any(|it| has_extension(path, it))
}

/// Turns a Hydrogen drum kit into a preset that will be saved at `preset`. `kit` is the kit's
/// folder, its `drumkit.xml` or its `.h2drumkit` archive.
///
/// The preset plays a folder's samples where they are. An archive's samples are returned in
/// [`Draft::unpacked`], to be written beside the preset.
///
/// ```no_run
/// let draft = note_library::import_hydrogen("Rock.h2drumkit", "rock.ron")?;
/// for (path, contents) in &draft.unpacked {
///     std::fs::create_dir_all(path.parent().unwrap())?;
///     note_library::write_atomically(path, contents)?;
/// }
/// note_library::write_atomically("rock.ron", &draft.text)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn import_hydrogen(kit: impl AsRef<Path>, preset: impl AsRef<Path>) -> Result<Draft, Problem> {
    let (kit, preset) = (kit.as_ref(), preset.as_ref());
    let mut draft = Draft::default();
    let (location, root) = Location::open(kit, &mut draft)?;
    let mut instruments = instrument::read_all(&root, &mut draft)?;
    let samples = location.find_samples(&instruments, preset, &mut draft)?;
    for instrument in &mut instruments {
        instrument.keep_layers(&samples, &mut draft);
    }
    let placed = keys::place(&instruments, &mut draft);
    if placed.is_empty() {
        let first = draft.left_out.first().map(|problem| format!("; {problem}"));
        let cause = format!("no instrument can be played{}", first.unwrap_or_default());
        return Err(Problem::in_file(kit, cause));
    }
    let zones = zones::write(&placed, &samples, preset, &mut draft)?;
    let body = Entry::default()
        .with_some("author", credit(&root, "author"))
        .with_some("licence", credit(&root, "license"))
        .with("gain", HEADROOM);
    let name = root.text_of("name").map_or_else(|| file_stem(preset), Into::into);
    draft.write(&name, body.join(zones));
    check_size(draft.text.len()).map_err(|cause| Problem::in_file(kit, cause))?;
    Ok(draft)
}

/// Returns a credit, unless it is the placeholder that Hydrogen writes for none.
fn credit<'a>(root: &'a Element, name: &str) -> Option<&'a str> {
    root.text_of(name).filter(|text| !text.starts_with("undefined "))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
