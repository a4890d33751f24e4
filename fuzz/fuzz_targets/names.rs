//! Fuzzes the folder scanner with arbitrary file names. A folder must either be refused with a
//! message, or become a preset that loads and plays every file that was not left out. Loading the
//! same text as a preset must not panic.

#![no_main]

mod sample;

use std::{collections::HashSet, fs};

use note_library::{Preset, Scan};
use tempfile::TempDir;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let folder = TempDir::new().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let preset = root.join("preset.ron");
    // Path separators are replaced so that no path can lead out of the folder.
    let text = text.replace(['/', '\\'], "_");
    for name in text.lines().take(16) {
        // The system refuses some names.
        let _ = fs::write(root.join(name), sample::WAV);
    }
    if let Ok(draft) = Scan::default().run(&root, &preset) {
        fs::write(&preset, &draft.text).unwrap();
        let loaded = Preset::load(&preset).unwrap_or_else(|why| panic!("{why}\n{}", draft.text));
        let left_out = draft.left_out.iter().map(|problem| problem.place.file.as_path());
        let known: HashSet<_> = loaded.files().chain(left_out).collect();
        assert!(draft.inputs.iter().all(|input| known.contains(input.as_path())), "{draft:?}");
    }
    fs::write(&preset, text).unwrap();
    let _ = Preset::load(&preset);
});
