use std::f64::consts::TAU;

use assert_no_alloc::assert_no_alloc;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

struct Interpolate<'a> {
    points: &'a [i16],
    position: i64,
    step: i64,
    out: &'a mut [Group],
    filled: &'a mut usize,
}

impl Task for Interpolate<'_> {
    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        *self.filled = kernel.interpolate(self.points, self.position, self.step, self.out);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_kernel_matches_the_scalar_one_and_stops_only_near_an_end(
        points in prop::collection::vec(any::<i16>(), 0..600),
        position in -10 * POINT..200 * POINT,
        step in prop_oneof![1..4 * POINT, 38 * POINT / 10..4 * POINT, 1..40 * POINT],
    ) {
        let reference = |frame: usize| polynomial::interpolate(&points, position + frame as i64 * step);
        for set in InstructionSet::available() {
            let (mut out, mut filled) = ([[0.0; GROUP]; 4], 0);
            let task = Interpolate { points: &points, position, step, out: &mut out, filled: &mut filled };
            assert_no_alloc(|| set.run(task));

            for (frame, value) in out[..filled].as_flattened().iter().enumerate() {
                let error = reference(frame).map(|expected| (value - expected).abs());
                prop_assert!(error.is_some_and(|error| error < 0.03), "{set:?}, frame {frame}: {error:?}");
            }
            let next_end = (position + ((filled + 1) * GROUP) as i64 * step) / POINT;
            prop_assert!(filled == out.len() || position < 0 || next_end + 64 > points.len() as i64);
        }
    }
}

#[test]
fn a_step_backwards_or_past_the_limit_reads_nothing() {
    let groups = |step| groups_inside(&[0; 600], 0, step, 4);
    assert_eq!([POINT, -POINT, i64::MAX / 8].map(groups), [4, 0, 0]);
}

#[test]
fn the_polynomial_leaves_images_far_below_a_sine_anywhere_in_the_band() {
    for (hertz, least_db) in [(100.0, 100.0), (10_000.0, 100.0), (15_000.0, 93.0), (20_000.0, 82.0)]
    {
        let frequency = hertz / (44_100.0 * 63.0 / 32.0);
        let gain = polynomial::gain_at(frequency);
        let errors = (0..10_000).map(|i| {
            let (phase, distance) = (f64::from(i), f64::from(i % 100) / 100.0 - 0.495);
            let sine = |time: f64| (phase + TAU * frequency * time).sin();
            let row = std::array::from_fn(|point| sine(point as f64 - 2.5) as f32);
            let frame = polynomial::evaluate_row(row, distance as f32, f32::mul_add);
            (f64::from(frame) / gain - sine(distance)).powi(2)
        });
        let purity_db = 10.0 * (0.5 * 10_000.0 / errors.sum::<f64>()).log10();
        assert!(purity_db > least_db, "{hertz} Hz: {purity_db} dB");
    }
}

struct Transpose<'a>(&'a [Group; GROUP], &'a mut [Group; GROUP]);

impl Task for Transpose<'_> {
    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        kernel.transpose(|row| self.0[row], |column, group| self.1[column] = group);
    }
}

#[test]
fn every_kernel_transposes_a_square() {
    let square = |at: fn(usize, usize) -> usize| -> [Group; GROUP] {
        std::array::from_fn(|row| std::array::from_fn(|column| at(row, column) as f32))
    };
    for set in InstructionSet::available() {
        let mut columns = [[0.0; GROUP]; GROUP];
        set.run(Transpose(&square(|row, column| 100 * row + column), &mut columns));
        assert_eq!(columns, square(|row, column| 100 * column + row), "{set:?}");
    }
}
