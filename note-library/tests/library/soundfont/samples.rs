use std::{fs, sync::Arc};

use note_library::{Bank, MemoryAssets, Preset, Sample, SampleReader};

use super::{
    OGG, ramp,
    writer::{Font, FontSample, Gen::*, zone},
};
use crate::{Folder, assert_says};

fn samples(preset: &Preset) -> Vec<Sample> {
    preset.zones().iter().map(|zone| zone.samples[0].load().unwrap()).collect()
}

fn ogg() -> FontSample {
    FontSample { ogg: Some(OGG), looped: 100..4000, root: 69, ..FontSample::default() }
}

/// Returns a sample whose values need all of 24 bits.
fn fine() -> FontSample {
    let frames = (-2500..2501).map(|step| (step * 3) as f32 / 8_388_608.0).collect();
    FontSample { frames, ..ramp(0) }
}

/// Returns a font that plays a 24-bit sample, a stereo pair and a short sample, and that has a
/// long sample which nothing plays.
fn mixed() -> Font {
    let unused = FontSample { frames: vec![0.5; 100_000], ..ramp(0) };
    let zones = vec![
        zone(&[(SampleModes, 1), (SampleId, 1)]),
        zone(&[(Pan, 500), (SampleId, 2)]),
        zone(&[(Pan, -500), (SampleId, 3)]),
        zone(&[(SampleModes, 1), (SampleId, 4)]),
    ];
    let short = FontSample { frames: vec![0.25; 50], ..ramp(0) };
    let samples = vec![unused, fine(), ramp(200), ramp(-300), short];
    Font { has_24_bits: true, ..Font::of(zones, samples) }
}

/// Returns a font that plays two compressed samples in stereo.
fn compressed() -> Font {
    let sides = vec![zone(&[(Pan, -500), (SampleId, 1)]), zone(&[(Pan, 500), (SampleId, 2)])];
    Font::of(sides, vec![ogg(); 3])
}

#[test]
fn samples_have_the_values_and_the_loops_that_were_stored() {
    let found = samples(&Folder::new().preset_of_font(&mixed()));
    assert_eq!((&found[0].channels[0], found[0].rate), (&fine().frames, 44_100.0));
    assert_eq!(found[1].channels, [ramp(-300).frames, ramp(200).frames]);
    // The last sample's loop ends after it does.
    assert_eq!([&found[0].sustain_loop, &found[2].sustain_loop], [&Some(20..80), &Some(20..50)]);
}

#[test]
fn a_compressed_sample_decodes_as_its_ogg_file_does_from_any_frame() {
    let folder = Folder::new();
    let mut reader = folder.preset_of_font(&compressed()).zones()[0].samples[0].open().unwrap();
    let expected = SampleReader::from_bytes(OGG, None).unwrap().load().unwrap().channels.remove(0);
    assert_eq!((reader.format(), reader.sustain_loop()), ("SF3", Some(100..4000)));
    for start in [3000, 0] {
        let mut channels = vec![Vec::new(); 2];
        reader.seek(start).unwrap();
        reader.read(usize::MAX, &mut channels).unwrap();
        assert_eq!(channels, [&expected[start..]; 2]);
    }
}

#[test]
fn address_offsets_trim_the_sample_and_move_its_loop() {
    let offsets = [
        (StartAddrsOffset, 10),
        (EndAddrsOffset, -5),
        (StartloopAddrsOffset, 2),
        (EndloopAddrsOffset, i16::MAX),
        (EndloopAddrsCoarseOffset, -1),
        (SampleModes, 3),
        (SampleId, 1),
    ];
    let folder = Folder::new();
    let preset = folder.preset_of_font(&Font::of(vec![zone(&offsets)], vec![fine(), ramp(0)]));
    let (zone, sample) = (&preset.zones()[0], &samples(&preset)[0]);
    assert_eq!(sample.channels[0], ramp(0).frames[10..95]);
    assert_eq!((zone.repeated_frames(sample), zone.loop_until_release), (Some(12..69), true));
}

#[test]
fn a_font_plays_from_assets_and_a_pack_holds_only_the_samples_that_play() {
    for (font, most_bytes) in [(mixed(), 20_000), (compressed(), 2 * OGG.len() + 3000)] {
        let folder = Folder::new();
        let expected = samples(&folder.preset_of_font(&font));
        let mut assets = MemoryAssets::default();
        for name in ["font.ron", "font.sf2"] {
            assets.insert(name, fs::read(folder.path(name)).unwrap());
        }
        let pack = folder.bank(r#"instruments: {"a": "font.ron"}"#).unwrap().pack().unwrap();
        drop(folder);

        assert_eq!(samples(&Preset::load_from(Arc::new(assets), "font.ron").unwrap()), expected);
        assert!(pack.len() < most_bytes, "{} bytes", pack.len());
        assert_eq!(samples(&Bank::from_pack(pack).unwrap().instruments()[0].1), expected);
    }
}

#[test]
fn a_zone_that_names_its_sample_wrongly_is_told_why() {
    let folder = Folder::new();
    folder.write("a.sf2", mixed().bytes());
    for (fields, cause) in [
        (r#"file: "a.sf2""#, "must name its `sample`"),
        (r#"file: "a.sf2", sample: 5"#, "sample 5: the font has 5 samples"),
        (r#"file: "a.sf2", sample: 1, right_sample: 2"#, "1 and 2 differ in rate or in length"),
        (r#"file: "a.sf2", right_sample: 2"#, "needs both `file` and `sample`"),
        (r#"file: "1.wav", sample: 0"#, "not an SF2 or SF3 SoundFont"),
    ] {
        let preset = folder.preset(&format!("zones: [(key: 60, {fields})]"));
        let problem = preset.and_then(|it| it.zones()[0].samples[0].load()).unwrap_err();
        assert_says(&problem, "test.ron:2:");
        assert_says(problem, cause);
    }
}
