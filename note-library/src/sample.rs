use std::{ops::Range, sync::Arc};

use crate::Problem;

/// Decoded audio.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// Frames a second.
    pub rate: f64,
    /// The frames of each channel, all of one length and all finite.
    pub channels: Vec<Vec<f32>>,
    /// The frames that repeat while a key is held, if the sample names them itself.
    pub sustain_loop: Option<Range<usize>>,
}

/// Where a zone's audio comes from. Cheap to clone; equal sources give equal samples.
#[derive(Clone, Debug)]
pub struct SampleSource(Arc<Sample>);

impl SampleSource {
    /// Decodes or synthesises the audio.
    pub fn load(&self) -> Result<Sample, Problem> {
        Ok(Sample::clone(&self.0))
    }
}

impl From<Sample> for SampleSource {
    fn from(sample: Sample) -> Self {
        Self(Arc::new(sample))
    }
}

impl PartialEq for SampleSource {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SampleSource {}

impl std::hash::Hash for SampleSource {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}
