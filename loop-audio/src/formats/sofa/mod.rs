//! Reads an [`Hrtf`] from a SOFA file of measured impulse responses. `read` parses the file, and
//! `fit` turns its responses into the binaural decoder's filters.

mod fit;
mod listener;
mod read;

use std::path::Path;

use note_library::Problem;

use crate::{Error, prepared::Hrtf};

impl Hrtf {
    /// Reads a SOFA file of impulse responses and fits filters to it, on the calling thread. Pass
    /// the result to [`Listener::set_hrtf`](crate::Listener::set_hrtf).
    ///
    /// The impulse responses may have any sample rate from 8 to 768 kHz. Source positions may be
    /// cartesian or spherical, and are read relative to the file's `ListenerPosition`,
    /// `ListenerView` and `ListenerUp`.
    ///
    /// The fit has these steps, which also made the built-in HRTF:
    ///
    /// 1. The right ear is mirrored onto the left, so that one filter for each channel serves both
    ///    ears. The head's own asymmetry is lost.
    /// 2. A direction that is more than 10° from any measurement uses the nearest measurement, with
    ///    a low weight. KEMAR, the built-in head, has no measurements below −40°.
    /// 3. The fit is by least squares up to 1.8 kHz, and by magnitude alone above that (MagLS).
    ///    Third-order ambisonics cannot reproduce the phase at those frequencies, and the ear does
    ///    not use it.
    /// 4. The mean power over all directions is made flat, and the shared delay is removed, so that
    ///    music keeps its tone and level.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let filters = read::read(path).and_then(|measured| fit::fit(&measured));
        Ok(Self::from_file(filters.map_err(|cause| Problem::in_file(path, cause))?, path))
    }
}
