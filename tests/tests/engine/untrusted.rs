//! Untrusted songs, which must not read outside their folder or ask for too much synthesis.

use std::{
    fs,
    io::{self, Cursor},
    path::{Path, PathBuf},
    sync::Arc,
};

use loop_audio::{
    Error, SongFile,
    note_library::{AssetFile, Assets},
};
use tempfile::TempDir;

/// A DMX sound of two frames.
const SAMPLE: &[u8] = b"\x03\0\x11\x2b\x02\0\0\0\xc0\0";

fn song(presets: &[&str]) -> String {
    let named = presets.iter().enumerate().map(|(index, path)| format!("\"i{index}\": {path:?},"));
    let instruments: String = named.collect();
    format!("(version: 1, instruments: {{ {instruments} }}, sections: [(name: \"a\", bars: 1)])")
}

fn preset(sample: &str) -> String {
    format!("(version: 1, notes: [(note: 60, file: {sample:?})])")
}

/// A player's own files, with a `download` folder among them.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        home.write("private/diary.wav", SAMPLE);
        home.write("private/own.ron", preset("diary.wav"));
        home.write("download/samples/c.wav", SAMPLE);
        home.write("download/presets/good.ron", preset("../Samples/c.wav"));
        home.write("download/presets/prying.ron", preset("../../private/diary.wav"));
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Opens a downloaded song that uses `preset`, once from its path and once from its text.
    fn confined(&self, preset: &str) -> [Result<SongFile, Error>; 2] {
        let path = self.write("download/song.ron", song(&[preset]));
        [SongFile::load_confined(&path), SongFile::parse(&song(&[preset]), &path)]
    }

    #[track_caller]
    fn assert_refuses(&self, preset: &str) {
        for opened in self.confined(preset) {
            let message = opened.expect_err(preset).to_string();
            assert!(message.contains("confined to") && !message.contains("nearest"), "{message}");
        }
    }
}

#[test]
fn a_confined_song_reads_within_its_folder_and_saves_as_any_other() {
    let home = Home::new();
    for opened in home.confined("presets\\Good.ron") {
        let song = opened.unwrap();
        let preset = song.instruments().next().unwrap().1.unwrap();
        assert_eq!(preset.zones()[0].samples[0].load().unwrap().channels, [[0.5, -1.0]]);
        let saved = song.to_text(home.path("mine.ron")).unwrap();
        assert!(saved.contains("\"download/presets/good.ron\""), "{saved}");
    }
    assert!(home.confined("kit").iter().all(Result::is_ok));
}

#[test]
fn a_confined_song_is_refused_what_an_ordinary_load_may_read() {
    let home = Home::new();
    home.write("download-2/near.ron", preset("../download/samples/c.wav"));
    let absolute = home.path("private/own.ron");
    for preset in [
        "../private/own.ron",
        "presets\\..\\..\\PRIVATE\\own.ron",
        "../download-2/near.ron",
        absolute.to_str().unwrap(),
        "presets/prying.ron",
    ] {
        home.assert_refuses(preset);
        SongFile::load(home.path("download/song.ron")).unwrap();
    }
    home.assert_refuses("../private/diery.wav");
}

#[test]
#[cfg(unix)]
fn a_confined_song_follows_links_only_within_its_folder() {
    let home = Home::new();
    let link = |target, name| std::os::unix::fs::symlink(target, home.path(name)).unwrap();
    link("../private", "download/door");
    link("../private/own.ron", "download/own.ron");
    link("../private/diary.wav", "download/c.wav");
    home.write("download/linked.ron", preset("c.wav"));
    for preset in ["door/own.ron", "door/diery.wav", "own.ron", "linked.ron"] {
        home.assert_refuses(preset);
    }
    let message = SongFile::load_confined(home.path("download/own.ron")).unwrap_err().to_string();
    assert!(message.contains("confined to"), "{message}");

    link("presets", "download/shortcut");
    link("download", "inbox");
    assert!(home.confined("shortcut/good.ron").iter().all(Result::is_ok));
    SongFile::load_confined(home.path("inbox/song.ron")).unwrap();
}

/// Assets as a game might write them, which trust the path that they are given.
struct Trusting(PathBuf);

impl Assets for Trusting {
    fn open(&self, path: &str) -> io::Result<Box<dyn AssetFile>> {
        Ok(Box::new(Cursor::new(fs::read(self.0.join(Path::new(path)))?)))
    }
}

#[test]
fn a_song_among_assets_stays_among_them() {
    let home = Home::new();
    home.write("download/presets/exact.ron", preset("../samples/c.wav"));
    let load = |preset| {
        home.write("download/songs/song.ron", song(&[preset]));
        SongFile::load_from(Arc::new(Trusting(home.path("download"))), "songs/song.ron")
    };
    load("../presets/exact.ron").unwrap();
    for preset in ["../../private/own.ron", "../presets/prying.ron", "../C:/own.ron"] {
        let message = load(preset).expect_err(preset).to_string();
        assert!(message.contains("outside the assets"), "{message}");
    }
    let song = load("asset:../private/own.ron").unwrap();
    assert!(song.instruments().next().unwrap().1.is_none());
}

#[test]
fn a_song_has_one_limit_on_synthesis_for_all_its_presets() {
    let home = Home::new();
    for (name, hertz) in [("a.ron", 100), ("b.ron", 200)] {
        let part = format!("(source: Tone({hertz}), delay: 10, attack: 10, hold: 10, decay: 10)");
        let recipes = format!("{{ \"r\": Hit(variations: 16, parts: [{part}, {part}]) }}");
        home.write(
            name,
            format!("(version: 1, zones: [(key: 60, recipe: \"r\")], recipes: {recipes})"),
        );
    }
    let parse = |presets| SongFile::parse(&song(presets), home.path("song.ron"));
    parse(&["a.ron", "a.ron"]).unwrap();
    let message = parse(&["a.ron", "b.ron"]).unwrap_err().to_string();
    assert!(message.contains("seconds of synthesis"), "{message}");
}
