use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// An order in which sections play by themselves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arrangement {
    /// Each section's name and how many cycles it plays. With no steps, nothing is arranged.
    pub steps: Vec<(Arc<str>, u32)>,
    /// Whether it starts again after the last step, rather than stopping.
    #[serde(default)]
    pub repeat: bool,
}

impl Arrangement {
    /// An arrangement that plays once.
    pub fn new<'a>(steps: impl IntoIterator<Item = (&'a str, u32)>) -> Self {
        let steps = steps.into_iter().map(|(name, cycles)| (name.into(), cycles)).collect();
        Self { steps, repeat: false }
    }

    /// The cycles in one pass through it.
    pub fn cycles(&self) -> u32 {
        self.steps.iter().map(|(_, cycles)| cycles).sum()
    }

    /// The section that plays after `played` cycles, or `None` once it is over.
    pub fn section_after(&self, played: u64) -> Option<&Arc<str>> {
        let mut left = if self.repeat { played.checked_rem(self.cycles().into())? } else { played };
        for (name, cycles) in &self.steps {
            match left.checked_sub((*cycles).into()) {
                Some(rest) => left = rest,
                None => return Some(name),
            }
        }
        None
    }
}
