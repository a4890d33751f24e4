use std::fs;

use crate::jam::{SONG, keys_of, tmux::Tmux};

#[test]
#[ignore = "needs tmux"]
fn takes_outlive_kill_9_and_a_declined_offer_and_leave_the_song_file_alone() {
    let tmux = Tmux::new();
    tmux.write("song.ron", SONG);
    let jam = tmux.jam("song.ron");
    jam.sees("1 beat").records("a s", "adds a layer").signal("KILL").sees("exit 137");

    let jam = tmux.jam("song.ron");
    jam.sees("2 recordings").press("n").sees("1 beat").press("DC").loses("1 beat").quits();

    let jam = tmux.jam("");
    jam.sees("0 recordings").press("DC").sees("for good").press("y").loses("0 recordings");
    jam.press("Enter").sees("2 triangle");
    assert_eq!(fs::read_to_string(tmux.path("song.ron")).unwrap(), SONG);
    jam.press("C-s Enter").sees("Saved song.ron");
    assert_eq!(keys_of(&tmux.song("song.ron")), [[36, 38], [60, 62]]);
}

#[test]
#[ignore = "needs tmux"]
fn two_jams_on_one_song_overwrite_nothing_of_each_other() {
    let tmux = Tmux::new();
    tmux.write("song.ron", SONG);
    tmux.write("other.ron", "precious");
    let first = tmux.jam("song.ron");
    first.sees("1 beat").press("M").sees("autosaved");
    let second = tmux.jam("song.ron");
    second.sees("1 beat").press("S").sees("autosaved");
    assert_eq!(tmux.unsaved().len(), 2);

    first.press("C-s Enter").sees("Saved song.ron");
    second.press("C-s Enter").sees("has changed since");
    second.press("C-u other Enter").sees("exists already");
    second.press("C-u mine Enter").sees("Saved mine.ron");
    let mix = |name| tmux.song(name).recordings().next().map(|it| (it.mix.muted, it.mix.solo));
    assert_eq!([mix("song.ron"), mix("mine.ron")], [Some((true, false)), Some((false, true))]);
    assert_eq!(fs::read_to_string(tmux.path("other.ron")).unwrap(), "precious");
}

#[test]
#[ignore = "needs tmux"]
fn a_song_or_a_jam_that_does_not_load_is_reported_and_kept() {
    let tmux = Tmux::new();
    tmux.write("broken.ron", "(version: 1, oops");
    tmux.jam("broken.ron").sees("error: broken.ron:1:").sees("exit 1, cooked");

    tmux.write("mine.ron", include_str!("../../../../../presets/triangle.ron"));
    let jam = tmux.jam("--instrument mine.ron");
    jam.sees("press Space").press("Space a").sees("RECORDING").quits();
    fs::rename(tmux.path("mine.ron"), tmux.path("away.ron")).unwrap();
    let jam = tmux.jam("");
    jam.sees("does not load").press("Enter").sees("mine.ron");
    fs::rename(tmux.path("away.ron"), tmux.path("mine.ron")).unwrap();
    jam.press("Enter").sees("1 triangle");
}

#[test]
#[ignore = "needs tmux"]
#[cfg(target_os = "linux")]
fn a_failing_autosave_is_shown_holds_up_quitting_and_recovers() {
    let tmux = Tmux::new();
    tmux.write("song.ron", SONG);
    tmux.write("data", "in the way of the data folder");
    let jam = tmux.jam("song.ron");
    jam.sees("1 beat").press("M").sees("NOT SAVED").press("C-q").sees("Ctrl+Q again");
    fs::remove_file(tmux.path("data")).unwrap();
    jam.sees("autosaved").quits();
    assert!(tmux.unsaved()[0].recordings().next().unwrap().mix.muted);
}

#[test]
#[ignore = "needs tmux"]
fn the_first_save_keeps_a_song_with_comments_as_a_backup() {
    let tmux = Tmux::new();
    let commented = format!("// Play it slowly.\n{SONG}");
    tmux.write("song.ron", &commented);
    let jam = tmux.jam("song.ron");
    jam.sees("1 beat").press("C-s Enter").sees("Saved song.ron");
    jam.press("M").sees("autosaved").press("C-s Enter").loses("autosaved").quits();
    assert_eq!(fs::read_to_string(tmux.path("song.ron.1.bak")).unwrap(), commented);
    assert!(!tmux.path("song.ron.2.bak").exists());
}
