use loop_audio::{Looper, RecordingId};

use crate::rig::*;

const FIRST: RecordingId = RecordingId(1);
const DRONE: &str = r#""keys": [(0.0, "A4", 1.0, 3.9)]"#;

/// Returns the greatest jump between frames, as a multiple of the greatest jump in a sine of
/// `KEY_LEVEL` at the pitch of `key`.
fn steepness(rig: &Rig, key: u8) -> f64 {
    let jumps = rig.audio.iter().zip(&rig.audio[2..]).map(|(before, after)| (after - before).abs());
    f64::from(jumps.fold(0.0, f32::max)) / (KEY_LEVEL * std::f64::consts::TAU * hertz(key) / RATE)
}

#[test]
fn volume_pan_mute_and_solo_act_on_a_sounding_note_without_a_click() {
    type Change = fn(&Looper);
    let changes: [(Change, f64); 5] = [
        (|looper| looper.set_volume(FIRST, 0.25).unwrap(), 0.25),
        (|looper| looper.set_pan(FIRST, 1.0).unwrap(), 0.0),
        (|looper| looper.set_pan(FIRST, -1.0).unwrap(), 2f64.sqrt()),
        (|looper| looper.set_muted(FIRST, true).unwrap(), 0.0),
        (|looper| looper.set_solo(RecordingId(2), true).unwrap(), 0.0),
    ];
    for (change, level) in changes {
        let mut rig = Rig::playing(&[DRONE, ""]);
        // Make the change on a crest of the sine, where a sudden cut would click the most.
        change(&rig.until(220.25 / 440.0).looper);
        assert_near(rig.until(1.0).level(69, 0.6, 0.9), level * KEY_LEVEL, 1e-3);
        assert!(steepness(&rig, 69) < 1.5, "{}", steepness(&rig, 69));
    }
}

#[test]
fn several_recordings_can_be_solo_and_mute_wins() {
    let mut rig = Rig::playing(
        &[0, 1, 2, 3]
            .map(|beat| format!(r#""drums": [({beat}, 36, 1)]"#))
            .each_ref()
            .map(String::as_str),
    );
    (1..=3).for_each(|id| rig.looper.set_solo(RecordingId(id), true).unwrap());
    rig.looper.set_muted(RecordingId(2), true).unwrap();
    assert_eq!(rig.until(1.9).replays(), [0.0, 1.0]);
}

#[test]
fn transposing_moves_the_next_pitched_note_and_leaves_drums() {
    let mut rig = Rig::playing(&[r#""keys": [(0, "A4", 1, 2)], "drums": [(3, 38, 1)]"#]);
    rig.until(0.5).looper.set_transpose(FIRST, -5).unwrap();
    rig.until(1.4);
    assert!(steepness(&rig, 69) < 1.1);
    rig.until(3.9);
    let keys: Vec<u8> =
        rig.notes.iter().filter(|it| it.is_start()).map(|it| it.key.get()).collect();
    assert_eq!(keys, [69, 38, 64, 38]);
    assert_eq!(rig.spans(Some(1))[0], (0.0, 1.0));
    assert_near(rig.level(64, 2.1, 2.9), KEY_LEVEL, 1e-3);
}

#[test]
fn swapping_the_instrument_lets_the_sounding_note_end_on_the_old_one() {
    let mut rig = Rig::playing(&[r#""keys": [(0, "A4", 1, 2)]"#]);
    let organ = rig.engine.add_instrument_as("organ", keys()).unwrap();
    rig.until(0.5);
    rig.looper.swap_instrument(FIRST, &rig.keys, &organ).unwrap();
    rig.until(3.9);
    let seen: Vec<_> = rig.notes.iter().map(|it| (&*it.instrument, seconds(it.frame.0))).collect();
    assert_eq!(seen, [("keys", 0.0), ("keys", 1.0), ("organ", 2.0), ("organ", 3.0)]);
    assert!(steepness(&rig, 69) < 1.1);
}
