use loop_audio::{Config, CueEvent};

use crate::scene::rig::*;

const SCHEMES: &str = r#"schemes: [
    (name: "pond", id: 1, lines: [
        (file: "100.wav", role: Loop),
        (file: "200.wav", role: Loop, hours: (22, 4)),
        (file: "300.wav", role: CombatIntro),
        (file: "400.wav", role: CombatMusic),
    ]),
    (name: "rain", lines: [(file: "500.wav", role: Loop)]),
    (name: "cellar", lines: [(file: "600.wav", role: Loop), (file: "700.wav", role: Anchor)]),
    (name: "victory", lines: [(file: "800.wav", role: Over)]),
    (name: "birds", lines: [
        (file: "900.wav", role: Ambient(frequency: 200), hours: (6, 8), volume: (10, 50), balance: (30, 70)),
        (file: "900.wav", role: Ambient(frequency: 20), hours: (23, 1), scatter: 100),
    ]),
    (name: "left", lines: [(file: "900.wav", role: Anchor, volume: 40, balance: 0)]),
    (name: "far", lines: [(file: "900.wav", role: Anchor, distance: 20)]),
]"#;
const TONES: &[u32] = &[100, 200, 300, 400, 500, 600, 700, 800];

#[test]
fn a_scheme_in_both_pairs_plays_on_undisturbed_while_the_others_cross_fade() {
    let mut rig = Rig::new(SCHEMES);
    rig.scene.set_schemes(["pond", "rain"]).unwrap();
    assert_eq!(rig.settled(TONES), [100, 500]);
    rig.scene.set_schemes(["cellar", "pond"]).unwrap();
    let change = rig.run(0.4).between(0.3, 0.4);
    assert_near(change.gain(100.0), 1.0, 0.01);
    assert!([500.0, 600.0].iter().all(|&hertz| (0.2..0.8).contains(&change.gain(hertz))));
    assert_near(change.gain(700.0), 1.0, 0.01);
    assert_eq!(rig.settled(TONES), [100, 600]);
    rig.scene.clear_schemes().unwrap();
    assert!(rig.run(1.0).between(0.8, 1.0).is_silent());
}

#[test]
fn a_loop_follows_its_hours_past_midnight() {
    let mut rig = Rig::new(SCHEMES);
    rig.scene.set_schemes([1]).unwrap();
    for (hour, night) in [(21, false), (22, true), (0, true), (4, true), (5, false)] {
        rig.scene.set_hour(hour).unwrap();
        assert_eq!(rig.settled(&[200]) == [200], night, "{hour}");
    }
    assert_eq!(rig.started().len(), 2);
}

#[test]
fn over_plays_once_and_brings_back_the_pair_before() {
    let mut rig = Rig::new(SCHEMES);
    rig.scene.set_schemes(["pond", "rain"]).unwrap();
    rig.settled(TONES);
    for _ in 0..2 {
        rig.scene.set_schemes(["victory"]).unwrap();
        assert_eq!(rig.settled(TONES), [800]);
        rig.run(0.15);
        assert_eq!(rig.settled(TONES), [100, 500]);
    }
}

#[test]
fn combat_replaces_the_schemes_and_a_change_waits_for_its_end() {
    let mut rig = Rig::new(SCHEMES);
    rig.scene.set_schemes(["rain", "pond"]).unwrap();
    rig.settled(TONES);
    for (next, after) in [(None, [100, 500].as_slice()), (Some("cellar"), &[600, 700])] {
        rig.scene.set_combat(true).unwrap();
        assert_eq!(rig.settled(TONES), [300, 400]);
        next.inspect(|&next| rig.scene.set_schemes([next]).unwrap());
        assert_eq!(rig.settled(TONES), [400]);
        rig.scene.set_combat(false).unwrap();
        assert_eq!(rig.settled(TONES), after);
    }
}

#[test]
fn ambient_lines_keep_their_chance_hours_volume_and_balance() {
    let mut rig = Rig::new(SCHEMES);
    rig.scene.set_schemes(["birds"]).unwrap();
    let mut events = vec![];
    for (hour, seconds) in (0..24).map(|hour| (hour, if hour % 23 < 2 { 400.0 } else { 60.0 })) {
        rig.scene.set_hour(hour).unwrap();
        rig.run(seconds);
        let started = rig.started();
        let hours = [[6, 7, 8], [23, 0, 1]];
        assert!(started.iter().all(|it| hours[it.line.unwrap()].contains(&hour)));
        events.extend(started);
    }
    assert!(events.iter().all(|it| it.frame.0 % 4000 == 0));
    let of = |line| events.iter().filter(|it| it.line == Some(line)).collect::<Vec<_>>();
    assert_drawn(&of(0), 3.0 * 240.0, 200.0, [(10.0, 50.0), (30.0, 70.0)]);
    assert_drawn(&of(1), 3.0 * 1600.0, 20.0, [(50.0, 100.0), (0.0, 100.0)]);
}

#[test]
fn choices_depend_on_the_seed_and_not_on_the_callback_size() {
    let play = |seed, callback: usize| -> (Vec<f32>, Vec<CueEvent>) {
        let config = Config { seed, ..Config::default() };
        let mut rig = Rig::with(SCHEMES, config, tempfile::tempdir().unwrap());
        rig.scene.set_hour(7).unwrap();
        rig.scene.set_schemes(["birds", "far"]).unwrap();
        let mut audio = vec![0.0; 2 * frames(10.0)];
        audio.chunks_mut(2 * callback).for_each(|it| rig.renderer.render_offline(it).unwrap());
        (audio, rig.started())
    };
    let expected = play(1, 96_000);
    assert!(expected.1.len() > 3 && play(2, 96_000).1 != expected.1);
    assert!([1, 441].into_iter().all(|callback| play(1, callback) == expected));
}

#[test]
fn a_line_sounds_at_its_balance_or_scattered_around_the_listener() {
    let mut rig = Rig::new(SCHEMES);
    rig.engine
        .perform(loop_audio::Action::PlaceListener([500.0; 3], [0.0, 0.0, 0.0, 1.0]))
        .unwrap();
    let mut gains = |scheme| {
        rig.scene.set_schemes([scheme]).unwrap();
        let audio = rig.stereo(1.1);
        rig.scene.clear_schemes().unwrap();
        [0, 1].map(|it| channel(&audio, it).between(0.1, 0.9).gain(900.0) / 2.0_f64.sqrt())
    };
    let [left, right] = gains("left");
    assert!((left - 0.4).abs() < 0.005 && right == 0.0);
    let places: Vec<_> = (0..30).map(|_| gains("far")).collect();
    // The default falloff halves a sound at 20 metres.
    places.iter().for_each(|[left, right]| assert_near(left.hypot(*right), 0.5, 0.005));
    assert!([0, 1].iter().all(|&channel| places.iter().any(|it| it[channel] > 0.48)));
}

#[test]
fn combat_ends_with_its_bank_and_a_pack_loads_from_a_file() {
    let mut rig = Rig::new("");
    let pack = rig.folder.path().join("forest.pack");
    std::fs::write(&pack, loop_audio::Bank::builtin("forest").unwrap().pack().unwrap()).unwrap();
    rig.scene.set_combat(true).unwrap();
    let scene = rig.engine.load_bank(&loop_audio::Bank::load(&pack).unwrap()).unwrap();
    scene.set_hour(23).unwrap();
    scene.set_schemes(["night"]).unwrap();
    assert!(!rig.run(1.0).is_silent());
}

#[test]
fn loops_with_too_few_voices_do_not_keep_restarting() {
    let fields = r#"cues: [(name: "pair", layers: [(file: "500.wav"), (file: "700.wav")])],
        schemes: [(name: "wind", lines: [(cue: "pair", role: Loop), (cue: "pair", role: Loop)])]"#;
    let config = Config { voices: 3, ..Config::default() };
    let mut rig = Rig::with(fields, config, tempfile::tempdir().unwrap());
    rig.scene.set_schemes(["wind"]).unwrap();
    rig.run(5.0);
    assert_eq!(rig.started().len(), 2);
}

#[test]
fn a_loop_that_lost_its_voice_starts_again() {
    let fields = r#"cues: [(name: "hum", file: "700.wav", looping: true)],
        schemes: [(name: "wind", lines: [(file: "500.wav", role: Loop)])]"#;
    let config = loop_audio::Config { voices: 1, ..Default::default() };
    let mut rig = Rig::with(fields, config, tempfile::tempdir().unwrap());
    rig.scene.set_schemes(["wind"]).unwrap();
    rig.run(0.1);
    let hum = rig.scene.play("hum", 1.0).unwrap();
    assert!(rig.run(0.5).between(0.3, 0.5).gain(500.0) < 0.01);
    hum.stop().unwrap();
    assert!(rig.run(3.0).between(2.8, 3.0).gain(500.0) > 0.9);
}
