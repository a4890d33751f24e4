use loop_core::{Bpm, TapOffset, TapTempo};

fn tempos<const N: usize>(seconds: [f64; N], quarters_per_tap: f64) -> [Option<f64>; N] {
    let mut taps = TapTempo::default();
    seconds.map(|at| taps.tap(at, quarters_per_tap).map(Bpm::get))
}

/// Returns the offset after each tap, for taps a second apart that are this late.
fn offsets<const N: usize>(late: [f64; N]) -> [Option<f64>; N] {
    let (mut taps, mut seconds) = (TapOffset::default(), 0.0);
    late.map(|late| {
        seconds += 1.0;
        taps.tap(seconds, late);
        taps.offset()
    })
}

#[test]
fn the_tempo_is_the_mean_of_the_taps() {
    assert_eq!(tempos([0.0, 0.4, 1.0], 1.0), [None, Some(150.0), Some(120.0)]);
}

#[test]
fn tapping_eighth_notes_gives_the_tempo_in_quarter_notes() {
    assert_eq!(tempos([0.0, 0.25], 0.5), [None, Some(120.0)]);
}

#[test]
fn a_gap_of_over_two_and_a_half_seconds_starts_again() {
    assert_eq!(tempos([10.0, 12.5, 15.25, 16.0], 1.0), [None, Some(24.0), None, Some(80.0)]);
}

#[test]
fn a_tap_that_is_not_after_the_last_starts_again() {
    assert_eq!(
        tempos([1.0, 1.5, 1.5, 1.25, 2.0], 1.0),
        [None, Some(120.0), None, None, Some(80.0)]
    );
}

#[test]
fn only_the_last_eight_taps_count() {
    let [.., eighth, ninth] = tempos([0.0, 2.25, 2.75, 3.25, 3.75, 4.25, 4.75, 5.25, 5.75], 1.0);
    assert_eq!((eighth, ninth), (Some(80.0), Some(120.0)));
}

#[test]
fn the_offset_is_known_from_the_fourth_tap_and_a_stray_one_does_not_move_it() {
    assert_eq!(offsets([0.25, 9.0, 0.75, 0.125]), [None, None, None, Some(0.5)]);
}

#[test]
fn of_eight_taps_the_two_earliest_and_the_two_latest_do_not_count() {
    let [.., offset] = offsets([9.0, 0.125, -7.0, 0.25, 8.0, 0.5, -3.0, 0.625]);
    assert_eq!(offset, Some(0.375));
}
