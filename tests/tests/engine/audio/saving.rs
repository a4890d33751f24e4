use std::{collections::BTreeMap, fs, path::Path, time::SystemTime};

use loop_audio::{Config, Script, ScriptRender, SongFile, WavWriter};

use super::*;
use crate::rig::bars;

/// Returns the time at which each audio file of `song.ron` was written.
fn audio_files(folder: &Path) -> BTreeMap<String, SystemTime> {
    let entries = fs::read_dir(folder.join("song.audio")).unwrap().map(Result::unwrap);
    let files = entries.map(|it| {
        (it.file_name().into_string().unwrap(), it.metadata().unwrap().modified().unwrap())
    });
    files.filter(|(name, _)| name != ".lock").collect()
}

fn write_wav(path: &Path, audio: &Audio) {
    let mut wav = WavWriter::new(fs::File::create(path).unwrap(), 1, audio.rate()).unwrap();
    wav.write(&audio.to_channels()[0]).unwrap();
    wav.finish().unwrap();
}

#[test]
fn an_edited_song_reads_back_equal_and_saving_again_rewrites_no_audio() {
    let folder = tempfile::tempdir().unwrap();
    let (path, (mut rig, _)) =
        (folder.path().join("song.ron"), Rig::recording_audio(strokes(&[0.1, 1.0], 2.0)));
    rig.until(2.1).looper.save(&path).unwrap();
    let first = audio_files(folder.path());
    for action in [
        "Shift(1, 0.7)",
        "Reverse(1)",
        "Speed(1, 0.75)",
        "Transpose(1, 3)",
        "Tempo(97.0)",
        "CopySection(\"main\", \"b\")",
    ] {
        rig.engine.perform(action.parse().unwrap()).unwrap();
    }
    rig.looper.save(&path).unwrap();
    assert_eq!(*SongFile::load_confined(&path).unwrap().song(), rig.looper.song());
    assert!(SongFile::is_as_saved(&path) && !rig.looper.has_unsaved_work());
    SongFile::load(&path).unwrap().save(&path).unwrap();
    assert!(first.len() == 1 && audio_files(folder.path()) == first);
}

#[test]
fn a_take_in_progress_is_saved_in_parts_that_are_written_once_even_when_it_ends() {
    let folder = tempfile::tempdir().unwrap();
    let (path, input) = (folder.path().join("song.ron"), tone(330.3, 9.0));
    let (mut rig, id) = (Rig::new(), RecordingId(1));
    rig.looper.set_bars("main", bars(4)).unwrap();
    rig.engine.input().play(input.clone()).unwrap();
    rig.looper.record(When::Now).unwrap();

    rig.until(6.0).looper.save(&path).unwrap();
    let earlier = audio_files(folder.path());
    rig.until(7.0).looper.save(&path).unwrap();
    let later = audio_files(folder.path());
    assert_eq!(
        (later.len(), later.iter().filter(|(name, time)| earlier.get(*name) == Some(time)).count()),
        (3, 2)
    );
    let saved = SongFile::load(&path).unwrap().song().recording(id).unwrap().clips()[0].clone();
    let mut samples = vec![0.0; frames(6.99)];
    saved.audio.read(0, frames(saved.placement.skip) as i64, &mut samples);
    assert!(samples == input.to_channels()[0][..frames(6.99)] && rig.looper.has_unsaved_work());

    rig.until(8.1).looper.save(&path).unwrap();
    let last = audio_files(folder.path());
    assert_eq!(last.iter().filter(|(name, time)| earlier.get(*name) == Some(time)).count(), 2);
    assert_eq!(*SongFile::load(&path).unwrap().song(), rig.looper.song());
    rig.looper.load(&path).unwrap();
    rig.looper.save(&path).unwrap();
    assert_eq!(audio_files(folder.path()), last);
}

#[test]
#[cfg(unix)]
fn a_save_through_a_link_puts_the_audio_beside_the_real_song() {
    let (here, there) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (link, real) = (here.path().join("link.ron"), there.path().join("song.ron"));
    let (mut rig, _) = Rig::recording_audio(clicks(&[0.5]));
    rig.looper.save(&real).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    rig.until(2.1).looper.save(&link).unwrap();
    for path in [link, real] {
        assert_eq!(*SongFile::load(path).unwrap().song(), rig.looper.song());
    }
}

#[test]
fn a_save_removes_audio_only_if_neither_the_song_nor_a_copy_of_it_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let [path, copy] = ["song.ron", "Old Song.RON"].map(|name| folder.path().join(name));
    let (mut rig, id) = Rig::recording_audio(clicks(&[0.5]));
    rig.until(2.1).looper.save(&path).unwrap();
    fs::copy(&path, &copy).unwrap();
    fs::write(folder.path().join("song.audio/mine.wav"), "a player's own file").unwrap();
    rig.looper.delete(id).unwrap();
    rig.looper.save(&path).unwrap();
    assert!(SongFile::load(&copy).unwrap().song().has_audio());

    fs::remove_file(&copy).unwrap();
    rig.looper.save(&path).unwrap();
    assert_eq!(Vec::from_iter(audio_files(folder.path()).into_keys()), ["mine.wav"]);
    rig.looper.undo().unwrap();
    rig.looper.save(&path).unwrap();
    assert_eq!(*SongFile::load(&path).unwrap().song(), rig.looper.song());
}

#[test]
fn a_save_whose_audio_cannot_be_written_leaves_the_song_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("song.ron");
    fs::write(&path, "as it was").unwrap();
    fs::write(folder.path().join("song.audio"), "in the way").unwrap();
    let (mut rig, _) = Rig::recording_audio(clicks(&[0.5]));
    let error = rig.until(2.1).looper.save(&path).unwrap_err().to_string();
    assert!(error.contains("song.audio: cannot write"), "{error}");
    assert!(fs::read_to_string(&path).unwrap() == "as it was" && rig.looper.has_unsaved_work());
}

#[test]
fn a_person_can_name_a_file_in_a_song_and_a_fault_names_its_line() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("Loops")).unwrap();
    write_wav(&folder.path().join("Loops/Béat.wav"), &strokes(&[0.0, 0.4], 0.8));
    let song = |clip: &str| {
        let text = format!(
            "(version: 1, sections: [(name: \"a\", bars: 1, recordings: [(audio: [\n{clip}])])])"
        );
        SongFile::parse(&text, folder.path().join("song.ron"))
    };
    let mut rig = Rig::new();
    rig.looper.open(song(r#"(file: "loops\\béat.WAV", beat: 1.0, beats: 2.0)"#).unwrap()).unwrap();
    rig.looper.play().unwrap();
    assert_times(&onsets(&rig.until(2.0).left(0.0, 1.9)), &[0.5, 1.0], 0.003);

    for (clip, cause) in [
        (r#"(file: "gone.wav", beats: 2.0)"#, "gone.wav"),
        (r#"(file: "../out.wav", beats: 2.0)"#, "outside"),
        (r#"(file: "Loops/Béat.wav", beats: 0.0)"#, "above 0"),
        (r#"(file: "Loops/Béat.wav", beats: 2.0, tempo: NaN)"#, "tempo"),
        (r#"(file: "Loops/Béat.wav", beats: 2.0, skip: 0.1)"#, "needs a `tempo`"),
    ] {
        let error = song(clip).unwrap_err().to_string();
        assert!(error.contains("song.ron:2:") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_script_feeds_a_file_as_input_and_its_log_saves_and_replays_exactly() {
    let folder = tempfile::tempdir().unwrap();
    write_wav(&folder.path().join("in.wav"), &strokes(&[0.1, 1.0], 2.0));
    let text = r#"(version: 1, end: 7.0, steps: [
        (at: 0.0, do: Bars("main", 1)), (at: 0.0, do: Record), (at: 0.0, do: InputGain(1.5)), (at: 0.0, do: Monitor(0.5)),
        (at: 0.2501, do: Input("in.wav")), (at: 2.5, do: Input(None)), (at: 3.0, do: MakeKit(1, "pads")),
        (at: 3.6, do: Strike("pads", 37, 1.0)), (at: 4.0, do: AddAudio("main", "in.wav", 3.0)), (at: 5.0, do: Tempo(100.0)),
    ])"#;
    let mut script = Script::parse(text, folder.path().join("script.ron")).unwrap();
    script.config = Config { log_performance: true, ..script.config };
    let render = ScriptRender::new(script).unwrap();
    let engine = render.engine().clone();
    let live = render.into_audio().unwrap();
    let left: Vec<_> = live.iter().step_by(2).take(frames(4.0)).copied().collect();
    assert_times(&onsets(&left), &[0.35, 1.25, 2.35, 3.25, 3.6], 0.001);

    engine.performance().unwrap().save(folder.path().join("log.ron")).unwrap();
    fs::remove_file(folder.path().join("in.wav")).unwrap();
    let replay = ScriptRender::new(Script::load(folder.path().join("log.ron")).unwrap())
        .unwrap()
        .into_audio()
        .unwrap();
    assert!(replay.starts_with(&live));
}
