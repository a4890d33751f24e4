//! Fuzzes the SoundFont reader. Any bytes must either be refused with a message, or have programs
//! that become presets which load.

#![no_main]

use std::{fs, sync::LazyLock};

use note_library::{Preset, SoundFont};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [font, preset] = ["font.sf2", "preset.ron"].map(|name| FOLDER.path().join(name));
    fs::write(&font, bytes).unwrap();
    let Ok(font) = SoundFont::open(font) else { return };
    for program in font.programs().iter().take(4) {
        let Ok(draft) = font.import(program.bank, program.number, &preset) else { continue };
        fs::write(&preset, &draft.text).unwrap();
        let preset = Preset::load(&preset).unwrap_or_else(|it| panic!("{it}\n{}", draft.text));
        for zone in preset.zones().iter().take(8) {
            // Damage inside a compressed sample shows only now, so reading may fail.
            let Ok(mut reader) = zone.samples[0].open() else { continue };
            let _ = reader.read(1 << 16, &mut [Vec::new(), Vec::new()]);
        }
    }
});
