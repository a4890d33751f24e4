//! The RON of the settings in `docs/voice.md`.

use note_library::{
    Curve, EnvelopeCurve, FilterKind, ModSource, Trigger, Zone,
    ron_writer::{Entry, Value},
};

use crate::{Folder, assert_says, key, zone};

/// A value other than the default for every setting that `Entry::of_playback` writes.
const EVERY_SETTING: &str = r#"
    pan: -0.25, width: -0.5, velocity_tracking: -0.3, velocity_curve: Points([(0, 0), (40, 1)]),
    one_shot: true, loop_until_release: true,
    delay: 0.1, attack: 0.2, hold: 0.3, decay: 0.4, sustain: 0.5, release: 0.6, curve: Exponential,
    filters: [(cutoff: 300, resonance: 6), (kind: Peak, cutoff: 1234.567, gain: -3)],
    lfo: (rate: 5.5, shape: Saw, delay: 0.3, fade: 1, phase: 0.25),
    mod_envelopes: [
        (delay: 1, attack: 2, hold: 3, decay: 4, sustain: 0, release: 5, convex_attack: true),
        (curve: Linear, points: [(0.1, 1), (0.2, -1)], sustain_point: 1),
    ],
    modulations: [
        (from: Envelope(2), via: Velocity, via_curve: Reversed(Concave), to: Cutoff(2), depth: 480),
        (from: Controller(1), curve: Bipolar(FadeIn(3, 90)), to: EnvelopeTime(1, Decay)),
        (from: KeysAbove(60), to: Stretch(Release), depth: -0.000001),
    ],
    controllers: {1: 40, 30: 63.5}, when: {4: (64, 127)},
    trigger: Legato, sequence: (2, 3), chance: (0.1, 0.7),
    switches: ("C0", "D0"), default_switch: 13,
    choke_time: 0.25, polyphony: 4, key_polyphony: 2, polyphony_group: 7,
"#;

#[test]
fn the_innermost_value_wins_and_modulations_are_appended() {
    let folder = Folder::new();
    let preset = folder.preset(
        r#"decay: 1, curve: Linear, filters: [(cutoff: 100), (cutoff: 200)], switch: 12,
        controllers: {1: 40}, trigger: First, polyphony: 3,
        modulations: [(from: Velocity, to: Pitch)],
        notes: [
            (note: 60, decay: 2, modulations: [(from: Key, to: Pan)], layers: [
                (file: "1.wav"),
                (file: "2.wav", decay: 3, filter: (kind: Notch, cutoff: 300), switches: (13, 14),
                    controllers: {2: 50}, trigger: Start, modulations: [(from: Chance, to: Gain)]),
            ]),
            (note: 72, file: "3.wav", filters: []),
        ]"#,
    );
    let preset = preset.unwrap();
    let [soft, hard, high] = [(60, 1), (60, 127), (72, 1)].map(|(at, v)| zone(&preset, at, v));
    assert_eq!([soft.decay, hard.decay, high.decay], [2.0, 3.0, 1.0]);
    assert_eq!([soft, hard, high].map(|it| it.filters.len()), [2, 1, 0]);
    assert_eq!((hard.filters[0].kind, hard.curve), (FilterKind::Notch, EnvelopeCurve::Linear));
    assert_eq!((&soft.switches, soft.trigger), (&Some(key(12)..=key(12)), Trigger::First));
    assert_eq!((&hard.switches, hard.trigger), (&Some(key(13)..=key(14)), Trigger::Start));
    assert_eq!([soft, hard].map(|it| it.default_controller(1)), [40.0, 40.0]);
    assert_eq!([soft, hard].map(|it| it.default_controller(2)), [0.0, 50.0]);
    assert_eq!(hard.polyphony, Some(3));
    let sources = |zone: &Zone| Vec::from_iter(zone.modulations.iter().map(|it| it.from));
    assert_eq!(sources(hard), [ModSource::Velocity, ModSource::Key, ModSource::Chance]);
    assert_eq!(sources(high), [ModSource::Velocity]);
}

#[test]
fn written_settings_read_back_the_same_in_a_keyboard_and_in_a_kit() {
    let folder = Folder::new();
    let read = |list: &str, placing: &str, settings: &str| {
        let fields = format!(r#"{list}: [({placing}, file: "1.wav", looping: Off, {settings})]"#);
        folder.preset(&fields).unwrap().zones()[0].clone()
    };
    let forms = [("zones", "key: 60"), ("sounds", "key: 60, name: \"it\"")];
    let few =
        "filter: (cutoff: 9), lfos: [(rate: 1), (rate: 2)], switch: 0, velocity_curve: Linear";
    for settings in [EVERY_SETTING, few, ""] {
        for original in forms.map(|(list, placing)| read(list, placing, settings)) {
            let Value::Plain(text) = Value::row([Entry::of_playback(&original).into()]) else {
                panic!("a row is plain text");
            };
            for (list, placing) in forms {
                assert_eq!(read(list, placing, &text[1..text.len() - 1]), original, "{text}");
            }
        }
    }
    let full = read("zones", "key: 60", EVERY_SETTING);
    assert_eq!((full.sequence, full.mod_envelopes[1].sustain_point), ((2, 3), Some(1)));
    assert_eq!(full.modulations[0].via_curve, Curve::Reversed(Curve::Concave.into()));
}

/// Reads a zone whose line 3 starts with `setting`. Returns the problem, if there is one.
fn problem_of(folder: &Folder, setting: &str) -> Option<String> {
    let sources = if setting.contains("Lfo(1)") { "lfo: (rate: 1)," } else { "" };
    let fields = format!("zones: [(key: 60, file: \"1.wav\", {sources}\n{setting})]");
    folder.preset(&fields).err().map(|problem| problem.to_string())
}

#[test]
fn each_limit_is_allowed_and_a_value_past_it_is_refused_where_it_is_written() {
    let folder = Folder::new();
    let seconds = ["delay", "attack", "hold", "decay", "release", "choke_time"];
    let seconds = seconds.map(|name| format!("{name}: #"));
    let seconds = seconds.iter().map(|setting| (setting.as_str(), [0.0, 120.0]));
    for (setting, limits) in seconds.chain([
        ("sustain: #", [0.0, 1.0]),
        ("width: #", [-1.0, 1.0]),
        ("velocity_tracking: #", [-1.0, 1.0]),
        ("velocity_curve: FadeIn(#, 127)", [0.0, 127.0]),
        ("velocity_curve: FadeOut(60, #)", [60.0, 127.0]),
        ("velocity_curve: Points([(#, 1)])", [0.0, 127.0]),
        ("velocity_curve: Reversed(Points([(0, #)]))", [-16.0, 16.0]),
        ("filter: (cutoff: #)", [1.0, 100_000.0]),
        ("filter: (cutoff: 1, resonance: #)", [-24.0, 96.0]),
        ("filters: [(cutoff: 1, gain: #)]", [-96.0, 48.0]),
        ("lfo: (rate: #)", [0.0, 128.0]),
        ("lfo: (rate: 1, delay: #)", [0.0, 120.0]),
        ("lfo: (rate: 1, fade: #)", [0.0, 120.0]),
        ("lfo: (rate: 1, phase: #)", [0.0, 1.0]),
        ("mod_envelope: (hold: #)", [0.0, 120.0]),
        ("mod_envelope: (points: [(#, 0)])", [0.0, 120.0]),
        ("mod_envelope: (points: [(1, #)])", [-1.0, 1.0]),
        ("controllers: {1: #}", [0.0, 127.0]),
        ("when: {1: (64, #)}", [64.0, 127.0]),
        ("chance: (#, 1)", [0.0, 1.0]),
        ("chance: (0.5, #)", [0.5, 1.0]),
        ("sequence: (#, 3)", [1.0, 3.0]),
    ]) {
        let with = |value: f32| problem_of(&folder, &setting.replace('#', &value.to_string()));
        assert_eq!(limits.map(with), [None, None], "{setting}");
        let place = format!("test.ron:3:{}:", setting.find(':').unwrap() + 3);
        for problem in [limits[0] - 1.0, limits[1] + 1.0].map(with) {
            let problem = problem.unwrap_or_else(|| panic!("{setting} has no limit"));
            assert_says(&problem, &place);
            assert_says(&problem, "must be from");
        }
    }
}

#[test]
fn each_list_has_a_longest_length() {
    let folder = Folder::new();
    for (setting, item, most) in [
        ("filters: [#]", "(cutoff: 9)", 6),
        ("lfos: [#]", "(rate: 1)", 4),
        ("mod_envelopes: [#]", "(decay: 1)", 3),
        ("modulations: [#]", "(from: Key, to: Pan)", 64),
        ("modulations: [#]", "(from: Lfo(1), to: Pan)", 16),
        ("mod_envelope: (points: [#])", "(1, 1)", 8),
        ("velocity_curve: Points([#])", "(0.N, 1)", 128),
    ] {
        let with = |count: usize| {
            let items = (0..count).map(|index| item.replace('N', &format!("{index:03}")) + ",");
            problem_of(&folder, &setting.replace('#', &String::from_iter(items)))
        };
        assert_eq!(with(most), None, "{setting}");
        let problem = with(most + 1).unwrap_or_else(|| panic!("{setting} has no limit"));
        assert_says(&problem, &format!("test.ron:3:{}:", setting.find(':').unwrap() + 3));
        assert_says(&problem, &format!(" {most}"));
    }
}

#[test]
fn a_mistake_is_refused_with_its_line_its_column_and_its_cause() {
    let folder = Folder::new();
    for (setting, place, cause) in [
        ("curve: Smoth", "3:8", "did you mean `Smooth`?"),
        ("filter: (cutof: 9)", "3:10", "did you mean `cutoff`?"),
        ("filter: (cutoff: 9), filters: [(cutoff: 9)]", "3:31", "not both"),
        ("sustain: NaN", "3:10", "sustain must be"),
        ("polyphony: 0", "3:12", "polyphony must be from 1"),
        ("key_polyphony: 0", "3:16", "key_polyphony must be from 1"),
        ("switches: (14, 13)", "3:11", "from its lowest note to its highest"),
        ("controllers: {128: 0}", "3:14", "a controller's number must be from 0 to 127"),
        ("controllers: {1: 5, 1: 9}", "3:14", "controller 1 is given twice"),
        ("when: {4: (0, 9), 4: (20, 29)}", "3:7", "controller 4 is given twice"),
        ("when: {4: (127, 64)}", "3:7", "from low to high, not from 127 to 64"),
        ("when: {4: 64}", "3:11", "`(low, high)`"),
        ("chance: 0.5", "3:9", "`(low, high)`"),
        ("modulations: [(from: Lfo, to: Pan)]", "3:25", "`Lfo` needs a value in brackets"),
        ("velocity_curve: Points([(9, 0), (8, 1)])", "3:17", "from low to high"),
        ("mod_envelope: (sustain_point: 1)", "3:15", "sustain_point must be"),
        ("modulations: [(from: Key, via: Lfo(1), to: Pan)]", "3:14", "not `via`"),
        ("modulations: [(from: Lfo(1), to: Offset)]", "3:14", "cannot follow an LFO"),
        ("modulations: [(from: Lfo(1), curve: Convex, to: Pan)]", "3:14", "cannot have a curve"),
        // A part may come from another level, so a missing part is a fault of the whole zone.
        ("modulations: [(from: Key, to: Cutoff(1))]", "2:9", "names filter 1, but the zone has 0"),
        ("modulations: [(from: Envelope(0), to: Pan)]", "2:9", "counted from 1"),
    ] {
        let problem = problem_of(&folder, setting).unwrap_or_else(|| panic!("{setting} is read"));
        assert_says(&problem, &format!("test.ron:{place}:"));
        assert_says(&problem, cause);
    }
}
