use loop_audio::{Action, Config, Engine, Offline};
use loopwood_tests::{Tone, render};

use super::*;
use crate::rig::bpm;

const BEATS: [f64; 6] = [0.0, 0.25, 0.625, 1.0, 1.5, 1.75];

fn playing(audio: Audio, actions: &[&str]) -> Rig {
    let rig = Rig::new();
    rig.looper.add_audio("main", audio, 4.0).unwrap();
    actions.iter().for_each(|it| rig.engine.perform(it.parse().unwrap()).unwrap());
    rig.looper.play().unwrap();
    rig
}

#[test]
fn onsets_stay_within_three_milliseconds_at_any_tempo_pitch_and_speed() {
    let cases = [
        ("Tempo(90.0)", 0.75),
        ("Tempo(96.0)", 0.8),
        ("Tempo(119.0)", 119.0 / 120.0),
        ("Tempo(150.0)", 1.25),
        ("Tempo(160.0)", 4.0 / 3.0),
        ("Speed(1, 0.5)", 0.5),
        ("Speed(1, 2.0)", 2.0),
        ("Transpose(1, 7)", 1.0),
        ("Transpose(1, -5)", 1.0),
    ];
    for (action, speed) in cases {
        let length = 2.0 / speed;
        let measured = onsets(
            &playing(strokes(&BEATS, 2.0), &[action])
                .until(2.0 * length)
                .left(length - 0.04, 2.0 * length - 0.04),
        );
        let wanted = BEATS.map(|it| it / speed + 0.04);
        let worst = measured.iter().zip(wanted).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        println!("{action}: {:.2} ms", 1e3 * worst);
        assert_times(&measured, &wanted, 0.003);
    }
}

#[test]
fn pitch_stays_within_five_cents_at_any_tempo_and_follows_a_transposition() {
    let cases = [
        ("Tempo(90.0)", 0.0),
        ("Tempo(150.0)", 0.0),
        ("Speed(1, 0.5)", 0.0),
        ("Transpose(1, 7)", 7.0),
        ("Transpose(1, -12)", -12.0),
    ];
    for hertz in [55.0, 110.0, 261.5, 1760.0] {
        for (action, semitones) in cases {
            let audio = playing(tone(hertz, 2.0), &[action]).until(1.5).left(0.2, 1.4);
            let wanted = hertz * 2f64.powf(semitones / 12.0);
            let (error, tone) =
                (cents(hertz_of(&audio), wanted), Tone::measure(&audio, hertz_of(&audio), 48_000));
            println!("{hertz} Hz, {action}: {error:.2} cents, {tone:.2?}");
            assert!(
                error.abs() < 5.0 && (tone.level / f64::from(0.5 * CENTRE) - 1.0).abs() < 0.1,
                "{hertz} Hz, {action}"
            );
        }
    }
}

#[test]
fn the_original_plays_again_once_the_tempo_is_back() {
    let mut rig = playing(strokes(&BEATS, 2.0), &[]);
    rig.until(2.0).looper.set_tempo(bpm(60.0)).unwrap();
    rig.until(6.0).looper.set_tempo(bpm(120.0)).unwrap();
    assert!(rig.until(10.1).left(8.0, 10.0) == rig.left(0.0, 2.0));
}

#[test]
fn a_take_is_in_step_at_once_even_if_its_copy_never_comes() {
    for tempo in [90.0, 150.0] {
        let mut rig =
            playing(strokes(&BEATS, 2.0), &["Logged(Begin)", &format!("Tempo({tempo:?})")]);
        let measured = onsets(&rig.until(240.0 / tempo).left(0.0, 235.0 / tempo));
        assert_times(&measured, &BEATS.map(|it| it * 120.0 / tempo), 0.008);
    }
}

#[test]
fn a_live_engine_makes_the_copy_on_another_thread_and_changes_to_it() {
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let mut offline = Offline::new(Config::default()).unwrap();
    for engine in [&engine, offline.engine()] {
        engine.looper().add_audio("main", tone(330.3, 4.0), 8.0).unwrap();
        engine.perform(Action::Tempo(bpm(160.0))).unwrap();
        engine.looper().play().unwrap();
    }
    let wanted = offline.render(6.0).unwrap().split_off(2 * frames(3.0));
    let is_exact = |_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        render(&mut renderer, frames(3.0)) == wanted
    };
    assert!((0..600).any(is_exact));
}

#[test]
fn the_output_does_not_depend_on_the_size_of_the_callbacks() {
    let render = |callback| {
        let (mut rig, _) = Rig::recording_audio(tone(330.3, 3.0));
        rig.offline.set_callback_frames(callback);
        rig.until(2.3).looper.queue(When::NextBeat, Action::Tempo(bpm(141.0))).unwrap();
        std::mem::take(&mut rig.until(5.0).audio)
    };
    assert!(render(37) == render(4096) && render(37) == render(1 << 20));
}
