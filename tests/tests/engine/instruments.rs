//! Picking, reloading and removing instruments, with recordings on them.

use std::fs;

use loop_audio::{
    Action, Error, Preset, RecordingId, Script, ScriptRender, SongFile, StemSource, When,
};

use crate::rig::*;

fn builtin(name: &str) -> Preset {
    Preset::builtin(name).unwrap()
}

/// Returns a song of one empty section, with these entries under `instruments`.
fn song_with(instruments: &str) -> SongFile {
    let text = format!(
        r#"(version: 1, instruments: {{{instruments}}}, sections: [(name: "a", bars: 1)])"#
    );
    SongFile::parse(&text, "song.ron").unwrap()
}

/// Returns the ratio of C4's second harmonic to its first, shortly after `from` seconds. A triangle
/// wave has no second harmonic.
fn brightness(rig: &Rig, from: f64) -> f64 {
    rig.level(72, from + 0.1, from + 0.4) / rig.level(60, from + 0.1, from + 0.4)
}

/// Records two takes on "keys". Recording 1 has a C4 on a triangle wave at 0 s, and recording 2 has
/// a C4 on a pulse wave at 1 s.
fn with_two_sounds() -> Rig {
    let mut rig = Rig::new();
    rig.keys.set_preset(builtin("triangle")).unwrap();
    rig.looper.record(When::NextCycle).unwrap();
    rig.hold(0.0, 0.5, 60);
    // The first take has not ended yet.
    rig.until(1.0).keys.set_preset(builtin("pulse-12")).unwrap();
    rig.looper.record(When::NextCycle).unwrap();
    rig.hold(3.0, 3.5, 60);
    rig
}

#[test]
fn a_recording_keeps_its_sound_its_channel_and_its_emitter_when_another_preset_is_picked() {
    let mut rig = with_two_sounds();
    let mut channel = rig.until(3.9).keys.events();
    rig.until(6.0);
    assert!(brightness(&rig, 4.0) < 1e-3 && brightness(&rig, 5.0) > 0.5);
    assert_eq!(channel.drain().filter(|it| it.is_start() && &*it.instrument == "keys").count(), 2);

    let right = rig.engine.add_emitter([1.0, 0.0, 0.0]).unwrap();
    rig.keys.set_emitter(Some(&right)).unwrap();
    assert!(rig.until(7.0).level(60, 6.1, 6.4) < 0.01 * rig.level(60, 4.1, 4.4));
}

#[test]
fn a_saved_song_keeps_both_sounds_on_the_one_instrument() {
    let text = with_two_sounds().looper.song_file().to_text("song.ron").unwrap();
    assert!(text.contains(r#""keys (triangle)": "keys""#), "{text}");
    let mut rig = Rig::new();
    rig.looper.open(SongFile::parse(&text, "song.ron").unwrap()).unwrap();
    rig.looper.play().unwrap();
    assert!(brightness(rig.until(2.0), 0.0) < 1e-3 && brightness(&rig, 1.0) > 0.5);
    assert!(rig.notes.iter().all(|note| &*note.instrument == "keys"));
    assert_eq!((rig.engine.instruments().len(), rig.keys.preset().name()), (2, "pulse-12"));
    assert_eq!(rig.looper.song_file().to_text("song.ron").unwrap().len(), text.len());
}

#[test]
fn swapping_an_instrument_for_itself_gives_a_recording_its_present_sound() {
    let mut rig = with_two_sounds();
    rig.looper.swap_instrument(RecordingId(1), &rig.keys, &rig.keys).unwrap();
    assert!(brightness(rig.until(5.0), 4.0) > 0.5);
    rig.looper.undo().and(rig.looper.undo()).unwrap();
    assert!(brightness(rig.until(7.0), 6.0) < 1e-3);
}

#[test]
fn a_script_that_names_an_instrument_of_its_song_plays_the_song_on_it() {
    let script = r#"(version: 1, instruments: {"keys": "pulse-12"}, steps: [(at: 0.0, do: Play)],
        song: (version: 1, instruments: {"keys": "triangle"}, sections: [(name: "a", bars: 1,
            recordings: [(notes: {"keys": [(0, 60, 1, 1)]})])]))"#;
    let mut rig = Rig::new();
    let render = ScriptRender::new(Script::parse(script, "script.ron").unwrap()).unwrap();
    rig.audio = render.into_audio().unwrap();
    assert!(brightness(&rig, 0.0) > 0.5);
}

#[test]
fn the_sounds_of_one_instrument_share_its_stem() {
    let script = r#"(version: 1, instruments: {"keys": "triangle"}, end: 1.0, steps: [
        (at: 0.0, do: Press("keys", 60, 1)),
        (at: 0.01, do: Instrument("keys", "noise")), (at: 0.01, do: Press("keys", 64, 1))])"#;
    let mut render = ScriptRender::new(Script::parse(script, "script.ron").unwrap()).unwrap();
    render.keep_stems();
    let mix = (0..2).map(|_| render.next_piece().unwrap().unwrap().to_vec()).last().unwrap();
    let [stem] = &render.stems()[..] else { panic!("there should be one stem") };
    assert_eq!(stem.source, StemSource::Live("keys".into()));
    assert!(peak(&mix) > 0.05 && stem.audio.iter().zip(mix).all(|(a, b)| (a - b).abs() < 1e-6));
}

#[test]
fn the_pedal_and_a_held_key_carry_over_to_another_preset() {
    let mut rig = Rig::new();
    rig.keys.set_pedal(true).unwrap();
    let held = rig.keys.press(60, 1.0).unwrap();
    rig.keys.set_preset(builtin("triangle")).unwrap();
    rig.hold(0.25, 0.5, 64);
    held.release();
    rig.until(1.0).keys.set_pedal(false).unwrap();
    assert_eq!(rig.until(2.0).spans(None), [(0.0, 1.0), (0.25, 1.0)]);
}

#[test]
fn loading_a_song_again_plays_its_preset_as_the_file_now_is() {
    let dir = tempfile::tempdir().unwrap();
    let song = r#"(version: 1, instruments: {"organ": "organ.ron"},
        sections: [(name: "a", bars: 1, recordings: [(notes: {"organ": [(0, 60, 1, 1)]})])])"#;
    fs::write(dir.path().join("song.ron"), song).unwrap();
    let mut rig = Rig::new();
    let [loud, quiet] = [(0.0, 0.4), (1.0, 0.1)].map(|(from, gain)| {
        let recipes = r#"recipes: {"sine": Wave(Harmonics([1]))}"#;
        let preset = format!(r#"(version: 1, gain: {gain}, notes: [(recipe: "sine")], {recipes})"#);
        fs::write(dir.path().join("organ.ron"), preset).unwrap();
        rig.looper.load(dir.path().join("song.ron")).and(rig.looper.play()).unwrap();
        rig.until(from + 1.0).level(60, from + 0.1, from + 0.4)
    });
    assert!((loud / quiet - 4.0).abs() < 0.01, "{loud} and {quiet}");
}

#[test]
fn a_removed_instrument_lets_go_of_its_keys_and_its_recordings_play_on_and_are_saved() {
    let mut rig = Rig::new();
    rig.looper.record(When::NextCycle).unwrap();
    let held = rig.keys.press(60, 1.0).unwrap();
    rig.until(0.5).keys.clone().remove().unwrap();
    assert_eq!(rig.keys.strike(60, 1.0), Err(Error::NoInstrument("keys".into())));
    drop(held);
    assert_near(rig.until(3.0).level(60, 2.1, 2.4), KEY_LEVEL, 0.001);
    assert_eq!(rig.spans(Some(1)), [(2.0, 2.5)]);
    assert_eq!(rig.looper.song_file().instruments().next().unwrap().0.as_ref(), "keys");
    assert_eq!(rig.engine.instruments().len(), 1);
}

#[test]
fn any_number_of_presets_can_be_tried_and_removed_or_picked_one_after_another() {
    let mut rig = Rig::new();
    for round in 1..=600 {
        let zones = keys().zones().to_vec();
        let preset = Preset::from_zones(format!("{round}"), keys().kind(), zones).unwrap();
        let tried = rig.engine.add_instrument(preset.clone()).unwrap();
        rig.keys.set_preset(preset).unwrap();
        tried.strike(60, 1.0).and(rig.keys.strike(64, 1.0)).and(tried.remove()).unwrap();
        rig.until(0.05 * f64::from(round));
    }
    // The last two seconds can still be captured, each note with its own sound.
    rig.looper.capture().unwrap();
    assert_eq!(rig.looper.song_file().instruments().count(), 2 * 40);
}

#[test]
fn any_number_of_songs_open_one_after_another() {
    let mut rig = Rig::new();
    rig.looper.record(When::Now).and(rig.drums.strike(KICK, 1.0)).unwrap();
    for number in 1..=300 {
        let text = format!(
            r#"(version: 1, instruments: {{"new {number}": "metronome"}}, sections: [(name: "a",
                bars: 1, recordings: [(notes: {{"new {number}": [(0, 60, 1)]}})])])"#
        );
        rig.looper.open(SongFile::parse(&text, "song.ron").unwrap()).unwrap();
        rig.until(0.01 * f64::from(number));
    }
    assert!(rig.engine.instrument("new 299").is_ok() && rig.engine.instrument("new 1").is_err());
    rig.drums.strike(KICK, 1.0).unwrap();
    assert_eq!(rig.looper.song_file().instruments().count(), 1);
    rig.looper.undo().unwrap();
    assert_eq!(rig.recorded(), [[(0.0, KICK, 0.0)]]);
}

#[test]
fn a_song_can_give_every_instrument_another_preset_while_they_all_sound() {
    let mut rig = Rig::new();
    for (second, preset) in (1..).zip(["triangle", "pulse-25", "pulse-50"]) {
        let all: String = (0..100).map(|number| format!(r#""{number}": "{preset}","#)).collect();
        rig.looper.open(song_with(&all)).unwrap();
        for number in 0..100 {
            rig.engine.perform(format!(r#"Strike("{number}", 60, 0.1)"#).parse().unwrap()).unwrap();
        }
        rig.until(0.01 * f64::from(second));
    }
    assert_eq!(rig.engine.stats().voices, 300);
}

#[test]
fn actions_that_name_only_what_is_built_in_are_read_from_text() {
    let rig = Rig::new();
    let inline =
        r#"Open((version: 1, instruments: {"a": "noise"}, sections: [(name: "a", bars: 1)]))"#;
    for text in
        ["Soundtrack(7)", r#"Bank("forest")"#, r#"Instrument("b", "kit")"#, "Hrtf(None)", inline]
    {
        rig.engine.perform(text.parse().unwrap()).unwrap();
    }
    let with_file = inline
        .replace("noise", "../presets/noise.ron")
        .replace("bars: 1", r#"bars: 1, recordings: [(notes: {"a": []})]"#);
    for text in [r#"Open("../presets/demo.ron")"#, r#"Bank("../presets/forest.ron")"#, &with_file] {
        assert!(text.parse::<Action>().is_err(), "{text}");
    }
}

/// Returns each instrument that a save would list, with the name of its preset.
fn listed(rig: &Rig) -> Vec<String> {
    let describe =
        |(name, preset): (_, Option<&Preset>)| format!("{name}: {}", preset.unwrap().name());
    let mut listed: Vec<_> = rig.looper.song_file().instruments().map(describe).collect();
    listed.sort();
    listed
}

#[test]
fn undoing_an_open_brings_back_the_sounds_of_the_earlier_song() {
    let mut rig = Rig::new();
    rig.looper.open(song_with(r#""lead": "noise""#)).unwrap();
    rig.engine.instrument("lead").unwrap().set_preset(builtin("pulse-25")).unwrap();
    rig.looper.record(When::Now).and(rig.drums.strike(KICK, 1.0)).unwrap();
    rig.until(0.5).looper.open(song_with(r#""drums": "triangle", "lead": "pulse-12""#)).unwrap();
    rig.until(1.0).looper.undo().unwrap();
    assert_eq!(listed(&rig), ["drums: drums", "lead: pulse-25"]);
    assert_eq!(rig.drums.preset().name(), "drums");
    rig.looper.redo().unwrap();
    assert_eq!(listed(&rig), ["drums: triangle", "lead: pulse-12"]);
}

#[test]
fn the_pedal_holds_a_key_that_went_down_before_another_preset_was_picked() {
    let mut rig = Rig::new();
    let held = rig.keys.press(60, 1.0).unwrap();
    rig.keys.set_preset(builtin("triangle")).and(rig.keys.set_pedal(true)).unwrap();
    held.release();
    rig.until(1.0).keys.set_pedal(false).unwrap();
    assert_eq!(rig.until(2.0).spans(None), [(0.0, 1.0)]);
}

#[test]
fn a_capture_never_puts_a_note_on_another_sound() {
    let cases: [(&[&str], &[&str]); 2] = [
        (
            &[r#"Bars("main", 4)"#, "Capture", r#"RemoveInstrument("keys")"#],
            &["drums: drums", "keys: keys"],
        ),
        (&[r#"Instrument("keys", "kit")"#, r#"Bars("main", 4)"#, "Capture"], &["drums: drums"]),
    ];
    for (actions, expected) in cases {
        let mut rig = Rig::new();
        rig.looper.play().unwrap();
        rig.hold(0.1, 0.2, 60);
        rig.strike(3.0, KICK);
        rig.until(3.5);
        actions.iter().for_each(|text| rig.engine.perform(text.parse().unwrap()).unwrap());
        assert_eq!(listed(rig.until(4.0)), expected);
    }
}

#[test]
fn a_release_stays_on_its_channel_when_its_instrument_goes_and_another_comes() {
    let mut rig = Rig::playing(&[r#""keys": [(0, 60, 1, 3)]"#]);
    rig.until(0.5).looper.open(song_with("")).and(rig.keys.clone().remove()).unwrap();
    rig.engine.add_instrument(builtin("noise")).unwrap();
    let names: Vec<_> = rig.until(1.0).notes.iter().map(|note| &*note.instrument).collect();
    assert_eq!(names, ["keys", "keys"]);
}

#[test]
fn a_recording_keeps_its_drum_when_an_edit_of_the_kit_moves_that_to_another_key() {
    let (mut rig, dir) = (Rig::new(), tempfile::tempdir().unwrap());
    let kit = |key: u8| {
        let recipes = r#"recipes: {"a": Hit(parts: [(source: Tone(440), decay: 1)])}"#;
        let text = format!(
            r#"(version: 1, {recipes}, sounds: [(name: "gong", key: {key}, recipe: "a")])"#
        );
        fs::write(dir.path().join("kit.ron"), text).unwrap();
        Preset::load(dir.path().join("kit.ron")).unwrap()
    };
    rig.drums.set_preset(kit(84)).unwrap();
    rig.looper.record(When::Now).and(rig.drums.strike("gong", 1.0)).unwrap();
    rig.until(1.0).drums.set_preset(kit(90)).unwrap();
    let played = rig.level(69, 0.0, 0.3);
    assert_near(rig.until(3.0).level(69, 2.0, 2.3), played, 0.05 * played);
    let song = dir.path().join("song.ron");
    rig.looper.save(&song).and(rig.looper.load(&song)).unwrap();
    assert_eq!(rig.recorded(), [[(0.0, 90, 0.0)]]);
}
