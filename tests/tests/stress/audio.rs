//! Takes of audio survive a kill or a full disk.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::Path,
    process::Stdio,
    time::Duration,
};

use loop_audio::{
    Audio, Bars, Config, MachineEvent, Offline, RecordState, Recording, SongFile, When,
};
use loopwood_tests::Random;

use crate::{
    child,
    saving::{DIR, run_on_a_small_disk, song_in},
};

const KILLS: usize = 200;
/// A take is two bars of four seconds in all, so it is saved in more than one part as it grows.
const TAKE_FRAMES: usize = 192_000;
const STEP_SECONDS: f64 = 0.4;

/// Returns the input's sample on a frame. No two takes have the same ones.
fn sample(frame: usize) -> f32 {
    (frame % 999_983) as f32 / 2e6 + 0.25
}

fn singing(takes: usize) -> Offline {
    let offline = Offline::new(Config::default()).unwrap();
    let audio =
        Audio::new(48_000, vec![(0..(takes + 1) * TAKE_FRAMES).map(sample).collect()]).unwrap();
    offline.engine().input().play(audio).unwrap();
    offline
}

/// Checks that a take holds the input from its own cycle, and returns how many frames it has.
fn checked_frames(take: usize, recording: &Recording) -> usize {
    let [clip] = recording.clips() else { panic!("{recording:?}") };
    let mut samples = vec![0.0; (clip.placement.seconds() * 48_000.0).round() as usize];
    clip.audio.read(0, (clip.placement.skip * 48_000.0).round() as i64, &mut samples);
    // The last frames of a take in progress may not have arrived.
    let length = samples.iter().rposition(|&it| it != 0.0).unwrap() + 1;
    assert!(
        samples[..length].iter().zip(take * TAKE_FRAMES..).all(|(&it, frame)| it == sample(frame))
    );
    length
}

#[test]
#[ignore = "starts hundreds of processes"]
fn a_kill_while_recording_and_saving_keeps_every_finished_take_and_most_of_the_last() {
    if child::is_child() {
        return record_and_save(&song_in(env::var(DIR).unwrap()));
    }
    let (mut random, mut interrupted, mut most_lost) = (Random(2), 0, 0);
    for _ in 0..KILLS {
        let dir = tempfile::tempdir().unwrap();
        let mut command = child::command(&["sh"], "");
        let mut child = command
            .env(DIR, dir.path())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let mut recorded = lines.filter_map(|line| line.unwrap().parse::<usize>().ok());
        let last = recorded.nth(1 + (random.fraction() * 28.0) as usize).unwrap();
        std::thread::sleep(Duration::from_secs_f64(random.fraction() * 0.01));
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success());
        let recorded = recorded.last().unwrap_or(last);

        let file = SongFile::load(song_in(&dir)).unwrap();
        let takes = file.song().recordings().enumerate();
        let kept: usize = takes.map(|(take, recording)| checked_frames(take, recording)).sum();
        most_lost = most_lost.max(recorded - kept);
        let files = fs::read_dir(dir.path().join("song.audio")).unwrap().count();
        // One of the files is the lock.
        interrupted += usize::from(files > 1 + file.audio_paths(song_in(&dir)).len());
    }
    println!(
        "{interrupted} kills left files that the song does not name. At most {most_lost} frames were lost"
    );
    assert!(most_lost < 48_000 && interrupted >= 10);
}

/// Records take after take, and prints the frames that have been recorded before each save.
fn record_and_save(path: &Path) {
    let mut offline = singing(8);
    let looper = offline.engine().looper();
    looper.record(loop_audio::TakePlan { takes: 8, ..When::Now.into() }).unwrap();
    for step in 1..80 {
        offline.render(STEP_SECONDS).unwrap();
        eprintln!("{}", step * (STEP_SECONDS * 48_000.0) as usize);
        looper.save(path).unwrap();
    }
    std::thread::sleep(Duration::from_secs(60));
}

#[test]
fn a_full_disk_ends_the_take_and_keeps_what_there_is() {
    if !child::is_child() {
        return run_on_a_small_disk(400);
    }
    let (path, mut offline) = (song_in(env::var(DIR).unwrap()), singing(8));
    let looper = offline.engine().looper();
    looper.set_bars("main", Bars::new(16).unwrap()).unwrap();
    let (mut events, take) = (looper.events(), looper.record(When::Now).unwrap());
    let mut step = || {
        offline.render(STEP_SECONDS).unwrap();
        looper.save(&path)
    };
    let (saves, error) =
        (0..20).find_map(|saves| Some((saves, step().err()?.to_string()))).unwrap();
    assert!(error.contains("No space left") || error.contains("too large"), "{error}");
    offline.render(STEP_SECONDS).unwrap();
    assert!(events.drain().any(|event| event.kind == MachineEvent::TakeCutShort(take)));
    assert!(looper.record_state() == RecordState::Idle && looper.has_unsaved_work());

    let saved = SongFile::load(&path).unwrap();
    let on_disk = checked_frames(0, saved.song().recording(take).unwrap());
    assert!(saves > 0 && on_disk + 1000 > saves * 19_200, "{on_disk} after {saves} saves");
    assert!(checked_frames(0, &looper.recording(take).unwrap()) > on_disk);
}
