use std::{fs, path::Path};

use clap::Parser;
use loopwood_bevy::loop_audio::{Audio, Bpm, Song, SongFile};
use tempfile::tempdir;

use crate::{options::Options, testing::Headless};

const BY_HAND: &str = r#"// My best tune.
(version: 1, tempo: 90.0, meter: "4/4", instruments: { "keyboard": "pulse-25" }, sections: [
    (name: "intro", bars: 4, recordings: [(name: "a long melody", volume: 3.0,
        quantize: (grid: "1/4"), notes: { "keyboard": [(14.0, "C4", 1.0, 1.0)] })]),
    (name: "a", bars: 4, recordings: []), (name: "b", bars: 4, recordings: []),
    (name: "outro", bars: 4, recordings: []),
])"#;

fn keys(song: &Song) -> Vec<u8> {
    song.recordings().flat_map(|it| it.notes()).map(|note| note.key.get()).collect()
}

fn keys_in(file: impl AsRef<Path>) -> Vec<u8> {
    SongFile::load(file).map_or(vec![], |file| keys(file.song()))
}

#[track_caller]
fn assert_sounds_alike(one: &[f32], other: &[f32]) {
    assert!(one.iter().any(|sample| sample.abs() > 0.01), "it is silent");
    let worst = one.iter().zip(other).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(worst < 1e-4, "they differ by {worst}");
}

fn bars(game: &Headless) -> Vec<u32> {
    game.looper().song().sections().iter().map(|it| it.cycle().bars.get()).collect()
}

#[test]
fn a_take_in_progress_is_saved_while_the_game_runs() {
    let folder = tempdir().unwrap();
    let mut game = Headless::start(folder.path(), &[]).unwrap();
    game.tap("Record");
    game.tap("C4");
    // A paused take never ends, so the note can only be saved as part of it.
    game.tap("Pause");
    game.run_until(|_| keys_in(folder.path().join("clearing.ron")) == [60]);
    assert_eq!(game.caption("Record"), "Finish");
}

#[test]
fn a_sung_take_is_saved_while_it_grows_and_is_there_at_the_next_start() {
    let folder = tempdir().unwrap();
    let mut game = Headless::start(folder.path(), &[]).unwrap();
    let tone = (0..240_000).map(|frame| 0.2 * (frame as f32 / 20.0).sin()).collect();
    game.engine().input().play(Audio::new(48_000, vec![tone]).unwrap()).unwrap();
    game.tap("Record");
    game.run(20);
    game.tap("Pause");
    let path = folder.path().join("clearing.ron");
    game.run_until(|_| SongFile::load(&path).is_ok_and(|file| file.song().has_audio()));
    assert_eq!(game.caption("Record"), "Finish");
    drop(game);

    let mut game = Headless::start(folder.path(), &[]).unwrap();
    assert!(game.listen().iter().any(|sample| sample.abs() > 0.1));
    assert!(!folder.path().join("clearing.ron.1.bak").exists());
}

#[test]
fn the_last_edit_is_saved_on_exit_and_opened_at_the_next_start() {
    let folder = tempdir().unwrap();
    let mut game = Headless::start(folder.path(), &[]).unwrap();
    game.record("D4");
    game.looper().set_tempo(Bpm::new(77.0).unwrap()).unwrap();
    drop(game);

    let mut game = Headless::start(folder.path(), &[]).unwrap();
    assert_eq!(keys(&game.looper().song()), [62]);
    assert_eq!(game.caption("Tempo"), "77 BPM");
    game.record("E4");
    drop(game);
    assert_eq!(keys_in(folder.path().join("clearing.ron")), [62, 64]);
    assert!(!folder.path().join("clearing.ron.1.bak").exists());
}

#[test]
fn two_clearings_at_once_each_keep_their_song() {
    let folder = tempdir().unwrap();
    let [mut first, mut second] = [(); 2].map(|()| Headless::start(folder.path(), &[]).unwrap());
    first.record("C4");
    second.record("D4");
    let taken = folder.path().join("clearing.ron");
    let third = Headless::start(folder.path(), &["--song", taken.to_str().unwrap()]);
    assert!(third.err().unwrap().to_string().contains("another clearing has it open"));
    drop((first, second));
    assert_eq!(keys_in(taken), [60]);
    assert_eq!(keys_in(folder.path().join("clearing-2.ron")), [62]);
}

#[test]
fn a_song_that_cannot_be_opened_is_left_as_it_is() {
    for broken in ["(version: 1, oops", &BY_HAND.replace("pulse-25", "missing.ron")] {
        let folder = tempdir().unwrap();
        let path = folder.path().join("clearing.ron");
        fs::write(&path, broken).unwrap();
        Headless::start(folder.path(), &[]).unwrap().record("C4");
        let game = Headless::start(folder.path(), &[]).unwrap();
        assert_eq!(keys(&game.looper().song()), [60]);

        let named = Headless::start(folder.path(), &["--song", path.to_str().unwrap()]);
        assert!(named.err().unwrap().to_string().contains("clearing.ron"));
        assert_eq!(fs::read_to_string(path).unwrap(), broken);
    }
}

#[test]
fn what_another_program_wrote_is_backed_up_before_it_is_replaced() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("mine.ron");
    fs::write(&path, BY_HAND).unwrap();
    let mut game = Headless::start(folder.path(), &["--song", path.to_str().unwrap()]).unwrap();
    game.tap("Faster");
    game.run_until(|_| SongFile::load(&path).unwrap().song().tempo.get() == 95.0);
    fs::write(&path, "half an edit").unwrap();
    game.record("D4");
    drop(game);

    assert_eq!(keys_in(&path), [60, 62]);
    let kept = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(["mine.ron.1.bak", "mine.ron.2.bak"].map(kept), [BY_HAND, "half an edit"]);
}

#[test]
fn a_song_that_is_only_listened_to_is_not_written() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("clearing.ron");
    fs::write(&path, BY_HAND).unwrap();
    Headless::start(folder.path(), &[]).unwrap().tap("Play");
    assert_eq!(fs::read_to_string(path).unwrap(), BY_HAND);
}

#[test]
fn a_write_that_fails_is_shown_and_tried_until_it_works() {
    let folder = tempdir().unwrap();
    let songs = folder.path().join("songs");
    fs::write(&songs, "a file where the folder should be").unwrap();
    let mut game = Headless::start(&songs, &[]).unwrap();
    game.record("C4");
    game.run_until(|game| game.caption("Warning") == "NOT SAVED");
    fs::remove_file(&songs).unwrap();
    game.run_until(|game| game.caption("Warning").is_empty());
    assert_eq!(keys_in(songs.join("clearing.ron")), [60]);
}

#[test]
fn bars_sets_the_length_of_only_the_sections_that_have_no_recordings() {
    let folder = tempdir().unwrap();
    let mut game = Headless::start(folder.path(), &["--bars", "4"]).unwrap();
    assert!(!game.looper().can_undo());
    game.record("C4");
    drop(game);
    assert_eq!(bars(&Headless::start(folder.path(), &[]).unwrap()), [4, 4, 4]);
    assert_eq!(bars(&Headless::start(folder.path(), &["--bars", "1"]).unwrap()), [4, 1, 1]);
    assert_eq!(bars(&Headless::start(folder.path(), &[]).unwrap()), [4, 1, 1]);
}

#[test]
fn the_panel_and_the_keyboard_show_the_song_that_is_opened() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("clearing.ron"), BY_HAND).unwrap();
    let mut game = Headless::start(folder.path(), &[]).unwrap();
    let tabs = |game: &mut Headless| [0, 1, 2].map(|tab| game.caption(&format!("Section({tab})")));
    assert_eq!(tabs(&mut game), ["intro", "a", "b"]);
    assert_eq!(game.caption("Quantize"), "Quantise 1/4");
    assert_eq!(game.caption("Row(0,Title)"), "a long me");
    assert_eq!(["triangle", "pulse-25"].map(|name| game.is_lit(name)), [false, true]);
    game.tap("Row(0,Softer)");
    assert_eq!(game.caption("Row(0,Volume)"), "290%");

    game.tap("Section(2)");
    assert_eq!(tabs(&mut game), ["a", "b", "outro"]);
    assert!(game.is_lit("Section(1)"));
}

#[test]
fn picking_another_sound_leaves_earlier_recordings_as_they_were() {
    let sounds = |game: &Headless| -> Vec<String> {
        let file = game.looper().song_file();
        let sound_of = |id: u8| file.instruments().nth(id.into()).unwrap().1.unwrap().name().into();
        file.song().recordings().map(|it| sound_of(it.notes()[0].instrument.0)).collect()
    };
    let folder = tempdir().unwrap();
    let mut game = Headless::start(folder.path(), &[]).unwrap();
    game.record("C4");
    game.tap("pulse-25");
    game.record("D4");
    assert_eq!(sounds(&game), ["triangle", "pulse-25"]);
    let heard = game.listen();
    game.tap("noise");
    assert_sounds_alike(&game.listen(), &heard);
    drop(game);

    let mut game = Headless::start(folder.path(), &[]).unwrap();
    assert_sounds_alike(&game.listen(), &heard);
    game.tap("pulse-12");
    game.record("E4");
    drop(game);
    let mut game = Headless::start(folder.path(), &[]).unwrap();
    assert_eq!(sounds(&game), ["triangle", "pulse-25", "pulse-12"]);
    assert!(game.is_lit("pulse-12"));
}

#[test]
fn songs_are_kept_in_the_data_folder_unless_the_game_is_captured() {
    let folder = |arguments: &[&str]| Options::parse_from(arguments).song_folder();
    assert_eq!(folder(&["clearing"]), dirs::data_local_dir().unwrap().join("loopwood"));
    assert_eq!(folder(&["clearing", "--capture", "out"]), Path::new("out"));
}
