//! The sound of an imported Hydrogen kit, against the arithmetic that Hydrogen does.

use std::f32::consts::TAU;

use loop_audio::{Config, Offline, Preset};

use crate::Folder;

const RATE: usize = 44_100;
/// The level of the sines, times the gain that every imported kit has.
const LEVEL: f32 = 0.5 * 0.3;

fn write_kit(folder: &Folder, hertz: f32, instruments: &[&str]) {
    let sine =
        (0..RATE).map(|frame| 0.5 * (TAU * (hertz * frame as f32 / RATE as f32).fract()).sin());
    folder.wav("kit/a.wav", RATE as u32, sine);
    let instruments = instruments.iter().map(|own| {
        let file = if own.contains("<layer>") { "" } else { "<filename>a.wav</filename>" };
        format!("<instrument>{own}{file}</instrument>")
    });
    let volume = "<drumkitComponent><id>1</id><volume>0.5</volume></drumkitComponent>";
    folder.write(
        "kit/drumkit.xml",
        format!(
            "<drumkit_info><componentList>{volume}</componentList>\
             <instrumentList>{}</instrumentList></drumkit_info>",
            String::from_iter(instruments)
        ),
    );
}

/// Imports a kit whose sample is a second of a sine. Strikes each key in turn, half a second apart,
/// and returns the left and the right channel.
fn play(hertz: f32, instruments: &[&str], keys: &[u8], velocity: f32) -> [Vec<f32>; 2] {
    let folder = Folder::new();
    write_kit(&folder, hertz, instruments);
    folder.run("preset import kit -o it.ron");
    let mut offline = Offline::new(Config { rate: RATE as u32, ..Config::default() }).unwrap();
    let kit =
        offline.engine().add_instrument(Preset::load(folder.path("it.ron")).unwrap()).unwrap();
    let mut audio = Vec::new();
    for key in keys {
        drop(kit.press(*key, velocity).unwrap());
        audio.extend(offline.render(0.5).unwrap());
    }
    [0, 1].map(|side| audio.iter().skip(side).step_by(2).copied().collect())
}

/// Returns the amplitude of a sine in the 441 frames around `frame`, relative to a plain note.
fn level(channel: &[f32], frame: usize) -> f32 {
    let power: f32 = channel[frame - 220..][..441].iter().map(|it| it * it).sum();
    (2.0 * power / 441.0).sqrt() / LEVEL
}

#[track_caller]
fn assert_within(decibels: f32, heard: f32, expected: f32) {
    assert!((20.0 * (heard / expected).log10()).abs() < decibels, "{heard}, not {expected}");
}

/// Returns the frequency of a sine, from the number of its periods in a quarter of a second.
fn hertz(channel: &[f32], frame: usize) -> f32 {
    let pairs = channel[frame..][..RATE / 4].windows(2);
    4.0 * pairs.filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count() as f32
}

#[test]
fn gains_multiply_velocity_is_linear_and_pan_turns_one_side_down() {
    let instrument = "<volume>0.8</volume><gain>1.5</gain><pan_L>1</pan_L><pan_R>0.25</pan_R>
        <instrumentComponent><component_id>1</component_id><gain>0.6</gain>
            <layer><filename>a.wav</filename><gain>2</gain></layer></instrumentComponent>
        <instrumentComponent><layer><filename>a.wav</filename></layer></instrumentComponent>";
    let [left, right] = play(1000.0, &[instrument], &[36], 0.4);
    let expected = 0.4 * 0.8 * 1.5 * (0.5 * 0.6 * 2.0 + 1.0);
    assert_within(0.05, level(&left, 9000), expected);
    assert_within(0.05, level(&right, 9000), expected * 0.25);

    let [left, _] = play(1000.0, &["<applyVelocity>false</applyVelocity>"], &[36], 0.1);
    assert_within(0.05, level(&left, 9000), 1.0);
}

#[test]
fn pitches_add_and_a_random_pitch_has_hydrogens_spread() {
    let layer =
        "<pitchOffset>5</pitchOffset><layer><filename>a.wav</filename><pitch>7</pitch></layer>";
    assert!((hertz(&play(1000.0, &[layer], &[36], 1.0)[0], 1000) - 2000.0).abs() <= 4.0);

    let random = "<randomPitchFactor>1</randomPitchFactor><isStopNote>true</isStopNote>";
    let [left, _] = play(4000.0, &[random], &[36; 60], 1.0);
    let cents = (0..60).map(|note| 1200.0 * (hertz(&left, note * RATE / 2 + 4000) / 4000.0).log2());
    let deviation = (cents.map(|cents| cents * cents).sum::<f32>() / 60.0).sqrt();
    assert!((32.0..48.0).contains(&deviation), "{deviation} cents");
}

#[test]
fn the_envelope_follows_hydrogens_curves() {
    let envelope = "<Attack>8000</Attack><Decay>10000</Decay><Sustain>0.1</Sustain>";
    let [left, _] = play(1000.0, &[envelope], &[36], 1.0);
    for frame in (2000..21_000).step_by(1000) {
        let expected = match frame as f32 {
            at @ ..8000.0 => 1.04 * (1.0 - 0.0385_f32.powf(at / 8000.0)),
            at => 0.1 + 0.9 * (1.047 * 0.0448_f32.powf((at - 8000.0) / 10_000.0) - 0.047).max(0.0),
        };
        assert_within(2.0, level(&left, frame), expected);
    }
}

#[test]
fn the_filter_has_hydrogens_response() {
    for (cutoff, resonance) in [(0.2_f32, 0.0_f32), (0.3, 0.9), (0.9, 0.3)] {
        let filter = format!(
            "<filterActive>true</filterActive><filterCutoff>{cutoff}</filterCutoff>\
             <filterResonance>{resonance}</filterResonance>"
        );
        for hertz in [300.0, 2200.0, 10_000.0] {
            let (mut band, mut low) = (0.0, 0.0);
            let expected = (0..10_000).map(|frame| {
                let input = LEVEL * (TAU * hertz * frame as f32 / RATE as f32).sin();
                band = resonance * band + cutoff * (input - low);
                low += cutoff * band;
                low
            });
            let [left, _] = play(hertz, &[&filter], &[36], 1.0);
            assert_within(1.0, level(&left, 9000), level(&Vec::from_iter(expected), 9000));
        }
    }
}

#[test]
fn a_mute_group_stops_its_other_member_in_the_release_time() {
    let member =
        |side| format!("<muteGroup>0</muteGroup><Release>8000</Release><{side}>0</{side}>");
    let [on_left, on_right] = ["pan_R", "pan_L"].map(member);
    let [left, _] = play(1000.0, &[&on_left, &on_right], &[36, 37], 1.0);
    assert_within(2.0, level(&left, RATE / 2 + 4000), 1.047 * 0.0448_f32.sqrt() - 0.047);
    assert_eq!(level(&left, RATE / 2 + 9000), 0.0);

    let [left, _] = play(1000.0, &[&on_left, &on_right], &[36, 36], 1.0);
    assert_within(0.1, level(&left, RATE / 2 + 9000), 2.0);
}

#[test]
#[cfg(unix)]
fn an_archive_is_unpacked_beside_the_preset_and_replaces_no_file() {
    use std::{fs, process::Command};

    use crate::assert_says;

    let folder = Folder::new();
    write_kit(&folder, 1000.0, &["<name>Kick</name>"]);
    let mut tar = Command::new("tar");
    tar.args(["czf", "k.h2drumkit", "kit"]).current_dir(folder.path(""));
    assert!(tar.status().unwrap().success());
    for _ in 0..2 {
        folder.run("preset import k.h2drumkit -o it.ron");
    }
    assert_eq!(folder.read("it-samples/a.wav"), folder.read("kit/a.wav"));
    assert_says(&folder.run("preset check it.ron"), &["no problems"]);

    let assert_refused = || {
        let said = folder.exits(1, "preset import k.h2drumkit -o it.ron");
        assert_says(&said, &["a.wav", "another file has that name"]);
    };
    folder.write("it-samples/a.wav", "a retake");
    assert_refused();
    assert_eq!(folder.text("it-samples/a.wav"), "a retake");
    fs::remove_file(folder.path("it-samples/a.wav")).unwrap();
    std::os::unix::fs::symlink("../elsewhere.wav", folder.path("it-samples/a.wav")).unwrap();
    assert_refused();
    assert!(!folder.path("elsewhere.wav").exists());
}
