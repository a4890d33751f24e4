use loop_core::Random;
use note_library::Preset;

use super::{
    ramp,
    writer::{Font, Gen::*, range, zone},
};
use crate::{Folder, assert_says};

/// Returns a small font that uses most kinds of generator and modulator.
fn busy() -> Font {
    let global = zone(&[(InitialFilterFc, 9000), (ModEnvToPitch, 50), (ModLfoToVolume, 30)])
        .modulator(0x0502, InitialFilterQ, 100, 0x0081)
        .modulator(0x0203, Pan, 300, 0)
        .modulator(0x0c82, ModEnvToFilterFc, 1200, 0x0002)
        .modulator(0x0102, StartAddrsOffset, 30, 0);
    let side = |pan, sample| {
        let offsets = [(StartAddrsOffset, 30), (EndloopAddrsOffset, -3), (SampleModes, 1)];
        let settings = [(CoarseTune, 3), (ScaleTuning, 50), (ExclusiveClass, 2), (Pan, pan)];
        zone(
            &[&[(KeyRange, range(9, 90))][..], &offsets, &settings, &[(SampleId, sample)]].concat(),
        )
    };
    let mut samples = vec![ramp(0), ramp(100)];
    samples.iter_mut().for_each(|sample| sample.frames.truncate(90));
    Font::of(vec![global, side(-500, 0), side(500, 1)], samples)
}

#[test]
fn a_changed_font_is_refused_or_becomes_a_preset_that_loads() {
    let (folder, original, mut random) = (Folder::new(), busy().bytes(), Random::new(1));
    let mut below = |limit: usize| (random.next_u64() % limit as u64) as usize;
    let mut imported = 0;
    for _ in 0..1000 {
        let mut bytes = original.clone();
        for _ in 0..=below(8) {
            let value = [0, 0x7f, 0x80, 0xff, below(64), below(256)][below(6)];
            bytes[below(original.len())] = value as u8;
        }
        let Ok(draft) = folder.draft_of_font(&bytes) else { continue };
        let loaded = Preset::load(folder.path("font.ron")).and_then(|preset| {
            preset.zones().iter().try_for_each(|zone| zone.samples[0].load().map(drop))
        });
        loaded.unwrap_or_else(|problem| panic!("{problem}\n{}", draft.text));
        imported += 1;
    }
    assert!((200..900).contains(&imported), "{imported} were imported");
}

#[test]
fn a_font_that_is_cut_short_anywhere_is_refused() {
    let (folder, bytes) = (Folder::new(), busy().bytes());
    for length in 0..bytes.len() {
        let problem = folder.draft_of_font(&bytes[..length]).unwrap_err();
        assert_says(&problem, "font.sf2: ");
        assert_says(problem, if length < 12 { "not an SF2" } else { "cut short" });
    }
}

#[test]
fn a_sample_that_cannot_be_played_costs_only_its_own_zones() {
    let zones = [0, 7, 7].map(|sample| zone(&[(SampleId, sample)]));
    let draft =
        Folder::new().draft_of_font(&Font::of(zones.into(), vec![ramp(0)]).bytes()).unwrap();
    assert_eq!((draft.text.matches("sample:").count(), draft.left_out.len()), (1, 1));
    assert_says(&draft.left_out[0], "sample 7: the font has 1 samples");
}

#[test]
fn the_product_of_a_programs_zones_and_its_instruments_zones_is_limited() {
    for (keys, limit) in [(range(0, 0), "10000 zones"), (range(1, 1), "1000000 pairs")] {
        let inner = zone(&[(KeyRange, range(0, 0)), (SampleId, 0)]);
        let mut font = Font::of(vec![inner; 30_000], vec![ramp(0)]);
        font.programs[0].3 = vec![zone(&[(KeyRange, keys), (Instrument, 0)]); 30_000];
        assert_says(Folder::new().draft_of_font(&font.bytes()).unwrap_err(), limit);
    }
}
