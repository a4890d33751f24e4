//! Decodes one stream of FLAC, Vorbis or MP3 with symphonia.

use symphonia::{
    core::{
        codecs::audio::{
            AudioCodecParameters, AudioDecoder, AudioDecoderOptions,
            well_known::{CODEC_ID_FLAC, CODEC_ID_MP3, CODEC_ID_VORBIS},
        },
        formats::{Track, TrackType},
        meta::MetadataRevision,
    },
    default::get_codecs,
};

use super::{
    Blocks, Header, Opened, Result, Slice, comments,
    packets::{self, Count, Packets, cause},
};

/// A Vorbis packet overlaps the one before it, and holds at most 4,096 frames.
const VORBIS_PRE_ROLL: i64 = 8192;
/// An MP3 packet can use bits stored in earlier packets. At the lowest bit rate, it can reach back
/// nearly a hundred packets.
const MP3_PRE_ROLL: i64 = 65_536;

/// A stream whose headers have been read. Each container has its own way to find the length.
pub(super) struct Stream {
    pub track: Track,
    codec: AudioCodecParameters,
    channels: usize,
    comments: Option<MetadataRevision>,
    packets: Packets,
}

impl Stream {
    pub fn probe(bytes: Slice, is_ogg: bool) -> Result<Self> {
        let mut format = packets::open(bytes, is_ogg)?;
        let track = format.default_track(TrackType::Audio).ok_or("no audio track")?.clone();
        let codec = track.codec_params.as_ref().and_then(|codec| codec.audio());
        let codec = codec.ok_or("unknown codec")?.clone();
        let channels = codec.channels.as_ref().ok_or("no channels")?.count();
        let comments = format.metadata().skip_to_latest().cloned();
        let packets = Packets::new(format, track.id, is_ogg);
        Ok(Self { track, codec, channels, comments, packets })
    }

    /// Sets the number of the first decoded frame. Frames with negative numbers are never read.
    pub fn start_at(&mut self, frame: i64) {
        self.packets.start_at(frame);
    }

    /// Measures a stream whose header gives no length.
    pub fn count(&mut self) -> Result<Count> {
        self.packets.count(self.channels)
    }

    pub fn open(self, frames: u64) -> Result<Opened> {
        let Self { codec, channels, comments, packets, .. } = self;
        let (name, pre_roll) = match codec.codec {
            CODEC_ID_FLAC => ("FLAC", 0),
            CODEC_ID_VORBIS => ("Ogg Vorbis", VORBIS_PRE_ROLL),
            CODEC_ID_MP3 => ("MP3", MP3_PRE_ROLL),
            _ => return Err("its codec is not FLAC, Vorbis or MP3".into()),
        };
        let rate = codec.sample_rate.ok_or("no sample rate")?;
        let mut header = Header::new(name, rate.into(), channels, frames)?;
        if let Some(comments) = &comments {
            comments::read_loop(comments, &mut header);
        }
        let options = AudioDecoderOptions::default().gapless(true);
        let decoder = get_codecs().make_audio_decoder(&codec, &options).map_err(cause)?;
        Ok((header, Box::new(Coded { packets, decoder, pre_roll })))
    }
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
