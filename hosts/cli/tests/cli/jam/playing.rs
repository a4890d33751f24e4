use std::{fs, thread::sleep, time::Duration};

use loop_audio::{Song, limits};

use crate::jam::{SONG, keys_of, tmux::Tmux};

fn seconds_held(song: &Song) -> f64 {
    song.tempo.seconds_in(song.recordings().next().unwrap().notes()[0].kind.length().unwrap())
}

#[test]
#[ignore = "needs tmux"]
fn two_layers_an_undo_and_a_queued_section_are_there_on_reopening() {
    let tmux = Tmux::new();
    let jam = tmux.jam("");
    jam.sees("press Space").records("z x", "It loops!").records("a g", "adds a layer");
    jam.sees("1 kit").sees("2 triangle");
    jam.press("BSpace").loses("2 triangle").press("C-y").sees("2 triangle");
    jam.records("c", "3 kit").sees("adds a layer").press("BSpace").loses("3 kit");
    // Near the end of the cycle, the switch would happen before the test could see it queued.
    jam.until("the playhead in the first bar", || {
        let screen = jam.screen();
        let ruler = screen.lines().nth(2).and_then(|ruler| ruler.split_once('▼'));
        ruler.is_some_and(|(before, after)| before.contains('1') && after.contains('2'))
    });
    jam.press("2").sees("2 part 2 (next)");
    jam.sees("[2 part 2]").quits().sees("will offer again");

    let jam = tmux.jam("");
    jam.sees("2 recordings in 2 sections").press("Enter").sees("1 kit").sees("2 triangle");
    jam.press("C-s").sees("Save as").press("tune Enter").sees("Saved tune.ron").quits();
    assert_eq!(keys_of(&tmux.song("tune.ron")), [[36, 38], [60, 67]]);
    assert!(tmux.unsaved().is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn the_player_is_told_of_notes_that_the_song_has_no_room_for() {
    let notes = "(0,36,1),".repeat(limits::NOTES - 3);
    let full = format!(r#"(name: "full", bars: 1, recordings: [(notes: {{"drums": [{notes}]}})])"#);
    let tmux = Tmux::new();
    tmux.write("song.ron", &SONG.replace("    ])],", &format!("]), {full}],")));
    tmux.jam("song.ron").sees("1 beat").records("z x c", "is full: 2 notes not recorded");
}

#[test]
#[ignore = "needs tmux"]
fn the_selected_recording_is_muted_soloed_and_turned_down() {
    let tmux = Tmux::new();
    tmux.write("song.ron", SONG);
    let jam = tmux.jam("song.ron");
    jam.sees("--- 100%").press("M S Left Left").sees("MS-  80%");
    jam.press("C-s Enter").sees("Saved song.ron");
    let mix = tmux.song("song.ron").recordings().next().unwrap().mix;
    assert_eq!((mix.muted, mix.solo, mix.volume.get()), (true, true, 0.8));
}

#[test]
#[ignore = "needs tmux"]
fn a_key_lasts_a_quarter_of_a_second_where_releases_are_not_reported() {
    let tmux = Tmux::new();
    tmux.jam("").sees("press Space").records("a", "It loops!").quits();
    let seconds = seconds_held(&tmux.unsaved()[0]);
    assert!((seconds - 0.25).abs() < 0.1, "{seconds}");
}

#[test]
#[ignore = "needs tmux"]
fn a_key_lasts_until_its_release_under_the_kitty_protocol() {
    let tmux = Tmux::new();
    let jam = tmux.shell(r#"read -r line; exec "$LOOPWOOD" jam"#);
    // tmux lacks the protocol, so the answer to the query is typed ahead.
    jam.press("Enter \x1b[?0u").sees("press Space").press("Space").sees("ARMED");
    jam.press("\x1b[97;1:1u").sees("RECORDING");
    sleep(Duration::from_secs(1));
    jam.press("\x1b[97;1:2u \x1b[97;1:3u").sees("It loops!").quits();
    let song = &tmux.unsaved()[0];
    assert_eq!(keys_of(song), [[60]]);
    assert!(seconds_held(song) > 0.8);
}

#[test]
#[ignore = "needs tmux"]
fn a_preset_reloads_when_saved_and_its_errors_leave_the_music_playing() {
    let builtin = include_str!("../../../../../presets/kit.ron");
    let recipes = &builtin[builtin.find("recipes:").unwrap()..];
    let kit =
        |name| format!(r#"(version: 1, sounds: [(name: "{name}", recipe: "kick")], {recipes}"#);
    let tmux = Tmux::new();
    tmux.write("song.ron", SONG);
    tmux.write("mine.ron", &kit("clap"));
    let jam = tmux.jam("song.ron --instrument mine.ron");
    jam.sees("z  clap").press("Enter").sees("PLAYING");

    tmux.write("mine.ron", "(version: 1,\n oops");
    jam.sees("mine.ron:2:").sees("z  clap").sees("PLAYING");

    tmux.write("mine.ron~", &kit("ride"));
    fs::rename(tmux.path("mine.ron~"), tmux.path("mine.ron")).unwrap();
    jam.sees("z  ride").loses("mine.ron:2:").sees("PLAYING");
}
