use std::fs;

use note_library::{Draft, Looping, ModSource, ModTarget, Preset, Problem, Trigger, import_sfz};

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
    assert_eq!((first.root, first.tune), (Some(key(51)), 80.0));
    // Half left is a sixteenth of a turn from the left, so the right has sin²(π/8) of the power.
    assert!(((1.0 + first.pan.get()) / 2.0 - 0.146_45).abs() < 1e-4);
    assert_eq!((first.attack, first.release, first.velocity_tracking), (0.25, 0.38378, 0.4));
    assert_eq!((first.gain, &first.looping), (0.25059, &Looping::Frames(1..3)));
    let second = zone(&preset, 80, 1);
    assert_eq!((second.root, second.pan.get(), second.gain), (None, 0.0, 0.50119));
    assert_eq!((&second.looping, second.release), (&Looping::Whole, 0.38378));
    assert_eq!((first.filters[0].cutoff, second.filters[0].cutoff), (400.0, 900.0));
    assert_eq!((draft.warnings, draft.left_out), (vec![], vec![]));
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
fn each_turn_is_a_zone_and_off_by_is_a_choke() {
    let text = "<global> loop_mode=one_shot <group> key=42 seq_length=2 group=1
        <region> sample=2.wav seq_position=2 <region> sample=1.wav seq_position=1
        <group> key=46 group=2 off_by=1
        <region> sample=3.wav hirand=0.5 <region> sample=4.wav lorand=0.5";
    let folder = Folder::new();
    let (preset, _) = import(&folder, text).unwrap();
    let on = |number| preset.zones().iter().filter(move |zone| *zone.keys.start() == key(number));
    let turns: Vec<_> = on(42).map(|zone| (files(zone)[0], zone.sequence)).collect();
    assert_eq!(turns, [(2, (2, 2)), (1, (1, 2))]);
    let chances: Vec<_> = on(46).map(|zone| (files(zone)[0], zone.chance)).collect();
    assert_eq!(chances, [(3, (0.0, 0.5)), (4, (0.5, 1.0))]);
    let (closed, open) = (on(42).next().unwrap(), on(46).next().unwrap());
    assert!(closed.chokes.is_some() && closed.chokes == open.choked_by && open.chokes.is_none());
    assert_eq!(preset.key("hat-open").unwrap(), key(46));
}

#[test]
fn conditions_are_kept_and_regions_that_could_never_sound_are_left_out() {
    let text = "<control> set_cc1=100 note_offset=1 <global> sw_default=25
        <region> sample=1.wav sw_last=24
        <region> sample=2.wav sw_lolast=25 sw_hilast=27 locc1=64 hihdcc64=0.5
        <region> sample=3.wav trigger=release
        <region> sample=4.wav hikey=-1 on_locc64=64
        <region> sample=4.wav seq_position=2
        <region> sample=4.wav locc300=1";
    let folder = Folder::new();
    let (preset, draft) = import(&folder, text).unwrap();
    let [first, second, third] = preset.zones() else { panic!("three zones") };
    assert_eq!((&first.switches, first.default_switch), (&Some(key(25)..=key(25)), Some(key(26))));
    assert_eq!(second.switches, Some(key(26)..=key(28)));
    assert_eq!(*second.when, [(1, (64.0, 127.0)), (64, (0.0, 63.5))].into());
    assert_eq!((second.default_controller(1), third.trigger), (100.0, Trigger::Release));
    let lines = draft.left_out.iter().map(|problem| problem.place.position.unwrap().0);
    assert_eq!(lines.collect::<Vec<_>>(), [5, 6, 7]);

    let (preset, _) = import(&folder, "<region> sample=1.wav sw_last=30").unwrap();
    assert_eq!(preset.zones()[0].default_switch, Some(key(30)));
}

#[test]
fn every_spelling_of_an_opcode_gives_the_same_preset() {
    let folder = Folder::new();
    for spellings in [
        &["volume_oncc1=6", "volume_cc1=6", "gain_cc1=6", "GAIN_ONCC01=6"][..],
        &["ampeg_attack_oncc1=2", "ampeg_attackcc1=2"],
        &["ampeg_vel2decay=2", "ampeg_veltodecay=2", "ampeg_decay_oncc131=2"],
        &["fil_veltrack=1200", "fil1_veltrack=1200", "cutoff_oncc131=1200"],
        &["fil_random=1200", "cutoff_random=1200", "cutoff1_oncc135=1200"],
        &["pitchlfo_depthcc1=50", "pitchlfo_depth_oncc1=50", "lfo01_wave=1 lfo01_pitch_oncc1=50"],
        &["fil_type=hpf_2p", "filtype=HPF_2P"],
    ] {
        let text =
            |it| import(&folder, &format!("<region> sample=1.wav cutoff=900 {it}")).unwrap().1.text;
        assert_ne!(text(spellings[0]), text(""));
        spellings.iter().for_each(|it| assert_eq!(text(it), text(spellings[0]), "{it}"));
    }
}

#[test]
fn a_typo_costs_one_opcode_and_a_warning() {
    let folder = Folder::new();
    for (typo, cause) in [
        ("key=h4", "expected a MIDI number"),
        ("volume=loud", r#""volume=loud" is skipped: expected a number"#),
        ("loop_mode=sometimes", "expected one of no_loop"),
        ("cutof=800", r#""cutof" is misspelt"#),
        ("= oops", "expected opcode=value"),
        ("lokey=0offset=9", r#"is read as "lokey=0""#),
        ("cutoff=2k", r#""cutoff=2k" is read as "cutoff=2""#),
    ] {
        let text = format!("<region> sample=1.wav\n  {typo} tune=7");
        let (preset, draft) = import(&folder, &text).unwrap();
        assert_eq!((zone(&preset, 60, 64).tune, draft.warnings.len()), (7.0, 1), "{typo}");
        assert_says(&draft.warnings[0], "in.sfz:2:3: ");
        assert_says(&draft.warnings[0], cause);
    }
    let (preset, draft) = import(&folder, "#define\n<region sample=1.wav").unwrap();
    assert_eq!((preset.zones().len(), draft.warnings.len()), (1, 2));
}

#[test]
fn what_is_skipped_is_summed_up_with_the_audible_first() {
    let labels: String = (0..100).map(|number| format!("label_cc{number}=x ")).collect();
    let regions = "<region> sample=1.wav direction=reverse <region> sample=gone.wav".repeat(200);
    let text = format!("<control> {labels} set_cc400=127 <global> tune_oncc400=30 {regions}");
    let (preset, draft) = import(&Folder::new(), &text).unwrap();
    let expected = [
        "regions carried over: 200 of 400",
        "opcodes not carried over: direction (200)",
        "controllers that some opcodes take at their defaults: 400",
        "opcodes skipped that do not change a plain note: label_ccN (100)",
    ];
    assert_eq!(draft.decisions, expected);
    assert_eq!((draft.warnings.len(), draft.left_out.len(), preset.zones()[0].tune), (1, 1, 30.0));
    assert_says(&draft.left_out[0], "gone.wav: no such file");
}

#[test]
fn settings_that_zones_share_are_written_once() {
    let text = "<global> ampeg_release=1 volume_oncc1=6 cutoff=900
        <region> sample=1.wav key=60 <region> sample=2.wav key=61 pitch_random=9
        <region> sample=3.wav key=62 ampeg_release=2";
    let (preset, draft) = import(&Folder::new(), text).unwrap();
    let counts = ["Controller(1)", "cutoff", "release:"].map(|it| draft.text.matches(it).count());
    assert_eq!(counts, [1, 1, 2], "{}", draft.text);
    let routes = zone(&preset, 61, 1).modulations.iter().map(|it| (it.from, it.to, it.depth));
    let expected = [
        (ModSource::Controller(1), ModTarget::Volume, 6.0),
        (ModSource::Chance, ModTarget::Pitch, 9.0),
    ];
    assert_eq!(routes.collect::<Vec<_>>(), expected);
}

#[test]
fn a_region_past_the_limits_of_a_zone_still_loads() {
    let part = |n| {
        format!(
            "cutoff{n}=900 fil{n}_type=lpf_6p lfo{n}_cutoff1=9 eg{n}_pitch=9 eg1_time{n}=1 \
             volume_oncc{n}=1 "
        )
    };
    let text = format!("<region> sample=1.wav {}", (1..=70).map(part).collect::<String>());
    let (preset, draft) = import(&Folder::new(), &text).unwrap();
    let zone = &preset.zones()[0];
    let sizes =
        (zone.filters.len(), zone.lfos.len(), zone.mod_envelopes.len(), zone.modulations.len());
    assert_eq!((sizes, draft.warnings.len()), ((6, 4, 3, 64), 5));
}

#[test]
fn any_mix_of_opcodes_and_extreme_values_gives_a_preset_that_loads() {
    let names = "key lokey hikey lovel hivel offset end loop_start loop_end delay pan width \
        position volume amplitude amp_veltrack amp_keytrack amp_velcurve_9 pitch pitch_keytrack \
        pitch_keycenter cutoff resonance fil_keytrack fil_gain eq1_gain eq1_freq eq1_bw lfo1_freq \
        lfo1_pan lfo1_phase lfo1_eq1freq lfo1_amplitude eg1_ampeg eg1_time2 eg1_level1 \
        eg1_sustain eg1_width fileg_depth fileg_decay ampeg_release ampeg_delay ampeg_sustain \
        off_time group off_by polyphony seq_length lorand locc1 hicc1 xfin_lokey xfin_hivel \
        xfout_locc1 xfout_hikey sw_last sw_hilast sw_default";
    let names: Vec<_> = names.split(' ').collect();
    let suffixes = ["", "", "", "", "_oncc1", "_oncc136", "_oncc400", "_curvecc1", "_random"];
    let values = ["-1e300", "-50", "-1", "0", "1e-30", "0.5", "1", "2", "3", "60", "127", "1e300"];
    let samples = ["4.wav", "stereo.wav", "4.wav loop_mode=loop_sustain", "*noise", "*silence"];
    let mut random = loop_core::Random::new(1);
    let mut pick = |from: &[&'static str]| from[random.next_u64() as usize % from.len()];
    let mut text = String::from("<control> set_cc1=30 set_cc400=90 set_cc10=3");
    for _ in 0..1000 {
        text += &format!("\n<region> sample={}", pick(&samples));
        (0..12).for_each(|_| text.extend([" ", pick(&names), pick(&suffixes), "=", pick(&values)]));
    }
    let folder = Folder::new();
    folder.wav("stereo.wav", 2, &[0.5; 8]);
    let (preset, _) = import(&folder, &text).unwrap();
    assert!(preset.zones().len() > 300);
    let files = preset.zones().iter().map(|zone| &zone.samples[0]).filter(|it| it.is_encoded());
    files.for_each(|source| _ = source.load().unwrap());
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
    let opcodes: String = (0..513).map(|number| format!(" pan_oncc{number}=1")).collect();
    assert_says(refusal(&format!("<global>{opcodes}")), "over the limit of 512 opcodes");
    assert_says(refusal(&"<region>".repeat(20_001)), "over the limit of 20000 regions");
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
    assert_says(&draft.warnings[0], "in.sfz:2:1: its gain is lowered to 16");
}

#[test]
fn a_misspelt_header_gives_one_warning_and_does_not_blame_its_opcodes() {
    let text = "<region> sample=1.wav <regoin> sample=2.wav key=70";
    let (_, draft) = import(&Folder::new(), text).unwrap();
    assert_eq!((draft.warnings.len(), draft.decisions.len()), (1, 1), "{draft:?}");
    assert_says(&draft.warnings[0], r#""<regoin>""#);
}

#[test]
fn bytes_that_are_not_utf_8_are_read_as_windows_1252() {
    let folder = Folder::new();
    folder.wav("Flûte.wav", 1, &[0.5]);
    for text in [&b"<region> sample=Fl\xfbte.wav"[..], b"<region> sample=Fl\xc3\xbbte.wav // \xe9"]
    {
        let draft = import_sfz(folder.write("in.sfz", text), folder.path("out.ron")).unwrap();
        assert_says(draft.text, "Flûte.wav");
    }
}
