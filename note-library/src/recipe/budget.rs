//! Limits the amount of audio that one file can ask to have synthesised.
//!
//! A recipe of one line can ask for minutes of audio, so a limit on the file's size is not enough.

use std::collections::HashSet;

use super::RATE;
use crate::{SampleSource, Zone};

const MAX_SECONDS: f64 = 1800.0;

/// Adds up the synthesis that a preset, a bank or a song asks for, before any of it is done.
///
/// ```
/// # use note_library::{Preset, SynthesisBudget};
/// let mut budget = SynthesisBudget::default();
/// assert!(budget.spend(Preset::builtin("kit")?.zones()).is_ok());
/// # Ok::<(), note_library::Problem>(())
/// ```
#[derive(Debug, Default)]
pub struct SynthesisBudget {
    /// The samples counted so far. An engine synthesises each sample once, however many zones play
    /// it.
    counted: HashSet<SampleSource>,
    frames: usize,
}

impl SynthesisBudget {
    /// Adds the recipes that `zones` play to the total. Returns an error message once the total is
    /// over the limit.
    pub fn spend<'a>(&mut self, zones: impl IntoIterator<Item = &'a Zone>) -> Result<(), String> {
        for source in zones.into_iter().flat_map(|zone| &zone.samples) {
            let Some(rendition) = source.rendition() else { continue };
            if self.counted.insert(source.clone()) {
                self.frames = self.frames.saturating_add(rendition.cost());
            }
            if self.frames as f64 > MAX_SECONDS * RATE {
                return Err(format!(
                    "the recipes are over the limit of {MAX_SECONDS} seconds of synthesis; \
                     use fewer variations, or fewer and shorter parts"
                ));
            }
        }
        Ok(())
    }
}
