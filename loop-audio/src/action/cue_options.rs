use std::sync::Arc;

use loop_core::Volume;
use serde::{Deserialize, Serialize};

/// The settings with which [`Action::CueWith`](crate::Action::CueWith) plays a cue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CueOptions {
    /// The volume, from 0 to 4. The default is 1.
    pub volume: Volume,
    /// The ratio by which the pitch and the speed are multiplied, from 0.25 to 4. The default is 1.
    pub pitch: f32,
    /// The cutoff of a low-pass filter, from 20 to 20,000 Hz. The default is no filter.
    pub low_pass: Option<f32>,
    /// True if the cue starts paused. The default is false.
    pub paused: bool,
    /// Where the cue is heard from.
    pub place: CuePlace,
}

/// The place that a cue is heard from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum CuePlace {
    /// The cue is in plain stereo.
    #[default]
    Centre,
    /// The cue follows the emitter with this name.
    Emitter(Arc<str>),
    /// The cue is attenuated for this distance, but has no direction.
    Distance(f32),
    /// The cue has a position of its own.
    Position([f32; 3]),
}

impl Default for CueOptions {
    fn default() -> Self {
        Self::new(Volume::default(), CuePlace::Centre)
    }
}

impl CueOptions {
    pub(crate) fn new(volume: Volume, place: CuePlace) -> Self {
        Self { volume, pitch: 1.0, low_pass: None, paused: false, place }
    }
}
