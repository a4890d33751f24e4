//! The soundtrack, long music, the sound toggle and pauses.

use loop_audio::{
    Bus, Config, MusicalKey, Preset, Scene, Script, ScriptRender, SongFile, TransportState,
};

use crate::scene::rig::*;

const BANK: &str = r#"
    cues: [(name: "shot", file: "100.wav"), (name: "fire", file: "200.wav", looping: true)],
    schemes: [
        (name: "town", lines: [(file: "300.wav", role: Loop), (file: "400.wav", role: Loop, bus: Music)]),
    ]"#;
const TONES: &[u32] = &[100, 200, 300, 400];

fn soundtrack() -> SongFile {
    SongFile::soundtrack(3, MusicalKey::default()).unwrap()
}

fn with_soundtrack() -> Rig {
    let rig = Rig::new(BANK);
    rig.scene.play_soundtrack(soundtrack()).unwrap();
    rig
}

#[test]
fn the_soundtrack_sounds_as_its_song_does_on_the_music_bus_and_leaves_the_looper_alone() {
    let mut rig = with_soundtrack();
    let heard = rig.run(4.0);
    let mut script = Script::of_song(soundtrack(), Some(1)).unwrap();
    script.config.rate = RATE;
    let song =
        channel(&ScriptRender::new(script).unwrap().into_audio().unwrap(), 0).between(0.0, 4.0);
    // The two renders differ in which round-robin sample each drum starts on.
    assert_near(heard.share_of(&song), 1.0, 0.1);

    let (looper, mixer) = (rig.engine.looper(), rig.engine.mixer());
    assert!(mixer.level(Bus::Music) > 0.01 && mixer.level(Bus::Instruments) == 0.0);
    assert!(!looper.can_undo() && looper.song().recordings().count() == 0);
    assert!(looper.state() == TransportState::Stopped && rig.engine.instruments().is_empty());
    assert!(rig.run(62.0).between(61.0, 62.0).peak() > 0.05, "it repeats");
    rig.scene.stop_soundtrack().unwrap();
    assert!(rig.run(1.0).between(0.8, 1.0).is_silent());
}

#[test]
fn long_music_streams_and_loops_without_a_gap() {
    let folder = tempfile::tempdir().unwrap();
    write_tone(&folder.path().join("long.wav"), 100.0, 25.0);
    let fields = r#"schemes: [(name: "a", lines: [(file: "long.wav", role: Loop, bus: Music)])]"#;
    let mut rig = Rig::with(fields, Config::default(), folder);
    rig.scene.set_schemes(["a"]).unwrap();
    let seam = rig.run(26.0).between(24.0, 26.0);
    assert!(loopwood_tests::Tone::measure(&seam.0, 100.0, RATE).purity_db > 70.0);
    assert_near(seam.gain(100.0), 1.0, 0.005);
    assert_eq!(rig.engine.stats().late_reads, 0);
}

#[test]
fn with_the_sound_off_nothing_starts_and_what_is_in_flight_finishes() {
    let mut rig = Rig::new(BANK);
    let kit = rig.engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    rig.scene.set_schemes(["town"]).unwrap();
    rig.scene.play("fire", 1.0).unwrap();
    rig.run(1.0);
    rig.scene.play("shot", 1.0).unwrap();
    rig.scene.set_sound(false).unwrap();
    rig.scene.play("shot", 1.0).unwrap();
    assert_eq!(rig.settled(TONES), [100]);
    kit.strike("crash", 1.0).unwrap();
    assert!(rig.run(0.5).between(0.15, 0.5).is_silent());
    rig.scene.set_sound(true).unwrap();
    assert_eq!(rig.settled(TONES), [200, 300, 400]);
}

#[test]
fn the_sound_toggle_restarts_the_soundtrack() {
    let mut rig = with_soundtrack();
    let opening = rig.run(3.0).between(0.0, 2.0);
    rig.scene.set_sound(false).unwrap();
    assert!(rig.run(1.0).between(0.04, 1.0).is_silent());
    rig.scene.set_sound(true).unwrap();
    let again = rig.run(2.0);
    assert_near(again.share_of(&opening), 1.0, 0.1);
}

#[test]
fn a_pause_holds_its_buses_without_a_click() {
    type Pause = fn(&Scene, bool) -> Result<(), loop_audio::Error>;
    let pauses: [(Pause, &[u32]); 2] =
        [(Scene::set_music_paused, &[200, 300]), (Scene::set_paused, &[])];
    for (pause, left) in pauses {
        let mut rig = Rig::new(BANK);
        rig.scene.set_schemes(["town"]).unwrap();
        rig.scene.play("fire", 1.0).unwrap();
        let mut all = rig.run(1.003);
        let steady = all.between(0.8, 1.0).roughness(100.0);
        for (paused, tones) in [(true, left), (false, &TONES[1..])] {
            pause(&rig.scene, paused).unwrap();
            all.0.extend(rig.run(0.1).0);
            assert_eq!(rig.settled(TONES), tones);
        }
        // The tones resume in different relative phases, so the bound is the sum of all three
        // tones' steepest slopes.
        assert!(steady <= 9.0 && all.between(0.9, 1.1).roughness(100.0) < 1.02 * steady);
        assert!(all.between(1.104, 1.2).roughness(100.0) <= 9.05);
    }
}

#[test]
fn a_paused_scene_goes_on_where_it_was_with_the_loop_machine() {
    let [mut rig, mut plain] = [with_soundtrack(), with_soundtrack()];
    let looper = rig.engine.looper();
    looper.play().unwrap();
    rig.run(1.0);
    rig.scene.set_paused(true).unwrap();
    assert!(rig.run(3.0).between(0.02, 3.0).is_silent());
    assert_eq!(looper.state(), TransportState::Paused);
    rig.scene.play("shot", 1.0).unwrap();
    assert_near(rig.run(1.2).between(0.1, 0.9).gain(100.0), 1.0, 0.01);
    rig.scene.set_paused(false).unwrap();
    let (resumed, expected) = (rig.run(4.0).between(3.0, 4.0), plain.run(5.0).between(4.0, 5.0));
    assert!(expected.peak() > 0.05 && looper.state() == TransportState::Playing);
    assert!(resumed.0.iter().zip(&expected.0).all(|(a, b)| (a - b).abs() < 1e-3));
}
