use loop_core::{Bpm, Frames, Moment, Ticks};

#[test]
fn a_moment_keeps_the_fraction_of_a_frame() {
    for frames in [0.0, 0.25, -3.5, 48_000.0 * 86_400.0 + 0.125] {
        assert_eq!(Moment::from_frames(frames).frames(), frames);
    }
    assert_eq!(Moment::from(Frames(7)), Moment::from_frames(7.0));
}

#[test]
fn a_moment_sounds_on_the_nearest_frame_and_never_before_the_first() {
    let frames =
        [2.49, 2.5, 3.49, -9.0].map(|frames| Moment::from_frames(frames).nearest_frame().0);
    assert_eq!(frames, [2, 3, 3, 0]);
}

#[test]
fn tuplets_add_up_to_exactly_a_quarter_note() {
    for notes in [3, 5, 7] {
        let (note, mut sum) = (Ticks::from_quarters(1.0 / notes as f64), Ticks::ZERO);
        (0..notes).for_each(|_| sum += note);
        assert_eq!((sum, note * notes), (Ticks::QUARTER, Ticks::QUARTER));
    }
}

#[test]
fn ticks_count_quarter_notes_either_side_of_zero() {
    let [long, short] = [2.5, 0.75].map(Ticks::from_quarters);
    assert_eq!([long + short, short - long].map(Ticks::quarters), [3.25, -1.75]);
}

#[test]
fn at_90_bpm_three_quarter_notes_last_two_seconds() {
    let tempo = Bpm::new(90.0).unwrap();
    assert_eq!(tempo.seconds_in(Ticks::QUARTER * 3), 2.0);
    assert_eq!(tempo.ticks_in(2.0), Ticks::QUARTER * 3);
}
