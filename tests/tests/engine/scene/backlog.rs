//! Sounds on emitters, after the output has been paused for so long that poses overflow the queue.

use loop_audio::{Emitter, Preset};

use crate::scene::rig::*;

const AHEAD: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Returns a rig and an emitter that was placed on the left more times than the queue can hold.
fn after_a_long_pause() -> (Rig, Emitter) {
    let rig = Rig::new(r#"cues: [(name: "hum", file: "500.wav", looping: true)]"#);
    let emitter = rig.engine.add_emitter([-2.0, 0.0, 0.0]).unwrap();
    (0..5000).for_each(|_| emitter.place([-2.0, 0.0, 0.0]).unwrap());
    (rig, emitter)
}

#[track_caller]
fn assert_only_on_the_right(audio: &[f32]) {
    let [left, right] = [0, 1].map(|index| channel(audio, index).peak());
    assert!(right > 0.05 && left < 1e-3, "{left} on the left, {right} on the right");
}

#[test]
fn a_cue_sounds_from_where_its_emitter_is_now() {
    for seconds_since_the_pause in [0.0, 0.1] {
        let (mut rig, emitter) = after_a_long_pause();
        emitter.place([2.0, 0.0, 0.0]).unwrap();
        rig.stereo(seconds_since_the_pause);
        rig.scene.cue("hum").unwrap().at(&emitter).play().unwrap();
        assert_only_on_the_right(&rig.stereo(0.1));
    }
}

#[test]
fn a_cue_is_heard_from_where_the_listener_is_now() {
    let (mut rig, emitter) = after_a_long_pause();
    rig.engine.listener().place([-4.0, 0.0, 0.0], AHEAD).unwrap();
    rig.scene.cue("hum").unwrap().at(&emitter).play().unwrap();
    assert_only_on_the_right(&rig.stereo(0.1));
}

#[test]
fn a_note_between_two_poses_starts_at_the_newer() {
    let (mut rig, emitter) = after_a_long_pause();
    let kit = rig.engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    kit.set_emitter(Some(&emitter)).unwrap();
    emitter.place([2.0, 0.0, 0.0]).unwrap();
    kit.strike("kick", 1.0).unwrap();
    emitter.place([3.0, 0.0, 0.0]).unwrap();
    assert_only_on_the_right(&rig.stereo(0.1));
}

#[test]
fn a_pose_does_not_pass_to_the_next_emitter_with_its_id() {
    let (mut rig, old) = after_a_long_pause();
    drop(old);
    let new = rig.engine.add_emitter([2.0, 0.0, 0.0]).unwrap();
    rig.scene.cue("hum").unwrap().at(&new).play().unwrap();
    assert_only_on_the_right(&rig.stereo(0.1));
}
