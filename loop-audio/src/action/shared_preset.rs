use std::sync::Arc;

use note_library::{Origin, Preset, PresetKind, SampledKeys};
use serde::{Deserialize, Serialize};

/// A sampled preset with more audio than this is shared by its name alone.
const MOST_SAMPLED_BYTES: usize = 16 << 20;

/// The way in which players name a preset to each other. It never holds a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum SharedPreset {
    Builtin(Arc<str>),
    /// A preset that each player must have loaded for themselves.
    Named {
        name: Arc<str>,
        is_kit: bool,
    },
    /// A preset that was made from a take. Its audio has this fingerprint, and is sent with it.
    Sampled {
        name: Arc<str>,
        keys: SampledKeys,
        audio: u128,
    },
}

impl SharedPreset {
    pub fn of(preset: &Preset) -> Self {
        let name = preset.name().into();
        match (preset.origin(), preset.sampling()) {
            (Origin::Builtin(builtin), _) if !preset.is_stand_in() => {
                Self::Builtin((*builtin).into())
            }
            (_, Some(it)) if Self::fits(&it.audio) => {
                Self::Sampled { name, keys: it.keys.clone(), audio: it.audio.fingerprint() }
            }
            _ => Self::Named { name, is_kit: preset.kind() == PresetKind::Kit },
        }
    }

    /// Returns whether a sampled preset's audio is small enough to be sent.
    pub fn fits(audio: &loop_core::Audio) -> bool {
        audio.shared_memory().1 <= MOST_SAMPLED_BYTES
    }

    pub fn name(&self) -> &Arc<str> {
        let (Self::Builtin(name) | Self::Named { name, .. } | Self::Sampled { name, .. }) = self;
        name
    }
}
