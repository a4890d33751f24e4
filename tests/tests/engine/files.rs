use std::{fs, path::Path};

use loop_audio::{
    Action, Config, Hrtf, Preset, Quality, Script, ScriptRender, SongFile, Step, When,
    hands::{Button, Face},
};

use crate::rig::*;

const SONG: &str = r#"(
    version: 1,
    tempo: 120.0,
    instruments: { "kit": "kit" },
    sections: [(name: "main", bars: 1, recordings: [
        (notes: { "kit": [(0.0, "kick", 1.0)] }),
    ])],
)"#;

fn write_preset(dir: &Path) {
    fs::create_dir_all(dir).unwrap();
    let format = hound::SampleFormat::Int;
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 44_100,
        bits_per_sample: 16,
        sample_format: format,
    };
    let mut wav = hound::WavWriter::create(dir.join("gong.wav"), spec).unwrap();
    (0..100).for_each(|frame| wav.write_sample(10_000 - 100 * frame as i16).unwrap());
    wav.finalize().unwrap();
    let preset = "(\n  version: 1,\n  sounds: [(name: \"gong\", key: 90, file: \"gong.wav\")],\n)";
    fs::write(dir.join("gongs.ron"), preset).unwrap();
}

#[test]
fn a_saved_song_reads_well_and_opens_the_same_from_a_moved_folder() {
    let root = tempfile::tempdir().unwrap();
    let dir = root.path().join("before");
    write_preset(&dir.join("sons à moi"));
    let mut rig = Rig::new();
    let gongs = Preset::load(dir.join("sons à moi/gongs.ron")).unwrap();
    let gongs = rig.engine.add_instrument(gongs).unwrap();
    let bass =
        rig.engine.add_instrument_as("my \"bass\"", Preset::builtin("triangle").unwrap()).unwrap();
    rig.looper.record(When::NextCycle).unwrap();
    let held = bass.press((2, "A"), 0.7).unwrap();
    rig.until(0.6251);
    gongs.strike("gong", 0.5).unwrap();
    rig.until(0.75);
    held.release();
    rig.until(2.1).looper.save(dir.join("song.ron")).unwrap();

    let text = fs::read_to_string(dir.join("song.ron")).unwrap();
    for line in [
        r#""gongs": "sons à moi/gongs.ron","#,
        r#"(0.0, "A2", 0.7, 1.5),"#,
        r#"(1.2502, "gong", 0.5),"#,
    ] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
    fs::rename(&dir, root.path().join("after")).unwrap();
    let song = rig.looper.song();
    rig.looper.load(root.path().join("after/song.ron")).unwrap();
    assert_eq!(rig.looper.song(), song);
}

#[test]
fn a_bad_song_names_the_file_the_place_and_the_cause_and_the_engine_plays_on() {
    let dir = tempfile::tempdir().unwrap();
    write_preset(dir.path());
    fs::remove_file(dir.path().join("gong.wav")).unwrap();
    let cases = [
        ("120.0", "NaN", "song.ron:3:", "tempo must be from 1 to 999, not NaN"),
        ("version: 1,", "version: 3, swing: 3,", "song.ron:2:", "version 3 is newer"),
        ("bars: 1,", "bars: 1", "song.ron:5:", "comma"),
        ("bars", "barz", "song.ron:5:", "barz"),
        (r#": "kit" }"#, r#": "gongs.ron" }"#, "gongs.ron:3:", "gong.wav"),
        (r#"{ "kit": ["#, r#"{ "kot": ["#, "song.ron:6:19", "no instrument \"kot\""),
        ("kick", "kikc", "song.ron:6:27", "the nearest names are \"kick\""),
        ("0.0, \"kick", "-1.0, \"kick", "song.ron:6:27", "beat must be from 0"),
        ("1.0)", "100)", "song.ron:6:", "velocity must be from 0 to 1, not 100"),
        (", 1.0)", ")", "song.ron:6:", "(beat, name, velocity)"),
    ];
    let mut rig = Rig::playing(&[r#""drums": [(1.0, 36, 1.0)]"#]);
    for (good, bad, place, cause) in cases {
        fs::write(dir.path().join("song.ron"), SONG.replace(good, bad)).unwrap();
        let error = rig.looper.load(dir.path().join("song.ron")).unwrap_err().to_string();
        assert!(error.contains(place) && error.contains(cause), "{error}");
    }
    assert_eq!(rig.until(3.0).onsets(), [24_000, 120_000]);
}

#[test]
fn reloading_a_preset_picks_up_an_edited_sample() {
    let dir = tempfile::tempdir().unwrap();
    write_preset(dir.path());
    let mut rig = Rig::new();
    let load = || Preset::load(dir.path().join("gongs.ron")).unwrap();
    let gongs = rig.engine.add_instrument(load()).unwrap();
    let mut wav = hound::WavWriter::append(dir.path().join("gong.wav")).unwrap();
    (0..4410).for_each(|_| wav.write_sample(10_000i16).unwrap());
    wav.finalize().unwrap();

    gongs.set_preset(load()).unwrap();
    gongs.strike("gong", 1.0).unwrap();
    assert!(rig.until(0.1).audio[2 * 2400] > 0.1);
}

#[test]
fn a_song_as_windows_saves_it_is_the_same_song() {
    let windows = format!("\u{feff}{}", SONG.replace('\n', "\r\n").replace("kick", "Kick"));
    let [clean, windows] = [SONG, &windows].map(|text| SongFile::parse(text, "song.ron").unwrap());
    assert_eq!(clean.song(), windows.song());
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("song.ron");
    fs::write(&path, SONG).unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();

    assert!(SongFile::demo().unwrap().save(&path).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), SONG);
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
}

#[test]
fn a_render_lasts_its_cycles_and_then_until_the_last_sound_has_died() {
    let render = |text: &str| {
        let script = Script::of_song(SongFile::parse(text, "song.ron").unwrap(), Some(2)).unwrap();
        ScriptRender::new(script).unwrap().into_audio().unwrap()
    };
    assert_eq!(render(SONG).len(), 2 * 192_000);

    let ringing = render(&SONG.replace("0.0, \"kick", "3.9, \"crash"));
    assert!(ringing.len() > 2 * 220_000);
    let last = &ringing[ringing.len() - 2..];
    assert!(last[0] != 0.0 && last[0].abs() < 1e-3);
}

#[test]
fn a_key_that_a_script_leaves_down_is_held_until_the_loop_stops() {
    for (first_step, release) in [("Record", 4.0), ("Stop", 1.5)] {
        let script = format!(
            r#"(version: 1, instruments: {{"keys": "triangle"}},
                steps: [(at: 0, do: {first_step}), (at: 0.5, do: Press("keys", 60, 1))])"#
        );
        let render = ScriptRender::new(Script::parse(&script, "test.ron").unwrap()).unwrap();
        let mut events = render.engine().events();
        render.into_audio().unwrap();
        let Some(loop_audio::Event::Note(last)) = events.drain().last() else {
            panic!("no release")
        };
        assert_near(seconds(last.frame.0), release, 0.01);
    }
}

#[test]
fn a_script_that_ends_on_an_arrangement_plays_it() {
    let script = r#"(version: 1, steps: [
        (at: 0, do: Play), (at: 1, do: Arrange((steps: [("main", 2)], repeat: true)))])"#;
    let render = ScriptRender::new(Script::parse(script, "test.ron").unwrap()).unwrap();
    assert_eq!(render.into_audio().unwrap().len(), 2 * 12 * 48_000);
}

#[test]
fn saving_during_a_take_keeps_its_notes_so_far() {
    let mut rig = Rig::new();
    rig.looper.record(When::NextCycle).unwrap();
    rig.strike(0.5, KICK);
    let saved = rig.until(1.0).looper.song_file();
    assert_eq!(saved.song().recordings().map(|take| take.notes().len()).sum::<usize>(), 1);
}

#[test]
fn a_failing_step_names_its_line() {
    let script = "(version: 1, steps: [\n(at: 0, do: Play),\n(at: 1, do: Mute(3, true)),\n])";
    let render = ScriptRender::new(Script::parse(script, "test.ron").unwrap()).unwrap();
    assert_eq!(
        render.into_audio().unwrap_err().to_string(),
        "test.ron:3:13: there is no recording 3; a take becomes one when it ends"
    );
}

#[test]
fn a_saved_script_keeps_its_quality_and_names_only_a_high_one() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("run.ron");
    for (quality, named) in [(Quality::High, true), (Quality::RealTime, false)] {
        let config = Config { quality, ..Config::default() };
        Script { config, ..Script::default() }.save(&path).unwrap();
        assert_eq!(Script::load(&path).unwrap().config, config);
        assert_eq!(fs::read_to_string(&path).unwrap().contains("quality"), named);
    }
}

#[test]
fn a_script_with_a_button_that_names_a_file_is_refused_when_it_is_saved() {
    let dir = tempfile::tempdir().unwrap();
    let (button, pressed) = (Button::new(Face::disc(0.03)), Action::Hrtf(Hrtf::default()));
    let steps = vec![Step::new(0.0, Action::Button("ears".into(), button, pressed.into()))];
    let refusal = Script { steps, ..Script::default() }.save(dir.path().join("run.ron"));
    assert!(refusal.unwrap_err().to_string().contains("an action that names a file"));
}

#[test]
fn a_song_equals_its_saved_copy() {
    let dir = tempfile::tempdir().unwrap();
    let (song, path) = (SongFile::parse(SONG, "song.ron").unwrap(), dir.path().join("copy.ron"));
    song.save(&path).unwrap();
    assert_eq!(SongFile::load(&path).unwrap(), song);
    assert_ne!(SongFile::parse(&SONG.replace("kick", "snare"), "song.ron").unwrap(), song);
}
