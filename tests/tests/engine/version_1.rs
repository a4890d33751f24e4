//! Files of format version 1 must keep their meaning. If a test here fails, fix the reader, never
//! the fixtures.

use loop_audio::{
    Arrangement, Bank, Bus, Looping, Mix, NoteKind, Pan, Preset, PresetKind, Quantize, RecordingId,
    Semitones, SongFile, Strength, Swing, Volume, Zone,
    note_library::{Hours, Line, Role},
};

fn fixture(name: &str) -> String {
    format!("{}/fixtures/version-1/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Returns the length of each sample. `soft.wav` has 400 frames, and the other files have 300.
fn frames(zone: &Zone) -> Vec<usize> {
    zone.samples.iter().map(|source| source.load().unwrap().channels[0].len()).collect()
}

#[test]
fn the_song_opens_whole() {
    let file = SongFile::load(fixture("song.ron")).unwrap();
    let song = file.song();
    assert_eq!((song.tempo.get(), song.meter().to_string()), (93.5, "7/8".into()));
    let presets: Vec<_> =
        file.instruments().map(|(name, it)| (&**name, it.unwrap().name())).collect();
    assert_eq!(presets, [("drums", Preset::builtin("kit").unwrap().name()), ("reeds", "Reeds")]);
    let steps = Arrangement::new([("verse", 2), ("Café \"B\"", 1)]);
    assert_eq!(*song.arrangement(), Arrangement { repeat: true, ..steps });

    let sections = song.sections().iter();
    let sections = sections.map(|it| (&**it.name(), it.cycle().bars.get(), it.recordings().len()));
    assert_eq!(sections.collect::<Vec<_>>(), [("verse", 1, 2), ("Café \"B\"", 2, 1)]);

    let [beat, tune, ending] = [3, 5, 8].map(|id| song.recording(RecordingId(id)).unwrap());
    let mut solo = Mix::default();
    solo.solo = true;
    assert_eq!((&*beat.name, beat.mix), ("beat", solo));
    let (strength, swing) = (Strength::new(0.5).unwrap(), Swing::new(0.25).unwrap());
    assert_eq!(beat.quantize(), Some(Quantize { grid: "1/8T".parse().unwrap(), strength, swing }));
    let (volume, pan) = (Volume::new(0.75).unwrap(), Pan::new(-0.25).unwrap());
    let transpose = Semitones::new(-12).unwrap();
    let mix = tune.mix;
    assert_eq!((mix.muted, mix.solo), (true, false));
    assert_eq!((mix.volume, mix.pan, mix.transpose), (volume, pan, transpose));

    let notes = [beat, tune, ending].into_iter().flat_map(|it| it.notes()).map(|note| {
        let length =
            if let NoteKind::Sustained(it) = note.kind { Some(it.quarters()) } else { None };
        (note.at.quarters(), note.instrument.0, note.key.get(), note.velocity.get(), length)
    });
    let expected = [
        (0.0, 0, 36, 1.0, None),
        (1.125, 0, 38, 0.5, None),
        (0.5, 1, 61, 0.75, Some(1.5)),
        (3.5, 0, 49, 0.25, None),
        (6.5, 1, 72, 0.5, Some(2.0)),
    ];
    assert_eq!(notes.collect::<Vec<_>>(), expected);
}

#[test]
fn the_preset_opens_whole() {
    check_preset(&Preset::load(fixture("preset.ron")).unwrap());
}

#[test]
fn the_bank_and_its_pack_open_whole() {
    for name in ["bank.ron", "bank.pack"] {
        let bank = Bank::load(fixture(name)).unwrap();
        assert_eq!((bank.name(), bank.report()), ("Marsh", &[][..]));
        let [(drums, kit), (reeds, preset)] = bank.instruments() else { panic!("{bank:?}") };
        assert_eq!((&**drums, kit.kind(), &**reeds), ("drums", PresetKind::Kit, "reeds"));
        check_preset(preset);
        check_cues(&bank);
        check_schemes(&bank);
    }
}

fn check_preset(preset: &Preset) {
    assert_eq!((preset.name(), preset.kind()), ("Reeds", PresetKind::Keyboard));
    let credits = [preset.author(), preset.licence(), preset.description()];
    assert_eq!(credits, ["Loopwood", "MIT OR Apache-2.0", "Every kind of entry"].map(Some));
    let zone = |key: u8, velocity: u8| {
        let keys = |zone: &Zone| zone.keys.start().get()..=zone.keys.end().get();
        preset
            .zones()
            .iter()
            .find(|it| keys(it).contains(&key) && it.velocities.contains(&velocity))
    };
    assert!(zone(47, 64).is_none() && zone(85, 64).is_none());
    let [organ, soft, hard, reed, thump] =
        [(48, 64), (60, 80), (60, 81), (84, 64), (24, 64)].map(|(key, it)| zone(key, it).unwrap());

    assert_eq!(
        (organ.gain, organ.attack, organ.release, organ.pan.get()),
        (0.5, 0.125, 0.25, -0.5)
    );
    assert!(frames(organ)[0] > 0);
    assert_eq!((soft.gain, soft.tune, soft.velocity_tracking), (0.25, -20.0, 0.5));
    assert_eq!((frames(soft), &soft.looping), (vec![400], &Looping::Frames(20..200)));
    assert_eq!((frames(hard), &hard.looping), (vec![200, 200], &Looping::Whole));
    assert_eq!((frames(reed), &reed.looping), (vec![300], &Looping::Off));
    assert_eq!([soft, reed].map(|it| it.root.unwrap().get()), [60, 72]);
    assert_eq!((&thump.velocities, thump.one_shot, frames(thump).len()), (&(10..=100), true, 2));
    assert!(thump.chokes.is_some() && thump.chokes == thump.choked_by);
}

fn check_cues(bank: &Bank) {
    let [click, step, splash, hum] = bank.cues() else { panic!("{bank:?}") };
    assert_eq!([click, step, splash, hum].map(|it| &*it.name), ["click", "step", "splash", "hum"]);
    assert_eq!((click.id, click.cooldown, click.channel), (Some(7), 0.25, Some(3)));
    let sounds = |zones: &[Zone]| zones.iter().map(|it| (it.gain, it.tune)).collect::<Vec<_>>();
    assert_eq!(sounds(click.zones()), [(0.5, 1200.0)]);
    assert_eq!(sounds(splash.zones()), [(1.0, -1200.0), (0.25, 0.0)]);
    assert_eq!(frames(&step.zones()[0]), [400, 300]);
    assert_eq!((hum.looping, hum.bus, frames(&hum.zones()[0])), (true, Bus::Ambience, vec![300]));
}

fn check_schemes(bank: &Bank) {
    let [dusk, victory] = bank.schemes() else { panic!("{bank:?}") };
    assert_eq!((&*dusk.name, dusk.id, &*victory.name), ("dusk", Some(2), "victory"));
    let roles = |lines: &[Line]| lines.iter().map(|line| line.role).collect::<Vec<_>>();
    let [rare, usual] = [5, 50].map(|frequency| Role::Ambient { frequency });
    let expected = [Role::Loop, rare, usual, Role::Anchor, Role::CombatIntro, Role::CombatMusic];
    assert_eq!(roles(&dusk.lines), expected);
    assert_eq!(roles(&victory.lines), [Role::Over]);

    let [drone, owl, steps] = [0, 1, 2].map(|index| &dusk.lines[index]);
    assert_eq!((&drone.volume, drone.bus), (&(40..=40), Bus::Music));
    let sample = drone.zones()[0].samples[0].load().unwrap();
    assert_eq!(sample.channels[0].len() as f64 / sample.rate, 0.25);
    assert_eq!(
        (owl.hours, &owl.volume, &owl.balance),
        (Hours::between(19, 4), &(80..=100), &(40..=60))
    );
    assert_eq!((&steps.distance, &steps.balance), (&Some(5.0..=20.0), &(10..=30)));
    assert_eq!(frames(&steps.zones()[0]), [400, 300]);
}
