//! The `smpl` chunk, in which a WAV file keeps its loop and its root key.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
};

use loop_audio::note_library::{LoopDirection, SampleReader};

/// Adds a sample's loop and root key, if it has either, to a finished WAV file of its audio.
pub fn append(mut wav: &File, sample: &SampleReader) -> io::Result<()> {
    if sample.sustain_loop().is_none() && sample.root_key().is_none() {
        return Ok(());
    }
    let body: Vec<u8> = fields(sample).into_iter().flat_map(u32::to_le_bytes).collect();
    wav.seek(SeekFrom::End(0))?;
    wav.write_all(&[b"smpl", &(body.len() as u32).to_le_bytes(), &body[..]].concat())?;

    // The file's own length stands in its bytes 4 to 7, and counts all that follows them.
    let length = u32::try_from(wav.stream_position()? - 8).map_err(io::Error::other)?;
    wav.seek(SeekFrom::Start(4))?;
    wav.write_all(&length.to_le_bytes())
}

fn fields(sample: &SampleReader) -> Vec<u32> {
    // The pitch is a key and a fraction of a semitone above it. Key 0 stands for no pitch.
    let root = sample.root_key();
    let pitch = root.map_or(0.0, |root| f64::from(root.key.get()) + f64::from(root.cents) / 100.0);
    let (key, fraction) = (pitch as u32, (pitch.fract() * 2_f64.powi(32)) as u32);
    let nanoseconds_per_frame = (1e9 / sample.rate()).round() as u32;
    let looped = sample.sustain_loop();
    let mut fields =
        vec![0, 0, nanoseconds_per_frame, key, fraction, 0, 0, looped.is_some().into(), 0];
    if let Some(frames) = looped {
        let kind = match sample.loop_direction() {
            LoopDirection::Forward => 0,
            LoopDirection::Alternating => 1,
            LoopDirection::Backward => 2,
        };
        // The chunk gives a loop's last frame, and not the one after it.
        fields.extend([0, kind, frames.start as u32, frames.end as u32 - 1, 0, 0]);
    }
    fields
}
