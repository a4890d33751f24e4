use loop_audio::{
    Bank, Bus, Config, Engine, Event, MusicalKey, Script, ScriptRender, SongFile, StemSource, When,
};
use loopwood_tests::{Random, assert_starts_with, peak, render};

fn script(fields: &str) -> ScriptRender {
    let text = format!(r#"(version: 1, rate: 16000, bank: "forest", {fields})"#);
    ScriptRender::new(Script::parse(&text, "test.ron").unwrap()).unwrap()
}

#[test]
fn the_forest_plays_a_day_a_fight_and_a_night() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/forest.ron");
    let render = ScriptRender::new(Script::load(path).unwrap()).unwrap();
    let mut events = render.engine().events();
    let audio = render.into_audio().unwrap();
    let (mut parts, mut cues, mut replayed) = (vec![], vec![], 0);
    for event in events.drain() {
        match event {
            Event::Cue(cue) if cue.line.is_none() => cues.push(cue.name.to_string()),
            Event::Cue(line) if line.line >= Some(4) => parts.push("fight".into()),
            Event::Cue(line) => parts.push(line.name.to_string()),
            Event::Note(note) => replayed += usize::from(note.recording.is_some()),
            _ => {}
        }
    }
    parts.dedup();
    assert_eq!(parts, ["day", "fight", "victory", "day", "night"]);
    assert!(["step", "hit", "pickup", "fire"].iter().all(|it| cues.contains(&it.to_string())));
    assert!(replayed > 50);
    let peaks = audio.chunks(96_000).map(peak);
    assert!(peaks.take(60).all(|peak| (0.01..1.0).contains(&peak)));
}

#[test]
fn a_script_ends_whatever_it_leaves_playing() {
    let steps = ["Schemes([1])", r#"Cue("fire", 1)"#, "Soundtrack(7)", "Reverb(Ambience, 0.5)"];
    let steps = steps.map(|action| format!("(at: 0, do: {action}),")).concat();
    for (last, end, least) in [
        ("Combat(true)", "", 2),
        ("PauseScene(true)", "", 2),
        ("Sound(false)", "end: 3", 3),
        ("Play", "", 5),
    ] {
        let mut render = script(&format!("steps: [{steps} (at: 1, do: {last})], {end}"));
        let mut samples = 0;
        while let Some(piece) = render.next_piece().unwrap() {
            samples += piece.len();
            assert!(samples < 32_000 * (least + 12), "{last}");
        }
        assert!(samples >= 32_000 * least, "{last}: {samples}");
    }
}

#[test]
fn stems_add_up_through_volumes_filters_and_sends() {
    let steps = [
        "BusVolume(Instruments, 0.5)",
        r#"Strike("drums", "crash", 1)"#,
        "LowPass(Instruments, 900)",
        "Schemes([2])",
        "Soundtrack(1)",
        r#"Emitter("e", (1, 0, 0))"#,
        r#"CueAt("hit", 4, "e")"#,
        "Delay(Effects, 0.5)",
        "Reverb(Master, 0.3)",
        "BusVolume(Master, 3)",
        "LowPass(Master, 3000)",
    ];
    let timed = steps.iter().enumerate().map(|(i, it)| format!("(at: 0.{i:02}, do: {it}),"));
    let fields = format!("steps: [{}]", timed.collect::<String>());
    let (mut render, mut mix, mut buses) = (script(&fields), vec![], 0);
    render.keep_stems();
    while let Some(piece) = render.next_piece().unwrap().map(<[f32]>::to_vec) {
        let stems = render.stems();
        for (index, sample) in piece.iter().enumerate() {
            assert!((stems.iter().map(|it| it.audio[index]).sum::<f32>() - sample).abs() < 1e-5);
        }
        buses = stems.iter().filter(|stem| matches!(stem.source, StemSource::Bus(_))).count();
        mix.extend(piece);
    }
    assert_eq!(buses, 5);
    assert!(mix == script(&fields).into_audio().unwrap());
}

/// Plays a scene at random, a callback at a time.
fn perform(log_performance: bool) -> (Engine, Vec<f32>) {
    let config = Config { log_performance, rate: 16_000, seed: 5, ..Config::default() };
    let (engine, mut renderer) = Engine::new(config).unwrap();
    let scene = engine.load_bank(&Bank::builtin("forest").unwrap()).unwrap();
    let (mixer, emitter) = (engine.mixer(), engine.add_emitter([1.0, 0.0, -1.0]).unwrap());
    scene.play_soundtrack(SongFile::soundtrack(1, MusicalKey::default()).unwrap()).unwrap();
    engine.looper().play().unwrap();
    let (mut random, mut audio, mut playing) = (Random(4), vec![], vec![]);
    for _ in 0..500 {
        let mut pick = |count: u32| (random.fraction() * f64::from(count)) as u32;
        let cue = scene.cue(pick(4)).unwrap().volume(0.3);
        let bus = [Bus::Master, Bus::Effects, Bus::Music][pick(3) as usize];
        match pick(16) {
            0 => scene.set_schemes([1 + pick(3), 1 + pick(2)]),
            1 => scene.set_combat(pick(4) == 0),
            2 => scene.set_hour(pick(24) as u8),
            3 => scene.set_paused(pick(5) == 0),
            4 => scene.set_sound(pick(5) != 0),
            5 => mixer.set_volume(bus, pick(10) as f32 / 7.0),
            6 => mixer.set_delay(bus, 0.2).and(mixer.set_reverb(bus, 0.1)),
            7 => mixer.set_low_pass(bus, (pick(2) == 0).then_some(700.0)),
            8 => cue.at(&emitter).when(When::NextBeat).play().map(|it| playing.push(it)),
            9 => cue.distance(9.0).play().map(|it| playing.push(it)),
            10 | 11 => cue.play().map(|it| playing.push(it)),
            _ => playing.pop().map_or(Ok(()), |it| it.stop()),
        }
        .unwrap();
        audio.extend(render(&mut renderer, 100 + pick(500) as usize));
    }
    (engine, audio)
}

#[test]
fn a_logged_scene_replays_bit_for_bit_and_sounds_as_an_unlogged_one() {
    let (engine, live) = perform(true);
    let folder = tempfile::tempdir().unwrap();
    engine.performance().unwrap().save(folder.path().join("run.ron")).unwrap();
    let script = Script::load(folder.path().join("run.ron")).unwrap();
    let replayed = ScriptRender::new(script).unwrap().into_audio().unwrap();
    assert!(peak(&live) > 0.2);
    assert_starts_with(&replayed, &live);
    assert_starts_with(&perform(false).1, &live);
}

#[test]
fn a_bank_replaces_an_earlier_banks_instruments_but_not_the_games() {
    use loop_audio::{Preset, note_library::MemoryAssets};
    let (engine, _renderer) = Engine::new(Config::default()).unwrap();
    engine.add_instrument_as("keys", Preset::builtin("pulse-25").unwrap()).unwrap();
    let preset_of = |name| engine.instrument(name).unwrap().preset().name().to_owned();
    engine.load_bank(&Bank::builtin("forest").unwrap()).unwrap();
    assert_eq!([preset_of("keys"), preset_of("drums")], ["pulse-25", "kit"]);

    let mut files = MemoryAssets::default();
    files.insert("b.ron", br#"(version: 1, instruments: { "drums": "noise" })"#.as_slice());
    engine.load_bank(&Bank::load_from(std::sync::Arc::new(files), "b.ron").unwrap()).unwrap();
    assert_eq!(preset_of("drums"), "noise");
}
