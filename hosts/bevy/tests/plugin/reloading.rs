//! Reloading the active song while someone plays.

use std::path::PathBuf;

use bevy_asset::{AssetEvent, AssetServer, Handle};
use loopwood_bevy::{
    ActiveSong, Instrument, Playback, SongAsset, SongOpened,
    loop_audio::{
        self, Audio, Bpm, Looper, Preset, RecordState, RecordingId, TransportState, When,
        note_library::Origin,
    },
};

use crate::{
    FRAME, Game,
    assets::{Folder, SONG, load, wav},
    logged, peaks,
};

/// A game that plays the active song. Reloads come only when the test asks for them.
struct Session {
    game: Game,
    folder: Folder,
    name: &'static str,
    song: Handle<SongAsset>,
    looper: Looper,
    keys: loop_audio::Instrument,
}

impl Session {
    fn start(name: &'static str) -> Self {
        let folder = Folder::new();
        folder.write(name, SONG);
        let mut game = Game::with(folder.assets(false), Playback::Offline { frame: FRAME });
        game.watch::<SongOpened>();
        game.watch::<AssetEvent<SongAsset>>();
        let song = load(&mut game, name);
        game.world().insert_resource(ActiveSong(song.clone()));
        game.run_until(|game| !game.seen::<SongOpened>().is_empty());
        let keys = game.engine().add_instrument_as("keys", Preset::builtin("triangle").unwrap());
        let looper = game.engine().looper();
        looper.play().unwrap();
        game.run(10);
        Self { game, folder, name, song, looper, keys: keys.unwrap() }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join(self.name)
    }

    fn reload(&mut self) {
        let reloads = |game: &Game| {
            game.seen::<AssetEvent<SongAsset>>()
                .iter()
                .filter(|it| it.is_modified(&self.song))
                .count()
        };
        let before = reloads(&self.game);
        self.game.world().resource::<AssetServer>().reload(self.name);
        self.game.run_until(|game| reloads(game) > before);
        self.game.run(2);
    }

    fn edit_tempo(&mut self, tempo: &str) {
        self.folder.write(self.name, SONG.replace("120.0", tempo));
        self.reload();
    }

    fn begin_take(&mut self, key: u8) {
        self.looper.record(When::Now).unwrap();
        self.game.run(2);
        self.keys.strike(key, 1.0).unwrap();
        self.game.run(2);
    }

    fn record(&mut self, key: u8) {
        self.begin_take(key);
        self.looper.finish_take().unwrap();
        self.game.run(2);
    }

    /// Returns the tempo, each recording's first key, and the number of times that a song has been
    /// opened.
    fn state(&self) -> (f64, Vec<u8>, usize) {
        let song = self.looper.song_with_takes();
        let keys = song.recordings().map(|recording| recording.notes()[0].key.get()).collect();
        (song.tempo.get(), keys, self.game.seen::<SongOpened>().len())
    }
}

/// The key of the song's own recording.
const KICK: u8 = 36;

#[test]
fn takes_stay_in_the_loop_through_reloads_even_if_they_are_saved_elsewhere() {
    let mut session = Session::start("takes.ron");
    session.record(60);
    session.edit_tempo("90.0");
    session.looper.save(session.folder.path().join("elsewhere.ron")).unwrap();
    session.edit_tempo("80.0");
    assert_eq!(session.state(), (120.0, vec![KICK, 60], 1));
    assert_eq!(logged::count(&["takes.ron", "is not opened"]), 2);

    session.looper.undo().unwrap();
    session.edit_tempo("70.0");
    assert_eq!(session.state(), (70.0, vec![KICK], 2));
}

#[test]
fn a_take_of_audio_stays_through_a_reload_and_opens_again_as_an_asset() {
    let mut session = Session::start("sung.ron");
    let input = session.game.engine().input();
    input.play(Audio::new(48_000, vec![vec![0.25; 48_000]]).unwrap()).unwrap();
    let take = session.looper.record(When::Now).unwrap();
    session.game.run(20);
    session.looper.finish_take().unwrap();
    session.game.run(20);
    let clips = session.looper.recording(take).unwrap().clips().to_vec();
    session.edit_tempo("90.0");
    assert_eq!((clips.len(), session.looper.song().tempo.get()), (1, 120.0));

    session.looper.save(session.path()).unwrap();
    session.reload();
    assert_eq!(session.game.seen::<SongOpened>().len(), 1);
    session.looper.undo().unwrap();
    session.game.world().insert_resource(ActiveSong(session.song.clone()));
    session.game.run_until(|game| game.seen::<SongOpened>().len() == 2);
    assert_eq!(session.looper.recording(take).unwrap().clips(), clips);
}

#[test]
fn a_take_goes_on_through_a_reload_from_before_its_first_note() {
    let mut session = Session::start("in-progress.ron");
    session.looper.record(When::Now).unwrap();
    session.edit_tempo("90.0");
    assert_ne!(session.looper.record_state(), RecordState::Idle);
    session.keys.strike(60, 1.0).unwrap();
    session.edit_tempo("80.0");
    assert_eq!(session.state(), (120.0, vec![KICK, 60], 1));
}

#[test]
fn inserting_the_song_again_opens_it_and_undo_brings_the_takes_back() {
    let mut session = Session::start("again.ron");
    session.record(60);
    session.begin_take(62);
    session.edit_tempo("90.0");
    let song = session.song.clone();
    session.game.world().insert_resource(ActiveSong(song));
    session.game.run(2);
    assert_eq!(session.state(), (90.0, vec![KICK], 2));
    assert_eq!(logged::count(&["again.ron", "undo"]), 1);

    session.edit_tempo("80.0");
    assert_eq!(session.state(), (80.0, vec![KICK], 3));
    session.looper.undo().unwrap();
    assert_eq!(session.state(), (120.0, vec![KICK, 60, 62], 3));
}

#[test]
fn saving_to_the_active_song_does_not_interrupt_the_player() {
    let mut session = Session::start("own.ron");
    session.record(60);
    session.keys.set_preset(Preset::builtin("pulse-25").unwrap()).unwrap();
    session.record(62);
    session.looper.save(session.path()).unwrap();
    // The player carries on before the saved file is reloaded.
    session.looper.set_tempo(Bpm::new(100.0).unwrap()).unwrap();
    let held = session.keys.press(64, 1.0).unwrap();
    session.reload();
    assert_eq!(session.state(), (100.0, vec![KICK, 60, 62], 1));
    assert_eq!(session.looper.state(), TransportState::Playing);
    assert_eq!(*session.keys.preset().origin(), Origin::Builtin("pulse-25"));
    session.looper.stop();
    session.game.run(100);
    assert_eq!(session.game.engine().stats().voices, 1);
    held.release();

    // The takes are in the file now, so an edit may take them away.
    session.edit_tempo("120.0");
    assert_eq!(session.state(), (120.0, vec![KICK], 2));
}

#[test]
fn saving_only_a_picked_preset_to_the_active_song_does_not_reopen_it() {
    let mut session = Session::start("picked.ron");
    let song = r#"(version: 1, instruments: {"keys": "noise"}, sections: [(name: "a", bars: 1)])"#;
    session.folder.write(session.name, song);
    session.reload();
    session.keys.set_preset(Preset::builtin("pulse-25").unwrap()).unwrap();
    session.looper.save(session.path()).unwrap();
    session.reload();
    assert_eq!(session.state(), (120.0, vec![], 2));
}

#[test]
fn saving_to_the_active_song_in_a_take_lets_the_take_go_on() {
    let mut session = Session::start("draft.ron");
    session.begin_take(60);
    session.looper.save(session.path()).unwrap();
    session.keys.strike(62, 1.0).unwrap();
    session.looper.finish_take().unwrap();
    session.reload();
    assert_eq!(session.looper.song().recordings().last().unwrap().notes().len(), 2);
    assert_eq!(session.state(), (120.0, vec![KICK, 60], 1));
}

#[test]
fn a_song_that_the_game_has_only_mixed_is_reloaded() {
    let mut session = Session::start("mixed.ron");
    session.looper.set_muted(RecordingId(1), true).unwrap();
    session.edit_tempo("90.0");
    assert_eq!(session.state(), (90.0, vec![KICK], 2));
    session
        .folder
        .write("mixed.ron", SONG.replace("120.0", "90.0").replace("presets/kit.ron", "kit"));
    session.reload();
    let drums = session.game.engine().instrument("drums").unwrap();
    assert_eq!(*drums.preset().origin(), Origin::Builtin("kit"));
}

#[test]
fn a_changed_sample_is_heard_while_the_takes_stay() {
    let mut session = Session::start("sample.ron");
    session.record(60);
    let level = |session: &mut Session| {
        session.looper.stop();
        session.game.run(100);
        session.game.engine().instrument("drums").unwrap().strike("kick", 1.0).unwrap();
        peaks(&session.game.run(20))[0]
    };
    let first = level(&mut session);
    session.folder.write("samples/kick.wav", wav(0.4));
    session.reload();
    assert!((level(&mut session) / first - 2.0).abs() < 0.01);
    assert_eq!(session.state(), (120.0, vec![KICK, 60], 1));
}

#[test]
fn a_song_with_two_sounds_made_in_code_waits_only_for_their_instrument() {
    let made_in_code = |name: &str| {
        let builtin = Preset::builtin(name).unwrap();
        Preset::from_zones(name, builtin.kind(), builtin.zones().to_vec()).unwrap()
    };
    let mut session = Session::start("sounds.ron");
    for sound in ["pulse-25", "pulse-50"] {
        session.keys.set_preset(made_in_code(sound)).unwrap();
        session.record(60);
    }
    session.looper.save(session.path()).unwrap();

    let mut game = session.folder.game();
    game.watch::<SongOpened>();
    let song = load(&mut game, "sounds.ron");
    game.world().insert_resource(ActiveSong(song));
    let preset = game.builtin("triangle").preset;
    game.spawn(Instrument::new("keys", preset));
    game.run_until(|game| !game.seen::<SongOpened>().is_empty());
    assert_eq!(game.engine().looper().song().recordings().count(), 3);
}
