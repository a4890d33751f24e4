//! A filter with a gain for each of three bands, which glides to new gains.

use note_library::{Filter, FilterKind};

use super::Bands;
use crate::dsp::{FilterBank, Kernel, LANES, RAMP, Row, VoiceFilter, copy_row, gain_of_decibels};

/// The bands meet halfway between their centres, in octaves.
const CORNERS: [(FilterKind, f32); 2] =
    [(FilterKind::LowShelf, 354.0), (FilterKind::HighShelf, 2828.0)];
/// The most decibels by which a band is set below the loudest. A deeper shelf would reach into the
/// next band.
const DEEPEST: f32 = 30.0;
/// A gain that is this many decibels from its target has arrived.
const ARRIVED: f32 = 1e-3;

/// Corrects each band's loss for the overlap of the neighbouring shelves.
pub(super) fn without_leaks(losses: Bands) -> Bands {
    const LEAK: f32 = 0.0154;
    // A band that loses everything has an infinite loss.
    let [bass, middle, treble] = losses.map(|loss| loss.min(1e6));
    let neighbours = [middle - bass, bass + treble - 2.0 * middle, middle - treble];
    // The limit keeps every loss positive, so that a feedback loop stays stable.
    std::array::from_fn(|band| (losses[band] - LEAK * neighbours[band]).max(0.75 * losses[band]))
}

#[derive(Clone, Copy)]
pub(super) struct BandFilter {
    shelves: [VoiceFilter; 2],
    decibels: Bands,
    targets: Bands,
    /// The gain of the middle band, at the start of the block and at its end.
    gains: [f32; 2],
}

impl BandFilter {
    pub fn new() -> Self {
        let shelves = CORNERS.map(|(kind, hertz)| VoiceFilter::new(&Filter::new(kind, hertz)));
        Self { shelves, decibels: [0.0; _], targets: [0.0; _], gains: [1.0; 2] }
    }

    /// Sets the gains to glide to. With `at_once`, the filter forgets its sound and jumps to them.
    pub fn set(&mut self, gains: Bands, at_once: bool) {
        if at_once {
            *self = Self::new();
        }
        let decibels = gains.map(|gain| 20.0 * gain.max(1e-6).log10());
        let loudest = decibels.into_iter().fold(f32::MIN, f32::max);
        self.targets = decibels.map(|it| it.max(loudest - DEEPEST));
        if at_once {
            self.glide(1.0);
        }
    }

    /// Moves the gains by this share of the way to their targets.
    #[inline(always)]
    fn glide(&mut self, share: f32) {
        self.gains[0] = self.gains[1];
        if self.decibels != self.targets {
            for (now, target) in self.decibels.iter_mut().zip(self.targets) {
                let gap = (*now - target) * (1.0 - share);
                *now = target + if gap.abs() < ARRIVED { 0.0 } else { gap };
            }
            let [bass, middle, treble] = self.decibels;
            self.shelves[0].set_shape([0.0, bass - middle]);
            self.shelves[1].set_shape([0.0, treble - middle]);
            self.gains[1] = gain_of_decibels(middle);
        }
    }
}

/// The things that band filters need in order to run.
pub(super) struct BandFiltering<'a> {
    pub bank: &'a mut FilterBank,
    pub rate: f32,
    /// The share of the way to their targets that gains move in a block.
    pub glide: f32,
}

impl BandFiltering<'_> {
    /// Passes each row through its own filter.
    #[inline(always)]
    pub fn run(&mut self, kernel: impl Kernel, filters: &mut [BandFilter], rows: &mut [Row]) {
        for (filters, rows) in filters.chunks_mut(LANES).zip(rows.chunks_mut(LANES)) {
            for (lane, (filter, row)) in filters.iter_mut().zip(&*rows).enumerate() {
                filter.glide(self.glide);
                self.bank.load(lane, &filter.shelves, 0);
                let [start, end] = filter.gains;
                for ((out, frame), share) in self.bank.rows[lane].iter_mut().zip(row).zip(&RAMP) {
                    *out = frame * (start + (end - start) * share);
                }
            }
            // An idle lane would otherwise filter its own output again in every block.
            self.bank.rows[filters.len()..].fill([0.0; _]);
            self.bank.run(kernel, self.rate);
            for (lane, (filter, row)) in filters.iter_mut().zip(rows).enumerate() {
                self.bank.store(lane, &mut filter.shelves, 0);
                copy_row(kernel, &self.bank.rows[lane], row);
            }
        }
    }
}
