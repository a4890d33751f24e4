//! Audio files to frames.

use std::{fs::File, io::ErrorKind, path::Path};

use symphonia::{
    core::{
        errors::Error,
        formats::{TrackType, probe::Hint},
        io::MediaSourceStream,
    },
    default::{get_codecs, get_probe},
};

use crate::Sample;

/// The most frames in a file, over all its channels: 23 minutes of stereo at 48 kHz.
const MAX_FRAMES: u64 = 1 << 27;

/// Decodes a whole file, telling its format by content and trimming an encoder's padding.
pub(crate) fn decode(path: &Path) -> Result<Sample, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    let stream = MediaSourceStream::new(Box::new(file), Default::default());
    let mut format = get_probe()
        .probe(&Hint::new(), stream, Default::default(), Default::default())
        .map_err(|error| format!("not readable as WAV, AIFF, FLAC, Ogg Vorbis or MP3 ({error})"))?;

    let track = format.default_track(TrackType::Audio).ok_or("no audio track")?;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
    let codec = codec.ok_or("unknown codec")?;
    let mut decoder = get_codecs().make_audio_decoder(codec, &Default::default()).map_err(cause)?;
    let (track_id, rate) = (track.id, codec.sample_rate.ok_or("no sample rate")?);

    let mut channels: Vec<Vec<f32>> = Vec::new();
    let mut block: Vec<Vec<f32>> = Vec::new();
    while let Some(packet) = format.next_packet().map_err(cause)? {
        if packet.track_id != track_id {
            continue;
        }
        decoder.decode(&packet).map_err(cause)?.copy_to_vecs_planar(&mut block);
        channels.resize(channels.len().max(block.len()), Vec::new());
        for (channel, frames) in channels.iter_mut().zip(&block) {
            channel.extend_from_slice(frames);
        }
        if channels.iter().map(|channel| channel.len() as u64).sum::<u64>() > MAX_FRAMES {
            return Err(format!("longer than the limit of {MAX_FRAMES} frames over all channels"));
        }
    }
    Ok(Sample { rate: rate.into(), channels, sustain_loop: None })
}

fn cause(error: Error) -> String {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            "the file is cut short".into()
        }
        other => other.to_string(),
    }
}
