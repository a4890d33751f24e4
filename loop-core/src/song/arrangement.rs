use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// An order in which sections play automatically.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arrangement {
    /// Each step's section name and number of cycles. An empty list means that there is no
    /// arrangement.
    pub steps: Vec<(Arc<str>, u32)>,
    /// Whether the arrangement starts again after its last step, rather than stopping.
    #[serde(default)]
    pub repeat: bool,
}

impl Arrangement {
    /// Creates an arrangement that plays once.
    pub fn new<'a>(steps: impl IntoIterator<Item = (&'a str, u32)>) -> Self {
        let steps = steps.into_iter().map(|(name, cycles)| (name.into(), cycles)).collect();
        Self { steps, repeat: false }
    }

    /// Returns the number of cycles in one pass through the arrangement.
    pub fn cycles(&self) -> u32 {
        self.steps.iter().map(|(_, cycles)| cycles).sum()
    }

    /// Returns the section that plays after `played` cycles, or `None` if the arrangement has
    /// ended.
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
