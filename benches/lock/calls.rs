//! The calls that are timed, each with the setup that it needs.

use std::time::Duration;

use loop_audio::{Action, Bars, Bpm, Error, Grid, RecordingId, TakePlan, When};

use crate::session::Session;

type Step = fn(&mut Session) -> Result<(), Error>;

pub struct Call {
    pub name: &'static str,
    pub before: Step,
    pub run: Step,
}

const ID: RecordingId = RecordingId(200);

const fn call(name: &'static str, before: Step, run: Step) -> Call {
    Call { name, before, run }
}

pub const CALLS: [Call; 21] = [
    call("strike", nothing, |it| it.kit.strike("snare", 0.5)),
    call("`t` after a seek", |it| it.looper.seek(0.5), |it| discard(it.looper.t())),
    call("`upcoming`, 4 s", in_a_take, |it| discard(it.looper.upcoming(Duration::from_secs(4)))),
    call("`song_file` in a take", in_a_take, |it| discard(it.looper.song_file())),
    call("`performance`", nothing, |it| it.engine.performance().map(drop)),
    call("`set_volume`", nothing, |it| it.looper.set_volume(ID, 0.5)),
    call("`set_quantize`", nothing, |it| {
        it.looper.set_quantize(ID, Some("1/16".parse::<Grid>()?.into()))
    }),
    call("`delete`", nothing, |it| it.looper.delete(ID)),
    call("`set_bars`", nothing, |it| it.looper.set_bars("main", Bars::new(3)?)),
    call("`set_meter`", nothing, |it| it.looper.set_meter("7/8".parse()?)),
    call("`double`", nothing, |it| it.looper.double("main")),
    call("`copy_section`", nothing, |it| it.looper.copy_section("main", "copy")),
    call("`clear_section`", nothing, |it| it.looper.clear_section("main")),
    call("`undo` in a take", in_a_take, |it| it.looper.undo()),
    call("an edit after 1,000 undos", with_undone_edits, |it| it.looper.set_tempo(Bpm::new(90.0)?)),
    call("the call after a take is undone, with 1,000 more to redo", after_an_undone_take, |it| {
        discard(it.engine.stats())
    }),
    call("`set_preset`", nothing, |it| it.keys.set_preset(it.keys.preset())),
    call("`open` over a take", in_a_take, |it| it.looper.open(it.file.clone())),
    call("the call after a take has ended", after_a_take, |it| discard(it.engine.stats())),
    call("the call after a pedal on 127 keys lifts", after_a_pedal, |it| {
        discard(it.engine.stats())
    }),
    call("the call after 60 slider moves", after_a_drag, |it| discard(it.engine.stats())),
];

fn discard<T>(result: T) -> Result<(), Error> {
    std::hint::black_box(result);
    Ok(())
}

fn nothing(_: &mut Session) -> Result<(), Error> {
    Ok(())
}

/// Starts a take and plays 200 notes into it.
fn in_a_take(session: &mut Session) -> Result<(), Error> {
    session.looper.record(TakePlan::from(When::Now))?;
    for _ in 0..200 {
        session.kit.strike("snare", 0.5)?;
        session.play(0.0001);
    }
    Ok(())
}

fn after_a_take(session: &mut Session) -> Result<(), Error> {
    in_a_take(session)?;
    session.looper.finish_take()?;
    session.callback();
    Ok(())
}

/// Lifts the pedal on keys that were played in a take that has already ended. Each note is
/// therefore added to its recording late.
fn after_a_pedal(session: &mut Session) -> Result<(), Error> {
    session.looper.record(When::Now)?;
    session.keys.set_pedal(true)?;
    for key in (0..127).filter(|&key| session.keys.preset().key(key).is_ok()) {
        session.keys.press(key, 0.1)?.release();
    }
    session.play(0.01);
    session.looper.finish_take()?;
    session.play(0.01);
    session.keys.set_pedal(false)?;
    session.callback();
    Ok(())
}

fn after_an_undone_take(session: &mut Session) -> Result<(), Error> {
    with_undone_edits(session)?;
    in_a_take(session)?;
    session.looper.undo()?;
    session.callback();
    Ok(())
}

fn after_a_drag(session: &mut Session) -> Result<(), Error> {
    (0..60u8).try_for_each(|step| session.looper.set_volume(ID, f32::from(step) / 60.0))?;
    session.callback();
    Ok(())
}

fn with_undone_edits(session: &mut Session) -> Result<(), Error> {
    let renames = (0..1000).map(|step| Action::Rename(ID, step.to_string().into()));
    for action in renames.chain(vec![Action::Undo; 1000]) {
        session.engine.perform(action)?;
    }
    session.play(0.01);
    Ok(())
}
