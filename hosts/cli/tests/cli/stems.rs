use std::fs;

use crate::{Folder, SECTIONS, assert_says};

fn wavs(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("stems")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| name.ends_with(".wav")).collect();
    names.sort();
    names
}

/// Renders a mix and its stems, checks that they add up, and returns the mix.
pub fn assert_stems_add_up(folder: &Folder, arguments: &str) -> Vec<[f32; 2]> {
    folder.run(&format!("render {arguments} -o mix.wav --stems stems"));
    let mix = folder.audio("mix.wav").1;
    assert!(mix.as_flattened().iter().any(|sample| sample.abs() > 1e-3));
    let mut rest = mix.as_flattened().to_vec();
    for name in wavs(folder) {
        let stem = folder.audio(&format!("stems/{name}")).1;
        assert_eq!(stem.len(), mix.len(), "{name}");
        rest.iter_mut().zip(stem.as_flattened()).for_each(|(rest, sample)| *rest -= sample);
    }
    assert!(rest.iter().all(|sample| sample.abs() < 1e-5));
    mix
}

#[test]
fn stale_stems_go_and_other_files_stay() {
    let folder = Folder::new();
    let arranged = r#"arrangement: (steps: [("verse", 1), ("chorus", 1)]), sections:"#;
    folder.write("song.ron", SECTIONS.replace("sections:", arranged));
    assert_stems_add_up(&folder, "song.ron --metronome");
    assert_eq!(wavs(&folder), ["01-beat-drums.wav", "02-keys.wav", "metronome.wav"]);

    folder.write("stems/02-keys.wav", "edited");
    folder.write("stems/vocal.wav", "mine");
    assert_says(&folder.exits(1, "render song.ron --stems stems"), &["02-keys.wav", "in the way"]);
    assert_eq!(fs::read_dir(folder.path("stems")).unwrap().count(), 5);
    assert_says(&folder.run("render song.ron --section verse --stems stems"), &["2 other WAV"]);
    assert_eq!(wavs(&folder), ["01-beat-drums.wav", "02-keys.wav", "vocal.wav"]);
    assert_eq!(folder.text("stems/02-keys.wav"), "edited");
}

#[test]
fn a_failed_render_leaves_no_folder() {
    let folder = Folder::new();
    folder.exits(1, "render song.ron --stems a/b -o a/b/mix.wav --cycles 100000");
    assert_eq!(folder.names(), ["song.ron"]);
}

#[test]
fn names_are_safe_and_differ_in_more_than_case() {
    let folder = Folder::new();
    let script = r#"(version: 1, instruments: { "../É:": "kit", "é": "kit" }, steps: [
        (at: 0.0, do: Strike("../É:", "kick", 1.0)), (at: 1.0, do: Strike("é", "snare", 1.0)),
    ])"#;
    folder.write("script.ron", script);
    assert_stems_add_up(&folder, "script.ron");
    assert_eq!(wavs(&folder), ["live-É.wav", "live-é-2.wav"]);
    assert_says(&folder.exits(1, "render script.ron --loop"), &["needs a song"]);
}

#[cfg(unix)]
#[test]
fn there_may_be_more_stems_than_open_files() {
    let folder = Folder::new();
    let more = r#"(notes: { "drums": [(1.0, "kick", 0.1)] }),"#.repeat(39) + "(notes:";
    folder.write("song.ron", crate::SONG.replace("(notes:", &more));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -n 20 && exec \"$0\" render song.ron --stems stems --rate 8000"]);
    shell.arg(env!("CARGO_BIN_EXE_loopwood")).current_dir(folder.path(""));
    assert!(shell.output().unwrap().status.success());
    assert_eq!(wavs(&folder).len(), 40);
}

#[test]
fn a_loop_has_its_tail_added_to_its_start() {
    let folder = Folder::new();
    folder.write("song.ron", SECTIONS.replace("1.0)", "0.5)"));
    let looped = assert_stems_add_up(&folder, "song.ron --loop");
    assert_eq!(looped.len(), 96_000);
    folder.run("render song.ron -o plain.wav");
    let plain = folder.audio("plain.wav").1;
    assert!(plain[96_000..].iter().any(|frame| frame[0].abs() > 1e-3));
    for (index, frame) in looped.iter().enumerate() {
        let passes: f32 = plain[index..].iter().step_by(96_000).map(|frame| frame[0]).sum();
        assert!((frame[0] - passes).abs() < 1e-5, "frame {index}");
    }
}
