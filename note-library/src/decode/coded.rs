//! FLAC, Ogg Vorbis and MP3, through symphonia.

use symphonia::{
    core::{
        codecs::audio::{
            AudioDecoder, AudioDecoderOptions,
            well_known::{CODEC_ID_FLAC, CODEC_ID_MP3, CODEC_ID_VORBIS},
        },
        formats::TrackType,
    },
    default::get_codecs,
};

use super::{
    Blocks, CUT_SHORT, Header, Input, Opened, Result,
    fields::{Fields, Order},
    packets::{self, Packets, cause},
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
    let mut format = packets::open(input, length, is_ogg)?;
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
    let packet_frames = is_mp3.then_some(if rate < 32_000 { 576 } else { 1152 });
    let mut packets = Packets::new(format, track.id, packet_frames, start.min(0));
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
