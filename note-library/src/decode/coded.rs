//! FLAC, Ogg Vorbis and MP3, through symphonia.
//!
//! Frames are numbered by adding up packet lengths from the start of the file, also when seeking.
//! That costs a pass over the skipped bytes, without decoding them, and cannot land a frame off.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use symphonia::{
    core::{
        codecs::audio::{
            AudioDecoder, AudioDecoderOptions,
            well_known::{CODEC_ID_FLAC, CODEC_ID_MP3, CODEC_ID_VORBIS},
        },
        errors::Error,
        formats::{FormatReader, TrackType, probe::Hint},
        io::{MediaSource, MediaSourceStream},
        packet::Packet,
    },
    default::{get_codecs, get_probe},
};

use super::{
    Blocks, CUT_SHORT, Header, Input, Opened, Result,
    fields::{Fields, Order},
    header::check_length,
    tags, wav,
};

/// A Vorbis packet overlaps the one before it, and holds at most 4,096 frames.
const VORBIS_PRE_ROLL: i64 = 8192;
/// An MP3 packet borrows bits from earlier ones: from nearly a hundred at the lowest bit rate.
const MP3_PRE_ROLL: i64 = 65_536;

pub(super) fn open(mut input: Input, is_ogg: bool) -> Result<Opened> {
    let length = super::size(&mut input)?;
    if is_ogg {
        tags::check_one_ogg_stream(&mut input, length)?;
    }
    let sampler_chunk = tags::flac_sampler_chunk(&mut input)?;
    input.rewind()?;
    let source = Source { input, length, is_ogg };
    let mut format = probe(MediaSourceStream::new(Box::new(source), Default::default()))?;
    let track = format.default_track(TrackType::Audio).ok_or("no audio track")?.clone();
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
    let codec = codec.ok_or("unknown codec")?;
    let rate = codec.sample_rate.ok_or("no sample rate")?;
    let channels = codec.channels.as_ref().ok_or("no channels")?.count();

    let (name, pre_roll) = match codec.codec {
        CODEC_ID_FLAC => ("FLAC", 0),
        CODEC_ID_VORBIS => ("Ogg Vorbis", VORBIS_PRE_ROLL),
        CODEC_ID_MP3 => ("MP3", MP3_PRE_ROLL),
        _ => return Err("its codec is not FLAC, Vorbis or MP3".into()),
    };
    let looped = format.metadata().skip_to_latest().and_then(tags::loop_in_comments);
    let delay = i64::from(track.delay.unwrap_or(0));
    let is_mp3 = codec.codec == CODEC_ID_MP3;
    // An Ogg stream cut from a longer one starts after time zero, or hides frames before it.
    let start = if is_mp3 { -delay } else { track.start_ts.get().saturating_add(delay) };
    let first = start.min(0);
    let length = is_mp3.then_some(if rate < 32_000 { 576 } else { 1152 });
    let mut packets = Packets { format: Some(format), track: track.id, length, first, next: first };
    let frames = match track.num_frames {
        Some(end) => end.saturating_add_signed(-start.max(0)),
        None if is_ogg => return Err(CUT_SHORT.into()),
        None => packets.count_frames(channels)?,
    };
    let mut header = Header::new(name, rate.into(), channels, frames)?;
    if let Some(chunk) = sampler_chunk {
        wav::read_sampler_chunk(Fields::new(&chunk, Order::Little), &mut header);
    }
    if let Some((start, end)) = looped {
        header.set_loop(start, end.unwrap_or(frames));
    }
    let options = AudioDecoderOptions::default().gapless(!is_mp3);
    let decoder = get_codecs().make_audio_decoder(codec, &options).map_err(cause)?;
    Ok((header, Box::new(Coded { packets, decoder, pre_roll })))
}

struct Coded {
    packets: Packets,
    decoder: Box<dyn AudioDecoder>,
    /// How many frames must be decoded and dropped before the decoder's state is right.
    pre_roll: i64,
}

impl Blocks for Coded {
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize> {
        let wanted = frame as i64;
        if wanted < self.packets.next {
            self.packets.rewind()?;
            self.decoder.reset();
        }
        let mut skipped = false;
        while let Some((start, packet)) = self.packets.take()? {
            let end = self.packets.next;
            if end < wanted - self.pre_roll {
                skipped = true;
                continue;
            }
            if std::mem::take(&mut skipped) {
                self.decoder.reset();
            }
            let audio = self.decoder.decode(&packet).map_err(cause)?;
            if end <= wanted {
                continue;
            }
            if audio.frames() as i64 != end - start || audio.num_planes() != block.len() {
                return Err(format!("damaged at frame {frame}").into());
            }
            block.iter_mut().for_each(|channel| channel.resize(audio.frames(), 0.0));
            audio.copy_to_slice_planar::<f32, _>(block);
            for channel in block {
                channel.drain(..(wanted - start) as usize);
            }
            break;
        }
        Ok(frame)
    }
}

/// One track's packets, each with the number of its first frame.
struct Packets {
    /// Lost if rewinding fails.
    format: Option<Box<dyn FormatReader>>,
    track: u32,
    /// The frames in every packet of an MP3, which is trimmed here and not by its decoder.
    length: Option<u64>,
    first: i64,
    next: i64,
}

impl Packets {
    fn take(&mut self) -> Result<Option<(i64, Packet)>> {
        let format = self.format.as_mut().ok_or(LOST)?;
        loop {
            let packet = match format.next_packet() {
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => None,
                packet => packet.map_err(cause)?,
            };
            match packet {
                Some(packet) if packet.track_id != self.track || packet.data.is_empty() => {}
                Some(packet) => {
                    let start = self.next;
                    self.next =
                        start.saturating_add_unsigned(self.length.unwrap_or(packet.dur.get()));
                    return Ok(Some((start, packet)));
                }
                None => return Ok(None),
            }
        }
    }

    fn rewind(&mut self) -> Result<()> {
        let mut stream = self.format.take().ok_or(LOST)?.into_inner();
        stream.rewind()?;
        self.format = Some(probe(stream)?);
        self.next = self.first;
        Ok(())
    }

    /// Measures a file whose header gives no length.
    fn count_frames(&mut self, channels: usize) -> Result<u64> {
        let mut frames = 0;
        while self.take()?.is_some() {
            frames = self.next.max(0) as u64;
            check_length(channels, frames)?;
        }
        Ok(frames)
    }
}

const LOST: &str = "it could not be read again from its start";

fn probe(stream: MediaSourceStream<'static>) -> Result<Box<dyn FormatReader>> {
    let format = get_probe().probe(&Hint::new(), stream, Default::default(), Default::default());
    Ok(format.map_err(cause)?)
}

fn cause(error: Error) -> String {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => CUT_SHORT.into(),
        error => format!("cannot be decoded ({error})"),
    }
}

struct Source {
    input: Input,
    length: u64,
    is_ogg: bool,
}

impl Read for Source {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.input.read(bytes)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.input.seek(to)
    }
}

impl MediaSource for Source {
    /// Ogg keeps its length at its end. Given the chance to seek in an MP3 that has no length,
    /// symphonia guesses one from the bit rate and drops the audio after it.
    fn is_seekable(&self) -> bool {
        self.is_ogg
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
