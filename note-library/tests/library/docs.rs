use std::{fs, path::Path};

use note_library::Preset;

use crate::Folder;

#[test]
fn every_example_in_the_manual_loads() {
    let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/presets.md");
    let manual = fs::read_to_string(manual).unwrap();
    let examples: Vec<_> =
        manual.split("```").filter_map(|block| block.strip_prefix("ron")).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let folder = Folder::new();
        for sample in example.split('"').filter(|text| text.ends_with(".wav")) {
            folder.wav(sample, 1, &[0.5]);
        }
        if example.contains("pattern") {
            crate::patterns::write_manuals_files(&folder);
        }
        Preset::load(folder.write("example.ron", example)).unwrap();
    }
}
