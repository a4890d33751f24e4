//! Audio files to frames.

use std::{fs::File, io::ErrorKind, panic::catch_unwind, path::Path};

use symphonia::{
    core::{
        codecs::audio::well_known::{CODEC_ID_MP3, CODEC_ID_VORBIS},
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
    // Some damaged WAV and AIFF headers overflow symphonia's arithmetic in a debug build.
    catch_unwind(|| read(path)).unwrap_or_else(|_| Err("cannot be decoded (damaged)".into()))
}

fn read(path: &Path) -> Result<Sample, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    let stream = MediaSourceStream::new(Box::new(file), Default::default());
    let mut format = get_probe()
        .probe(&Hint::new(), stream, Default::default(), Default::default())
        .map_err(|error| format!("not readable as WAV, AIFF, FLAC, Ogg Vorbis or MP3 ({error})"))?;

    let track = format.default_track(TrackType::Audio).ok_or("no audio track")?.clone();
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
    let codec = codec.ok_or("unknown codec")?;
    let rate = codec.sample_rate.ok_or("no sample rate")?;
    let mut channels = vec![Vec::new(); codec.channels.as_ref().ok_or("no channels")?.count()];
    // The length of an MP3 that has no gapless header is only a guess.
    let stated = track.num_frames.filter(|_| codec.codec != CODEC_ID_MP3 || track.delay.is_some());
    check_length(stated.unwrap_or(0), channels.len())?;

    let mut decoder = get_codecs().make_audio_decoder(codec, &Default::default()).map_err(cause)?;
    let mut block: Vec<Vec<f32>> = Vec::new();
    let mut length = 0;
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == track.id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                // Ogg always marks its end, but a WAV file written to a pipe simply stops.
                if codec.codec == CODEC_ID_VORBIS {
                    return Err("cut short: its end is missing".into());
                }
                break;
            }
            Err(error) => return Err(cause(error)),
        };
        let audio = decoder.decode(&packet).map_err(cause)?;
        length += audio.frames() as u64;
        check_length(length, channels.len())?;
        audio.copy_to_vecs_planar(&mut block);
        for (channel, frames) in channels.iter_mut().zip(&block) {
            channel.extend_from_slice(frames);
        }
    }
    match stated {
        Some(stated) if length < stated => {
            Err(format!("cut short or damaged: it holds {length} of its {stated} frames"))
        }
        _ => Ok(Sample { rate: rate.into(), channels, sustain_loop: None }),
    }
}

fn check_length(frames: u64, channels: usize) -> Result<(), String> {
    if frames.saturating_mul(channels as u64) > MAX_FRAMES {
        return Err(format!("longer than the limit of {MAX_FRAMES} frames over all channels"));
    }
    Ok(())
}

fn cause(error: Error) -> String {
    format!("cannot be decoded ({error})")
}
