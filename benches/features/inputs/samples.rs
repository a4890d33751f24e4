//! Audio files, and the presets, kits, banks and schemes that play them.

use std::{f32::consts::TAU, path::Path};

use hound::{SampleFormat, WavSpec, WavWriter};

use super::{SAMPLES, SCHEMES, SECONDS, ZONES, each};
use crate::Result;

pub const RATE: u32 = 44_100;
/// The number of keys that have samples. A larger job has more samples on each.
pub const KEYS: usize = 30;

/// Returns the key of the sample with this index.
pub fn key(index: usize) -> usize {
    30 + 2 * (index % KEYS)
}

fn file(index: usize) -> String {
    format!("piano_{:03}_rr{}.wav", key(index), index / KEYS + 1)
}

/// Returns a decaying tone with a little noise, which is struck again every two seconds.
pub fn tone(key: usize, frames: usize) -> impl Iterator<Item = i16> {
    let hertz = 440.0 * ((key as f32 - 69.0) / 12.0).exp2();
    (0..frames).map(move |frame| {
        let time = (frame as u32 % (2 * RATE)) as f32 / RATE as f32;
        let (sine, cosine) = (TAU * hertz * time).sin_cos();
        let wave = sine * (1.0 + 0.6 * cosine) + 0.02 * (fastrand::f32() - 0.5);
        (12_000.0 * wave * (-2.0 * time).exp()) as i16
    })
}

pub fn write_audio(folder: &Path, scale: usize) -> Result<()> {
    let write = |name: &str, key, seconds: usize| -> Result<()> {
        let sample_format = SampleFormat::Int;
        let spec = WavSpec { channels: 2, sample_rate: RATE, bits_per_sample: 16, sample_format };
        let mut wav = WavWriter::create(folder.join(name), spec)?;
        for point in tone(key, seconds * RATE as usize) {
            wav.write_sample(point)?;
            wav.write_sample(point / 2)?;
        }
        Ok(wav.finalize()?)
    };
    write("take.wav", 57, SECONDS * scale)?;
    (0..SAMPLES * scale).try_for_each(|it| write(&format!("samples/{}", file(it)), key(it), 1))
}

/// Returns the name and the text of each file.
pub fn texts(scale: usize) -> Vec<(&'static str, String)> {
    let (samples, schemes) = (SAMPLES * scale, SCHEMES * scale);
    let notes = each(KEYS, |note| {
        let files = each(samples / KEYS, |it| format!("\"samples/{}\",", file(it * KEYS + note)));
        format!("(note: {}, files: [{files}]),\n", key(note))
    });
    let cues = each(samples, |it| format!("(name: \"c{it}\", file: \"samples/{}\"),\n", file(it)));
    let index = each(schemes, |it| format!("{{{0}}}{{Place {0} #{0}00}}\n", it + 1));
    let lines = each(schemes * 10, |it| {
        let (id, file) = ((it / 10 + 1) * 100 + it % 10, file(it % samples));
        format!("{{{id}}}{{samples/{file} /FREQ:5 /VOL:60}}\n")
    });
    vec![
        ("piano.ron", format!("(version: 1, release: 0.2, notes: [{notes}])")),
        ("bank.ron", format!("(version: 1, cues: [{cues}])")),
        ("zones.sfz", sfz(scale)),
        ("samples/drumkit.xml", hydrogen(samples)),
        ("index.mes", index),
        ("list.mes", lines),
    ]
}

/// Returns an instrument with ten velocity layers, whose regions share the samples.
fn sfz(scale: usize) -> String {
    let turns = ZONES * scale / KEYS / 10;
    let regions = each(ZONES * scale, |index| {
        let (sample, layer) = (index % (SAMPLES * scale), index / KEYS / turns);
        let (key, turn) = (key(index), index / KEYS % turns + 1);
        format!(
            "<region> sample=samples/{} lokey={key} hikey={} pitch_keycenter={key} lovel={} \
             hivel={} seq_position={turn} volume=-{}\n",
            file(sample),
            key + 1,
            layer * 127 / 10 + 1,
            (layer + 1) * 127 / 10,
            fastrand::u8(0..6),
        )
    });
    format!(
        "<global> ampeg_release=0.4 cutoff=3000 fil_veltrack=2400 seq_length={turns}\n{regions}"
    )
}

fn hydrogen(samples: usize) -> String {
    let layers = samples / KEYS;
    let instruments = each(KEYS, |drum| {
        let layers = each(layers, |layer| {
            let [min, max] = [layer, layer + 1].map(|edge| edge as f32 / layers as f32);
            let file = file(layer * KEYS + drum);
            format!("<layer><filename>{file}</filename><min>{min}</min><max>{max}</max></layer>\n")
        });
        format!("<instrument><id>{drum}</id><name>Drum {drum}</name>{layers}</instrument>\n")
    });
    let list = format!("<instrumentList>{instruments}</instrumentList>");
    format!("<drumkit_info><name>Kit</name>{list}</drumkit_info>")
}
