use super::{
    Chunk, HalfBand, InstructionSet, Kernel, OutputBand, Row, Task,
    interpolator::{self, MAX_SHUFFLED_STEP, POINT, Weights},
};

/// A quarter of a point. Frames that are this far apart, or a multiple, have weights that repeat.
const QUARTER: i64 = POINT / 4;

/// Reads blocks from chunks at any pitch. It keeps no state between calls, so all voices share one.
pub(crate) struct Resampler {
    pub output: OutputBand,
    pub half_band: HalfBand,
    weights: Weights,
    /// The weights for positions and steps that are whole quarters of a point, indexed by those
    /// quarters. They serve every voice that is at its root pitch and the output's rate.
    on_quarters: Box<[[Weights; 4]; 4]>,
}

impl Resampler {
    pub fn new(rate: u32) -> Self {
        let output = OutputBand::new(rate);
        let mut on_quarters = Box::new([const { [Weights::ZERO; 4] }; 4]);
        InstructionSet::best().run(&mut *on_quarters);
        Self { output, half_band: HalfBand::new(output), weights: Weights::ZERO, on_quarters }
    }

    /// Overwrites one row for each of a chunk's channels with the frames at `position`,
    /// `position + step` and so on. The position must be within the chunk's span, and the step at
    /// most [`MAX_SHUFFLED_STEP`]. The weights may have been `prepared` in a [`WeightBatch`].
    #[inline(always)]
    pub fn read(
        &mut self,
        kernel: impl Kernel,
        chunk: &Chunk,
        (position, step): (i64, i64),
        prepared: Option<&Weights>,
        rows: &mut [Row],
    ) {
        let (first, step) = ((position >> 32) as u32 as usize, interpolator::coarse(step));
        let weights = match prepared {
            Some(weights) => weights,
            None => self.weights_for(kernel, position, step),
        };
        let (weights, at) = ((weights, chunk.gain), (position, step));
        // A block that starts within a chunk's span can always finish in the chunk.
        if let Ok(rows) = (&mut *rows).try_into() {
            let Some(left) = chunk.block(0, first) else { return };
            interpolator::interpolate(kernel, [left], at, weights, rows);
        } else if let Ok(rows) = rows.try_into() {
            let Some((left, right)) = chunk.block(0, first).zip(chunk.block(1, first)) else {
                return;
            };
            interpolator::interpolate(kernel, [left, right], at, weights, rows);
        }
    }

    /// Does what [`read`](Self::read) does, at any step. Only the frames that are within the chunk's
    /// span are sure to be right.
    #[inline(always)]
    pub fn read_at_any_step(
        &mut self,
        kernel: impl Kernel,
        chunk: &Chunk,
        (position, step): (i64, i64),
        rows: &mut [Row],
    ) {
        if step <= MAX_SHUFFLED_STEP {
            return self.read(kernel, chunk, (position, step), None, rows);
        }
        let weights = (self.weights_for(kernel, position, step), chunk.gain);
        for (channel, row) in rows.iter_mut().enumerate() {
            let points = chunk.points_from(channel, (position >> 32) as usize);
            interpolator::interpolate_far_apart(kernel, points, (position, step), weights, row);
        }
    }

    #[inline(always)]
    fn weights_for(&mut self, kernel: impl Kernel, position: i64, step: i64) -> &Weights {
        if is_on_quarters(position, step) {
            let quarters = |it: i64| (it as u32 / QUARTER as u32) as usize;
            return &self.on_quarters[quarters(position)][quarters(step)];
        }
        self.weights.set(kernel, position, step);
        &self.weights
    }
}

impl Task for &mut [[Weights; 4]; 4] {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        for (index, weights) in (0..).zip(self.as_flattened_mut()) {
            weights.set(kernel, index / 4 * QUARTER, index % 4 * QUARTER);
        }
    }
}

#[inline(always)]
fn is_on_quarters(position: i64, step: i64) -> bool {
    (position | step) & (QUARTER - 1) == 0
}

/// The weights for the next block of several voices.
///
/// One voice's weights are a long chain of operations, most of which wait for the one before.
/// Taking each stage for all the voices in turn gives the processor other work meanwhile.
pub(crate) struct WeightBatch<const VOICES: usize> {
    weights: [Weights; VOICES],
    /// The set of voices that have weights, with one bit for each.
    voices: u32,
}

impl<const VOICES: usize> WeightBatch<VOICES> {
    pub fn new() -> Self {
        Self { weights: [Weights::ZERO; _], voices: 0 }
    }

    pub fn clear(&mut self) {
        self.voices = 0;
    }

    /// Adds a voice, unless its weights are known already.
    #[inline(always)]
    pub fn add(&mut self, kernel: impl Kernel, voice: usize, (position, step): (i64, i64)) {
        let step = interpolator::coarse(step);
        if !is_on_quarters(position, step) {
            self.weights[voice].set_variables(kernel, position, step);
            self.voices |= 1 << voice;
        }
    }

    /// Works out the weights of the voices that have been added.
    #[inline(always)]
    pub fn evaluate(&mut self, kernel: impl Kernel) {
        let mut voices = self.voices;
        while let Some(weights) = self.weights.get_mut(voices.trailing_zeros() as usize) {
            weights.evaluate(kernel);
            voices &= voices - 1;
        }
    }

    #[inline(always)]
    pub fn get(&self, voice: usize) -> Option<&Weights> {
        self.weights.get(voice).filter(|_| self.voices >> voice & 1 == 1)
    }
}
