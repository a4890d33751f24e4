use loop_audio::{Script, ScriptRender};

use crate::spatial::rig::*;

fn start(name: &str) -> ScriptRender {
    let path = format!("{}/scenes/{name}.ron", env!("CARGO_MANIFEST_DIR"));
    ScriptRender::new(Script::load(path).unwrap()).unwrap()
}

fn render(name: &str) -> [Vec<f32>; 2] {
    split_channels(&start(name).into_audio().unwrap())
}

#[test]
fn a_passing_tone_glides_from_535_to_375_hertz() {
    let [left, right] = render("doppler");
    let both: Vec<_> = left.iter().zip(&right).map(|(left, right)| left + right).collect();
    let pitch = |from, to| hertz(between(&both, from, to));
    assert!((pitch(0.1, 1.0) - 441.0 * 340.0 / 280.0).abs() < 0.3, "{}", pitch(0.1, 1.0));
    assert!((pitch(3.0, 3.9) - 441.0 * 340.0 / 400.0).abs() < 0.3, "{}", pitch(3.0, 3.9));
    let passing: Vec<_> =
        (190..220).map(f64::from).map(|i| pitch(i / 100.0, i / 100.0 + 0.01)).collect();
    assert!(
        passing.windows(2).all(|pair| (0.0..20.0).contains(&(pair[0] - pair[1]))),
        "{passing:?}"
    );
    assert!(rms(between(&left, 1.0, 1.5)) > 10.0 * rms(between(&right, 1.0, 1.5)));
    assert!(rms(between(&right, 2.5, 3.0)) > 10.0 * rms(between(&left, 2.5, 3.0)));
}

#[test]
fn each_falloff_has_its_gain_at_20_metres() {
    for (curve, expected) in [("gentle", 0.5), ("power", 0.05), ("inverse", 0.05)] {
        let [left, right] = render(&format!("falloff-{curve}"));
        let (time, cycles) = (19.0 / 30.0, 5.0 / 441.0);
        // A wave recipe has an RMS level of 0.2, which the two speakers share.
        let gain = rms(between(&left, time - cycles, time + cycles)) * 2.0_f64.sqrt() / 0.2;
        assert!((gain / expected - 1.0).abs() < 0.02, "{curve}: {gain}");
        assert_eq!(left, right);
        assert!((hertz(between(&left, 0.5, 1.5)) - 441.0).abs() < 0.05);
    }
}

#[test]
fn noise_orbits_from_ahead_to_the_right_and_round() {
    let ears = render("orbit");
    let around =
        |time: f64| ears.each_ref().map(|ear| between(ear, time - 0.04, time + 0.04).to_vec());
    let right_db = |time| 20.0 * (rms(&around(time)[1]) / rms(&around(time)[0])).log10();
    let levels = [0.04, 1.0, 2.0, 3.0, 3.96].map(right_db);
    assert!(levels[1] > 8.0 && levels[3] < -8.0, "{levels:?}");
    assert!([0, 2, 4].iter().all(|&i| levels[i].abs() < 2.5), "{levels:?}");
    let leads = [0.5, 1.0, 2.0, 3.0].map(|time| right_ear_lead(&around(time), RATE));
    assert!((300.0..550.0).contains(&leads[0]) && leads[2].abs() < 50.0, "{leads:?}");
    assert!((600.0..850.0).contains(&leads[1]) && (600.0..850.0).contains(&-leads[3]), "{leads:?}");
}

#[test]
fn the_callback_size_changes_no_bit() {
    for scene in ["doppler", "orbit"] {
        let [small, large] = [37, 96_000].map(|frames| {
            let mut render = start(scene);
            render.set_callback_frames(frames);
            render.into_audio().unwrap()
        });
        assert!(small == large, "{scene}");
    }
}
