//! One small SFZ file for each family of opcodes, played by Loopwood and by sfizz.
//!
//! The texts are written as in [`crate::sfz`].

use std::{path::Path, process::Command};

use super::{Differences, compare};
use crate::{
    Folder,
    sfz::{Note, expand, render, samples},
};

const SECONDS: f64 = 1.2;

/// Renders each file that is named. The argument after a name lists its events, each as a frame, a
/// key and a velocity, which is 0 for a release.
const PYTHON: &str = "
import json, sys, numpy, pysfizz
for name, events in zip(sys.argv[2::2], map(json.loads, sys.argv[3::2])):
    synth = pysfizz.Synth(48000, 256)
    assert synth.load_sfz_file(name), name
    blocks = []
    for start in range(0, int(sys.argv[1]), 256):
        for frame, key, velocity in sorted(events):
            if start <= frame < start + 256:
                send = synth._synth.note_on if velocity else synth._synth.note_off
                send(frame - start, key, velocity)
        blocks.append(numpy.array(synth._synth.render_block(), '<f4').T)
    numpy.concatenate(blocks).tofile(name + '.raw')
";

const HELD: &[Note] = &[(60, 127, 0.0, 0.7)];
const SOFT_THEN_HARD: &[Note] = &[(60, 30, 0.0, 0.3), (60, 75, 0.4, 0.7), (60, 110, 0.8, 1.1)];
const RISING: &[Note] = &[(53, 127, 0.0, 0.3), (62, 127, 0.4, 0.7), (70, 127, 0.8, 1.1)];
const OVERLAPPING: &[Note] = &[(60, 127, 0.0, 1.0), (64, 127, 0.3, 1.0), (69, 127, 0.6, 1.0)];
const TWO_KEYS: &[Note] = &[(60, 127, 0.0, 1.0), (61, 127, 0.3, 1.0)];

/// The first case is a plain region, which gives the master gain for all the others.
#[rustfmt::skip]
const CASES: &[(&str, &[Note])] = &[
    ("P", HELD),
    // Pitch
    ("P pitch_keycenter=62 tune=30 transpose=-2", RISING),
    ("P pitch_keytrack=50 pitch_veltrack=300", RISING),
    ("<control> note_offset=2 octave_offset=-1 P", RISING),
    // Level
    ("<global> global_volume=-2 <group> group_amplitude=60 P volume=3 amp_keytrack=-0.5", RISING),
    ("P amp_veltrack=60", SOFT_THEN_HARD),
    ("P amp_veltrack=-80", SOFT_THEN_HARD),
    ("P amp_velcurve_40=0.8 amp_velcurve_100=0.3", SOFT_THEN_HARD),
    ("P xfin_lovel=20 xfin_hivel=100 Q xfout_lovel=20 xfout_hivel=100", SOFT_THEN_HARD),
    ("P xfin_lokey=50 xfin_hikey=72 xf_keycurve=gain", RISING),
    ("<control> set_cc1=50 P xfin_locc1=30 xfin_hicc1=100 Q xfout_locc1=30 xfout_hicc1=100", HELD),
    // Pan and width
    ("P pan=60", HELD),
    ("S", HELD),
    ("S pan=-60", HELD),
    ("S width=30 position=40", HELD),
    // Controllers
    ("<control> set_cc20=40 set_hdcc21=0.5 P amplitude_oncc20=100 gain_cc21=12", HELD),
    ("<control> set_cc7=90 P amplitude_oncc7=100", HELD),
    ("<control> set_cc7=120 set_cc10=30 set_cc11=90 P", HELD),
    ("<control> set_cc20=100 P pan=-100 pan_oncc20=200 tune_oncc20=150", HELD),
    ("<control> set_cc20=40 S width=0 width_oncc20=100", HELD),
    ("<control> set_cc20=64 P amp_veltrack=20 amp_veltrack_oncc20=100", SOFT_THEN_HARD),
    ("<control> set_cc20=100 PQ offset=8000 offset_oncc20=30000", HELD),
    ("<control> set_cc20=90 P ampeg_attackcc20=0.3 ampeg_release_oncc20=1", HELD),
    ("<control> set_cc400=64 P tune_oncc400=200 volume_oncc131=-10", SOFT_THEN_HARD),
    (
        "<control> set_cc20=40 <global> amplitude_oncc20=100 P amplitude_curvecc20=2
         Q amplitude_curvecc20=4 R amplitude_curvecc20=5 tune_oncc20=100 tune_curvecc20=1",
        HELD,
    ),
    (
        "<control> set_cc20=40 P tune_oncc20=400 tune_curvecc20=9
         <curve> curve_index=9 v000=1 v064=-0.5 v127=0",
        HELD,
    ),
    // Envelopes
    ("P ampeg_attack=0.2 ampeg_hold=0.1 ampeg_decay=1 ampeg_sustain=20 ampeg_release=0.8", HELD),
    ("P ampeg_delay=0.1 ampeg_decay=0.4 ampeg_vel2decay=1 ampeg_sustain=0", SOFT_THEN_HARD),
    ("P delay=0.2 pitcheg_attack=0.4 pitcheg_depth=100", HELD),
    (
        "P pitcheg_depth=100 pitcheg_vel2depth=100 pitcheg_decay=2 pitcheg_sustain=20",
        SOFT_THEN_HARD,
    ),
    ("R cutoff=400 fileg_depth=3600 fileg_attack=0.1 fileg_decay=3 fileg_sustain=30", HELD),
    (
        "P ampeg_release=3 eg1_pitch=200 eg1_time1=0.3 eg1_level1=1 eg1_time2=0.2 eg1_level2=0.5
         eg1_sustain=2 eg1_time3=0.4 eg1_level3=0",
        HELD,
    ),
    ("P eg1_ampeg=1 eg1_time1=0.3 eg1_level1=1 eg1_sustain=1 eg1_time2=0.3 eg1_level2=0", HELD),
    // LFOs
    ("P pitchlfo_freq=3 pitchlfo_depth=50 pitchlfo_delay=0.1 pitchlfo_fade=0.2", HELD),
    ("<control> set_cc1=100 P amplfo_freq=2 amplfo_freqcc1=2 amplfo_depthcc1=6", HELD),
    ("R cutoff=1200 fillfo_freq=3 fillfo_depth=900", HELD),
    ("P lfo1_freq=2 lfo1_pitch=40 lfo1_phase=0.25 lfo2_freq=3 lfo2_wave=7 lfo2_volume=2", HELD),
    ("P lfo1_freq=2 lfo1_wave=1 lfo1_pan=50", HELD),
    // Filters
    ("W cutoff=560 resonance=9", HELD),
    ("W cutoff=560 fil_type=hpf_2p", HELD),
    ("W cutoff=560 fil_type=bpf_2p resonance=6", HELD),
    ("W cutoff=700 fil_type=brf_2p", HELD),
    ("W cutoff=500 fil_type=lpf_1p ampeg_release=0.3", HELD),
    ("W cutoff=500 fil_type=hpf_1p", HELD),
    ("W cutoff=1200 fil_type=lpf_4p resonance=3 cutoff2=280 fil2_type=hpf_2p", HELD),
    ("R cutoff=600 fil_veltrack=2400 amp_veltrack=0", SOFT_THEN_HARD),
    ("R cutoff=1200 fil_keytrack=150 fil_keycenter=62", RISING),
    // sfizz filters after the envelope, so a low band would ring on after an abrupt release.
    ("W eq1_gain=9 eq1_freq=140 eq2_gain=-12 eq2_freq=600 eq2_bw=2 ampeg_release=0.3", HELD),
    ("W eq1_gain=3 eq2_gain=-9 eq3_gain=6 ampeg_release=0.3", HELD),
    ("<control> set_cc20=90 W eq1_gaincc20=12 eq1_freq=400 eq1_freqcc20=1000", HELD),
    // Frames and loops
    ("PQ offset=36000 end=59999", HELD),
    ("PQ offset=44000 loop_mode=loop_continuous loop_start=42000 loop_end=53999", HELD),
    (
        "PQ offset=36000 loop_mode=loop_sustain loop_start=36000 loop_end=41999 ampeg_release=9",
        HELD,
    ),
    ("P end=47999 loop_mode=one_shot", HELD),
    // Choosing regions
    ("<group> seq_length=2 P seq_position=1 Q seq_position=2 volume=-12 tune=100", SOFT_THEN_HARD),
    ("<control> set_cc4=70 P hicc4=63 Q locc4=64", HELD),
    ("<global> sw_lokey=12 sw_hikey=15 sw_default=13 P sw_last=12 Q sw_last=13", HELD),
    ("P Q trigger=release rt_decay=12", HELD),
    ("P trigger=first R trigger=legato volume=-6", OVERLAPPING),
    // Stopping voices
    ("P key=60 group=5 off_by=6 <region> sample=*silence key=61 group=6", TWO_KEYS),
    ("P key=60 group=5 off_by=6 off_mode=time off_time=1 Q key=61 group=6 volume=-20", TWO_KEYS),
    ("P key=60 off_by=6 off_mode=normal ampeg_release=0.7 Q key=61 group=6 volume=-20", TWO_KEYS),
    ("<group> polyphony=2 P key=60 Q key=64 volume=-3 R key=69 volume=-6", OVERLAPPING),
    ("P note_polyphony=1 ampeg_release=9", SOFT_THEN_HARD),
    // Generated sounds
    ("<region> sample=*sine volume=-12", RISING),
    ("<region> sample=*triangle volume=-12 pitch_keycenter=50 tune=40", RISING),
    // The two saws start at different phases, so they would click differently without the fades.
    (
        "<region> sample=*saw volume=-12 pitch_keytrack=0 ampeg_attack=0.05 ampeg_release=0.2",
        RISING,
    ),
    ("<region> sample=*square volume=-12", RISING),
    ("<region> sample=*noise volume=-12 cutoff=1000 fil_type=hpf_2p", HELD),
];

fn render_with_sfizz(folder: &Folder) -> Vec<Vec<[f32; 2]>> {
    let frame = |seconds: f64| (seconds * 48_000.0).round() as usize;
    let python = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../python/bin/python");
    let mut command = Command::new(python);
    command.current_dir(folder.path("")).args(["-c", PYTHON, &frame(SECONDS).to_string()]);
    for (index, (_, notes)) in CASES.iter().enumerate() {
        let events = notes.iter().flat_map(|&(key, velocity, start, end)| {
            [[frame(start), key.into(), velocity.into()], [frame(end), key.into(), 0]]
        });
        command.args([format!("{index}.sfz"), format!("{:?}", events.collect::<Vec<_>>())]);
    }
    let output = command.output().expect(".ci/run installs pysfizz in target/python");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read = |index| {
        let bytes = folder.read(&format!("{index}.sfz.raw"));
        let values: Vec<_> = bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect();
        values.as_chunks().0[..frame(SECONDS)].to_vec()
    };
    (0..CASES.len()).map(read).collect()
}

#[test]
#[ignore = "needs pysfizz"]
fn every_family_of_opcodes_sounds_as_in_sfizz() {
    let folder = samples();
    for (index, (text, _)) in CASES.iter().enumerate() {
        // Without this hint sfizz streams its samples, and a note may fall silent.
        folder
            .write(&format!("{index}.sfz"), format!("<control> hint_ram_based=1 {}", expand(text)));
    }
    let power = |frames: &[[f32; 2]]| frames.as_flattened().iter().map(|it| it * it).sum::<f32>();
    let (mut master_db, mut misses) = (None, Vec::new());
    for (index, ((text, notes), theirs)) in CASES.iter().zip(render_with_sfizz(&folder)).enumerate()
    {
        let ours = render(&folder, &format!("{index}.sfz"), notes, SECONDS);
        let master_db = *master_db.get_or_insert(10.0 * (power(&ours) / power(&theirs)).log10());
        let differences = compare(&ours, &theirs, master_db);
        let Differences { level_db, envelope_db, cents, band_db } = differences;
        let line = format!("{level_db:5.2} {envelope_db:5.2} {cents:5.2} {band_db:5.2}  {text}");
        println!("{line}");
        misses.extend((!differences.is_within_bounds()).then_some(line));
    }
    assert!(misses.is_empty(), "level, envelope, cents and band:\n{}", misses.join("\n"));
}
