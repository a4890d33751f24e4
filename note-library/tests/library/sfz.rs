use std::fs;

use note_library::{Draft, Looping, Preset, Problem, import_sfz};

use crate::{Folder, assert_says, corpus, files, key, plays, zone};

fn import(folder: &Folder, text: &str) -> Result<(Preset, Draft), Problem> {
    let draft = import_sfz(folder.write("in.sfz", text), folder.path("out.ron"))?;
    Ok((Preset::load(folder.write("out.ron", &draft.text)).unwrap(), draft))
}

#[test]
fn regions_inherit_from_their_headers_and_units_are_converted() {
    let text = "<control> octave_offset=-1 note_offset=2
        <global> ampeg_release=0.5 volume=-6 cutoff=900 /* sample=1.wav
        */ <master> pan=-50 <group> lovel=65 amplitude=50 cutoff=400 // hivel=70
        <region> sample=4.wav lokey=c4 hikey=Eb4 pitch_keycenter=61 tune=-20 transpose=1
        loopstart=1 loop_end=2 amp_veltrack=40 ampeg_attack=0.25
        <master><region>sample=3.wav key=90 pitch_keytrack=0 loop_mode=loop_continuous";
    let folder = Folder::new();
    let (preset, draft) = import(&folder, text).unwrap();
    let first = zone(&preset, 50, 127);
    assert_eq!((&first.keys, &first.velocities), (&(key(50)..=key(53)), &(65..=127)));
    assert_eq!((first.root, first.tune, first.pan.get()), (Some(key(51)), 80.0, -0.5));
    assert_eq!((first.attack, first.release, first.velocity_tracking), (0.25, 0.5, 0.4));
    assert_eq!((first.gain, &first.looping), (0.2506, &Looping::Frames(1..3)));
    let second = zone(&preset, 80, 1);
    assert_eq!((second.root, second.pan.get(), second.gain), (None, 0.0, 0.5012));
    assert_eq!((&second.looping, second.release), (&Looping::Whole, 0.5));
    assert_says(draft.decisions.join("\n"), "not carried over: cutoff (2)");
}

#[test]
fn offset_and_end_slice_a_file_and_its_loop_stays_in_place() {
    let folder = Folder::new();
    folder.wav("all.wav", 1, &[0.0, 0.125, 0.25, 0.375, 0.5, 0.625]);
    let text = "<group> sample=all.wav <region> key=60 end=1 <region> key=61 offset=2 end=3
        <region> key=62 offset=3 loop_start=4 loop_end=5 <region> key=63 offset=6";
    let (preset, draft) = import(&folder, text).unwrap();
    let source = |key| &zone(&preset, key, 64).samples[0];
    let slices = [60, 61, 62].map(|key| source(key).load().unwrap().channels.remove(0));
    assert_eq!(slices, [&[0.0, 0.125][..], &[0.25, 0.375], &[0.375, 0.5, 0.625]]);
    assert_ne!(source(60), source(61), "a cache would take one for the other");
    assert_eq!(zone(&preset, 62, 64).looping, Looping::Frames(1..3));
    assert_says(&draft.left_out[0], "past its end");
}

#[test]
fn turns_become_round_robins_and_off_by_a_choke() {
    let text = "<global> loop_mode=one_shot <group> key=42 seq_length=2 group=1
        <region> sample=2.wav seq_position=2 <region> sample=1.wav seq_position=1
        <group> key=46 group=2 off_by=1
        <region> sample=3.wav hirand=0.5 <region> sample=4.wav lorand=0.5";
    let folder = Folder::new();
    let (preset, _) = import(&folder, text).unwrap();
    let (closed, open) = (zone(&preset, 42, 64), zone(&preset, 46, 64));
    assert_eq!((files(closed), files(open)), (vec![1, 2], vec![3, 4]));
    assert!(closed.chokes.is_some() && closed.chokes == open.choked_by && open.chokes.is_none());
    assert_eq!(preset.key("hat-open").unwrap(), key(46));
}

#[test]
fn regions_that_must_not_sound_with_the_rest_are_left_out() {
    let text = "<control> set_cc1=100 <global> sw_default=25
        <region> sample=1.wav sw_last=24
        <region> sample=2.wav sw_last=25 locc1=64 hicc64=63
        <region> sample=3.wav trigger=release
        <region> sample=4.wav locc64=64
        <region> sample=5.wav";
    let folder = Folder::new();
    let (preset, draft) = import(&folder, text).unwrap();
    assert_eq!(files(zone(&preset, 60, 64)), [2]);
    let lines = draft.left_out.iter().map(|problem| problem.place.position.unwrap().0);
    assert_eq!(lines.collect::<Vec<_>>(), [2, 4, 5, 6]);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_preset() {
    let folder = Folder::new();
    folder.wav("Sons/Flûte douce 1.wav", 1, &[0.5]);
    folder.write("maps/one.sfzh", "<region> sample=$NAME 1.wav key=$KEY_2");
    let clean = "#define $KEY 1\n#define $KEY_2 62\n#define $NAME Flûte douce\n\
        <control> default_path=Sons/\n#include \"maps/one.sfzh\"\n";
    let windows =
        format!("\u{feff}{}", clean.to_uppercase().replace('/', "\\").replace('\n', "\r\n"));
    let (preset, draft) = import(&folder, clean).unwrap();
    assert_eq!(plays(&preset, 62, 64), ["Flûte douce 1.wav"]);
    assert_eq!(import(&folder, &windows).unwrap().1.text, draft.text);
}

#[test]
fn cycles_and_bombs_are_refused() {
    let folder = Folder::new();
    let refusal = |text: &str| import(&folder, text).unwrap_err();
    folder.write("other.sfz", "\n#include \"IN.sfz\"");
    assert_says(refusal("#include \"other.sfz\""), "other.sfz:2:1: cannot include \"IN.sfz\": it");
    let doubling = format!("#define $A x\n{}", "#define $A $A$A\n".repeat(60));
    assert_says(refusal(&doubling), "over the limit");
    for level in 0..20 {
        folder
            .write(&format!("{level}.sfz"), format!("#include \"{}.sfz\"\n", level + 1).repeat(9));
    }
    folder.write("20.sfz", "");
    assert_says(refusal("#include \"0.sfz\""), "over the limit");
    assert_says(refusal("<region> sample=1.wav\n  key=h4"), "in.sfz:2:3: key=h4: expected");
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn a_real_piano_keeps_its_layers_and_loops() {
    let text = fs::read_to_string(corpus("names/UprightPianoKW-20220221.sfz")).unwrap();
    let folder = Folder::new();
    let long = folder.wav("long.wav", 1, &vec![0.0; 900_000]);
    fs::create_dir(folder.path("samples")).unwrap();
    for name in text.lines().filter_map(|line| line.trim().strip_prefix("sample=")) {
        fs::hard_link(&long, folder.path(name)).unwrap();
    }
    let (preset, draft) = import(&folder, &text).unwrap();
    assert_eq!((preset.zones().len(), draft.left_out.len()), (66, 0));
    assert_eq!([80, 81].map(|at| plays(&preset, 25, at)), [["C1vL.flac"], ["C1vH.flac"]]);
    assert_eq!(zone(&preset, 22, 1).looping, Looping::Frames(244_730..333_809));
}

#[test]
fn samples_that_are_all_missing_are_counted_and_their_folder_is_named() {
    let folder = Folder::new();
    let text = "<control> default_path=Sons/ <region> sample=a.wav <region> sample=b.wav";
    assert_says(import(&folder, text).unwrap_err(), "(2 of 2), and there is no folder \"Sons\"");
    folder.wav("sons/c.wav", 1, &[0.5]);
    assert_says(import(&folder, text).unwrap_err(), "samples are missing (2 of 2); ");
}

#[test]
fn a_stray_byte_in_a_comment_does_not_garble_the_names_of_samples() {
    let folder = Folder::new();
    folder.wav("Flûte.wav", 1, &[0.5]);
    let text = [b"// \xa9 2004\n", "<region> sample=Flûte.wav".as_bytes()].concat();
    let sfz = folder.write("in.sfz", text);
    assert_says(import_sfz(sfz, folder.path("out.ron")).unwrap().text, "\"Flûte.wav\"");
}

#[test]
fn a_gain_that_is_lowered_gives_a_warning() {
    let (preset, draft) = import(&Folder::new(), "\n<region> sample=1.wav volume=40").unwrap();
    assert_eq!(preset.zones()[0].gain, 16.0);
    assert_says(&draft.warnings[0], "in.sfz:2:1: its gain of 100.0 is lowered to 16");
}
