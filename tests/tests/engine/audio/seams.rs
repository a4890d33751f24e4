//! A click is measured as the greatest second difference, which a sine keeps at its level times the
//! square of its angular step.

use std::f64::consts::TAU;

use loop_audio::{
    Script, ScriptRender,
    midi::{RecordOptions, Recorded},
};
use loopwood_tests::greatest_difference;

use super::*;
use crate::rig::{bars, bpm};

/// Returns how many times rougher some audio is than a tone that `tone` has made.
fn roughness(samples: &[f32], hertz: f64) -> f64 {
    let bends = samples.windows(3).map(|it| (it[2] - 2.0 * it[1] + it[0]).abs());
    f64::from(bends.fold(0.0, f32::max) / (0.5 * CENTRE)) / (TAU * hertz / RATE).powi(2)
}

#[test]
fn a_held_tone_does_not_click_at_the_seam_whatever_its_phase_there() {
    for (hertz, tempo) in
        [(220.0, 120.0), (220.1, 120.0), (220.25, 120.0), (440.4, 97.0), (97.3, 131.0)]
    {
        let (mut rig, _) = Rig::recording_audio(tone(hertz, 3.0));
        rig.looper.set_tempo(bpm(tempo)).unwrap();
        let roughness = roughness(&rig.until(10.0).left(0.0, 9.9), hertz);
        println!("{hertz} Hz: {roughness:.2}");
        assert!((0.99..1.5).contains(&roughness), "{roughness} at {hertz} Hz");
    }
}

#[test]
fn no_action_makes_a_held_tone_click() {
    let (mut rig, _) = Rig::recording_audio(tone(330.3, 3.0));
    let actions = [
        "Mute(1, true)",
        "Mute(1, false)",
        "Seek(0.83)",
        "Pause",
        "Play",
        "Volume(1, 0.3)",
        "Volume(1, 1.0)",
        "Reverse(1)",
        "Shift(1, 0.77)",
        "Undo",
        "Undo",
        "Sound(false)",
        "Sound(true)",
        "Tempo(133.0)",
        "Tempo(101.0)",
        "Tempo(102.0)",
        "Tempo(120.0)",
        "Queue(NextBeat, Tempo(90.0))",
        "Nothing",
        "Speed(1, 2.0)",
        "Delete(1)",
        "Undo",
        "Stop",
    ];
    for (action, step) in actions.iter().zip(0..) {
        let time = 2.5 + 0.3171 * f64::from(step);
        rig.until(time).engine.perform(action.parse().unwrap()).unwrap();
        let roughness = roughness(&rig.until(time + 0.31).left(time - 0.01, time + 0.3), 330.3);
        assert!(roughness < 3.0, "{roughness} after {action}");
    }
}

#[test]
fn a_file_loops_without_a_click_and_a_seamless_one_is_left_exactly_as_it_is() {
    for (hertz, is_seamless) in
        [(220.0, true), (220.2, false), (55.3, false), (440.4, false), (1000.7, false)]
    {
        let file = tone(hertz, 2.0);
        let mut rig = Rig::new();
        rig.looper.add_audio("main", file.clone(), 4.0).unwrap();
        rig.looper.play().unwrap();
        let added = rig.until(6.1).left(0.0, 6.0);

        let options = RecordOptions { bars: Some(bars(1)), ..RecordOptions::default() };
        let song = Recorded::from_audio(&file, None, &options).unwrap().song;
        let stereo = ScriptRender::new(Script::of_song(song, Some(3)).unwrap())
            .unwrap()
            .into_audio()
            .unwrap();
        for audio in [added, stereo.into_iter().step_by(2).collect()] {
            assert!(roughness(&audio, hertz) < 2.0, "{} at {hertz} Hz", roughness(&audio, hertz));
            let wanted: Vec<_> = file.to_channels()[0].iter().map(|it| it * CENTRE).collect();
            assert_eq!(
                greatest_difference(&audio[frames(2.0)..frames(4.0)], &wanted) < 1e-7,
                is_seamless
            );
        }
    }
}
