use std::sync::Arc;

use note_library::{Assets, MemoryAssets, Preset, SampleSource};

use crate::{Folder, assert_says};

const SINE: &[u8] = include_bytes!("fixtures/sine.flac");

fn preset(file: &str) -> Vec<u8> {
    format!("\u{feff}(version: 1,\r\nnotes: [(note: 60, file: {file:?})])").into()
}

fn store(written: &str) -> Arc<dyn Assets> {
    let mut assets = MemoryAssets::default();
    assets.insert("Samples/Fl\u{fb}te.flac", SINE);
    assets.insert("presets/one.ron", preset(written));
    assets.insert("two.ron", preset("Samples/Fl\u{fb}te.flac"));
    Arc::new(assets)
}

fn source(assets: &Arc<dyn Assets>, path: &str) -> SampleSource {
    Preset::load_from(assets.clone(), path).unwrap().zones()[0].samples[0].clone()
}

#[test]
fn assets_and_files_forgive_backslashes_letter_case_and_split_accents() {
    let written = "..\\samples\\.\\FLU\u{302}TE.flac";
    let folder = Folder::new();
    folder.write("Samples/Fl\u{fb}te.flac", SINE);
    let on_disk = folder.write("presets/one.ron", preset(written));
    let from_file = Preset::load(&on_disk).unwrap().zones()[0].samples[0].clone();
    let from_asset = source(&store(written), "Presets\\One.ron");
    assert_eq!(from_asset.load().unwrap(), from_file.load().unwrap());
    assert_eq!(from_asset.path(), None);
}

#[test]
fn presets_share_an_asset_only_within_one_store() {
    let [one, other] = ["../samples/fl\u{fb}te.flac"; 2].map(store);
    assert_eq!(source(&one, "presets/one.ron"), source(&one, "two.ron"));
    assert_ne!(source(&one, "two.ron"), source(&other, "two.ron"));
}

#[test]
fn a_missing_asset_is_reported_at_its_line() {
    let problem = Preset::load_from(store("gone.wav"), "presets/one.ron").unwrap_err();
    assert_says(&problem, "presets/one.ron:2:");
    assert_says(&problem, "no such file; looked for the asset \"presets/gone.wav\"");
}

#[test]
fn a_missing_sample_says_which_folder_lacks_which_name() {
    let folder = Folder::new();
    folder.write("kits/Samples/kick.wav", "");
    let kits = folder.path("kits").canonicalize().unwrap();
    // Windows gives a canonical path a prefix, which messages leave out.
    let kits = std::path::PathBuf::from(kits.to_str().unwrap().trim_start_matches(r"\\?\"));
    for (written, name, place) in [
        ("../samples/snare.wav", "snare.wav", kits.join("Samples")),
        ("../cymbals/ride.wav", "cymbals", kits),
    ] {
        let problem = Preset::load(folder.write("kits/rock/kit.ron", preset(written))).unwrap_err();
        let expected = format!("looked for \"{name}\" in {}", place.display());
        assert!(problem.cause.ends_with(&expected), "{problem}");
    }
}
