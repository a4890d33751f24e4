//! Moving in a room, changing it, and rooms together with the engine's other features.

use loop_audio::{
    Absorption, Action, Bank, Bus, Config, Engine, Offline, PresetKind, Room, Script, ScriptRender,
};
use loopwood_tests::{peak, render};

use super::rig::*;

fn stone() -> Room {
    Room::new([8.0, 3.0, 6.0], Absorption::STONE)
}

/// Returns a rig whose tone is quiet enough that no room makes the limiter act.
fn tone_in(room: Option<Room>, hertz: f64, headphones: bool) -> Rig {
    let rig = Rig::new(tone(hertz, PresetKind::Kit), RATE);
    rig.instrument.set_volume(0.2).unwrap();
    rig.engine.listener().set_headphones(headphones).unwrap();
    rig.engine.listener().set_room(room).unwrap();
    rig
}

#[test]
fn walking_and_turning_make_no_zipper_noise() {
    for headphones in [false, true] {
        let mut rig = tone_in(Some(Room::default()), 1000.0, headphones);
        let (_held, mut left) = (rig.press(), vec![]);
        for (time, seconds) in jittery_frames(144) {
            let (sin, cos) = (time * std::f32::consts::FRAC_PI_2).sin_cos();
            rig.engine
                .listener()
                .move_to([1.5 * time - 1.5, 0.0, 1.0], [0.0, -sin, 0.0, cos])
                .unwrap();
            rig.emitter.move_to([3.0 - 2.0 * time, 0.5, -2.0]).unwrap();
            left.extend_from_slice(&rig.run(seconds)[0]);
        }
        let db = splatter_db(between(&left, 1.1, 1.9));
        println!("zipper in a room: {db:.0} dB");
        assert!(db < -80.0);
    }
}

#[test]
fn no_change_of_room_clicks_or_cuts_the_sound() {
    let closet = Room::new([1.0, 2.2, 4.5], Absorption::CURTAIN);
    let hall = Room::new([30.0, 12.0, 40.0], Absorption::CONCRETE);
    let moved = Room { position: [2.0, 0.0, 0.5], ..stone() };
    for headphones in [false, true] {
        let mut rig = tone_in(None, 200.0, headphones);
        let (_held, listener) = (rig.press(), rig.engine.listener());
        let mut left = rig.run(0.1003)[0].clone();
        for room in
            [Some(stone()), Some(hall), Some(closet), None, Some(hall), Some(moved), Some(stone())]
        {
            listener.set_room(room).unwrap();
            left.extend(&rig.run(0.3007)[0]);
        }
        for place in [[3.0, 0.0, 2.0], [50.0, 0.0, 0.0], [0.0; 3]] {
            listener.place(place, AHEAD).unwrap();
            left.extend(&rig.run(0.7)[0]);
        }
        listener.set_headphones(!headphones).unwrap();
        left.extend(&rig.run(0.5)[0]);
        // A sine at 200 Hz bends by 0.0007 of its level, and a click by about its own height.
        let bend = sharpest_bend(&left[1000..]) / peak(&left);
        println!("changing rooms: the sharpest bend is {bend:.4}");
        assert!(bend < 0.008);
    }
}

#[test]
fn a_source_moves_between_its_own_reflections_and_the_crowds_without_a_click() {
    let mut rig = tone_in(Some(Room { reverb: 0.0, ..stone() }), 200.0, false);
    // These are silent, but they compete for the reflections that a bus has.
    let hum = rig.engine.add_instrument(tone(100.0, PresetKind::Keyboard)).unwrap();
    hum.set_volume(0.0).unwrap();
    let _crowd = [[2.5, 0.0, 0.0]; 12].map(|position| {
        hum.set_emitter(Some(&rig.engine.add_emitter(position).unwrap())).unwrap();
        hum.press(60, 1.0).unwrap()
    });
    rig.run(0.1);
    let (_held, mut left) = (rig.press(), vec![]);
    for (time, seconds) in jittery_frames(216) {
        rig.emitter.move_to([0.0, 0.0, -2.0 + 0.5 * time]).unwrap();
        left.extend_from_slice(&rig.run(seconds)[0]);
    }
    let bend = sharpest_bend(between(&left, 0.2, 2.9)) / peak(&left);
    println!("leaving the crowd: the sharpest bend is {bend:.4}");
    assert!(bend < 0.001);
}

#[test]
fn a_tail_carries_on_into_the_next_room_and_fades_in_the_open() {
    let after = |room| {
        let mut rig = click_in(stone(), RATE);
        let before = rig.long_response([0.0, 0.0, -2.0], 0.2);
        rig.engine.listener().set_room(room).unwrap();
        let after = rig.run(1.0).map(|ear| ear.iter().map(|it| it * 4.0).collect());
        [0.0, 0.9].map(|at| decibels(energy(&after, at, at + 0.02) / energy(&before, 0.18, 0.2)))
    };
    let [hall, open] = [Some(Room::new([30.0, 12.0, 40.0], Absorption::STONE)), None].map(after);
    assert!(hall[0] > -3.0 && hall[1] > -20.0, "{hall:?}");
    assert!(open[0] > -4.0 && open[1] == f64::NEG_INFINITY, "{open:?}");
}

#[test]
fn outside_the_room_and_off_emitters_sounds_are_exactly_dry() {
    let heard = |room, listener, source: Option<[f32; 3]>| {
        let mut rig = tone_in(room, 500.0, true);
        rig.engine.listener().place(listener, AHEAD).unwrap();
        match source {
            Some(position) => rig.emitter.place(position).unwrap(),
            None => rig.instrument.set_emitter(None).unwrap(),
        }
        let _held = rig.press();
        rig.run(0.2)
    };
    let (inside, outside) = ([1.0; 3], [0.0, 0.0, 5.1]);
    for (listener, source, is_dry) in [
        (outside, Some(inside), true),
        (inside, Some(outside), true),
        (inside, None, true),
        (inside, Some([0.0, 0.0, 3.5]), false),
    ] {
        assert_eq!(heard(Some(stone()), listener, source) == heard(None, listener, source), is_dry);
    }
}

#[test]
fn each_bus_has_its_own_tail() {
    let mut offline = Offline::new(Config::default()).unwrap();
    let engine = offline.engine().clone();
    engine.listener().set_room(Some(stone())).unwrap();
    let scene = engine.load_bank(&Bank::builtin("forest").unwrap()).unwrap();
    scene.cue("step").unwrap().position([1.0, 0.0, 0.0]).play().unwrap();
    offline.render(0.5).unwrap();
    assert_eq!(engine.stats().voices, 0);
    for (bus, is_heard) in [(Bus::Instruments, true), (Bus::Effects, false)] {
        engine.mixer().set_volume(bus, 0.0).unwrap();
        assert_eq!(peak(&offline.render(0.1).unwrap()[4800..]) > 0.0, is_heard);
    }
}

#[test]
fn a_room_survives_changes_of_rate_and_more_sources_than_it_has_reflections_for() {
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    engine.listener().set_room(Some(stone())).unwrap();
    let scene = engine.load_bank(&Bank::builtin("forest").unwrap()).unwrap();
    for rate in [8000, 192_000, 44_100] {
        renderer.set_rate(rate).unwrap();
        for number in 0..150 {
            scene
                .cue("pickup")
                .unwrap()
                .volume(0.01)
                .position([number as f32 / 50.0; 3])
                .play()
                .unwrap();
        }
        render(&mut renderer, rate as usize / 20);
    }
    render(&mut renderer, 44_100);
    assert_eq!(engine.stats().voices, 0);
    assert!((1e-6..0.1).contains(&peak(&render(&mut renderer, 4410))));
}

#[test]
fn a_performance_in_a_room_replays_exactly_with_any_callbacks() {
    let mut offline = Offline::new(Config { log_performance: true, ..Config::default() }).unwrap();
    let engine = offline.engine().clone();
    let scene = engine.load_bank(&Bank::builtin("forest").unwrap()).unwrap();
    let emitter = engine.add_emitter([1.0, 0.0, -2.0]).unwrap();
    engine.listener().set_room(Some(Room { floor: Some(Absorption::GRASS), ..stone() })).unwrap();
    emitter.set_cone(Some(loop_audio::Cone { inner: 40.0, outer: 200.0, gain: 0.3 })).unwrap();
    emitter.set_range(Some(6.0)).and(emitter.set_size(0.5)).unwrap();
    let fire = scene.cue("fire").unwrap().at(&emitter).pitch(1.2).play().unwrap();
    let mut audio = vec![];
    for (time, seconds) in jittery_frames(200) {
        emitter.move_to([1.0, 0.0, -9.0 * (time * 1.5).sin().abs()]).unwrap();
        emitter
            .set_occlusion((time * 0.7).fract())
            .and(emitter.aim([time.sin(), 0.0, time.cos()]))
            .unwrap();
        fire.set_pitch(1.0 + time / 4.0)
            .and(fire.set_low_pass(Some(900.0 * (1.0 + time))))
            .unwrap();
        audio.extend(offline.render(seconds).unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.ron");
    engine.performance().unwrap().save(&path).unwrap();
    let mut replay = ScriptRender::new(Script::load(path).unwrap()).unwrap();
    replay.set_callback_frames(37);
    let replayed = replay.into_audio().unwrap();
    assert!(peak(&audio) > 0.01);
    loopwood_tests::assert_starts_with(&replayed, &audio[..audio.len() - 128]);
}

#[test]
fn every_way_of_writing_a_room_is_read_and_a_bad_one_is_refused() {
    let engine = Offline::new(Config::default()).unwrap();
    let engine = engine.engine();
    let set = |text: &str| {
        engine
            .perform(text.parse::<Action>().map_err(|it| it.to_string())?)
            .map_err(|it| it.to_string())
    };
    set(
        r#"Room((size: (8, 3, 6), absorption: "Stone", floor: (0.1, 0.2, 1), back: 1, left: 0.5))"#,
    )
    .unwrap();
    let (floor, back) = (Some(Absorption([0.1, 0.2, 1.0])), Some(Absorption::OPEN));
    let written = Some(Room { floor, back, left: Some(0.5.into()), ..stone() });
    for (text, cause) in [
        ("Room((size: (0, 3, 6)))", "a room's size"),
        ("Room((absorption: 1.5))", "an absorption"),
        ("Room((floor: NaN))", "an absorption"),
        ("Room((absorption: \"cheese\"))", "concrete, stone"),
        ("Room((absorption: stone))", "material in quotes"),
        ("Room((absorption: (0.1, 0.2)))", "three numbers"),
        ("Room((orientation: (0, 0, 0, 0)))", "orientation"),
        ("Room((reverb: -1))", "reverb"),
        ("Room((wall: 0.1))", "wall"),
    ] {
        let error = set(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(engine.listener().room(), written);
    set("Room(None)").unwrap();
    assert_eq!(engine.listener().room(), None);
}

#[test]
fn rooms_at_the_limits_stay_finite_and_die_away() {
    for size in [[0.5; 3], [1000.0; 3], [0.5, 1000.0, 0.5]] {
        for absorption in [[0.0; 3], [1.0; 3], [0.0, 1.0, 0.0], [1.0, 0.0, 1.0]] {
            let room =
                Room { reverb: 4.0, reflections: 4.0, ..Room::new(size, Absorption(absorption)) };
            let [left, _] = click_in(room, 8000).long_response([0.25, 0.0, 0.0], 12.0);
            assert!(left.iter().all(|it| it.is_finite()));
            assert!(rms(&left[88_000..]) <= 0.2 * rms(&left[..8000]), "{size:?} {absorption:?}");
        }
    }
}
