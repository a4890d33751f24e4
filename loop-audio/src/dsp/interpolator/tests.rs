use assert_no_alloc::assert_no_alloc;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::dsp::kernel::{InstructionSet, Task};

struct Read<'a>(&'a [i16], (i64, i64), &'a mut Row);

impl Task for Read<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let (Self(points, (position, step), out), mut weights) = (self, Weights::ZERO);
        let (step, gain) = (coarse(step), UNITY.recip());
        weights.set(kernel, position, step);
        if step <= MAX_SHUFFLED_STEP {
            let points = points.first_chunk().unwrap();
            interpolate(
                kernel,
                [points],
                (position, step),
                (&weights, gain),
                std::array::from_mut(out),
            );
        } else {
            interpolate_far_apart(kernel, points, (position, step), (&weights, gain), out);
        }
    }
}

/// Returns the block that each instruction set reads. The portable kernel's is first.
fn read(points: &[i16], position: i64, step: i64) -> Vec<Row> {
    let read = |(set, _): (InstructionSet, _)| {
        let mut row = [f32::NAN; BLOCK];
        assert_no_alloc(|| set.run(Read(points, (position, step), &mut row)));
        row
    };
    InstructionSet::available().map(read).collect()
}

/// Interpolates one frame in floating point.
fn exact(points: &[i16], position: i64) -> f64 {
    let Some(six) = points.get((position >> 32) as usize..).and_then(<[_]>::first_chunk::<6>)
    else {
        return 0.0;
    };
    let x = 2.0 * f64::from(position as u32) / POINT as f64 - 1.0;
    let weight = |pair: usize, x: f64| {
        let value = POLYNOMIALS[pair].iter().rfold(0.0, |sum, &it| sum * x + f64::from(it));
        value / if pair == 0 { 1.0 } else { 2.0 }
    };
    let of_pair = |pair| {
        weight(pair, -x) * f64::from(six[2 - pair]) + weight(pair, x) * f64::from(six[3 + pair])
    };
    (0..3).map(of_pair).sum::<f64>() / f64::from(UNITY)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_kernel_gives_the_same_bits_which_are_near_the_exact_sum(
        points in prop_oneof![
            prop::collection::vec(-i16::MAX..=i16::MAX, BLOCK_POINTS..600),
            Just(vec![i16::MAX; BLOCK_POINTS]),
        ],
        position in prop_oneof![0..POINT, Just(0), Just(POINT - 1)],
        step in prop_oneof![1..2 * POINT, (1..=8_i64).prop_map(|it| it * POINT / 4), 1..40 * POINT],
    ) {
        let rows = read(&points, position, step);
        prop_assert!(rows.iter().all(|row| *row == rows[0]), "{rows:?}");
        for (frame, value) in (0..).zip(rows[0]) {
            let error = f64::from(value) - exact(&points, position + frame * coarse(step));
            prop_assert!(error.abs() < 3.0, "frame {frame}: {error}");
        }
    }
}

#[test]
fn images_and_noise_are_far_below_a_sine_anywhere_in_the_band() {
    for (frequency, least_db) in [(0.001, 95.0), (0.15, 92.0), (0.23, 87.0), (TOP_FREQUENCY, 81.0)]
    {
        let (gain, step) = (gain_at(frequency), coarse(POINT * 1234 / 1009));
        let errors = (0..100).flat_map(|block| {
            let sine =
                move |time: f64| 32_767.0 * (f64::from(block) + TAU * frequency * time).sin();
            let points: Vec<_> = (0..200).map(|at| sine(at.into()).round() as i16).collect();
            let position = i64::from(block) * POINT / 100;
            (0..).zip(read(&points, position, step)[0]).map(move |(frame, value)| {
                let time = (position + frame * step) as f64 / POINT as f64 + POINTS_BEFORE as f64;
                ((f64::from(value) / gain - sine(time)) / 32_767.0).powi(2)
            })
        });
        let purity_db = 10.0 * (0.5 * 6400.0 / errors.sum::<f64>()).log10();
        assert!(purity_db > least_db, "{frequency}: {purity_db} dB");
    }
}
