//! Cues, buses, schemes and the soundtrack, measured at the output.

mod backlog;
mod buses;
mod corpus;
mod cue_changes;
mod cue_volume;
mod cues;
mod ducking;
mod music;
mod rates;
mod rig;
mod schemes;
mod scripts;
mod virtual_cues;
mod voice_claims;
