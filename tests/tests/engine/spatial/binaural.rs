use loop_audio::{Hrtf, Script};

use crate::spatial::rig::*;

const OCTAVES: [f64; 8] = [125.0, 250.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0, 16_000.0];

#[test]
fn turning_the_head_equals_moving_the_source_the_other_way() {
    let mut rig = Rig::with_click(RATE);
    let (sin, cos) = 20.0_f32.to_radians().sin_cos();
    // The head turns forty degrees to the left, and then forty degrees up.
    for (turn, same) in [([0.0, sin, 0.0, cos], (40.0, 0.0)), ([sin, 0.0, 0.0, cos], (0.0, -40.0))]
    {
        rig.engine.listener().place([5.0, 1.0, 0.0], turn).unwrap();
        let turned = rig.response([5.0, 1.0, -2.0]).concat();
        rig.engine.listener().place([0.0; 3], AHEAD).unwrap();
        assert!(
            greatest_difference(&turned, &rig.response(toward(same.0, same.1)).concat()) < 1e-4
        );
        assert!(greatest_difference(&turned, &rig.response(toward(0.0, 0.0)).concat()) > 0.05);
    }
}

#[test]
fn a_source_inside_the_head_is_finite_and_centred() {
    for headphones in [false, true] {
        let mut rig = Rig::with_click(RATE);
        rig.engine.listener().set_headphones(headphones).unwrap();
        for position in [[0.0; 3], [1e-30, 0.0, 0.0], [1e-4, 0.0, 0.0]] {
            let [left, right] = rig.response(position);
            assert!(left.iter().chain(&right).all(|frame| frame.is_finite()));
            assert!(greatest_difference(&left, &right) < 0.003);
            assert!((octave_db(&left, 125.0, RATE) + 3.0).abs() < 1.0);
        }
    }
}

#[test]
fn front_back_and_height_sound_different() {
    let mut rig = Rig::with_click(RATE);
    let mut spectrum = |azimuth, elevation| {
        let [left, _] = rig.response(toward(azimuth, elevation));
        OCTAVES.map(|centre| octave_db(&left, centre, RATE))
    };
    let (front, back, above) = (spectrum(0.0, 0.0), spectrum(180.0, 0.0), spectrum(0.0, 60.0));
    // The outer ear dulls sounds from behind, and has a notch near 8 kHz for sounds at ear level.
    assert!(front[5] > back[5] + 2.0, "{front:?} {back:?}");
    assert!(above[6] > front[6] + 2.0, "{front:?} {above:?}");
}

#[test]
fn over_all_directions_tone_and_level_are_those_of_speakers() {
    let mut rig = Rig::with_click(RATE);
    let spiral = (0..60).map(|i| i as f32);
    let even = spiral.map(|i| toward(137.508 * i, (1.0 - (i + 0.5) / 30.0).asin().to_degrees()));
    let ears: Vec<_> = even.flat_map(|position| rig.response(position)).collect();
    for centre in OCTAVES {
        let powers = ears.iter().map(|ear| 10.0_f64.powf(octave_db(ear, centre, RATE) / 10.0));
        let db = 10.0 * (powers.sum::<f64>() / 60.0).log10();
        assert!(db.abs() < 0.5, "{centre} Hz: {db} dB");
    }
}

#[test]
fn the_head_is_the_same_at_every_rate() {
    let hear = |rate| {
        let ears = Rig::with_click(rate).response(toward(60.0, 0.0));
        (right_ear_lead(&ears, rate), [250.0, 4000.0].map(|it| octave_db(&ears[1], it, rate)))
    };
    let usual = hear(RATE);
    for other in [22_050, 44_100, 96_000].map(hear) {
        assert!((other.0 - usual.0).abs() < 5.0, "{other:?} {usual:?}");
        assert!(
            [0, 1].iter().all(|&i| (other.1[i] - usual.1[i]).abs() < 0.2),
            "{other:?} {usual:?}"
        );
    }
}

#[test]
fn headphones_delay_a_sound_by_under_a_millisecond() {
    let [left, _] = Rig::with_click(RATE).response(toward(0.0, 0.0));
    let peak = (0..left.len()).max_by(|&a, &b| left[a].abs().total_cmp(&left[b].abs())).unwrap();
    assert!((128..128 + 36).contains(&peak), "{peak}");
}

#[test]
fn a_file_that_is_not_sofa_is_refused_by_name() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("head.sofa"), b"\x89HDF\r\n\x1a\n and no more").unwrap();
    let error = Hrtf::load(dir.path().join("head.sofa")).unwrap_err().to_string();
    assert!(error.contains("head.sofa") && error.contains("not a SOFA file"), "{error}");
    let script = r#"(version: 1, steps: [(at: 0, do: Hrtf("absent.sofa"))])"#;
    let error = Script::parse(script, dir.path().join("script.ron")).unwrap_err().to_string();
    assert!(error.contains("script.ron") && error.contains("absent.sofa"), "{error}");
}

#[test]
fn a_sofa_files_sources_count_from_its_own_listener() {
    // The second listener lies on its back, away from the origin, in spherical coordinates.
    let [upright, lying] = ["upright", "lying"].map(|name| {
        let path = format!("{}/fixtures/sofa/{name}.sofa", env!("CARGO_MANIFEST_DIR"));
        let mut rig = Rig::with_click(RATE);
        rig.engine.listener().set_hrtf(Hrtf::load(path).unwrap()).unwrap();
        [toward(90.0, 0.0), toward(0.0, 0.0), toward(0.0, 90.0)].map(|place| rig.response(place))
    });
    let [left, right] = &lying[0];
    assert!(rms(right) > 2.0 * rms(left));
    assert!(greatest_difference(&upright.concat().concat(), &lying.concat().concat()) < 1e-3);
}
