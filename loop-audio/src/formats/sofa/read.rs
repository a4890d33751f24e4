//! Reads the impulse responses in a SOFA file.

use std::{io::Read, path::Path};

use glam::Vec3;
use sofar::{
    hdf::{self, ParsedHdf},
    reader::OpenOptions,
};

use super::{
    fit::{Measured, Measurement},
    listener::{Listener, from_spherical},
};

const MAX_BYTES: u64 = 1 << 30;
/// Responses are cut to this length, because anything later comes from the room and not from the
/// head.
const LONGEST_SECONDS: f32 = 0.05;

pub(super) fn read(path: &Path) -> Result<Measured, String> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        return Err(format!("it is over the limit of {} MB", MAX_BYTES >> 20));
    }
    let mut bytes = Vec::new();
    note_library::open_file(path)
        .and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    let unreadable = "it is not a SOFA file of impulse responses, or it is damaged";
    // In a debug build, the parser reports some damage by panicking.
    std::panic::catch_unwind(|| parse(&bytes)).ok().flatten().ok_or_else(|| unreadable.into())
}

fn parse(bytes: &[u8]) -> Option<Measured> {
    let file = hdf::parse_with_children(bytes).ok()?;
    let rate = own_rate(&file).filter(|rate| (8000.0..=768_000.0).contains(rate))?;
    let sofa = OpenOptions::new().sample_rate(rate).normalized(false).open_data(bytes).ok()?;
    let hrtf = sofa.hrtf();
    let (positions, _) = hrtf.source_position.values.as_chunks::<3>();
    let (responses, length) = (&hrtf.data_ir.values, hrtf.filter_len());
    if hrtf.r() != 2 || length == 0 || responses.len() != positions.len() * 2 * length {
        return None;
    }
    // There is one pair of delays, or a pair for each measurement.
    let delays = hrtf.data_delay.values.as_chunks::<2>().0.iter().cycle();
    let delays = delays.copied().chain(std::iter::repeat([0.0; 2]));
    let kept = length.min((LONGEST_SECONDS * rate) as usize);

    // SOFA gives `ListenerUp` the coordinate type of `ListenerView`. sofar converts only the
    // variables that state a type of their own.
    let up_is_spherical = coordinate_type(&file, "ListenerUp").is_none()
        && coordinate_type(&file, "ListenerView").as_deref() == Some("spherical");
    let listener = |index| {
        let up = vector(&hrtf.listener_up.values, index);
        Listener {
            position: vector(&hrtf.listener_position.values, index),
            view: vector(&hrtf.listener_view.values, index),
            up: if up_is_spherical { from_spherical(up) } else { up },
        }
    };

    let all = positions.iter().zip(responses.chunks(2 * length)).zip(delays).enumerate();
    let measurements = all.map(|(index, ((&source, pair), delays))| Measurement {
        position: listener(index).locate(source.into()),
        ears: [0, 1].map(|ear| pair[ear * length..][..kept].to_vec()),
        delays,
    });
    Some(Measured { rate, measurements: measurements.collect() })
}

/// Returns a variable's vector for one measurement. A variable may hold a vector for each
/// measurement, one vector for all of them, or none.
fn vector(values: &[f32], measurement: usize) -> Vec3 {
    let (vectors, _) = values.as_chunks::<3>();
    vectors.get(measurement).or(vectors.first()).map_or(Vec3::ZERO, |&vector| vector.into())
}

fn coordinate_type(file: &ParsedHdf, variable: &str) -> Option<String> {
    let attributes = file.get_child(variable)?.ok()?.parsed_attributes;
    attributes.into_iter().find(|attribute| attribute.name == "Type")?.value
}

/// Returns the file's own sample rate. sofar resamples to a rate that it must be given, and the fit
/// needs no resampling.
fn own_rate(file: &ParsedHdf) -> Option<f32> {
    let rate = file.get_child("Data.SamplingRate")?.ok()?;
    match rate.dt.size {
        4 => Some(f32::from_le_bytes(*rate.data.first_chunk()?)),
        _ => Some(f64::from_le_bytes(*rate.data.first_chunk()?) as f32),
    }
}
