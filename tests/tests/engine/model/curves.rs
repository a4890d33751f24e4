//! Whatever gain a note had live, it has on replay, and still has after any edit of its recording.
//!
//! Time moves in steps of a sixteenth note. Each note has a key of its own, so its level can be
//! measured in the middle of each step.

use loop_audio::{Expression, RecordingId, SongFile, TakePlan, When};
use proptest::{collection::vec, option, prelude::*};

use crate::{model::seeded, rig::Rig};

const STEPS: usize = 16;
const STEP_SECONDS: f64 = 0.125;
const KEYS: [u8; 6] = [60, 65, 69, 74, 78, 83];

#[derive(Clone, Debug)]
struct Take {
    /// The steps before the take begins.
    wait: usize,
    /// Whether the take is an overdub. If not, it is merged into the first recording afterwards.
    is_overdub: bool,
    /// The first step and the number of steps of each note.
    notes: [(usize, usize); 2],
    /// The gain that the player sets on each step, from one before the take to a pass after it.
    gains: Vec<Option<f32>>,
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    Shift(usize),
    Reverse,
    Double,
    SaveAndOpen,
}

/// A key, a step of the loop, and the level that the key had there.
type Level = (u8, usize, f64);

fn take() -> impl Strategy<Value = Take> {
    let note = || (0..STEPS, 1..STEPS);
    let gains = vec(option::weighted(0.2, 0.1..1f32), 2 * STEPS + 1);
    (0..STEPS, any::<bool>(), [note(), note()], gains)
        .prop_map(|(wait, is_overdub, notes, gains)| Take { wait, is_overdub, notes, gains })
}

fn edit() -> impl Strategy<Value = Edit> {
    let others = prop::sample::select(&[Edit::Reverse, Edit::Double, Edit::SaveAndOpen]);
    prop_oneof![1 => (0..STEPS).prop_map(Edit::Shift), 3 => others]
}

fn seconds(step: usize) -> f64 {
    step as f64 * STEP_SECONDS
}

fn level(rig: &Rig, key: u8, step: usize) -> f64 {
    rig.level(key, seconds(step) + 0.03, seconds(step) + 0.12)
}

/// Plays a take from the step `now`, and returns the levels that its notes had.
fn play(rig: &mut Rig, now: &mut usize, take: &Take, keys: &[u8]) -> Vec<Level> {
    let (first, start) = (RecordingId(1), *now + take.wait + 1);
    let overdub = Some(first).filter(|&it| take.is_overdub && rig.looper.recording(it).is_ok());
    let (mut held, mut recording) = ([None, None], first);
    for (step, gain) in (start - 1..).zip(&take.gains) {
        rig.until(seconds(step));
        if step == start {
            recording = rig.looper.record(TakePlan { overdub, ..When::Now.into() }).unwrap();
        }
        gain.iter().for_each(|&it| rig.keys.express(Expression::Gain, it).unwrap());
        for ((held, &key), (from, steps)) in held.iter_mut().zip(keys).zip(take.notes) {
            if step == start + from {
                *held = Some(rig.keys.press(key, 1.0).unwrap());
            } else if step == start + from + steps {
                held.take().unwrap().release();
            }
        }
    }
    *now = start + 2 * STEPS;
    rig.until(seconds(*now));
    if recording != first {
        rig.looper.merge(first, recording).unwrap();
    }
    let steps = take.notes.map(|(from, steps)| start + from..start + from + steps);
    let heard = keys.iter().zip(steps).flat_map(|(&key, steps)| steps.map(move |it| (key, it)));
    heard.map(|(key, step)| (key, step % STEPS, level(rig, key, step))).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn each_note_replays_at_the_gains_that_it_had_live(
        takes in vec(take(), 1..=3),
        edits in vec(edit(), 0..4),
    ) {
        let (mut rig, mut now, mut levels) = (Rig::new(), 0, vec![]);
        rig.looper.play().unwrap();
        for (take, keys) in takes.iter().zip(KEYS.chunks(2)) {
            levels.extend(play(&mut rig, &mut now, take, keys));
        }
        let mut bars = 1;
        for edit in edits {
            let steps = levels.iter_mut().map(|(_, step, _)| step);
            match edit {
                Edit::Shift(by) => {
                    rig.looper.shift(RecordingId(1), by as f64 / 4.0).unwrap();
                    steps.for_each(|step| *step = (*step + by) % STEPS);
                }
                Edit::Reverse => {
                    rig.looper.reverse(RecordingId(1)).unwrap();
                    steps.for_each(|step| *step = STEPS - 1 - *step);
                }
                Edit::Double => {
                    rig.looper.double("main").unwrap();
                    bars *= 2;
                }
                Edit::SaveAndOpen => {
                    let text = rig.looper.song_file().to_text("song.ron").unwrap();
                    (rig, now) = (Rig::new(), 0);
                    rig.looper.open(SongFile::parse(&text, "song.ron").unwrap()).unwrap();
                    rig.looper.play().unwrap();
                }
            }
        }
        // The first whole bar is left out, because it may lack the notes that come over its start.
        let first = now.next_multiple_of(STEPS) + STEPS;
        rig.until(seconds(first + (bars + 1) * STEPS));
        for bar in 0..=bars {
            for &(key, step, live) in &levels {
                let replayed = level(&rig, key, first + bar * STEPS + step);
                prop_assert!((replayed - live).abs() < 2e-3, "{key} on {step}: {replayed} for {live}");
            }
        }
    }
}
