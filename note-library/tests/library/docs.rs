use std::{fs, path::Path};

use note_library::{Bank, Preset};

use crate::Folder;

/// Returns the blocks of RON on a page of the docs, and checks that there is at least one.
fn examples(page: &str) -> Vec<String> {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(page);
    let page = fs::read_to_string(page).unwrap();
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("ron"));
    let examples: Vec<_> = blocks.map(String::from).collect();
    assert!(!examples.is_empty());
    examples
}

fn write_patterned_files(folder: &Folder) {
    for octave in 3..=5 {
        for (index, name) in "C C# D D# E F F# G G# A A# B".split(' ').enumerate() {
            folder.wav(&format!("triangle-{octave}-{index}-{name}.ogg"), 1, &[0.5]);
        }
    }
    for note in ["C5", "Ds5", "Fs5", "A5", "C6"] {
        for take in ["soft", "hard-1", "hard-2"] {
            folder.wav(&format!("{note}-{take}.wav"), 1, &[0.5]);
        }
    }
}

#[test]
fn every_preset_in_the_manual_loads() {
    for example in [examples("presets.md"), examples("voice.md")].concat() {
        let folder = Folder::new();
        for sample in example.split('"').filter(|text| text.ends_with(".wav")) {
            folder.wav(sample, 1, &[0.5]);
        }
        if example.contains("pattern") {
            write_patterned_files(&folder);
        }
        Preset::load(folder.write("example.ron", example)).unwrap();
    }
}

#[test]
fn the_bank_in_the_manual_loads() {
    let bank = Bank::load(Folder::new().write("bank.ron", &examples("scene.md")[0])).unwrap();
    assert!(bank.cue("pistol").is_some());
}
