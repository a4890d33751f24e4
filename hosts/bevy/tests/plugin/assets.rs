use std::{fs, io::Cursor, path::Path};

use bevy_asset::{Asset, AssetPlugin, AssetServer, Handle, LoadState};
use loopwood_bevy::{
    ActiveBank, ActiveSong, BankLoaded, Instrument, InstrumentHandle, NoteHeard, Playback,
    PresetAsset, SongOpened,
    loop_audio::{Bank, TransportState},
};
use tempfile::TempDir;

use crate::{FRAME, Game, peaks};

const KIT: &str = r#"(version: 1, sounds: [(name: "kick", file: "..\\Samples\\Kick.WAV")])"#;
pub const SONG: &str = r#"(version: 1, tempo: 120.0, meter: "4/4", instruments: { "drums": "presets/kit.ron" },
    sections: [(name: "main", bars: 1, recordings: [(notes: { "drums": [(0.5, "kick", 1.0)] })])])"#;

/// Returns a WAV file with a tenth of a second of a sine.
pub fn wav(level: f32) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Float;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 48_000, bits_per_sample: 32, sample_format };
    let mut bytes = Cursor::new(vec![]);
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    (0..4800).for_each(|i| writer.write_sample(level * (i as f32 / 20.0).sin()).unwrap());
    writer.finalize().unwrap();
    bytes.into_inner()
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("samples/kick.wav", wav(0.2));
        folder.write("presets/kit.ron", format!("\u{feff}{KIT}\r\n"));
        folder.write("song.ron", SONG);
        folder
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn assets(&self, is_watched: bool) -> AssetPlugin {
        let file_path = self.path().to_str().unwrap().into();
        let watch_for_changes_override = Some(is_watched);
        AssetPlugin { file_path, watch_for_changes_override, ..Default::default() }
    }

    pub fn game(&self) -> Game {
        Game::with(self.assets(true), Playback::Offline { frame: FRAME })
    }
}

pub fn load<A: Asset>(game: &mut Game, path: &'static str) -> Handle<A> {
    game.world().resource::<AssetServer>().load(path)
}

#[test]
fn a_preset_reloads_when_it_or_its_sample_is_saved_and_plays_on_while_it_is_broken() {
    let folder = Folder::new();
    let mut game = folder.game();
    let preset: Handle<PresetAsset> = load(&mut game, "presets/kit.ron");
    let kit = game.spawn(Instrument::new("drums", preset.clone()));
    let level = |game: &mut Game| {
        game.run(20);
        let struck = game.world().get::<InstrumentHandle>(kit).map(|it| it.strike("kick", 1.0));
        struck.map_or(0.0, |_| peaks(&game.run(20))[0])
    };
    game.run_until(|game| level(game) > 0.0);
    let first = level(&mut game);

    folder.write("samples/kick.wav", wav(0.4));
    game.run_until(|game| (level(game) / first - 2.0).abs() < 0.01);

    folder.write("presets/kit.ron", "(version: 1, sounds: [oops");
    game.run_until(|game| {
        let state = game.world().resource::<AssetServer>().load_state(&preset);
        matches!(state, LoadState::Failed(error) if error.to_string().contains("kit.ron:1:"))
    });
    assert!((level(&mut game) / first - 2.0).abs() < 0.01);

    folder.write("samples/soft.wav", wav(0.1));
    folder.write("presets/kit.ron", KIT.replace("Kick.WAV", "soft.wav"));
    game.run_until(|game| (level(game) / first - 0.5).abs() < 0.01);
}

#[test]
fn a_song_brings_its_instruments_and_plays_on_when_it_is_saved_again() {
    let folder = Folder::new();
    let mut game = folder.game();
    game.watch::<SongOpened>();
    game.watch::<NoteHeard>();
    let drums = game.spawn(Instrument::named("drums"));
    let song = load(&mut game, "song.ron");
    game.world().insert_resource(ActiveSong(song));
    game.run_until(|game| !game.seen::<SongOpened>().is_empty());
    let looper = game.engine().looper();
    looper.play().unwrap();
    assert!(peaks(&game.run(50))[0] > 0.01);
    assert_eq!(game.seen::<NoteHeard>()[0].entity, drums);
    assert!(game.world().get::<InstrumentHandle>(drums).is_some());

    folder.write("song.ron", SONG.replace("120.0", "90.0"));
    game.run_until(|_| looper.song().tempo.get() == 90.0);
    assert_eq!(looper.state(), TransportState::Playing);
}

#[test]
fn a_bank_reloads_and_may_be_a_pack() {
    let folder = Folder::new();
    let text = r#"(version: 1, cues: [(name: "thud", file: "samples/kick.wav")])"#;
    folder.write("bank.ron", text);
    let pack = Bank::load(folder.0.path().join("bank.ron")).unwrap().pack().unwrap();
    folder.write("sounds.pack", pack);
    let mut game = folder.game();
    game.watch::<BankLoaded>();
    let plays = |game: &mut Game, cue| game.engine().scene().play(cue, 1.0).is_ok();

    let bank = load(&mut game, "bank.ron");
    game.world().insert_resource(ActiveBank(bank));
    game.run_until(|game| plays(game, "thud"));
    assert!(peaks(&game.run(5))[0] > 0.01 && !game.seen::<BankLoaded>().is_empty());
    folder.write("bank.ron", text.replace("thud", "bump"));
    game.run_until(|game| plays(game, "bump"));

    let pack = load(&mut game, "sounds.pack");
    game.world().insert_resource(ActiveBank(pack));
    game.run_until(|game| plays(game, "thud"));
}

#[test]
fn an_entitys_preset_plays_the_live_notes_and_a_songs_plays_its_recordings() {
    let folder = Folder::new();
    let mut game = folder.game();
    game.watch::<SongOpened>();
    let kit = game.builtin("kit").preset;
    game.spawn(Instrument::new("drums", kit));
    game.run(2);
    let song = load(&mut game, "song.ron");
    game.world().insert_resource(ActiveSong(song));
    game.run_until(|game| !game.seen::<SongOpened>().is_empty());
    game.run(2);
    assert!(game.engine().instrument("drums").unwrap().strike("snare", 1.0).is_ok());
    let song = game.engine().looper().song_file();
    let recorded = song.song().recordings().next().unwrap().notes()[0].instrument;
    let (_, preset) = song.instruments().nth(recorded.0.into()).unwrap();
    assert_eq!(preset.unwrap().asset_path(), Some("presets/kit.ron"));
}

#[test]
fn a_song_that_was_an_asset_is_saved_with_its_presets() {
    let folder = Folder::new();
    let saved = folder.0.path().join("saves/mine.ron");
    folder.write("saves/mine.ron", "");
    let open = |path| {
        let mut game = folder.game();
        game.watch::<SongOpened>();
        let song = load(&mut game, path);
        game.world().insert_resource(ActiveSong(song));
        game.run_until(|game| !game.seen::<SongOpened>().is_empty());
        game
    };
    let first = open("song.ron");
    first.engine().looper().save(&saved).unwrap();
    // The song also opens as a plain file, using the instruments that are already loaded.
    first.engine().looper().load(&saved).unwrap();

    let mut second = open("saves/mine.ron");
    second.engine().looper().play().unwrap();
    assert!(peaks(&second.run(50))[0] > 0.01);
}
