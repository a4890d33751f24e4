use note_library::{Preset, Problem, Sample};

use crate::{Folder, assert_says, files, peak, spectrum, zone};

fn playing(recipe: &str) -> Result<Preset, Problem> {
    Folder::new()
        .preset(&format!("notes: [(note: 60, recipe: \"r\")],\nrecipes: {{\"r\": {recipe}}}"))
}

fn hit(part: &str) -> Vec<f32> {
    let preset = playing(&format!("Hit(parts: [({part})])")).unwrap();
    preset.zones()[0].samples[0].load().unwrap().channels.remove(0)
}

#[test]
fn a_tone_has_its_frequency_and_falls_sixty_decibels_in_its_decay() {
    let frames = hit("source: Tone(1000), decay: 1");
    let bins = spectrum(&frames[..48_000]);
    assert!(bins.iter().all(|level| *level <= bins[1000]));
    let halfway = 20.0 * peak(&frames[24_000..]).log10();
    assert!((halfway + 30.0).abs() < 0.7, "{halfway} dB");
}

#[test]
fn a_glide_settles_on_its_second_frequency() {
    let frames = hit("source: Glide(2000, 500, 0.01), decay: 2");
    let rises =
        |frames: &[f32]| frames.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
    // The integral of 500 + 1500 exp(-t / 0.01) over a tenth of a second.
    assert!(rises(&frames[..4800]).abs_diff(65) <= 1);
    assert!(rises(&frames[4800..9600]).abs_diff(50) <= 1);
}

#[test]
fn noise_and_metal_gather_in_their_band() {
    for (source, least) in [("Noise(2000, 6000)", 0.55), ("Metal(2000, 6000, 50)", 0.99)] {
        let bins = spectrum(&hit(&format!("source: {source}, decay: 1"))[..48_000]);
        let power = |bins: &[f64]| bins.iter().map(|level| level * level).sum::<f64>();
        assert!(power(&bins[2000..6000]) > least * power(&bins), "{source}");
    }
}

#[test]
fn strikes_follow_the_delay_at_their_spacing_and_level() {
    let frames = hit("source: Tone(1000), decay: 0.05, delay: 0.1, strikes: (3, 0.1, 0.5)");
    let levels: Vec<_> = frames.chunks(4800).map(|tenth| (peak(tenth) * 20.0).round()).collect();
    assert_eq!(levels, [0.0, 20.0, 10.0, 5.0]);
}

#[test]
fn variations_are_different_round_robins() {
    let preset =
        playing("Hit(variations: 2, parts: [(source: Noise(100, 900), decay: 0.1)])").unwrap();
    let [first, second] = &preset.zones()[0].samples[..] else { panic!("two samples") };
    assert!(first != second && first.load() != second.load());
}

#[test]
fn a_listed_note_replaces_the_wave_that_plays_every_key() {
    let folder = Folder::new();
    let notes =
        r#"notes: [(recipe: "saw"), (note: 60, file: "3.wav")], recipes: {"saw": Wave(Saw)}"#;
    let preset = folder.preset(notes).unwrap();
    assert_eq!(files(zone(&preset, 60, 1)), [3]);
    for number in [0, 59, 61, 127] {
        assert!(zone(&preset, number, 1).samples[0].load().unwrap().sustain_loop.is_some());
    }
}

#[test]
fn a_wave_that_is_tuned_up_leaves_room_for_it() {
    let fields = r#"tune: 1200, notes: [(recipe: "saw")], recipes: {"saw": Wave(Saw)}"#;
    let sample = zone(&Folder::new().preset(fields).unwrap(), 60, 1).samples[0].load().unwrap();
    let bins = spectrum(&sample.channels[0]);
    let highest = bins.iter().rposition(|level| *level > 1e-5).unwrap();
    let hz = 2.0 * highest as f64 * sample.rate / sample.channels[0].len() as f64;
    assert!((18_000.0..=19_000.0).contains(&hz), "{hz}");
}

#[test]
fn extreme_recipes_stay_finite_on_the_outermost_keys() {
    let folder = Folder::new();
    for tune in [0, 4800] {
        for recipe in [
            "Wave(Noise(1))",
            "Wave(Noise(0))",
            "Wave(Harmonics([0]))",
            "Wave(Harmonics([1e-22]))",
            "Hit(drive: 10, parts: [(source: Tone(20), decay: 0.001, gain: 0)])",
            "Hit(parts: [(source: Metal(20, 21, 1), decay: 0.001, gain: 16, strikes: (64, 0, 1.25))])",
            "Hit(parts: [(source: Metal(18999, 19000, 4096), decay: 0.001, attack: 1e-9)])",
        ] {
            let notes = r#"notes: [(note: 0, recipe: "r"), (note: 127, recipe: "r")]"#;
            let preset =
                folder.preset(&format!("tune: {tune}, {notes}, recipes: {{\"r\": {recipe}}}"));
            let preset = preset.unwrap();
            for number in [0, 127] {
                let Sample { rate, channels, .. } =
                    zone(&preset, number, 1).samples[0].load().unwrap();
                assert!(rate.is_finite() && channels[0].iter().all(|x| x.abs() < 2.0), "{recipe}");
            }
        }
    }
}

#[test]
fn a_faulty_recipe_is_refused_at_its_line() {
    for (recipe, cause) in [
        ("Wave(Pulse(1))", "a pulse's width must be from 0.01 to 0.99"),
        ("Wave(Noise(NaN))", "not NaN"),
        ("Wave(Sine)", "Sine"),
        ("Hit(parts: [])", "the number of parts"),
        ("Hit(parts: [(source: Tone(30000), decay: 1)])", "part 1: a frequency"),
        ("Hit(parts: [(source: Noise(900, 100), decay: 1)])", "the top of a band"),
        ("Hit(parts: [(source: Tone(100), decay: 1e9)])", "decay must be"),
        ("Hit(parts: [(source: Tone(100), decay: 1, strikes: (0, 0, 1))])", "number of strikes"),
        ("Hit(parts: [(source: Tone(100), decay: 1, gian: 1)])", "gian"),
    ] {
        let problem = playing(recipe).unwrap_err();
        assert_says(&problem, "test.ron:3:");
        assert_says(&problem, cause);
    }
}

#[test]
fn a_recipe_that_is_misspelt_or_misplaced_is_refused() {
    let kit = |name: &str| {
        let sounds = format!("sounds: [(name: \"kick\", recipe: {name:?})]");
        Folder::new().preset(&format!("{sounds}, recipes: {{\"saw\": Wave(Saw)}}")).unwrap_err()
    };
    assert_says(kit("sw"), "no recipe \"sw\"; the nearest names are \"saw\"");
    assert_says(kit("saw"), "a `Wave` is for keyboards");
}
