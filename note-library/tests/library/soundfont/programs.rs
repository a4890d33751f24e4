use note_library::{Looping, ModSource, ModTarget, PresetKind, SoundFont, Zone};

use super::{
    ramp,
    writer::{Font, FontZone, Gen::*, range, zone},
};
use crate::{Folder, assert_says, key};

/// The codes of two sources: velocity in a straight line, and as the default modulator has it.
const VELOCITY: u16 = 0x0002;
const SOFTNESS: u16 = 0x0502;

fn zones(program: Vec<FontZone>, instrument: Vec<FontZone>) -> Vec<Zone> {
    let mut font = Font::of(instrument, vec![ramp(0), ramp(1000)]);
    font.programs[0].3 = program;
    Folder::new().preset_of_font(&font).zones().to_vec()
}

fn zones_of_instrument(instrument: Vec<FontZone>) -> Vec<Zone> {
    zones(vec![zone(&[(Instrument, 0)])], instrument)
}

fn depths(zone: &Zone, from: ModSource, to: ModTarget) -> Vec<f32> {
    zone.modulations.iter().filter(|it| (it.from, it.to) == (from, to)).map(|it| it.depth).collect()
}

#[test]
fn programs_are_listed_in_order_with_their_names_as_text() {
    let mut font = Font::of(vec![zone(&[(SampleId, 0)])], vec![ramp(0)]);
    let zones = font.programs[0].3.clone();
    let names: [(_, _, &[u8]); 4] =
        [(128, 0, b"Kit  "), (0, 7, b"Fl\xfbte \xe0 bec"), (0, 7, b"Twin"), (0, 2, b"\"\x1b[2J")];
    font.programs = names.map(|(bank, number, name)| (bank, number, name, zones.clone())).into();
    let folder = Folder::new();
    let preset = folder.preset_of_font(&font);
    assert_eq!((preset.name(), preset.author()), ("\"\x1b[2J", Some("A. Maker")));

    let font = SoundFont::open(folder.path("font.sf2")).unwrap();
    let lines: Vec<_> = font.programs().iter().map(ToString::to_string).collect();
    assert_eq!(
        lines,
        ["   0       2  \"\\u{1b}[2J", "   0       7  Flûte à bec", " 128       0  Kit"]
    );
    assert_says(font.import(0, 0, "a.ron").unwrap_err(), "banks that have that program: 128");
}

#[test]
fn a_zone_replaces_its_global_zone_and_a_program_adds_to_its_instrument() {
    let program = vec![
        zone(&[(FineTune, 1), (CoarseTune, 1), (OverridingRootKey, 9), (SampleModes, 1)]),
        zone(&[(KeyRange, range(50, 70)), (FineTune, 2), (Instrument, 0)]),
    ];
    let instrument = vec![
        zone(&[(VelRange, range(0, 99)), (FineTune, 10), (AttackVolEnv, 1200)]),
        zone(&[(KeyRange, range(0, 59)), (SampleId, 0), (FineTune, 99)]),
        zone(&[(KeyRange, range(60, 80)), (FineTune, 20), (SampleId, 1)]),
        zone(&[(KeyRange, range(81, 127)), (SampleId, 1)]),
        zone(&[(FineTune, 30)]),
    ];
    let zones = zones(program, instrument);
    let found: Vec<_> = zones.iter().map(|it| (it.keys.clone(), it.tune)).collect();
    assert_eq!(found, [(key(50)..=key(59), 112.0), (key(60)..=key(70), 122.0)]);
    for zone in zones {
        assert_eq!((zone.root, zone.attack, zone.velocities), (Some(key(60)), 2.0, 1..=99));
        assert_eq!((zone.looping, zone.filters.len()), (Looping::Off, 0));
    }
}

#[test]
fn an_instruments_modulator_replaces_its_like_and_a_programs_adds_to_it() {
    let program = vec![zone(&[(Instrument, 0)]).modulator(VELOCITY, InitialFilterFc, 5, 0)];
    let instrument = vec![
        zone(&[]).modulator(VELOCITY, InitialFilterFc, 100, 0),
        zone(&[(SampleId, 0)]),
        zone(&[(SampleId, 0)])
            .modulator(VELOCITY, InitialFilterFc, 200, 0)
            .modulator(VELOCITY, InitialFilterFc, 300, 0x0081)
            .modulator(SOFTNESS, InitialAttenuation, 0, 0),
    ];
    let zones = zones(program, instrument);
    let found = zones.iter().map(|it| depths(it, ModSource::Velocity, ModTarget::Cutoff(1)));
    assert_eq!(Vec::from_iter(found), [vec![105.0], vec![205.0, 300.0]]);
    assert_eq!([zones[0].velocity_tracking, zones[1].velocity_tracking], [1.0, 0.0]);
    let scaled = zones[1].modulations.iter().find(|it| it.depth == 300.0).unwrap();
    assert_eq!(scaled.via, Some(ModSource::Controller(1)));
}

#[test]
fn a_modulator_with_no_source_is_constant_and_an_absolute_one_has_no_sign() {
    let modulated = zone(&[(SampleId, 0)]).modulator(0, FineTune, 25, 0);
    let modulated = modulated.modulator(0x0203, CoarseTune, -2, 0).absolute();
    let zone = &zones_of_instrument(vec![modulated])[0];
    let by_key = zone.modulations.iter().find(|it| it.from == ModSource::Key).unwrap();
    let cents = [0.0, 0.25, 1.0].map(|key| (by_key.depth * by_key.curve.at(key)).round());
    assert_eq!((zone.tune, cents), (25.0, [200.0, 100.0, 200.0]));
}

#[test]
fn a_transposition_of_five_octaves_keeps_its_pitch() {
    let zone =
        &zones_of_instrument(vec![zone(&[(CoarseTune, -60), (FineTune, -7), (SampleId, 0)])])[0];
    assert_eq!(100.0 * (60.0 - f32::from(zone.root.unwrap().get())) + zone.tune, -6007.0);
}

#[test]
fn only_mirrored_sides_that_play_alike_become_one_stereo_zone() {
    let pair = |right_pan, right_tune| {
        let right = zone(&[(Pan, right_pan), (FineTune, right_tune), (SampleId, 1)]);
        zones_of_instrument(vec![right, zone(&[(Pan, -500), (SampleId, 0)])])
    };
    let joined = pair(500, 0);
    assert_eq!((joined.len(), joined[0].width, joined[0].pan.get()), (1, 1.0, 0.0));
    assert_eq!([pair(400, 0).len(), pair(500, 3).len()], [2, 2]);
}

#[test]
fn bank_128_is_a_kit_whose_exclusive_classes_choke() {
    let hat = |key| zone(&[(KeyRange, range(key, key)), (ExclusiveClass, 1), (SampleId, 0)]);
    let toms = zone(&[(KeyRange, range(100, 103)), (ReverbEffectsSend, 200), (SampleId, 0)]);
    let mut font = Font::of(vec![hat(42), hat(46), toms], vec![ramp(0)]);
    let folder = Folder::new();
    assert_eq!(folder.preset_of_font(&font).kind(), PresetKind::Keyboard);
    font.programs[0].0 = 128;
    let kit = folder.preset_of_font(&font);
    assert_eq!((kit.kind(), kit.key("hat-open")), (PresetKind::Kit, Ok(key(46))));
    let [closed, open, tom] = [42, 46, 101].map(|key| crate::zone(&kit, key, 100));
    assert!(closed.chokes.is_some() && closed.chokes == open.choked_by && tom.chokes.is_none());
    assert_eq!((closed.root, closed.tune, tom.root), (None, -1800.0, Some(key(60))));
    let decisions = folder.draft_of_font(&font.bytes()).unwrap().decisions;
    assert_says(&decisions[1], "not carried over: reverb");
}

#[test]
fn two_modulators_with_the_same_effect_both_apply() {
    let modulated = zone(&[(SampleId, 0)]).modulator(0x0094, FineTune, 100, 0);
    let zone = &zones_of_instrument(vec![modulated.modulator(0x0094, CoarseTune, 1, 0)])[0];
    let by_controller = zone.modulations.iter().filter(|it| it.from == ModSource::Controller(20));
    assert_eq!(by_controller.map(|it| it.depth).sum::<f32>(), 200.0);
}
