use loop_core::{Cycle, Error, Meter};

use crate::song::bars;

#[test]
fn a_bar_is_its_beats_of_the_lower_numbers_note_value() {
    for (beats, unit, beat, bar) in
        [(3, 4, 1.0, 3.0), (7, 8, 0.5, 3.5), (2, 1, 4.0, 8.0), (64, 32, 0.125, 8.0)]
    {
        let meter = Meter::new(beats, unit).unwrap();
        assert_eq!((meter.beats(), meter.unit()), (beats, unit));
        assert_eq!((meter.beat().quarters(), meter.bar().quarters()), (beat, bar));
        assert_eq!(Cycle { meter, bars: bars(3) }.length().quarters(), 3.0 * bar);
    }
}

#[test]
fn a_meter_is_written_as_a_fraction_and_spaces_do_not_matter() {
    assert_eq!(" 6 / 8 ".parse(), Meter::new(6, 8));
    assert_eq!(Meter::new(6, 8).unwrap().to_string(), "6/8");
}

#[test]
fn what_is_not_a_meter_is_refused_and_quoted() {
    for text in ["0/4", "65/4", "4/0", "4/3", "4/64", "300/4", "4", "4/4/4", "waltz", ""] {
        assert_eq!(text.parse::<Meter>(), Err(Error::Meter(text.into())));
    }
}
