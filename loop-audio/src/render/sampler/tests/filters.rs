use loop_core::Random;
use note_library::{Envelope, Filter, FilterKind};

use super::*;

fn filtered(zone: Zone, filters: &[Filter]) -> Zone {
    zone.with(|it| it.filters = filters.to_vec())
}

/// Returns a filter's gain in decibels, from its analogue prototype at the warped frequency.
fn response(filter: &Filter, hertz: u32) -> f32 {
    let warp = |hertz: f32| (std::f32::consts::PI * hertz / RATE as f32).tan();
    let w = warp(hertz as f32) / warp(filter.cutoff);
    let (k, a) =
        (2_f32.sqrt() / 10_f32.powf(filter.resonance / 20.0), 10_f32.powf(filter.gain / 40.0));
    let size =
        |[squared, linear, constant]: [f32; 3]| (constant - squared * w * w).hypot(linear * w);
    let (above, below) = match filter.kind {
        FilterKind::LowPass => ([0.0, 0.0, 1.0], [1.0, k, 1.0]),
        FilterKind::HighPass => ([1.0, 0.0, 0.0], [1.0, k, 1.0]),
        FilterKind::BandPass => ([0.0, k, 0.0], [1.0, k, 1.0]),
        FilterKind::Notch => ([1.0, 0.0, 1.0], [1.0, k, 1.0]),
        FilterKind::OnePoleLowPass => ([0.0, 0.0, 1.0], [0.0, 1.0, 1.0]),
        FilterKind::OnePoleHighPass => ([0.0, 1.0, 0.0], [0.0, 1.0, 1.0]),
        FilterKind::Peak => ([1.0, k * a, 1.0], [1.0, k / a, 1.0]),
        FilterKind::LowShelf => ([a, a * a.sqrt() * k, a * a], [a, a.sqrt() * k, 1.0]),
        FilterKind::HighShelf => ([a * a, a * a.sqrt() * k, a], [1.0, a.sqrt() * k, a]),
    };
    decibels(size(above) / size(below))
}

#[test]
fn every_kind_of_filter_has_the_response_of_its_prototype() {
    use FilterKind::*;
    let kinds = [
        LowPass,
        HighPass,
        BandPass,
        Notch,
        OnePoleLowPass,
        OnePoleHighPass,
        Peak,
        LowShelf,
        HighShelf,
    ];
    for (hertz, cutoff) in [(200, 800.0), (900, 800.0), (2500, 800.0), (9000, 15_000.0)] {
        let tone = sine(hertz);
        for kind in kinds {
            let mut filter = Filter::new(kind, cutoff);
            (filter.resonance, filter.gain) = (9.0, -12.0);
            let level =
                Rig::new(&[filtered(tone.clone(), &[filter])]).start(3, note(1, 60)).level_at(4800);
            assert_within(level, response(&filter, hertz), 0.03);
        }
    }
}

#[test]
fn voices_that_share_the_bank_sound_as_each_does_alone() {
    // Mono and stereo voices with chains of different lengths, enough to fill the bank twice.
    let zone_for = |number: u8| {
        let noise =
            |seed: u64| (0..3000).map(move |it| Random::hash(seed + it) as i16 as f32 / 1e6);
        let channels = (0..=u64::from(number % 2)).map(|it| noise(5000 * it).collect()).collect();
        let filter = Filter::new(FilterKind::LowPass, 300.0 * f32::from(number + 1));
        let zone =
            on_key(number, zone(vec![])).with(|it| it.samples = vec![sample(RATE, channels)]);
        filtered(zone, &[filter; 3][..usize::from(number % 4)])
    };
    let zones: Vec<_> = (0..40).map(zone_for).collect();
    let play = |numbers: std::ops::Range<u8>| {
        let mut rig =
            Rig::with(chain(RATE, 64, 0), &zones[numbers.start.into()..numbers.end.into()]);
        numbers.clone().for_each(|it| _ = rig.start(11 * usize::from(it), note(it.into(), it)));
        numbers.for_each(|it| _ = rig.release(1000 + 7 * usize::from(it), it.into()));
        rig.run(2000);
        [rig.left, rig.right].concat()
    };
    let mut rest = play(0..40);
    assert!(rest.iter().any(|it| it.abs() > 0.05));
    for number in 0..40 {
        rest.iter_mut().zip(play(number..number + 1)).for_each(|(rest, alone)| *rest -= alone);
    }
    assert!(rest.iter().all(|it| it.abs() < 1e-4));
}

#[test]
fn an_envelope_sweeps_a_cutoff() {
    let mut sweep = Envelope::default();
    (sweep.hold, sweep.decay, sweep.sustain) = (0.25, 0.1, 0.5);
    let low_pass = |cutoff| Filter::new(FilterKind::LowPass, cutoff);
    let route = Modulation::new(ModSource::Envelope(1), ModTarget::Cutoff(1), 4800.0);
    let zone = modulated(filtered(sine(2000), &[low_pass(200.0)]), [route]);
    let mut rig = Rig::new(&[zone.with(|it| it.mod_envelopes = vec![sweep])]);
    assert_within(
        rig.start(0, note(1, 60)).level_at(4800),
        response(&low_pass(3200.0), 2000),
        0.05,
    );
    assert_within(rig.level_at(24_000), response(&low_pass(800.0), 2000), 0.05);
}

#[test]
fn a_filter_stays_finite_however_far_it_is_modulated() {
    for depth in [-1e8, 1e8] {
        let targets = [
            ModTarget::Cutoff(1),
            ModTarget::Resonance(1),
            ModTarget::FilterGain(1),
            ModTarget::Gain,
            ModTarget::Volume,
            ModTarget::Pitch,
        ];
        let routes = targets.map(|to| Modulation::new(ModSource::Lfo(1), to, depth));
        let zone = modulated(filtered(sine(500), &[Filter::new(FilterKind::Peak, 500.0)]), routes);
        let mut rig = Rig::new(&[zone.with(|it| it.lfos = vec![note_library::Lfo::new(100.0)])]);
        assert!(rig.start(0, note(1, 60)).run(48_000).left.iter().all(|it| it.is_finite()));
    }
}

#[test]
fn width_narrows_a_stereo_sample_and_swaps_its_sides() {
    let left_only = steady(1.0)
        .with(|it| it.samples = vec![sample(RATE, vec![vec![1.0; 100], vec![0.0; 100]])]);
    for (width, left, right) in [(0.5, 0.75, 0.25), (0.0, 0.5, 0.5), (-1.0, 0.0, 1.0)] {
        let mut rig = Rig::new(&[left_only.clone().with(|it| it.width = width)]);
        assert_near(rig.start(0, note(1, 60)).left_at(500), left);
        assert_near(rig.right[500], right);
    }
}

#[test]
fn a_paused_voice_keeps_its_place_in_its_sample_and_its_envelope() {
    let rising = filtered(steady(1.0), &[Filter::new(FilterKind::LowPass, 20_000.0)])
        .with(|it| it.attack = 1.0);
    let (mut rig, all) = (Rig::new(&[rising]), Voices::OfNote(NoteId(1)));
    rig.start(0, note(1, 60)).change(12_000, all, VoiceChange::Pause { seconds: 0.0 });
    assert_eq!(rig.left_at(20_000), 0.0);
    rig.change(36_000, all, VoiceChange::Resume { seconds: 0.0 });
    assert_near(rig.left_at(48_000), 0.5);
}

#[test]
fn a_chain_of_the_most_resonant_filters_stays_finite() {
    let mut filter = Filter::new(FilterKind::Peak, 10_000.0);
    (filter.resonance, filter.gain) = (40.0, 48.0);
    let mut shelf = Filter::new(FilterKind::LowShelf, 10_000.0);
    (shelf.resonance, shelf.gain) = (96.0, 48.0);
    for (filter, hertz) in [(filter, 10_000), (shelf, 2895)] {
        let mut rig = Rig::new(&[filtered(sine(hertz), &[filter; 6])]);
        assert!(rig.start(0, note(1, 60)).run(96_000).left.iter().all(|it| it.abs() < 1e15));
    }
}
