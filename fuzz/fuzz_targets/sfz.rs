//! Fuzzes the SFZ importer. Any text must either be refused with a message, or become a preset that
//! loads.

#![no_main]

mod sample;

use std::{fs, sync::LazyLock};

use note_library::{Preset, import_sfz};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("in")).unwrap();
    for name in ["in/a.wav", "in/b c.wav"] {
        fs::write(folder.path().join(name), sample::WAV).unwrap();
    }
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Every slash and backslash becomes part of a comment, so that no path can lead out of the
    // folder.
    let text: Vec<u8> = bytes
        .iter()
        .flat_map(|byte| match byte {
            b'/' => b"//".to_vec(),
            b'\\' => b"/*\n*/".to_vec(),
            _ => vec![*byte],
        })
        .collect();
    let mut files = text.splitn(2, |byte| *byte == 0);
    for name in ["in/main.sfz", "in/more.sfz"] {
        fs::write(FOLDER.path().join(name), files.next().unwrap_or_default()).unwrap();
    }
    let preset = FOLDER.path().join("preset.ron");
    if let Ok(draft) = import_sfz(FOLDER.path().join("in/main.sfz"), &preset) {
        fs::write(&preset, &draft.text).unwrap();
        if let Err(problem) = Preset::load(&preset) {
            panic!("{problem}\n{}", draft.text);
        }
    }
});
