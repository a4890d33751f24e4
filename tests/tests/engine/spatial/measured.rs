//! Compares the binaural output with the original KEMAR measurements, from Debian's libmysofa1.

use loop_audio::{Action, Hrtf, Script, Step};
use sofar::reader::{Filter, OpenOptions};

use crate::spatial::rig::*;

const KEMAR: &str = "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa";
const KEMAR_RATE: u32 = 44_100;

#[test]
#[ignore = "needs libmysofa1"]
fn time_and_level_differences_match_the_measured_head() {
    let sofa = OpenOptions::new().sample_rate(KEMAR_RATE as f32).open(KEMAR).unwrap();
    let mut rig = Rig::with_click(RATE);
    let octaves = [250.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0, 16_000.0];
    let (mut micros, mut decibels) = (0.0, [0.0; 7]);
    for azimuth in (0..72).map(|step| 5.0 * step as f32) {
        let [right, up, back] = toward(azimuth, 0.0);
        let mut filter = Filter::new(sofa.filter_len());
        sofa.filter_nointerp(-0.7 * back, -0.7 * right, up, &mut filter);
        let measured = [filter.left.to_vec(), filter.right.to_vec()];
        let ours = rig.response([right, up, back]);

        micros +=
            (right_ear_lead(&ours, RATE) - right_ear_lead(&measured, KEMAR_RATE)).abs() / 72.0;
        for (error, centre) in decibels.iter_mut().zip(octaves) {
            let difference = |[left, right]: &[Vec<f32>; 2], rate| {
                octave_db(right, centre, rate) - octave_db(left, centre, rate)
            };
            *error += (difference(&ours, RATE) - difference(&measured, KEMAR_RATE)).abs() / 72.0;
        }
    }
    println!("mean errors: {micros:.0} µs, and {decibels:.1?} dB at {octaves:?} Hz");
    assert!(micros < 50.0 && decibels.iter().all(|&error| error < 3.0));
}

#[test]
#[ignore = "needs libmysofa1"]
fn the_built_in_table_is_what_the_tool_derives() {
    let (derived, built_in) = (Hrtf::load(KEMAR).unwrap(), Hrtf::default());
    let taps = [&derived, &built_in].map(|hrtf| hrtf.filters().as_flattened());
    assert!(greatest_difference(taps[0], taps[1]) < 1e-3);

    let mut rig = Rig::with_click(RATE);
    let before = rig.response(toward(30.0, 0.0)).concat();
    rig.engine.listener().set_hrtf(derived.clone()).unwrap();
    assert!(greatest_difference(&before, &rig.response(toward(30.0, 0.0)).concat()) < 0.01);

    let dir = tempfile::tempdir().unwrap();
    let steps = [derived, built_in].map(|hrtf| Step::new(0.0, Action::Hrtf(hrtf))).into();
    Script { steps, ..Script::default() }.save(dir.path().join("heads.ron")).unwrap();
    assert_eq!(Script::load(dir.path().join("heads.ron")).unwrap().files().count(), 1);
}

#[test]
#[ignore = "needs libmysofa1"]
fn a_file_that_is_cut_short_is_refused() {
    let (bytes, dir) = (std::fs::read(KEMAR).unwrap(), tempfile::tempdir().unwrap());
    for length in [0, 100, 5000, bytes.len() / 2] {
        std::fs::write(dir.path().join("cut.sofa"), &bytes[..length]).unwrap();
        assert!(Hrtf::load(dir.path().join("cut.sofa")).is_err(), "{length}");
    }
}
