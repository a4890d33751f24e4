//! Tests the decoders on files that are built byte by byte, so that each value is known.

use note_library::{Problem, Sample, SampleReader};

use crate::assert_says;

type Chunk<'a> = (&'a str, Vec<u8>);

fn decode(bytes: Vec<u8>) -> Result<Sample, Problem> {
    SampleReader::from_bytes(bytes, None)?.load()
}

pub fn container(kind: &str, chunks: &[Chunk<'_>]) -> Vec<u8> {
    let (magic, length): (_, fn(u32) -> _) =
        if kind == "WAVE" { ("RIFF", u32::to_le_bytes) } else { ("FORM", u32::to_be_bytes) };
    let mut body = kind.as_bytes().to_vec();
    for (id, bytes) in chunks {
        body.extend([id.as_bytes(), &length(bytes.len() as u32), bytes].concat());
        body.resize(body.len().next_multiple_of(2), 0);
    }
    [magic.as_bytes(), &length(body.len() as u32), &body].concat()
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn format(codec: u16, stride: u16, bits: u16) -> Chunk<'static> {
    ("fmt ", [codec, 1, 8000, 0, 0, 0, stride, bits].map(u16::to_le_bytes).concat())
}

pub fn sampler(key: u32, fraction: u32, first: u32, last: u32) -> Chunk<'static> {
    ("smpl", words(&[0, 0, 0, key, fraction, 0, 0, 1, 0, 0, 0, first, last, 0, 0]))
}

fn root(sample: &Sample) -> Option<(u8, f32)> {
    sample.root_key.map(|root| (root.key.get(), root.cents.round()))
}

/// Returns the frames as signed bytes.
fn bytes_of(sample: &Sample) -> Vec<Vec<i8>> {
    let bytes = |channel: &Vec<f32>| channel.iter().map(|value| (value * 128.0) as i8).collect();
    sample.channels.iter().map(bytes).collect()
}

#[test]
fn a_wav_gives_its_loop_and_pitch_before_or_after_odd_data() {
    let (data, sampler) = (("data", vec![128; 5]), sampler(60, 3 << 30, 1, 3));
    let after = container("WAVE", &[format(1, 1, 8), data.clone(), sampler.clone()]);
    let unpadded = [&after[..49], &after[50..]].concat();
    for bytes in [container("WAVE", &[sampler, format(1, 1, 8), data]), after, unpadded] {
        let sample = decode(bytes).unwrap();
        assert_eq!(root(&sample), Some((61, -25.0)));
        assert_eq!((sample.channels[0].len(), sample.sustain_loop), (5, Some(1..4)));
    }
}

#[test]
fn a_loop_may_end_one_past_the_last_frame_but_a_stale_one_is_dropped() {
    for (last, expected) in [(4, Some(2..5)), (5, Some(2..5)), (6, None), (1, None)] {
        let chunks = [format(1, 1, 8), ("data", vec![128; 5]), sampler(0, 0, 2, last)];
        let sample = decode(container("WAVE", &chunks)).unwrap();
        assert_eq!((root(&sample), sample.sustain_loop), (None, expected));
    }
}

#[test]
fn twenty_four_bits_are_found_at_either_end_of_four_bytes() {
    for stored in [[0x0040_0001, 0x00c0_0000], [0x0040_0001, 0xffc0_0000], [0x4000_0100, 3 << 30]] {
        let bytes = container("WAVE", &[format(1, 4, 24), ("data", words(&stored))]);
        assert_eq!(decode(bytes).unwrap().channels, [[0.5 + 2_f32.powi(-23), -0.5]]);
    }
}

#[test]
fn an_adpcm_step_that_keeps_growing_clips() {
    let block = [&[0, 0xff, 0x7f, 0, 0, 0, 0][..], &[0x88; 25]].concat();
    let sample = decode(container("WAVE", &[format(2, 32, 4), ("data", block)])).unwrap();
    assert_eq!(sample.channels[0], [&[0.0; 2][..], &[-1.0; 50]].concat());
}

#[test]
fn an_aiff_gives_its_sustain_loop_and_the_opposite_of_its_detune() {
    let common = vec![0, 1, 0, 0, 0, 4, 0, 8, 0x40, 0x0b, 0xfa, 0x02, 0, 0, 0, 0, 0, 0];
    let markers = [&[0, 2, 0, 9, 0, 0, 0, 3, 2][..], b"ab\0", &[0, 7, 0, 0, 0, 1, 0, 0]].concat();
    let instrument = vec![57, 10, 0, 127, 1, 127, 0, 0, 0, 1, 0, 7, 0, 9, 0, 0, 0, 0, 0, 0];
    let sound = vec![0, 0, 0, 1, 0, 0, 0, 0, 99, 1, 2, 3, 0xfc];
    let chunks = [("SSND", sound), ("INST", instrument), ("MARK", markers), ("COMM", common)];
    let sample = decode(container("AIFF", &chunks)).unwrap();
    assert_eq!((sample.rate, root(&sample)), (8000.25, Some((57, -10.0))));
    assert_eq!((bytes_of(&sample), sample.sustain_loop), (vec![vec![1, 2, 3, -4]], Some(1..3)));
}

/// Builds and decodes an 8SVX file. Its volume is 255, which would be silence if it were read as
/// the format specifies.
fn svx(parts: [u8; 2], octaves: u8, compression: u8, mask: u8, body: &[u8]) -> Sample {
    let lengths = [0, 0, 0, parts[0], 0, 0, 0, parts[1], 0, 0, 0, 0];
    let header = [&lengths[..], &[0x20, 0xab, octaves, compression, 0, 0, 0, 255]].concat();
    let chunks = [("VHDR", header), ("CHAN", vec![0, 0, 0, mask]), ("BODY", body.into())];
    decode(container("8SVX", &chunks)).unwrap()
}

#[test]
fn an_8svx_with_an_odd_body_plays_at_full_volume_and_repeats() {
    let sample = svx([1, 2], 1, 0, 2, &[64, 0x80, 3]);
    assert_eq!((sample.rate, bytes_of(&sample)), (8363.0, vec![vec![64, -128, 3]]));
    assert_eq!(sample.sustain_loop, Some(1..3));
}

#[test]
fn an_8svx_gives_the_first_octave_of_each_channel() {
    let sample = svx([2, 0], 2, 0, 6, &[1, 2, 9, 9, 9, 9, 3, 4, 9, 9, 9, 9]);
    assert_eq!((bytes_of(&sample), sample.sustain_loop), (vec![vec![1, 2], vec![3, 4]], None));
}

#[test]
fn fibonacci_steps_start_from_each_channels_own_value() {
    let sample = svx([4, 0], 1, 1, 6, &[0, 10, 0xf0, 0x89, 0, 0xfb, 0xcc, 0x18]);
    assert_eq!(bytes_of(&sample), [[31, -3, -3, -2], [0, 5, -16, -16]]);
}

pub fn wad(lumps: &[(&[u8; 8], &[u8])]) -> Vec<u8> {
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    for (name, bytes) in lumps {
        directory
            .extend([&words(&[12 + body.len() as u32, bytes.len() as u32])[..], *name].concat());
        body.extend(*bytes);
    }
    [&b"PWAD"[..], &words(&[lumps.len() as u32, 12 + body.len() as u32]), &body, &directory]
        .concat()
}

#[test]
fn a_wad_gives_the_last_lump_of_a_name_or_says_why_not() {
    let dmx = [3, 0, 0x11, 0x2b, 2, 0, 0, 0, 192, 0];
    let lumps: [(_, &[u8]); 3] =
        [(b"DSSAW\0\0\0", &[0; 4]), (b"DSSAW\0\0\0", &dmx), (b"DPSAW\0\0\0", &[0, 0, 1, 0, 30])];
    let open = |lump| SampleReader::from_bytes(wad(&lumps), lump);
    let sample = open(Some("dssaw")).unwrap().load().unwrap();
    assert_eq!((sample.rate, &sample.channels), (11_025.0, &vec![vec![0.5, -1.0]]));
    assert_eq!(decode(dmx.into()), Ok(sample));
    assert_says(open(None).unwrap_err(), "name one of its lumps, such as DSSAW");
    assert_says(open(Some("SAW")).unwrap_err(), "the nearest sounds are \"DSSAW\"");
    assert_says(open(Some("DPSAW")).unwrap_err(), "lump DPSAW: not a sample");
}

#[test]
fn headers_that_claim_gigabytes_are_refused_on_opening() {
    let mut flac = include_bytes!("fixtures/sine.flac").to_vec();
    flac[22] = 0xff;
    let common = vec![0, 1, 0xff, 0, 0, 0, 0, 8, 0x40, 0x0b, 0xfa, 0, 0, 0, 0, 0, 0, 0];
    let aiff = container("AIFF", &[("COMM", common), ("SSND", vec![0; 10])]);
    let header = [vec![0; 12], vec![0x20, 0xab, 1, 0]].concat();
    let svx = [container("8SVX", &[("VHDR", header)]), b"BODY\xff\0\0\0".into()].concat();
    let dmx = vec![3, 0, 0x11, 0x2b, 0, 0, 0, 0xff];
    let wad = [b"IWAD".into(), words(&[u32::MAX, 12])].concat();
    for bytes in [flac, aiff, svx, dmx, wad] {
        assert_says(SampleReader::from_bytes(bytes, None).unwrap_err(), "the limit of");
    }
}

/// Returns the FLAC file of a sine, with one more block of metadata.
fn flac_with_block(kind: u8, body: &[u8]) -> Vec<u8> {
    let flac = include_bytes!("fixtures/sine.flac");
    let stream_info = [&[0], &flac[5..42]].concat();
    let audio = flac.windows(2).position(|bytes| bytes == [0xff, 0xf8]).unwrap();
    let block = [0x80 | kind, 0, 0, body.len() as u8];
    [b"fLaC", &stream_info[..], &block, body, &flac[audio..]].concat()
}

pub fn flac_with_comments(texts: &[&str]) -> Vec<u8> {
    let each = texts.iter().flat_map(|text| [words(&[text.len() as u32]), (*text).into()]);
    let body = words(&[0, texts.len() as u32]).into_iter().chain(each.flatten());
    flac_with_block(4, &Vec::from_iter(body))
}

#[test]
fn a_flac_gives_the_loop_in_its_comments_or_its_kept_wav_chunk() {
    let comments = |texts: &[&str]| decode(flac_with_comments(texts)).unwrap().sustain_loop;
    assert_eq!(comments(&["LOOPSTART=100", "looplength=200"]), Some(100..300));
    assert_eq!(comments(&["LOOPSTART=100"]), Some(100..4410));
    let kept = [b"riffsmpl<\0\0\0".into(), sampler(69, 0, 0, 99).1].concat();
    let sample = decode(flac_with_block(2, &kept)).unwrap();
    assert_eq!((root(&sample), sample.sustain_loop), (Some((69, 0.0)), Some(0..100)));
}
