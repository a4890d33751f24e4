/// The frames that are rendered at a time, whatever size the host's callbacks are.
pub(crate) const BLOCK: usize = 64;

/// One block of stereo audio, aligned for the widest vectors.
#[derive(Clone, Debug, PartialEq)]
#[repr(C, align(64))]
pub(crate) struct StereoBlock {
    pub left: [f32; BLOCK],
    pub right: [f32; BLOCK],
}

impl StereoBlock {
    pub const SILENT: Self = Self { left: [0.0; BLOCK], right: [0.0; BLOCK] };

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
