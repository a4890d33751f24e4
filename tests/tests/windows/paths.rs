//! The temporary folder is on drive C. `LOOPWOOD_DRIVE` is the root of another drive, and
//! `LOOPWOOD_SHARE` is a network share.

use std::{fs, path::Path};

use loop_audio::{
    Config, Offline, Preset, SongFile,
    note_library::{relative_path, resolve_path},
};
use loopwood_tests::peak;
use tempfile::TempDir;

use crate::provided;

const PRESET: &str = include_str!("../../scenes/presets/tone.ron");

/// Makes a folder in `place` that holds the preset `kits\tone.ron`.
fn folder_in(place: impl AsRef<Path>) -> TempDir {
    let folder = TempDir::new_in(place).unwrap();
    fs::create_dir(folder.path().join("kits")).unwrap();
    fs::write(folder.path().join(r"kits\tone.ron"), PRESET).unwrap();
    folder
}

/// Saves a song that plays `preset`, checks that it opens and sounds, and returns its text.
fn save_and_reopen(song: &Path, preset: &Path) -> String {
    let mut offline = Offline::new(Config::default()).unwrap();
    let keys = offline.engine().add_instrument(Preset::load(preset).unwrap()).unwrap();
    offline.engine().looper().record(loop_audio::When::Now).unwrap();
    let _held = keys.press("A4", 1.0).unwrap();
    offline.render(0.5).unwrap();
    offline.engine().looper().save(song).unwrap();

    let mut offline = Offline::new(Config::default()).unwrap();
    offline.engine().looper().open(SongFile::load(song).unwrap()).unwrap();
    offline.engine().looper().play().unwrap();
    assert!(peak(&offline.render(0.5).unwrap()) > 0.01);
    fs::read_to_string(song).unwrap()
}

fn with_slashes(path: &Path) -> String {
    path.to_str().unwrap().replace('\\', "/")
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_song_names_a_preset_on_another_drive_by_its_whole_path() {
    let (home, away) = (TempDir::new().unwrap(), folder_in(provided("LOOPWOOD_DRIVE")));
    let preset = away.path().join(r"kits\tone.ron");
    let text = save_and_reopen(&home.path().join("song.ron"), &preset);
    assert!(text.contains(&format!("\"{}\"", with_slashes(&preset))), "{text}");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_song_names_a_preset_in_its_own_folder_by_a_relative_path() {
    for place in [std::env::temp_dir(), provided("LOOPWOOD_DRIVE"), provided("LOOPWOOD_SHARE")] {
        let folder = folder_in(place);
        fs::create_dir(folder.path().join("songs")).unwrap();
        let preset = folder.path().join(r"kits\tone.ron");
        // `canonicalize` gives the form that starts with `\\?\`, in which `..` and `/` mean nothing.
        for home in [folder.path(), &folder.path().canonicalize().unwrap()] {
            let text = save_and_reopen(&home.join("songs").join("song.ron"), &preset);
            assert!(text.contains("\"../kits/tone.ron\""), "{text}");
        }
    }
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_share_is_written_with_two_slashes_and_counts_as_a_common_folder() {
    // Windows gives a share this form. Wine gives its place on drive Z, unless it does not exist.
    let share = Path::new(r"\\?\UNC\studio\absent\");
    let preset = share.join(r"kits\tone.ron");
    assert_eq!(relative_path(r"C:\songs", &preset), "//studio/absent/kits/tone.ron");
    assert_eq!(relative_path(share.join("songs"), &preset), "../kits/tone.ron");
    assert_eq!(relative_path(r"C:\songs", r"C:\kits\tone.ron"), "C:/kits/tone.ron");
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn a_written_path_may_have_backslashes_a_drive_or_a_share() {
    let home = TempDir::new().unwrap();
    for place in ["LOOPWOOD_DRIVE", "LOOPWOOD_SHARE"].map(provided) {
        let folder = folder_in(place);
        let whole = format!(r"{}\KITS\tone.ron", folder.path().display());
        let slashed = with_slashes(whole.as_ref());
        let relative = r"kits\..\Kits\tone.ron";
        for (base, written) in [(&folder, relative), (&home, &whole), (&home, &slashed)] {
            assert_eq!(fs::read_to_string(resolve_path(base, written).unwrap()).unwrap(), PRESET);
        }
    }
}

#[test]
#[ignore = "needs scripts/test-windows"]
fn an_error_names_a_folder_as_people_write_it() {
    let folder = folder_in(provided("LOOPWOOD_DRIVE"));
    let error = resolve_path(&folder, r"kits\bone.ron").unwrap_err().to_string();
    assert!(error.ends_with(&format!(r" in {}\kits", folder.path().display())), "{error}");
}
