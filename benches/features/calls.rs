//! The calls of the Rust API that are timed. `calls.c` and `Calls.cs` make the same calls.

use std::{hint::black_box, time::Duration};

use cpu_time::ProcessTime;
use loop_audio::{
    Bank, Config, Engine, Error, HostTime, Offline, Preset, RecordingId, SongFile,
    hands::{Face, Pad, StickId},
};

use crate::{Inputs, Result, inputs::*, table::Cost};

const PADS: usize = 100;
const EMITTERS: usize = 50;
const CUES: usize = 100;
const LOADS: usize = 3;
const ROUNDS: usize = 20;
/// The number of calls in a round. The commands of a round all fit in the engine's queue.
const CALLS: usize = 100;

pub fn measure(inputs: Inputs) -> Result<Vec<Cost>> {
    let parts =
        [loading(inputs)?, song(inputs)?, sticks(inputs)?, emitters(inputs)?, cues(inputs)?];
    Ok(parts.into_iter().flatten().collect())
}

/// Returns the least CPU seconds of a call on a new engine, which has nothing cached.
fn once<T>(call: impl Fn(&Engine) -> std::result::Result<T, Error>) -> Result<f64> {
    (0..LOADS).try_fold(f64::MAX, |least, _| {
        let offline = Offline::new(Config::default())?;
        let start = ProcessTime::now();
        let _result = call(offline.engine())?;
        Ok(least.min(start.elapsed().as_secs_f64()))
    })
}

/// Returns the mean CPU seconds of a call in the cheapest round. The engine renders between rounds,
/// and `call` is given the number of calls so far.
fn repeated<T>(
    mut render: impl FnMut() -> std::result::Result<(), Error>,
    calls: usize,
    mut call: impl FnMut(usize) -> std::result::Result<T, Error>,
) -> Result<f64> {
    (0..ROUNDS).try_fold(f64::MAX, |least, round| {
        let start = ProcessTime::now();
        (0..calls)
            .try_for_each(|index| call(round * calls + index).map(|it| drop(black_box(it))))?;
        let seconds = start.elapsed().as_secs_f64() / calls as f64;
        render()?;
        Ok(least.min(seconds))
    })
}

fn loading((folder, scale): Inputs) -> Result<Vec<Cost>> {
    let [files, zones, notes] = [(SAMPLES, "files"), (ZONES, "zones"), (NOTES, "notes")]
        .map(|(size, unit)| format!("{} {unit}", size * scale));
    let add = |name| once(|engine| engine.add_instrument(Preset::load(folder.join(name))?));
    let bank = once(|engine| engine.load_bank(&Bank::load(folder.join("bank.ron"))?))?;
    let song = folder.join("dense.ron");
    Ok(vec![
        Cost::new("Read a preset", &zones, once(|_| Ok(Preset::load(folder.join("zones.ron"))?))?),
        Cost::new("Add an instrument", &files, add("piano.ron")?),
        Cost::new("Add an instrument", &zones, add("zones.ron")?),
        Cost::new("Load a bank", &files, bank),
        Cost::new("Read a song", &notes, once(|_| SongFile::load(&song))?),
        Cost::new("Load a song and its sounds", &notes, once(|it| it.looper().load(&song))?),
    ])
}

fn song((folder, scale): Inputs) -> Result<Vec<Cost>> {
    let offline = &mut Offline::new(Config::default())?;
    let (looper, file) = (offline.engine().looper(), SongFile::load(folder.join("dense.ron"))?);
    looper.open(file.clone())?;
    looper.play()?;
    let kit = offline.engine().instrument("kit")?;
    let mut costs = vec![];
    let mut time = |feature, calls, call: &dyn Fn() -> std::result::Result<(), Error>| {
        let seconds = repeated(|| offline.render(0.01).map(drop), calls, |_| call())?;
        costs.push(Cost::new(feature, &format!("{} notes", NOTES * scale), seconds));
        Result::Ok(())
    };
    time("Strike", CALLS, &|| kit.strike("snare", 0.5))?;
    time("Read the position", CALLS, &|| Ok(_ = black_box(looper.t())))?;
    time("Upcoming notes, 1 s", CALLS, &|| Ok(_ = looper.upcoming(Duration::from_secs(1))))?;
    time("Set a volume", CALLS, &|| looper.set_volume(RecordingId(1), fastrand::f32()))?;
    time("Delete and undo", 10, &|| looper.delete(RecordingId(1)).and_then(|()| looper.undo()))?;
    time("Save", 1, &|| looper.save(folder.join("saved.ron")))?;
    time("Open", 1, &|| looper.open(file.clone()))?;
    Ok(costs)
}

fn sticks((_, scale): Inputs) -> Result<Vec<Cost>> {
    let offline = &mut Offline::new(Config::default())?;
    let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
    let hands = offline.engine().hands();
    for index in 0..PADS * scale {
        let face = Face::disc(0.04).at([index as f32 * 0.1, 0.0, 0.0]);
        hands.add_pad(Pad::new(face), &kit, "snare")?;
    }
    let mut strokes = 0;
    let seconds = repeated(
        || offline.render(0.01).map(drop),
        CALLS,
        |frame| {
            let tip = [0.0, (frame % 20).abs_diff(10) as f32 * 0.01 - 0.025, 0.0];
            let time = HostTime::default() + Duration::from_millis(10 * frame as u64);
            strokes += hands.move_stick(StickId(0), tip, time)?.len();
            Ok(())
        },
    )?;
    assert_eq!(strokes, ROUNDS * CALLS / 20);
    Ok(vec![Cost::new("Move a stick", &format!("{} pads", PADS * scale), seconds)])
}

fn emitters((_, scale): Inputs) -> Result<Vec<Cost>> {
    let offline = &mut Offline::new(Config::default())?;
    let add = |_| offline.engine().add_emitter([0.0, 0.0, -1.0]);
    let emitters = (0..EMITTERS * scale).map(add).collect::<std::result::Result<Vec<_>, _>>()?;
    let seconds = repeated(
        || offline.render(0.01).map(drop),
        1,
        |frame| emitters.iter().try_for_each(|it| it.move_to([frame as f32 * 0.01, 0.0, -1.0])),
    )?;
    let occluding = repeated(
        || offline.render(0.01).map(drop),
        1,
        |frame| emitters.iter().try_for_each(|it| it.set_occlusion(frame as f32 * 0.01)),
    )?;
    let job = format!("{} emitters", emitters.len());
    Ok(vec![
        Cost::new("Move every emitter", &job, seconds),
        Cost::new("Occlude every emitter", &job, occluding),
    ])
}

/// Uses a live engine, because an offline one turns each change of a cue into an action.
fn cues((_, scale): Inputs) -> Result<Vec<Cost>> {
    let (engine, mut renderer) = Engine::new(Config::default())?;
    let scene = engine.load_bank(&Bank::builtin("forest")?)?;
    let mut render = || renderer.render_offline(&mut [0.0; 2 * 480]);
    let play = |_| scene.play("fire", 0.01).and_then(|cue| render().map(|()| cue));
    let cues = (0..CUES * scale).map(play).collect::<std::result::Result<Vec<_>, _>>()?;
    let seconds = repeated(render, 1, |frame| {
        let mut playing = cues.iter().filter(|it| it.is_playing());
        playing.try_for_each(|it| it.set_pitch(1.0 + frame as f32 * 0.01))
    })?;
    assert!(cues.iter().all(|it| it.is_playing()));
    Ok(vec![Cost::new("Poll and bend every cue", &format!("{} cues", cues.len()), seconds)])
}
