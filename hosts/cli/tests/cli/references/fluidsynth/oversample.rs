//! Makes a copy of a SoundFont whose samples have three times the rate.
//!
//! FluidSynth's interpolation dulls a sample's top octave and adds images above it. In the copy,
//! that octave is empty, so a comparison shows how the font is read, and not how it is
//! interpolated.

use loopwood_fft::{Complex, Planner};

/// A greater factor would take some of TimGM6mb's loop offsets out of their 16 bits.
const FACTOR: usize = 3;
/// The level of the copy. It is halved, so that peaks between the original frames are not clipped.
pub const LEVEL_DB: f32 = -6.02;
/// The generators that count frames: the fine and coarse offsets of a sample and of its loop.
const OFFSETS: [u8; 8] = [0, 1, 2, 3, 4, 12, 45, 50];

/// Returns the copy of a 16-bit SF2 file.
pub fn oversampled(font: &[u8]) -> Vec<u8> {
    let lists: Vec<_> = chunks(&font[12..]).map(|(_, list)| list.split_at(4)).collect();
    let tables = || lists.iter().flat_map(|(_, list)| chunks(list));
    let headers = tables().find(|(id, _)| id == b"shdr").unwrap().1;
    let copy_of = |(id, table): (&[u8], &[u8])| {
        let mut copy = table.to_vec();
        match id {
            b"smpl" => copy = oversample_all(table, headers),
            // A header's start, end, loop start, loop end and rate follow its name.
            b"shdr" => {
                for field in copy.chunks_mut(46).flat_map(|it| it[20..40].as_chunks_mut().0) {
                    *field = (FACTOR as u32 * u32::from_le_bytes(*field)).to_le_bytes();
                }
            }
            b"igen" => {
                for [_, _, low, high] in
                    copy.as_chunks_mut().0.iter_mut().filter(|it| OFFSETS.contains(&it[0]))
                {
                    let offset = i16::from_le_bytes([*low, *high]).checked_mul(FACTOR as i16);
                    [*low, *high] = offset.expect("the offset fits").to_le_bytes();
                }
            }
            _ => {}
        }
        chunk(id, copy)
    };
    let lists = lists.iter().flat_map(|(name, list)| {
        chunk(b"LIST", name.iter().copied().chain(chunks(list).flat_map(copy_of)).collect())
    });
    chunk(b"RIFF", b"sfbk".iter().copied().chain(lists).collect())
}

/// Returns the id and the contents of each RIFF chunk.
fn chunks(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let (id, length) = (bytes.split_off(..4)?, bytes.split_off(..4)?);
        Some((id, bytes.split_off(..u32::from_le_bytes(length.try_into().ok()?) as usize)?))
    })
}

fn chunk(id: &[u8], contents: Vec<u8>) -> Vec<u8> {
    [id, &(contents.len() as u32).to_le_bytes(), &contents].concat()
}

/// Oversamples each sample by padding its spectrum with zeros.
fn oversample_all(data: &[u8], headers: &[u8]) -> Vec<u8> {
    let (frames, planner) = (data.as_chunks().0, &mut Planner::default());
    let mut copy = vec![[0; 2]; FACTOR * frames.len()];
    for header in headers.chunks(46) {
        let [start, end] =
            [20, 24].map(|at| u32::from_le_bytes(*header[at..].first_chunk().unwrap()));
        let sample = &frames[start as usize..end as usize];
        let length = (sample.len() + 1024).next_power_of_two();
        let mut values: Vec<_> = sample.iter().map(|it| i16::from_le_bytes(*it).into()).collect();
        values.resize(length, 0.0);
        let mut bins = vec![Complex::ZERO; FACTOR * length / 2 + 1];
        planner.forward(length).process(&mut values, &mut bins[..=length / 2]).unwrap();
        values.resize(FACTOR * length, 0.0);
        planner.inverse(FACTOR * length).process(&mut bins, &mut values).unwrap();
        for (out, value) in
            copy[FACTOR * start as usize..FACTOR * end as usize].iter_mut().zip(values)
        {
            *out = ((0.5 * value / length as f32).round() as i16).to_le_bytes();
        }
    }
    copy.into_flattened()
}
