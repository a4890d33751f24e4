//! A folder of any file names is refused with a message, or becomes a preset that loads and plays
//! every file that was not left out. The same text read as a preset never panics.

#![no_main]

mod sample;

use std::{collections::HashSet, fs};

use note_library::{Preset, Scan};
use tempfile::TempDir;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let folder = TempDir::new().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let preset = root.join("preset.ron");
    // Without separators, no path leaves the folder.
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
