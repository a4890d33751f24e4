/// The number of frames that are rendered at a time, whatever size the host's callbacks are.
pub(crate) const BLOCK: usize = 64;

/// One block of one channel.
pub(crate) type Row = [f32; BLOCK];

/// A gain for each frame of a block.
pub(crate) type Gains = [f32; BLOCK];

/// One block of stereo audio, aligned for the widest vectors.
#[derive(Clone, Debug, PartialEq)]
#[repr(C, align(64))]
pub(crate) struct StereoBlock {
    pub left: [f32; BLOCK],
    pub right: [f32; BLOCK],
}

impl StereoBlock {
    pub const SILENT: Self = Self { left: [0.0; BLOCK], right: [0.0; BLOCK] };

    pub fn scale(&mut self, gains: &[f32; BLOCK]) {
        for channel in [&mut self.left, &mut self.right] {
            channel.iter_mut().zip(gains).for_each(|(frame, gain)| *frame *= gain);
        }
    }

    /// Returns the greatest magnitude in either channel.
    pub fn peak(&self) -> f32 {
        // Unlike `f32::max`, this form is one vector instruction.
        let greater = |a: f32, b: f32| if a > b { a } else { b };
        let mut peaks = [0.0; 8];
        for frames in [&self.left, &self.right].into_iter().flat_map(|it| it.as_chunks::<8>().0) {
            peaks = std::array::from_fn(|i| greater(frames[i].abs(), peaks[i]));
        }
        peaks.into_iter().fold(0.0, greater)
    }

    pub fn add(&mut self, other: &Self) {
        for i in 0..BLOCK {
            self.left[i] += other.left[i];
            self.right[i] += other.right[i];
        }
    }
}

impl Default for StereoBlock {
    fn default() -> Self {
        Self::SILENT
    }
}
