//! Writes a SoundFont 2 file that has one preset, which plays one instrument.

const INSTRUMENT: i16 = 41;
/// The number of silent sample points that the format requires after each sample.
const GAP: usize = 46;
const NAME: [u8; 20] = *b"Piano\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

/// A mono sample.
pub struct Sample {
    pub points: Vec<i16>,
    pub rate: u32,
    pub root: u8,
    /// Whether the whole sample is marked as its loop. Otherwise the loop is empty.
    pub loops: bool,
}

/// Returns the file. Each zone is a list of generators, and each of those is a number and a value.
pub fn write(samples: impl IntoIterator<Item = Sample>, zones: &[Vec<[i16; 2]>]) -> Vec<u8> {
    let (mut points, mut headers) = (Vec::new(), Vec::new());
    for sample in samples {
        let (start, end) = (points.len() as u32, (points.len() + sample.points.len()) as u32);
        let loop_end = if sample.loops { end } else { start };
        points.extend(sample.points);
        points.extend([0; GAP]);
        headers.extend(NAME);
        let fields = [start, end, start, loop_end, sample.rate];
        headers.extend(fields.map(u32::to_le_bytes).as_flattened());
        // No pitch correction, no linked sample, mono.
        headers.extend(words([sample.root.into(), 0, 1]));
    }
    // Each table ends with a record that is not used.
    headers.extend([0; 46]);

    let zone_ends = zones.iter().scan(0, |end, zone| {
        *end += zone.len();
        Some(*end)
    });
    let bags = [0].into_iter().chain(zone_ends).flat_map(|first| [first as i16, 0]);
    let preset = |first_bag| [&NAME, &words([0, 0, first_bag])[..], &[0; 12]].concat();
    let instrument = |first_bag| [&NAME, &words([first_bag])[..]].concat();
    let tables = [
        chunk(b"phdr", &[preset(0), preset(1)].concat()),
        chunk(b"pbag", &words([0, 0, 1, 0])),
        chunk(b"pmod", &[0; 10]),
        chunk(b"pgen", &words([INSTRUMENT, 0, 0, 0])),
        chunk(b"inst", &[instrument(0), instrument(zones.len() as i16)].concat()),
        chunk(b"ibag", &words(bags)),
        chunk(b"imod", &[0; 10]),
        chunk(b"igen", &words(zones.iter().flatten().flatten().copied().chain([0, 0]))),
        chunk(b"shdr", &headers),
    ];
    let lists = [
        list(b"LIST", b"INFO", &[chunk(b"ifil", &words([2, 1]))]),
        list(b"LIST", b"sdta", &[chunk(b"smpl", &words(points))]),
        list(b"LIST", b"pdta", &tables),
    ];
    list(b"RIFF", b"sfbk", &lists)
}

fn words(words: impl IntoIterator<Item = i16>) -> Vec<u8> {
    words.into_iter().flat_map(i16::to_le_bytes).collect()
}

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body].concat()
}

fn list(id: &[u8; 4], kind: &[u8; 4], chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(id, &[kind, &chunks.concat()[..]].concat())
}
