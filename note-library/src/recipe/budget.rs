//! The limit on how much one file may have synthesised.
//!
//! A recipe of one line can ask for minutes of audio, so the size of a file bounds nothing.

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
    /// An engine makes each sample once, however many zones play it.
    counted: HashSet<SampleSource>,
    frames: usize,
}

impl SynthesisBudget {
    /// Counts the recipes that some zones play. Fails with the cause once the limit is passed.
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
