//! The slow work on the audio of recordings.

mod kept;
mod round_trip;
mod stretching;

pub(crate) use self::{
    kept::KeptAudio,
    round_trip::Clicks,
    stretching::{
        MOST_COPY_BYTES, at_rate, bytes_to_stretch, fitted_song, mix_down, stretch, stretch_all,
    },
};
