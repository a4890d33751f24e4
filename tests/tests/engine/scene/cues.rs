use std::{f64::consts::TAU, fs, thread};

use assert_no_alloc::assert_no_alloc;
use loop_audio::{Bank, Bpm, Bus, Config, Error, When};

use crate::scene::rig::*;

const CUES: &str = r#"cues: [
    (name: "low", id: 7, file: "200.wav"),
    (name: "hum", file: "100.wav", looping: true),
    (name: "step", variations: [(file: "300.wav"), (file: "400.wav")], cooldown: 0.5, channel: 1),
    (name: "kill", layers: [(file: "500.wav"), (file: "600.wav", gain: 0.4)]),
]"#;

/// Returns an 8SVX file of a sine with `period` frames in each cycle.
fn svx(period: u32, frames: u32) -> Vec<u8> {
    let wave =
        (0..frames).map(|i| (100.0 * (TAU * f64::from(i) / f64::from(period)).sin()).round() as i8);
    let word = u32::to_be_bytes;
    let header = [word(frames), [0; 4], [0; 4], [0x20, 0xab, 1, 0], word(0x10000)].concat();
    let body: Vec<u8> = wave.map(i8::cast_unsigned).collect();
    [
        b"FORM",
        &word(40 + frames)[..],
        b"8SVXVHDR",
        &word(20),
        &header,
        b"BODY",
        &word(frames),
        &body,
    ]
    .concat()
}

#[test]
fn each_of_six_ids_on_five_samples_plays_at_its_rate_and_cuts_the_one_before() {
    let table = [(1, 0x28), (1, 0x9b), (2, 0x5d), (3, 0x28), (4, 0x49), (5, 0x49)];
    let cycle = |sample: u32| 8 + 4 * sample;
    let folder = tempfile::tempdir().unwrap();
    for sample in 1..=5 {
        fs::write(folder.path().join(format!("{sample}.sound")), svx(cycle(sample), 20_000))
            .unwrap();
    }
    let cues = table.iter().enumerate().map(|(id, (sample, period))| {
        let sound = format!(r#"file: "{sample}.sound", rate: Period({})"#, 4 * period);
        format!(r#"(name: "sound {id}", id: {id}, channel: 0, {sound}),"#)
    });
    let fields = format!("cues: [{}]", cues.collect::<String>());
    let mut rig = Rig::with(&fields, Config::default(), folder);
    for (id, (sample, period)) in (0..).zip(table) {
        rig.scene.play(id, 0.5).unwrap();
        let heard = rig.run(0.2).between(0.01, 0.2);
        let hertz = 3_546_895.0 / f64::from(4 * period) / f64::from(cycle(sample));
        let tone = loopwood_tests::Tone::measure(&heard.0, hertz, RATE);
        assert_near(tone.level, 0.5 * 100.0 / 128.0 / 2.0_f64.sqrt(), 0.002);
        assert!(tone.purity_db > 45.0, "id {id}: {} dB", tone.purity_db);
        assert_eq!(rig.engine.stats().voices, 1);
    }
}

#[test]
fn a_cue_plays_by_name_or_id_at_its_volume_and_raises_an_event() {
    let mut rig = Rig::new(CUES);
    rig.scene.play("LOW", 0.5).unwrap();
    assert_near(rig.run(1.2).between(0.1, 0.9).gain(200.0), 0.5, 0.005);
    rig.scene.play(7, 2.0).unwrap();
    assert_near(rig.run(0.5).gain(200.0), 2.0, 0.02);
    let events = rig.started();
    let events: Vec<_> = events.iter().map(|it| (&*it.name, it.volume, it.frame.0)).collect();
    assert_eq!(events, [("low", 0.5, 0), ("low", 2.0, 19_200)]);
}

#[test]
fn bad_calls_are_errors_and_sound_nothing() {
    let mut rig = Rig::new(CUES);
    let scene = rig.scene.clone();
    assert_eq!(scene.play(6, 1.0).err().unwrap().to_string(), "there is no cue with the id 6");
    assert!(matches!(scene.play("lo", 1.0), Err(Error::NoCue(_))));
    assert!(scene.play("low", f32::NAN).is_err());
    assert!(scene.cue("low").unwrap().distance(-1.0).play().is_err());
    assert!(matches!(scene.set_schemes(["pond"]), Err(Error::NoScheme(_))));
    assert!(scene.set_hour(24).is_err());
    assert!(rig.engine.mixer().set_low_pass(Bus::Music, Some(f32::NAN)).is_err());
    assert!(rig.run(0.1).is_silent());
}

#[test]
fn variations_take_turns_outside_the_cooldown_and_layers_keep_their_gains() {
    let mut rig = Rig::new(CUES);
    let mut step = || {
        rig.scene.play("step", 1.0).unwrap();
        rig.run(0.3).between(0.1, 0.3).gain(300.0) > 0.5
    };
    let first = step();
    assert_eq!([step(), step(), step(), step()], [first, !first, !first, first]);
    assert_eq!(rig.started().len(), 3);

    rig.scene.play("kill", 0.5).unwrap();
    let heard = rig.run(0.5);
    assert_near(heard.gain(500.0), 0.5, 0.01);
    assert_near(heard.gain(600.0), 0.2, 0.01);
}

#[test]
fn a_handle_stops_only_its_own_loop_and_a_name_stops_them_all() {
    let mut rig = Rig::new(CUES);
    let loud = rig.scene.play("hum", 1.0).unwrap();
    rig.scene.play("hum", 0.25).unwrap();
    assert_near(rig.run(3.0).between(2.5, 3.0).gain(100.0), 1.25, 0.01);
    loud.stop().unwrap();
    let heard = rig.run(0.5);
    assert_near(heard.between(0.1, 0.5).gain(100.0), 0.25, 0.01);
    assert!(heard.roughness(100.0) < 1.3);
    rig.scene.stop_cue("hum").unwrap();
    assert!(rig.run(0.2).between(0.04, 0.2).is_silent());
}

#[test]
fn a_cue_sounds_from_its_emitter_or_as_loud_as_its_distance_through_its_bus() {
    let mut rig = Rig::new(CUES);
    rig.engine.mixer().set_volume(Bus::Effects, 0.5).unwrap();
    rig.scene.cue("low").unwrap().distance(60.0).play().unwrap();
    assert_near(rig.run(1.2).between(0.1, 0.9).gain(200.0), 0.5 / 4.0, 0.002);

    let right = rig.engine.add_emitter([20.0, 0.0, 0.0]).unwrap();
    rig.scene.cue("low").unwrap().at(&right).play().unwrap();
    let audio = rig.stereo(0.5);
    assert!(channel(&audio, 0).gain(200.0) < 0.001);
    assert_near(channel(&audio, 1).gain(200.0), 0.5 / 2.0 * 2.0_f64.sqrt(), 0.005);
}

#[test]
fn a_cue_waits_for_the_beat_unless_the_loop_stands_or_it_is_stopped() {
    let mut rig = Rig::new(CUES);
    let (scene, looper) = (rig.scene.clone(), rig.engine.looper());
    let play = |when| scene.cue("low").unwrap().when(when).play().unwrap();
    play(When::NextBeat).stop().unwrap();
    looper.set_tempo(Bpm::new(100.0).unwrap()).unwrap();
    looper.play().unwrap();
    rig.run(0.2);
    play(When::NextBar);
    play(When::NextBeat);
    play(When::NextBeat).stop().unwrap();
    let heard = rig.run(3.0);
    assert!(heard.between(0.0, 0.399).is_silent() && !heard.between(0.4, 0.401).is_silent());
    let starts: Vec<_> = rig.started().iter().map(|it| it.frame.0 as usize).collect();
    assert_eq!(starts, [0, frames(0.6), frames(2.4)]);
}

#[test]
fn a_full_queue_drops_and_counts_cues_but_lets_stops_through() {
    for log_performance in [false, true] {
        let config = Config { log_performance, voices: 8, ..Config::default() };
        let mut rig = Rig::with(CUES, config, tempfile::tempdir().unwrap());
        let hum = rig.scene.play("hum", 1.0).unwrap();
        let other = rig.scene.play("hum", 0.5).unwrap();
        rig.run(0.2);
        rig.started();
        (0..6000).for_each(|_| drop(rig.scene.play("low", 0.0).unwrap()));
        hum.stop().unwrap();
        // The other loop still plays, although thousands of cues have competed for its voice.
        assert_near(rig.run(0.5).between(0.1, 0.5).gain(100.0), 0.5, 0.01);
        assert!(rig.scene.dropped() > 1000);
        assert_eq!(rig.started().len() as u64 + rig.scene.dropped(), 6000);
        drop(other);
    }
}

#[test]
fn triggering_allocates_nothing() {
    let mut rig = Rig::new(CUES);
    let emitter = rig.engine.add_emitter([1.0, 0.0, 0.0]).unwrap();
    assert_no_alloc(|| {
        rig.scene.play("Low", 1.0).unwrap().stop().unwrap();
        rig.scene.cue(7).unwrap().at(&emitter).when(When::NextBeat).play().unwrap();
    });
    rig.run(0.1);
    assert_eq!(rig.started().len(), 2);
}

#[test]
fn cues_from_several_threads_arrive_whole_and_in_each_threads_order() {
    let mut rig = Rig::new(CUES);
    let (scene, mut events) = (rig.scene.clone(), vec![]);
    thread::scope(|scope| {
        let senders = ["low", "kill"].map(|cue| {
            let scene = &scene;
            scope.spawn(move || {
                for count in 0..5000_u16 {
                    scene.play(cue, f32::from(count) / 8192.0).unwrap();
                    (count % 50 == 0).then(thread::yield_now);
                }
            })
        });
        while !senders.iter().all(|sender| sender.is_finished()) {
            rig.run(0.004);
            events.extend(rig.started());
        }
    });
    rig.run(0.004);
    events.extend(rig.started());
    assert_eq!(events.len() as u64 + scene.dropped(), 10_000);
    for cue in ["low", "kill"] {
        let volumes = events.iter().filter(|it| *it.name == *cue).map(|it| it.volume);
        assert!(volumes.is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn another_bank_fades_the_last_and_retires_its_handles() {
    let mut rig = Rig::new(CUES);
    let bank = Bank::load(rig.folder.path().join("bank.ron")).unwrap();
    for _ in 0..80 {
        rig.scene.play("hum", 1.0).unwrap();
        assert_eq!(rig.settled(&[100]), [100]);
        let new = rig.engine.load_bank(&bank).unwrap();
        assert!(matches!(rig.scene.play("hum", 1.0), Err(Error::BankReplaced)));
        assert!(rig.settled(&[100]).is_empty());
        rig.scene = new;
    }
}

#[test]
fn a_cue_waits_for_its_bar_through_a_pause() {
    let mut rig = Rig::new(CUES);
    rig.engine.looper().play().unwrap();
    rig.run(0.2);
    rig.scene.cue("low").unwrap().when(When::NextBar).play().unwrap();
    rig.run(0.2);
    rig.scene.set_paused(true).unwrap();
    rig.run(0.4);
    rig.scene.set_paused(false).unwrap();
    rig.run(2.0);
    let starts: Vec<_> = rig.started().iter().map(|it| it.frame.0 as usize).collect();
    assert_eq!(starts, [frames(2.4)]);
}

#[test]
fn the_sound_toggle_and_a_later_pause_reach_a_loop_played_in_a_pause_menu() {
    let mut rig = Rig::new(CUES);
    let is_silent = |rig: &mut Rig| rig.run(0.2).between(0.1, 0.2).is_silent();
    rig.scene.set_paused(true).unwrap();
    rig.scene.play("hum", 1.0).unwrap();
    assert!(!is_silent(&mut rig));
    for on in [false, true] {
        rig.scene.set_sound(on).unwrap();
        assert_eq!(is_silent(&mut rig), !on);
    }
    rig.scene.set_paused(false).unwrap();
    rig.scene.set_paused(true).unwrap();
    assert!(is_silent(&mut rig));
}

#[test]
fn a_stolen_loop_starts_again_once_a_voice_is_free() {
    let fields = r#"cues: [
        (name: "low", file: "500.wav", looping: true), (name: "high", file: "700.wav", looping: true),
    ]"#;
    let config = Config { voices: 1, ..Config::default() };
    let mut rig = Rig::with(fields, config, tempfile::tempdir().unwrap());
    rig.scene.play("low", 1.0).unwrap();
    rig.run(0.1);
    let thief = rig.scene.play("high", 1.0).unwrap();
    rig.run(2.0);
    assert_eq!(rig.settled(&[500, 700]), [700]);
    thief.stop().unwrap();
    rig.run(2.0);
    assert_eq!(rig.settled(&[500, 700]), [500]);
}
