//! Random uses of every action.

use std::sync::Arc;

use loop_audio::{
    Action, Arrangement, Bars, Bpm, ClipNoteId, Expression, Grid, NewNote, Pan, Phase, Quantize,
    RecordingId, Semitones, Strength, Swing, TakePlan, Volume, When,
};
use proptest::{collection::vec, option, prelude::*, sample::select};

use crate::model::rig::{INSTRUMENTS, SECOND, key, press, release, strike};

#[derive(Clone, Debug)]
pub struct Move {
    /// The number of frames since the previous move.
    pub wait: u64,
    pub operation: Operation,
    /// The number of frames by which the player hears the loop late. With `None`, the engine works
    /// out the lag itself.
    pub lag: Option<f64>,
}

#[derive(Clone, Debug)]
pub enum Operation {
    Act(Action, When),
    ReplacePreset(&'static str),
    /// Opens a copy of the current song.
    Reopen,
}

pub fn moves() -> impl Strategy<Value = Vec<Move>> {
    let wait = prop_oneof![3 => 0..2u64, 2 => 0..100u64, 6 => 0..SECOND / 5, 1 => 0..2 * SECOND];
    let lag = option::weighted(0.4, prop_oneof![-2.0..2.0, 0.0..800.0, -1e3..2e4]);
    let now = |action| Operation::Act(action, When::Now);
    let operation = prop_oneof![
        30 => live().prop_map(now),
        12 => expression().prop_map(now),
        8 => edit_of_notes().prop_map(now),
        8 => plan().prop_map(Action::Record).prop_map(now),
        20 => (queueable(), when()).prop_map(|(action, when)| Operation::Act(action, when)),
        14 => edit().prop_map(now),
        7 => control().prop_map(now),
        1 => select(&INSTRUMENTS).prop_map(Operation::ReplacePreset),
        1 => Just(Operation::Reopen),
    ];
    vec(
        (wait, operation, lag).prop_map(|(wait, operation, lag)| Move { wait, operation, lag }),
        1..70,
    )
}

/// Sets up a short cycle, so that takes end between moves.
pub fn opening() -> impl Strategy<Value = [Action; 3]> {
    let one_bar = Action::Bars("main".into(), Bars::new(1).unwrap());
    (meter(), tempo()).prop_map(move |(meter, tempo)| [one_bar.clone(), meter, tempo])
}

fn meter() -> impl Strategy<Value = Action> {
    let meters = select(&["1/32", "1/4", "2/4", "3/8", "4/4", "7/16", "1/1", "64/32"]);
    meters.prop_map(|meter| Action::Meter(meter.parse().unwrap()))
}

fn tempo() -> impl Strategy<Value = Action> {
    let bpm = prop_oneof![6 => 200.0..999.0, 2 => 1.0..200.0, 1 => select(&[1.0, 120.0, 999.0])];
    bpm.prop_map(|bpm| Action::Tempo(Bpm::new(bpm).unwrap()))
}

fn live() -> impl Strategy<Value = Action> {
    let pad = || (select(&INSTRUMENTS), 36..39u8);
    prop_oneof![
        6 => (pad(), 0.0..1f32).prop_map(|((name, key), velocity)| strike(name, key, velocity)),
        5 => (pad(), 0.0..1f32).prop_map(|((name, key), velocity)| press(name, key, velocity)),
        5 => pad().prop_map(|(name, key)| release(name, key)),
        1 => pad().prop_map(|(name, it)| Action::ReleaseNth(name.into(), key(it).into(), 1)),
        1 => instrument().prop_map(Action::ReleaseAll),
        2 => (instrument(), any::<bool>()).prop_map(|(name, down)| Action::Pedal(name, down)),
    ]
}

fn expression() -> impl Strategy<Value = Action> {
    let moved = || (select(&Expression::OF_A_NOTE), option::weighted(0.9, 0.0..1f32));
    let of_an_instrument = select(vec![Expression::Controller(4), Expression::Grab(key(37))]);
    prop_oneof![
        5 => (instrument(), moved()).prop_map(|(name, (it, to))| Action::Express(name, it, to)),
        1 => (instrument(), of_an_instrument, option::of(0.0..1f32))
            .prop_map(|(name, it, to)| Action::Express(name, it, to)),
        3 => (instrument(), 36..39u8, moved())
            .prop_map(|(name, note, (it, to))| Action::ExpressNote(name, key(note).into(), it, to)),
    ]
}

fn edit_of_notes() -> impl Strategy<Value = Action> {
    let note = || (id(), (1..12u64).prop_map(ClipNoteId));
    let length = || option::weighted(0.8, 0.0625..3.0);
    let points = vec((0.0..4.0, option::of(-1.0..1f32)), 0..3);
    prop_oneof![
        2 => (id(), id()).prop_map(|(into, from)| Action::Merge(into, from)),
        2 => id().prop_map(Action::Reverse),
        2 => (id(), length()).prop_map(|(id, beats)| Action::Length(id, beats)),
        1 => (id(), -2.0..2.0).prop_map(|(id, beats)| Action::Shift(id, beats)),
        1 => (id(), select(&[0.5, 0.7, 2.0])).prop_map(|(id, speed)| Action::Speed(id, speed)),
        1 => (id(), instrument(), points)
            .prop_map(|(id, name, it)| Action::Curves(id, name, vec![(Expression::Pitch, it)])),
        1 => (id(), select(&INSTRUMENTS), 0.0..2.0, length()).prop_map(|(id, name, beat, length)| {
            Action::AddNote(id, NewNote { length, ..NewNote::new(name, 36, beat, 1.0) })
        }),
        1 => (note(), 0.0..2.0).prop_map(|((id, note), beat)| Action::MoveNote(id, note, beat)),
        1 => (note(), length()).prop_map(|((id, note), it)| Action::ResizeNote(id, note, it)),
        1 => note().prop_map(|(id, note)| Action::DeleteNote(id, note)),
    ]
}

fn plan() -> impl Strategy<Value = TakePlan> {
    let rarely = || prop::bool::weighted(0.2);
    let count_in = select(&[0, 0, 0, 1, 2]);
    (
        when(),
        rarely(),
        count_in,
        1..4u32,
        option::weighted(0.2, id()),
        quantize(),
        (rarely(), rarely()),
    )
        .prop_map(
            |(when, on_first_note, count_in, takes, overdub, quantize, (free, exact))| TakePlan {
                when,
                on_first_note,
                count_in,
                takes,
                overdub,
                quantize,
                free,
                exact,
            },
        )
}

fn queueable() -> impl Strategy<Value = Action> {
    use Action::{FinishTake, FollowArrangement, Pause, Play, Stop};
    prop_oneof![
        8 => select(vec![Play, Play, Play, Pause, Pause, Stop, FinishTake, FollowArrangement]),
        2 => prop_oneof![0.0..1.0, Just(0.0), Just(1.0)]
            .prop_map(|t| Action::Seek(Phase::new(t).unwrap())),
        2 => tempo(),
        2 => section().prop_map(Action::Switch),
        1 => any::<bool>().prop_map(Action::Metronome),
        1 => (id(), any::<bool>()).prop_map(|(id, on)| Action::Mute(id, on)),
        1 => (id(), any::<bool>()).prop_map(|(id, on)| Action::Solo(id, on)),
        1 => (id(), 0.0..4f32).prop_map(|(id, it)| Action::Volume(id, Volume::new(it).unwrap())),
        1 => (id(), -1.0..1f32).prop_map(|(id, it)| Action::Pan(id, Pan::new(it).unwrap())),
        1 => (id(), -48..=48i8)
            .prop_map(|(id, by)| Action::Transpose(id, Semitones::new(by).unwrap())),
    ]
}

fn edit() -> impl Strategy<Value = Action> {
    let bars = || (1..4u32).prop_map(|bars| Bars::new(bars).unwrap());
    prop_oneof![
        4 => select(vec![Action::Undo, Action::Undo, Action::Redo]),
        1 => meter(),
        1 => (id(), quantize()).prop_map(|(id, it)| Action::Quantize(id, it)),
        1 => (id(), instrument(), instrument())
            .prop_map(|(id, from, to)| Action::SwapInstrument(id, from, to)),
        1 => (id(), section()).prop_map(|(id, name)| Action::Rename(id, name)),
        1 => id().prop_map(Action::Delete),
        2 => (section(), bars()).prop_map(|(name, bars)| Action::AddSection(name, bars)),
        1 => (section(), section()).prop_map(|(from, to)| Action::CopySection(from, to)),
        1 => (section(), section()).prop_map(|(from, to)| Action::RenameSection(from, to)),
        1 => (section(), 0..4usize).prop_map(|(name, index)| Action::MoveSection(name, index)),
        1 => section().prop_map(Action::DeleteSection),
        1 => section().prop_map(Action::ClearSection),
        1 => (section(), bars()).prop_map(|(name, bars)| Action::Bars(name, bars)),
        1 => section().prop_map(Action::Double),
        1 => (vec((section(), 1..3u32), 0..3), any::<bool>())
            .prop_map(|(steps, repeat)| Action::Arrange(Arrangement { steps, repeat })),
    ]
}

fn control() -> impl Strategy<Value = Action> {
    use Action::{Calibrate, CancelQueued, CancelSwitch, CancelTake, Capture, Tap};
    let offset = || option::of(-0.3..0.3);
    prop_oneof![
        10 => select(vec![Capture, Capture, CancelTake, CancelSwitch, CancelQueued, Tap, Calibrate]),
        1 => (1..3u32).prop_map(Action::StopAfter),
        1 => option::of(0.0..0.5).prop_map(Action::Latency),
        1 => (-0.3..0.3).prop_map(Action::PlayerOffset),
        1 => (instrument(), offset()).prop_map(|(name, it)| Action::InstrumentOffset(name, it)),
        1 => option::of(0.0..0.02).prop_map(Action::SteadyLatency),
    ]
}

fn quantize() -> impl Strategy<Value = Option<Quantize>> {
    let settings = (select(&["1/4", "1/8T", "1/32"]), select(&[1.0, 0.5]), select(&[0.0, 0.75]));
    option::of(settings.prop_map(|(grid, strength, swing)| Quantize {
        grid: grid.parse::<Grid>().unwrap(),
        strength: Strength::new(strength).unwrap(),
        swing: Swing::new(swing).unwrap(),
    }))
}

fn when() -> impl Strategy<Value = When> {
    select(&[When::Now, When::Now, When::NextBeat, When::NextBar, When::NextCycle])
}

fn id() -> impl Strategy<Value = RecordingId> {
    prop_oneof![1..3u32, 1..8u32].prop_map(RecordingId)
}

fn instrument() -> impl Strategy<Value = Arc<str>> {
    select(&INSTRUMENTS).prop_map(Arc::from)
}

fn section() -> impl Strategy<Value = Arc<str>> {
    select(&["main", "main", "verse", "verse", "chorus"]).prop_map(Arc::from)
}
