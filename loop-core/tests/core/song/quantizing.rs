use loop_core::{Cycle, Error, Grid, Quantize, Strength, Swing, Ticks};

use crate::song::bars;

/// Returns the position at which a note sounds in a cycle of two bars, in quarter notes to four
/// decimal places.
fn moved(quantize: Quantize, meter: &str, quarters: f64) -> f64 {
    let cycle = Cycle { meter: meter.parse().unwrap(), bars: bars(2) };
    let moved = quantize.apply(Ticks::from_quarters(quarters), cycle).quarters();
    (moved * 1e4).round() / 1e4
}

fn grid(text: &str) -> Quantize {
    text.parse::<Grid>().unwrap().into()
}

#[test]
fn notes_go_to_the_nearest_step_and_wrap_from_the_end() {
    assert_eq!(moved(grid("1/16"), "4/4", 1.12), 1.0);
    assert_eq!(moved(grid("1/16"), "4/4", 1.13), 1.25);
    assert_eq!(moved(grid("1/16"), "4/4", 1.4), 1.5);
    assert_eq!(moved(grid("1/32"), "4/4", 1.13), 1.125);
    assert_eq!(moved(grid("1/8t"), "4/4", 1.2), 1.3333);
    assert_eq!(moved(grid("1/4"), "4/4", 7.6), 0.0);
}

#[test]
fn strength_moves_part_of_the_way() {
    let half = Quantize { strength: Strength::new(0.5).unwrap(), ..grid("1/4") };
    assert_eq!(moved(half, "4/4", 1.2), 1.1);
    assert_eq!(moved(half, "4/4", 7.8), 7.9);
}

#[test]
fn swing_delays_only_every_second_step() {
    let shuffle = Quantize { swing: Swing::new(1.0 / 3.0).unwrap(), ..grid("1/8") };
    assert_eq!(moved(shuffle, "4/4", 1.05), 1.0);
    assert_eq!(moved(shuffle, "4/4", 1.5), 1.6667);
}

#[test]
fn the_grid_restarts_in_each_bar_of_an_odd_meter() {
    assert_eq!(moved(grid("1/4"), "7/8", 3.4), 3.5);
    assert_eq!(moved(grid("1/4"), "7/8", 4.4), 4.5);
}

#[test]
fn a_grid_is_written_as_a_note_value_with_a_t_for_triplets() {
    let written = ["1/4", " 1/16 ", "1/8t", "1/32T"].map(|text| grid(text).grid.to_string());
    assert_eq!(written, ["1/4", "1/16", "1/8T", "1/32T"]);
    for text in ["1/2", "1/12", "1/64", "3/8", "16", "1/8TT", ""] {
        assert_eq!(text.parse::<Grid>(), Err(Error::Grid(text.into())));
    }
}
