//! Reads an [`Hrtf`] from a SOFA file of measured impulse responses.

mod fit;
mod listener;
mod read;

use std::path::Path;

use note_library::Problem;

use crate::{Error, prepared::Hrtf};

impl Hrtf {
    /// Reads a SOFA file of impulse responses and fits filters to it, on this thread.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let filters = read::read(path).and_then(|measured| fit::fit(&measured));
        Ok(Self::from_file(filters.map_err(|cause| Problem::in_file(path, cause))?, path))
    }
}
