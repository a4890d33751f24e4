//! Tests audio files that break the rules of their format, in the ways that recorders, taggers and
//! `cat` do.

use note_library::{Problem, Sample, SampleReader};

use crate::{
    assert_says,
    containers::{container, flac_with_comments, format, sampler},
    decoding::assert_seeks_exactly,
};

const FLAC: &[u8] = include_bytes!("fixtures/sine.flac");
const OGG: &[u8] = include_bytes!("fixtures/sine.ogg");
const MP3: &[u8] = include_bytes!("fixtures/sine.mp3");
/// The same sine as the others, five times as long and in several pages.
const PAGED_OGG: &[u8] = include_bytes!("fixtures/pages.ogg");

fn open(bytes: &[u8]) -> Result<SampleReader, Problem> {
    SampleReader::from_bytes(bytes.to_vec(), None)
}

fn decode(bytes: &[u8]) -> Result<Sample, Problem> {
    open(bytes)?.load()
}

fn frames(bytes: &[u8]) -> Vec<f32> {
    decode(bytes).unwrap().channels.remove(0)
}

/// Checks a whole decode and a streaming reader, and that there is no warning.
#[track_caller]
fn assert_reads_as(bytes: &[u8], expected: &[f32]) {
    let found = frames(bytes);
    assert_eq!(found.len(), expected.len());
    assert!(found == expected, "the frames differ");
    assert_seeks_exactly(bytes, "streamed");
    assert_eq!(open(bytes).unwrap().warnings(), [""; 0]);
}

fn find(bytes: &[u8], wanted: &[u8]) -> usize {
    bytes.windows(wanted.len()).position(|window| window == wanted).unwrap()
}

/// Overwrites the four bytes that are `offset` bytes after the start of a chunk's id.
fn patched(mut bytes: Vec<u8>, id: &[u8], offset: usize, value: [u8; 4]) -> Vec<u8> {
    let at = find(&bytes, id) + offset;
    bytes[at..at + 4].copy_from_slice(&value);
    bytes
}

#[test]
fn a_wav_whose_size_was_never_written_is_read_to_its_end() {
    // These bytes of audio are printable, so they could be mistaken for the name of a chunk.
    let wav = container("WAVE", &[format(1, 1, 8), ("data", vec![96; 12])]);
    let claiming = |size: u32| patched(wav.clone(), b"data", 4, size.to_le_bytes());
    for size in [0, 0x7fff_0000, 0x7fff_f000, 0x8000_0000, u32::MAX] {
        assert_reads_as(&claiming(size), &[-0.25; 12]);
    }
    let rf64 = [("ds64", vec![0; 28]), format(1, 1, 8), ("data", vec![96; 12])];
    assert_reads_as(&patched(container("WAVE", &rf64), b"data", 4, [0xff; 4]), &[-0.25; 12]);

    assert_says(decode(&claiming(13)).unwrap_err(), "cut short");
    assert_says(decode(&claiming(0xa000_0000)).unwrap_err(), "longer than the limit");
    let empty = container("WAVE", &[format(1, 1, 8), ("data", vec![]), ("LIST", vec![1; 8])]);
    assert_says(decode(&empty).unwrap_err(), "holds no audio");
}

#[test]
fn an_aiff_whose_sizes_were_never_written_is_read_to_its_end() {
    let common = vec![0, 1, 0, 0, 0, 0, 0, 8, 0x40, 0x0b, 0xfa, 0, 0, 0, 0, 0, 0, 0];
    let sound = [[0; 8], [64; 8]].concat();
    let aiff = container("AIFF", &[("COMM", common), ("SSND", sound)]);
    let claiming = |frames: u32, size: u32| {
        let counted = patched(aiff.clone(), b"COMM", 10, frames.to_be_bytes());
        patched(counted, b"SSND", 4, size.to_be_bytes())
    };
    for (frames, size) in [(0x7f00_0000, 0x7f00_0008), (0x7eff_fffc, 0x7f00_0004), (0, 0), (0, 8)] {
        assert_reads_as(&claiming(frames, size), &[0.5; 8]);
    }
    assert_says(decode(&claiming(9, 17)).unwrap_err(), "cut short");
}

#[test]
fn a_wav_may_hold_vorbis_or_mp3_and_still_give_its_loop() {
    let vorbis = [0x674f, 0x6750, 0x6751, 0x676f, 0x6770, 0x6771].map(|tag| (tag, OGG));
    for (tag, stream) in vorbis.into_iter().chain([(0x55, MP3), (0x55, headerless_mp3())]) {
        let chunks = [format(tag, 1, 0), ("data", stream.into()), sampler(69, 0, 100, 199)];
        let wav = container("WAVE", &chunks);
        assert_reads_as(&wav, &frames(stream));
        assert_eq!(decode(&wav).unwrap().sustain_loop, Some(100..200));
        assert_says(decode(&wav[..wav.len() - 200]).unwrap_err(), "cut short");
    }
}

fn id3v2(body: &[u8], has_footer: bool) -> Vec<u8> {
    let (flags, size) = (u8::from(has_footer) << 4, body.len());
    let fields = [4, 0, flags, 0, 0, (size >> 7) as u8, size as u8 & 127];
    let footer = if has_footer { [b"3DI", &fields[..]].concat() } else { vec![] };
    [b"ID3", &fields[..], body, &footer].concat()
}

fn id3v1() -> Vec<u8> {
    [&b"TAG"[..], &[b' '; 125]].concat()
}

#[test]
fn tags_around_a_stream_are_not_audio() {
    let ape_end = |flags: u32| {
        let fields = [2000, 32 + 5, 1, flags, 0, 0].map(u32::to_le_bytes).concat();
        [b"APETAGEX", &fields[..]].concat()
    };
    let ape = [ape_end(0xa000_0000), b"items".into(), ape_end(0x8000_0000)].concat();
    let lyrics = b"LYRICSBEGINla la000016LYRICS200".to_vec();
    let all = [ape.clone(), lyrics, id3v1()].concat();
    for stream in [FLAC, OGG, MP3, headerless_mp3()] {
        for tag in [&id3v1(), &ape, &id3v2(&[0; 20], true), &all] {
            assert_reads_as(&[stream, tag].concat(), &frames(stream));
        }
        assert_reads_as(&[&id3v2(&[0; 20], false), stream].concat(), &frames(stream));
    }
    for stream in [FLAC, OGG, MP3] {
        let cut = [&stream[..stream.len() - 128], &id3v1()].concat();
        assert_says(decode(&cut).unwrap_err(), "cut short");
    }
}

/// Sets an Ogg page's granule position to -1, and its checksum to match.
fn without_granule(page: &mut [u8]) {
    page[6..14].fill(0xff);
    page[22..26].fill(0);
    let checksum = page.iter().fold(0_u32, |sum, byte| {
        (0..8).fold(sum ^ u32::from(*byte) << 24, |sum, _| (sum << 1) ^ ((sum >> 31) * 0x04c1_1db7))
    });
    page[22..26].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
fn an_ogg_page_needs_no_granule_position_but_must_be_there() {
    let starts = (0..PAGED_OGG.len()).filter(|at| PAGED_OGG[*at..].starts_with(b"OggS"));
    let bounds: Vec<_> = starts.skip(2).chain([PAGED_OGG.len()]).collect();
    assert!(bounds.len() > 4);
    let whole = frames(PAGED_OGG);
    for page in bounds.windows(2) {
        let mut bytes = PAGED_OGG.to_vec();
        without_granule(&mut bytes[page[0]..page[1]]);
        if page[1] < bytes.len() {
            assert_reads_as(&bytes, &whole);
        } else {
            // Only the last page's granule position shows where the audio ends and the padding
            // starts.
            assert!(frames(&bytes).starts_with(&whole));
        }
    }
    let gap = [&PAGED_OGG[..bounds[1]], &PAGED_OGG[bounds[2]..]].concat();
    assert_says(decode(&gap).unwrap_err(), "damaged");
}

/// Returns the MP3 without its first frame, which is the header that states its length.
fn headerless_mp3() -> &'static [u8] {
    let after_header = find(MP3, b"Info") + 4;
    &MP3[after_header + find(&MP3[after_header..], &[0xff, 0xfb])..]
}

#[test]
fn mp3_files_joined_end_to_end_play_one_after_the_other() {
    // A picture in a tag can hold what looks like a frame.
    let tags = [id3v1(), id3v2(&headerless_mp3()[..300], false)].concat();
    for [first, second] in [[MP3, MP3], [MP3, headerless_mp3()], [headerless_mp3(), MP3]] {
        let expected = [frames(first), frames(second)].concat();
        assert_reads_as(&[first, second].concat(), &expected);
        assert_reads_as(&[first, &tags, second].concat(), &expected);
    }
    let cut = &MP3[..MP3.len() - 300];
    for bytes in [[MP3, cut].concat(), [cut, MP3].concat()] {
        assert_says(decode(&bytes).unwrap_err(), "damaged");
    }
}

/// Returns the byte offset of each frame of audio in the MP3.
fn mp3_frame_starts() -> Vec<usize> {
    let first = MP3.len() - headerless_mp3().len();
    (first..MP3.len()).filter(|at| MP3[*at..].starts_with(&[0xff, 0xfb])).collect()
}

#[test]
fn stray_bytes_between_the_frames_of_an_mp3_are_passed_over() {
    for at in mp3_frame_starts().into_iter().skip(1) {
        assert_reads_as(&[&MP3[..at], &[0; 3], &MP3[at..]].concat(), &frames(MP3));
    }
}

#[test]
fn an_mp3_that_is_cut_short_before_a_tag_is_not_made_up_with_the_next_file() {
    let last = mp3_frame_starts().pop().unwrap();
    for tag in [id3v1(), id3v2(&[0; 200], false)] {
        for cut in [&MP3[..last], &MP3[..last - 20]] {
            assert!(decode(&[cut, &tag, headerless_mp3()].concat()).is_err());
        }
    }
}

#[test]
fn one_frame_that_an_mp3_header_does_not_count_is_left_out() {
    let longer = [MP3, &MP3[mp3_frame_starts().pop().unwrap()..]].concat();
    assert_reads_as(&longer, &frames(MP3));
    assert_reads_as(&[&longer, MP3].concat(), &frames(MP3).repeat(2));
}

#[test]
fn joined_mp3_files_of_two_rates_are_refused() {
    let silent_frame = [&[0xff, 0xfb, 0x14, 0xc0][..], &[0; 92]].concat();
    let joined = [MP3, &silent_frame.repeat(3)].concat();
    assert_says(open(&joined).unwrap_err(), "differ in rate or channels");
}

#[test]
fn a_stream_with_no_stated_length_that_ends_inside_a_frame_gives_its_audio_and_a_warning() {
    let mut flac = FLAC.to_vec();
    flac[22..26].fill(0);
    assert_reads_as(&flac, &frames(FLAC));
    let mp3 = headerless_mp3();
    let (mp3_frames, flac_frames) = (frames(mp3), frames(FLAC));
    for (cut, expected) in [
        (&mp3[..mp3.len() - 20], &mp3_frames[..mp3_frames.len() - 1152]),
        (&[mp3, &[0xff]].concat(), &mp3_frames),
        (&[&flac, &FLAC[find(FLAC, &[0xff, 0xf8])..][..100]].concat(), &flac_frames),
    ] {
        assert!(frames(cut) == expected, "the frames differ");
        assert_says(open(cut).unwrap().warnings().concat(), "ends inside a frame");
    }
}

#[test]
fn loop_comments_may_be_times() {
    for (comments, expected) in [
        (["LOOP_START=00:00:00.01", "LOOP_END=00:00:00.04"], 441..1764),
        (["LOOPSTART=0:00.02", "LOOPLENGTH=0.03"], 882..2205),
        (["LOOPSTART=100", "LOOPEND=0:00.1"], 100..4410),
        (["TITLE=Sine", "LOOPEND=200"], 0..200),
    ] {
        assert_eq!(decode(&flac_with_comments(&comments)).unwrap().sustain_loop, Some(expected));
    }
}

#[test]
fn a_stored_loop_that_cannot_be_used_gives_a_warning() {
    for (comment, expected) in [("LOOPEND=1:00", "does not fit"), ("LOOPEND=bar 2", "\"bar 2\"")] {
        let reader = open(&flac_with_comments(&["LOOPSTART=1", comment])).unwrap();
        assert_eq!(reader.sustain_loop(), None);
        assert_says(reader.warnings().concat(), expected);
    }
}
