//! The filters that describe how a head shapes the sound from each direction.

use std::{fmt, path::Path, sync::Arc};

use crate::dsp::CHANNELS;

pub(crate) const RATE: u32 = 48_000;
pub(crate) const TAPS: usize = 96;
pub(crate) type Filters = [[f32; TAPS]; CHANNELS];

/// Derived by `examples/hrtf_table.rs` from the KEMAR measurements of Bill Gardner and Keith
/// Martin, copyright 1994 MIT Media Laboratory, which are free to use if the authors are cited.
const KEMAR: &[u8; size_of::<Filters>()] = include_bytes!("kemar.f32");

/// A head-related transfer function, for headphones. Clones share the same filters.
///
/// The default is built in. It is derived from the measurements of a KEMAR dummy head that Bill
/// Gardner and Keith Martin made at the MIT Media Lab.
#[derive(Clone, PartialEq)]
pub struct Hrtf {
    filters: Arc<Filters>,
    path: Option<Arc<Path>>,
}

impl Hrtf {
    pub(crate) fn from_file(filters: Filters, path: &Path) -> Self {
        Self { filters: Arc::new(filters), path: Some(path.into()) }
    }

    /// Returns the left ear's filter at 48 kHz for each channel of a third-order ambisonic field.
    pub fn filters(&self) -> &[[f32; 96]; 16] {
        &self.filters
    }

    /// Returns the file that the HRTF was loaded from, or `None` for the built-in HRTF.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }
}

impl Default for Hrtf {
    fn default() -> Self {
        let mut filters = [[0.0; TAPS]; CHANNELS];
        for (tap, bytes) in filters.as_flattened_mut().iter_mut().zip(KEMAR.as_chunks().0) {
            *tap = f32::from_le_bytes(*bytes);
        }
        Self { filters: Arc::new(filters), path: None }
    }
}

impl fmt::Debug for Hrtf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hrtf").field("path", &self.path).finish_non_exhaustive()
    }
}
