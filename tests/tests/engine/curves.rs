//! A take's curves move its notes as they did live: over its end, in overdubs and through edits.

use loop_audio::{
    Expression, Grid, Quantize, RecordingId, SongFile, TakePlan, When,
    midi::{self, MidiFile},
};

use crate::{expression::cents_at, rig::*};

const FIRST: RecordingId = RecordingId(1);
const SECOND: RecordingId = RecordingId(2);
const A4: u8 = 69;
const A2: u8 = 45;

/// Returns the semitones by which `key` is bent in the tenth of a second from each time, or `None`
/// where it is silent.
fn bends<const N: usize>(rig: &mut Rig, key: u8, seconds: [f64; N]) -> [Option<i8>; N] {
    let end = seconds[N - 1] + 0.11;
    if rig.audio.len() < 2 * (end * RATE) as usize - 100 {
        rig.until(end);
    }
    seconds.map(|from| {
        let level = |bend: &i8| rig.level(key.strict_add_signed(*bend), from, from + 0.1);
        let strongest = (-5..=7).max_by(|a, b| level(a).total_cmp(&level(b)));
        strongest.filter(|it| level(it) > 0.9 * KEY_LEVEL)
    })
}

/// Records a take from `start`. Its A4 is held from 1.2 to 2.8 seconds after that, so over the
/// take's end, and is bent by 2 at 1.5 and by 5 at 2.4. An unbent A2 sounds from 0.1 to 0.9.
fn held_over(start: f64) -> Rig {
    let mut rig = Rig::new();
    rig.looper.play().unwrap();
    rig.until(start).looper.record(When::Now).unwrap();
    rig.hold(start + 0.1, start + 0.9, A2);
    let held = rig.until(start + 1.2).keys.press(A4, 1.0).unwrap();
    rig.until(start + 1.5).keys.bend(2.0).unwrap();
    rig.until(start + 2.4).keys.bend(5.0).unwrap();
    rig.until(start + 2.8);
    held.release();
    rig.until(start + 2.9).keys.bend(0.0).unwrap();
    rig
}

/// Checks the pass of [`held_over`] that begins at `start`, and the start of the next.
#[track_caller]
fn assert_held_over(rig: &mut Rig, start: f64) {
    let times = [1.3, 1.7, 2.15, 2.6].map(|it| start + it);
    assert_eq!(bends(rig, A4, times), [0, 2, 2, 5].map(Some));
    assert_eq!(bends(rig, A2, [start + 2.15, start + 2.6]), [Some(0); 2]);
}

fn playing(song: SongFile) -> Rig {
    let rig = Rig::new();
    rig.looper.open(song).unwrap();
    rig.looper.play().unwrap();
    rig
}

fn saved_and_opened(rig: &Rig) -> Rig {
    let text = rig.looper.song_file().to_text("song.ron").unwrap();
    let opened = SongFile::parse(&text, "song.ron").unwrap();
    assert_eq!(opened.to_text("song.ron").unwrap(), text);
    playing(opened)
}

fn exported_and_opened(rig: &Rig, cycles: u32) -> Rig {
    let options = midi::ExportOptions { cycles: Some(cycles), ..Default::default() };
    let bytes = midi::export(&rig.looper.song_file(), &options).unwrap().bytes;
    let options = midi::RecordOptions { instrument: Some(keys()), ..Default::default() };
    playing(MidiFile::parse(&bytes, "song.mid").unwrap().record(&options).unwrap().song)
}

fn quarters() -> Quantize {
    "1/4".parse::<Grid>().unwrap().into()
}

fn overdub(rig: &Rig) {
    rig.looper.record(TakePlan { overdub: Some(FIRST), ..When::Now.into() }).unwrap();
}

#[test]
fn a_note_held_over_its_takes_end_keeps_the_bends_that_it_had_live() {
    for start in [0.0, 0.7] {
        let mut rig = held_over(start);
        [0.0, 2.0, 4.0].into_iter().for_each(|it| assert_held_over(&mut rig, start + it));
    }
}

#[test]
fn a_bend_past_the_end_survives_saving_and_export() {
    for start in [0.0, 0.7] {
        let rig = held_over(start);
        for mut copy in [saved_and_opened(&rig), exported_and_opened(&rig, 4)] {
            assert_held_over(&mut copy, start);
            assert_held_over(&mut copy, start + 2.0);
        }
    }
}

#[test]
fn a_bend_past_the_end_survives_undo_shifting_and_doubling() {
    let mut rig = held_over(0.0);
    rig.looper.undo().unwrap();
    rig.until(3.0).looper.redo().unwrap();
    assert_held_over(&mut rig, 4.0);
    rig.looper.shift(FIRST, 1.0).unwrap();
    assert_held_over(&mut rig, 8.5);
    rig.looper.double("main").unwrap();
    assert_held_over(&mut rig, 12.5);
    assert_held_over(&mut rig, 14.5);
}

#[test]
fn a_seek_into_a_note_that_outlasts_its_take_finds_its_bend() {
    let mut rig = held_over(0.0);
    rig.looper.shift(FIRST, 2.0).unwrap();
    rig.until(4.0).looper.seek(0.575).unwrap();
    assert_eq!(bends(&mut rig, A4, [4.05, 4.45]), [2, 5].map(Some));
    assert_eq!(bends(&mut rig, A2, [4.05, 4.45]), [Some(0); 2]);
}

#[test]
fn the_last_note_follows_its_bend_after_the_loop_has_run_out() {
    let mut rig = saved_and_opened(&held_over(0.0));
    rig.engine.perform("StopAfter(1)".parse().unwrap()).unwrap();
    assert_eq!(bends(&mut rig, A4, [1.7, 2.15, 2.6]), [2, 2, 5].map(Some));
}

#[test]
fn a_bend_goes_on_after_a_take_is_finished_early_or_captured() {
    for is_captured in [false, true] {
        let mut rig = Rig::new();
        rig.looper.play().unwrap();
        if !is_captured {
            rig.looper.record(When::Now).unwrap();
        }
        rig.hold(0.1, 0.3, A2);
        let held = rig.until(1.0).keys.press(A4, 1.0).unwrap();
        rig.until(1.2).looper.finish_take().unwrap();
        rig.until(1.5).keys.bend(2.0).unwrap();
        rig.until(2.4).keys.bend(5.0).unwrap();
        rig.until(2.8);
        held.release();
        if is_captured {
            rig.until(2.9).looper.capture().unwrap();
        }
        assert_eq!(bends(&mut rig, A4, [3.3, 3.7, 4.2, 4.6]), [0, 2, 2, 5].map(Some));
    }
}

#[test]
fn a_note_that_sounds_before_its_take_begins_keeps_its_bends() {
    // One first note is played early, and quantising moves the other.
    let quantize = Some(quarters());
    let late = TakePlan { on_first_note: true, quantize, ..TakePlan::default() };
    for (plan, press) in [(When::NextBeat.into(), 0.48), (late, 0.6)] {
        let mut rig = Rig::new();
        rig.looper.play().unwrap();
        rig.until(0.2).looper.record(plan).unwrap();
        let held = rig.until(press).keys.press(A4, 1.0).unwrap();
        rig.until(1.0).keys.bend(2.0).unwrap();
        rig.until(1.5).keys.bend(5.0).unwrap();
        rig.until(2.0);
        held.release();
        for pass in [2.0, 4.0] {
            let times = [0.8, 1.2, 1.7].map(|it| pass + it);
            assert_eq!(bends(&mut rig, A4, times), [0, 2, 5].map(Some), "{press}");
        }
        // Shifting makes the quantised timing permanent.
        rig.looper.shift(FIRST, 0.2).unwrap();
        assert_eq!(bends(&mut rig, A4, [6.9, 7.3, 7.8]), [0, 2, 5].map(Some), "{press}");
    }
}

#[test]
fn an_overdubs_notes_and_the_earlier_notes_each_keep_their_own_bends() {
    for own in [0, 3] {
        let mut rig = Rig::playing(&[r#""keys": [(0, "A2", 1, 3.9)]"#]);
        let earlier = vec![(Expression::Pitch, vec![(0.0, Some(4.0))])];
        rig.looper.set_curves(FIRST, &rig.keys, earlier).unwrap();
        rig.keys.bend(own.into()).unwrap();
        overdub(rig.until(2.0));
        let held = rig.until(2.2).keys.press(A4, 1.0).unwrap();
        rig.until(3.0).keys.bend(f32::from(2 * own)).unwrap();
        rig.until(3.8);
        held.release();
        let check = |rig: &mut Rig, start: f64| {
            assert_eq!(bends(rig, A4, [start + 0.5, start + 1.5]), [own, 2 * own].map(Some));
            assert_eq!(bends(rig, A2, [start + 0.5, start + 1.5]), [Some(4); 2]);
        };
        check(&mut rig, 2.0);
        check(&mut rig, 4.0);
        check(&mut saved_and_opened(&rig), 0.0);
        check(&mut exported_and_opened(&rig, 1), 0.0);
    }
}

#[test]
fn an_overdub_with_no_notes_bends_all_the_earlier_notes_at_once_and_on_replay() {
    let mut rig = Rig::playing(&[r#""keys": [(0, "A2", 1, 3.9)]"#]);
    overdub(&rig);
    rig.keys.bend(1.0).unwrap();
    rig.hold(0.1, 1.9, A4);
    overdub(rig.until(2.5));
    rig.until(3.0).keys.bend(4.0).unwrap();
    for start in [2.0, 4.0, 6.0] {
        let times = [start + 0.7, start + 1.5];
        assert_eq!(bends(&mut rig, A2, times), [0, 4].map(Some), "{start}");
        assert_eq!(bends(&mut rig, A4, [start + 1.5]), [Some(4)], "{start}");
    }
}

#[test]
fn merged_recordings_keep_their_own_bends() {
    for curves in [[Some(2), None], [None, Some(3)], [Some(2), Some(3)]] {
        let rig =
            Rig::playing(&[r#""keys": [(0, "A2", 1, 3.9)]"#, r#""keys": [(0, "A4", 1, 3.9)]"#]);
        for (id, bend) in [FIRST, SECOND].into_iter().zip(curves) {
            let curve = bend.map(|it: i8| (Expression::Pitch, vec![(0.0, Some(it.into()))]));
            rig.looper.set_curves(id, &rig.keys, Vec::from_iter(curve)).unwrap();
        }
        rig.looper.merge(FIRST, SECOND).unwrap();
        for mut rig in [saved_and_opened(&rig), rig] {
            let heard = [A2, A4].map(|key| bends(&mut rig, key, [0.5])[0]);
            assert_eq!(heard, curves.map(|it| it.or(Some(0))));
        }
    }
}

#[test]
fn a_merge_that_would_change_the_mix_is_refused() {
    for change in ["Volume(2, 0.5)", "Pan(2, 1)", "Mute(1, true)", "Solo(2, true)"] {
        let rig = Rig::playing(&[r#""keys": [(0, 60, 1, 1)]"#, r#""keys": [(1, 62, 1, 1)]"#]);
        rig.engine.perform(change.parse().unwrap()).unwrap();
        let error = rig.looper.merge(FIRST, SECOND).unwrap_err();
        assert!(error.to_string().contains("volume, pan, mute and solo"), "{error}");
    }
}

#[test]
fn a_merge_keeps_the_strokes_that_sounded_and_adds_none() {
    let mut rig =
        Rig::playing(&[r#""drums": [(0.9, 36, 1), (1.1, 36, 0.5)]"#, r#""drums": [(1, 36, 0.7)]"#]);
    for id in [FIRST, SECOND] {
        rig.looper.set_quantize(id, Some(quarters())).unwrap();
    }
    rig.until(1.9).looper.merge(FIRST, SECOND).unwrap();
    assert_eq!(rig.until(3.9).replays(), [0.5, 0.5, 2.5, 2.5]);
}

#[test]
fn a_recording_cannot_be_merged_away_until_its_overdub_has_ended() {
    let mut rig = Rig::playing(&[r#""drums": [(0, 36, 1)]"#, r#""drums": [(2, 36, 1)]"#]);
    overdub(&rig);
    rig.strike(0.5, SNARE);
    assert!(rig.until(0.6).looper.merge(SECOND, FIRST).is_err());
    rig.looper.finish_take().unwrap();
    assert!(rig.looper.merge(SECOND, FIRST).is_err());
    rig.until(0.7).looper.merge(SECOND, FIRST).unwrap();
    assert_eq!(rig.until(3.0).recorded(), [[(0.0, 36, 0.0), (1.0, 38, 0.0), (2.0, 36, 0.0)]]);
}

#[test]
fn reversing_mirrors_each_notes_own_curve() {
    let mut rig =
        Rig::playing(&[r#""keys": [(0, "A4", 1, 2, None, 1, [(Pitch, [(0, 0), (1, 4)])])]"#]);
    rig.looper.reverse(FIRST).unwrap();
    rig.until(2.0);
    for (second, cents) in [(1.1, 400.0), (1.4, 400.0), (1.74, 200.0), (1.94, 40.0)] {
        assert_near(cents_at(&rig.audio, second), cents, 2.0);
    }
}

#[test]
fn reversing_mirrors_the_bends_of_a_note_that_outlasts_its_take() {
    let mut rig = held_over(0.0);
    rig.until(3.0).looper.reverse(FIRST).unwrap();
    assert_eq!(bends(&mut rig, A4, [5.3, 5.75, 6.2, 6.6]), [5, 2, 2, 0].map(Some));
    assert_eq!(bends(&mut rig, A2, [5.3, 5.75]), [Some(0); 2]);
    rig.looper.reverse(FIRST).unwrap();
    assert_held_over(&mut rig, 8.0);
}
