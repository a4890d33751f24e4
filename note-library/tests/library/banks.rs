use std::collections::HashSet;

use note_library::{Bank, Bus, Cue, Looping, Outcome};

use crate::{
    Folder, assert_says,
    containers::{container, wad},
    files, peak,
};

/// Builds a DMX lump that is `frames` long.
pub fn dmx(frames: u8) -> Vec<u8> {
    [vec![3, 0, 0x11, 0x2b, frames, 0, 0, 0], vec![192; frames.into()]].concat()
}

pub fn outcomes(bank: &Bank) -> Vec<(&str, Outcome)> {
    bank.report().iter().map(|fallback| (&*fallback.name, fallback.outcome)).collect()
}

/// Returns the rate, in frames a second, at which one of a cue's layers plays.
fn rate(cue: &Cue, layer: usize) -> f64 {
    let zone = &cue.zones()[layer];
    zone.samples[0].load().unwrap().rate * (f64::from(zone.tune) / 1200.0).exp2()
}

#[test]
fn six_ids_play_five_amiga_samples_at_their_periods() {
    let folder = Folder::new();
    for number in 1..=5 {
        let header = vec![0, 0, 0, number, 0, 0, 0, 0, 0, 0, 0, 0, 0x20, 0xab, 1, 0, 0, 0, 0, 255];
        let chunks = [("VHDR", header), ("BODY", vec![64; number.into()])];
        folder.write(&format!("sample{number}.sound"), container("8SVX", &chunks));
    }
    let table = [(1, 0x28), (1, 0x9b), (2, 0x5d), (3, 0x28), (4, 0x49), (5, 0x49)];
    let cues = table.iter().enumerate().map(|(id, (file, period))| {
        let sound = format!(r#"file: "sample{file}.sound", rate: Period({})"#, period * 4);
        format!(r#"(name: "cue {id}", id: {id}, channel: 0, {sound}),"#)
    });
    let bank = folder.bank(&format!("cues: [{}]", cues.collect::<String>())).unwrap();

    let rates = [22_168.09, 5720.80, 9534.66, 22_168.09, 12_146.90, 12_146.90];
    for ((cue, id), hz) in bank.cues().iter().zip(0..).zip(rates) {
        assert_eq!((cue.id, cue.channel, cue.bus), (Some(id), Some(0), Bus::Effects));
        assert_eq!(files(&cue.zones()[0]), [table[id as usize].0]);
        assert!((rate(cue, 0) - hz).abs() < 0.01, "{}", rate(cue, 0));
    }
    let samples: HashSet<_> = bank.cues().iter().map(|cue| &cue.zones()[0].samples[0]).collect();
    assert_eq!((bank.cues().len(), samples.len()), (6, 5));
    assert_eq!(outcomes(&bank), []);
}

#[test]
fn layers_multiply_gains_and_ratios_and_variations_take_turns() {
    let cues = r#"cues: [(name: "kill", gain: 0.5, rate: Ratio(2), looping: true, layers: [
        (variations: [(file: "1.wav"), (file: "gone.wav"), (file: "2.WAV")]),
        (file: "3.wav", gain: 0.4, rate: Hz(8000)),
    ])]"#;
    let folder = Folder::new();
    let bank = folder.bank(cues).unwrap();
    let kill = bank.cue("Kill").unwrap();
    let [thud, cry] = kill.zones() else { panic!("two layers") };
    assert_eq!((files(thud), thud.gain, cry.gain), (vec![1, 2], 0.5, 0.2));
    assert_eq!([0, 1].map(|layer| rate(kill, layer).round()), [44_100.0, 16_000.0]);
    assert_eq!((cry.root, cry.velocity_tracking, &cry.looping), (None, 0.0, &Looping::Whole));
    assert_eq!((cry.keys.start().get(), cry.keys.end().get()), (0, 127));
    assert_eq!(outcomes(&bank), [("kill", Outcome::Replaced)]);
}

#[test]
fn a_source_that_is_absent_or_undecodable_falls_through_and_is_reported() {
    let folder = Folder::new();
    folder.write("text.wav", "not audio");
    folder.write("a.wad", wad(&[(b"DSBOTH\0\0", &dmx(5)), (b"DSSTUB\0\0", &[0; 4])]));
    folder.write("b.wad", wad(&[(b"DSBOTH\0\0", &dmx(6)), (b"DSSTUB\0\0", &dmx(7))]));
    let cues = r#"wads: ["a.wad", "b.wad"], cues: [
        (name: "file", file: "1.wav", lump: "DSBOTH"),
        (name: "first", lump: "dsboth"),
        (name: "second", lump: "DSSTUB"),
        (name: "later", sources: [File("gone.wav"), File("text.wav"), File("2.wav")]),
        (name: "recipe", file: "gone.wav", lump: "DSNONE", recipe: "kick", rate: Hz(4000)),
        (name: "beep", file: "gone.wav"),
        (name: "heartbeat", file: "gone.wav", beep: false),
    ]"#;
    let bank = folder.bank(cues).unwrap();
    let zones: Vec<_> = bank.cues().iter().flat_map(Cue::zones).collect();
    assert_eq!(zones.iter().take(4).flat_map(|zone| files(zone)).collect::<Vec<_>>(), [1, 5, 7, 2]);
    assert_eq!((zones.len(), zones[4].tune), (6, 0.0));
    assert!(peak(&zones[5].samples[0].load().unwrap().channels[0]) > 0.9);
    use Outcome::{Beep, Replaced, Silent};
    let replaced = ["second", "later", "recipe"].map(|name| (name, Replaced));
    assert_eq!(outcomes(&bank), [&replaced[..], &[("beep", Beep), ("heartbeat", Silent)]].concat());
    assert_says(&bank.report()[0], r#"bank.ron:5:9: cue "second" plays DSSTUB in "b.wad""#);
    assert_says(&bank.report()[1], r#"sample "text.wav": not readable as WAV"#);
}

#[test]
fn mistakes_in_a_bank_are_errors_that_name_their_cause() {
    let folder = Folder::new();
    for (fields, cause) in [
        (r#"cues: [(name: "a b"), (name: "A_b")]"#, r#":2:30: another cue is called "A_b""#),
        (r#"cues: [(name: "a", id: 1), (name: "b", id: 1)]"#, "another cue has the id 1"),
        (r#"schemes: [(name: "a", id: 1), (name: "b", id: 1)]"#, "another scheme has the id 1"),
        (r#"instruments: { "a": "kit", "a": "noise" }"#, "another instrument is called"),
        (r#"instruments: { "a": "gone.ron" }"#, "no such file"),
        (r#"cues: [(file: "1.wav")]"#, "every cue needs a `name`"),
        (r#"cues: [(name: "a", file: "1.wav", recipe: "kcik")]"#, r#"no recipe "kcik""#),
        (r#"cues: [(name: "a", lump: "DSPISTOL")]"#, "needs the bank's `wads`"),
        (r#"cues: [(name: "a", cooldown: NaN)]"#, "cooldown must be"),
        (r#"cues: [(name: "a", pitch: (0.1, 1))]"#, "from 0.25 to 4"),
        (r#"cues: [(name: "a", volume: (1, 0.5))]"#, "lower number"),
        (r#"cues: [(name: "a", limit: 0)]"#, "limit must be"),
        (r#"cues: [(name: "a", priority: 101)]"#, "priority must be"),
        (r#"cues: [(name: "a", rate: Period(0))]"#, "a period must be"),
        (r#"cues: [(name: "a", file: "1.wav", rate: Hz(10))]"#, "tune must be"),
        (r#"cues: [(name: "a", coldown: 1)]"#, "did you mean `cooldown`"),
        (r#"schemes: [(name: "a", lines: [(cue: "b")])]"#, r#"no cue "b""#),
        (r#"schemes: [(name: "a", lines: [(file: "1.wav", hours: 25)])]"#, "from 0 to 24"),
        (r#"schemes: [(name: "a", lines: [(file: "1.wav", volume: (9, 1))])]"#, "lower number"),
    ] {
        assert_says(folder.bank(fields).unwrap_err(), cause);
    }
}

#[test]
fn the_forest_needs_no_file_and_its_loops_have_no_seam() {
    let forest = Bank::builtin("Forest").unwrap();
    assert_eq!((forest.files().count(), outcomes(&forest)), (0, vec![]));
    let lines = forest.schemes().iter().flat_map(|scheme| &scheme.lines);
    let zones =
        forest.cues().iter().flat_map(Cue::zones).chain(lines.flat_map(|line| line.zones()));
    let loops: HashSet<_> = zones.filter(|zone| !zone.one_shot).map(|z| &z.samples[0]).collect();
    assert_eq!(loops.len(), 4);
    for source in loops {
        let frames = &source.load().unwrap().channels[0];
        let steps =
            |frames: &[f32]| frames.windows(2).map(|two| two[1] - two[0]).collect::<Vec<_>>();
        let (start, end) = (&frames[..480], &frames[frames.len() - 480..]);
        let nearby = peak(&steps(start)).max(peak(&steps(end)));
        assert!((start[0] - end[479]).abs() <= nearby);
    }
}

#[test]
fn a_loop_recipe_carries_what_rings_past_its_end_over_its_start() {
    // The tone is held from 0.75 s to 1.25 s, in a loop of one second.
    let fields = r#"cues: [(name: "hum", recipe: "hum", looping: true)], recipes: {
        "hum": Loop(seconds: 1, parts: [(source: Tone(1000), delay: 0.75, hold: 0.5, decay: 0.01)]),
    }"#;
    let sample = Folder::new().bank(fields).unwrap().cues()[0].zones()[0].samples[0].load();
    let tenths = sample.as_ref().unwrap().channels[0].chunks(4800);
    let sounding: Vec<_> = tenths.map(|tenth| (peak(tenth) > 0.9) as u8).collect();
    assert_eq!(sounding, [1, 1, 1, 0, 0, 0, 0, 1, 1, 1]);
}

#[test]
#[ignore = "needs Debian's freedoom"]
fn the_second_freedoom_wad_fills_in_for_the_first() {
    let fields = r#"
        wads: ["/usr/share/games/doom/freedoom1.wad", "/usr/share/games/doom/freedoom2.wad"],
        cues: [
            (name: "pistol", lump: "DSPISTOL"),
            (name: "revenant", lump: "DSSKESIT"),
            (name: "neither", lump: "DSNONE", beep: false),
        ]"#;
    let bank = Folder::new().bank(fields).unwrap();
    assert_eq!(outcomes(&bank), [("revenant", Outcome::Replaced), ("neither", Outcome::Silent)]);
    let pack = bank.pack().unwrap();
    assert!(pack.len() < 200_000, "{} bytes", pack.len());
    let packed = Bank::from_pack(pack).unwrap();
    for (name, wad) in [("pistol", "freedoom1.wad"), ("revenant", "freedoom2.wad")] {
        let [own, copy] =
            [&bank, &packed].map(|bank| &bank.cue(name).unwrap().zones()[0].samples[0]);
        assert!(own.path().unwrap().ends_with(wad));
        assert!(peak(&own.load().unwrap().channels[0]) > 0.1);
        assert_eq!(own.load().unwrap(), copy.load().unwrap());
    }
}
