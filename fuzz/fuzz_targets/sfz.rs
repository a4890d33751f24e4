//! Any SFZ text is refused with a message, or becomes a preset that loads.

#![no_main]

use std::{fs, sync::LazyLock};

use note_library::{Preset, import_sfz};
use tempfile::TempDir;

/// A WAV file of eight frames.
const SAMPLE: &[u8] =
    b"RIFF\x2c\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0\
    data\x08\0\0\0\x80\xc0\xff\xc0\x80\x40\0\x40";

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("in")).unwrap();
    for name in ["in/a.wav", "in/b c.wav"] {
        fs::write(folder.path().join(name), SAMPLE).unwrap();
    }
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Only a comment keeps its slashes, so that no path leaves the folder.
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
