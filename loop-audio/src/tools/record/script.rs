//! Builds and runs a script that plays a file's notes into a take, as a player would.

use std::{collections::HashMap, sync::Arc};

use loop_core::{Bpm, Cycle, Expression, Key, MachineEvent, TakePlan, Ticks, Velocity};
use note_library::Preset;

use super::{
    moves::{Mover, Moves},
    parts::{Part, instrument_name},
};
use crate::{
    Config, Error,
    action::{Action, Script, SongFile, Step},
    formats::{ChannelMix, Moved},
    offline::ScriptRender,
};

/// A note of the file, with its instrument, and timed in the loop's ticks.
pub(super) struct Played {
    /// The note's index in the file.
    pub index: usize,
    /// The index of the note's preset.
    pub preset: usize,
    /// The index of the note's part, once the notes have been divided.
    pub part: usize,
    pub port: u8,
    pub channel: u8,
    pub mix: ChannelMix,
    pub key: Key,
    /// The last key switch on the note's channel.
    pub switch: Option<Key>,
    pub velocity: Velocity,
    pub start: Ticks,
    /// The time of the release, or `None` for an impact note.
    pub end: Option<Ticks>,
}

impl Played {
    pub fn source(&self) -> Moved {
        Moved::Channel(self.port, self.channel)
    }
}

/// Something that happens to a note. On one tick, they happen in this order.
#[derive(Clone, Copy)]
enum Event {
    Start,
    Move(Expression, Option<f32>),
    Release,
}

/// Builds the script. `notes` must be sorted by their starts.
pub(super) fn script_of(
    (notes, moves): (&[Played], &Moves),
    (parts, presets): (&[Part], &[Preset]),
    tempo: Bpm,
    cycle: Cycle,
    plan: TakePlan,
) -> Script {
    let add = |(number, part): (usize, &Part)| {
        Action::Instrument(instrument_name(number).into(), presets[part.preset].clone())
    };
    let set_up = parts.iter().enumerate().map(add).chain([
        Action::Tempo(tempo),
        Action::Meter(cycle.meter),
        Action::Bars("main".into(), cycle.bars),
        Action::Record(plan),
    ]);
    let mut steps: Vec<_> = set_up.map(|action| Step::new(0.0, action)).collect();
    steps.extend(steps_of(notes, moves, presets, tempo));

    // The script's final stop keeps the take in progress. Nobody hears the audio, and notes are
    // recorded more precisely than a frame, so the cheapest configuration gives the same song.
    let end = steps.last().map(|step| step.at + 1.0);
    let config = Config { rate: 8000, voices: 1, ..Config::default() };
    Script { config, steps, end, cycles: None }
}

/// Runs the script. Returns its song, and whether the takes had room for everything. Each take is
/// muted until the script ends. Otherwise every cycle would replay all the earlier takes, and the
/// time would grow with the square of their number.
pub(super) fn record_silently(script: Script) -> Result<(SongFile, bool), Error> {
    let mut render = ScriptRender::new(script)?;
    let looper = render.engine().looper();
    let (mut events, mut muted) = (looper.events(), vec![]);
    while render.next_piece()?.is_some() {
        for event in events.drain().collect::<Vec<_>>() {
            // Muting only saves time, so a take that cannot be muted is left to play.
            if let MachineEvent::TakeFinished(id) = event.kind
                && looper.set_muted(id, true).is_ok()
            {
                muted.push(id);
            }
        }
    }
    let mut song = looper.song_file();
    for id in muted {
        song.song_mut().recording_mut(id)?.mix.muted = false;
    }
    Ok((song, render.engine().stats().unrecorded_notes == 0))
}

/// Returns a step for each key switch, strike, press, move and release.
fn steps_of(notes: &[Played], moves: &Moves, presets: &[Preset], tempo: Bpm) -> Vec<Step> {
    let starts =
        notes.iter().zip(0..).map(|(it, index)| (it.start, Mover::Note(index), Event::Start));
    let moves = moves.iter().map(|(&(at, mover, it), &value)| (at, mover, Event::Move(it, value)));
    let ends = notes.iter().zip(0..);
    let ends = ends.filter_map(|(it, index)| Some((it.end?, Mover::Note(index), Event::Release)));
    // On each tick the parts move first, so that new notes start with those values. Then the events
    // of earlier notes come before those of later ones.
    let mut events: Vec<_> = starts.chain(moves).chain(ends).collect();
    events.sort_by_key(|&(at, mover, _)| (at, mover));

    let (mut down, mut switches) = (HashMap::<_, Vec<usize>>::new(), HashMap::new());
    let mut steps = vec![];
    for (at, mover, event) in events {
        let mut add = |action| steps.push(Step::new(tempo.seconds_in(at), action));
        let index = match (mover, event) {
            (Mover::Note(index), _) => index,
            (Mover::Part(part), Event::Move(expression, value)) => {
                add(Action::Express(instrument_name(part).into(), expression, value));
                continue;
            }
            (Mover::Part(_), _) => continue,
        };
        let note @ &Played { preset, part, key, velocity, end, .. } = &notes[index];
        let name: Arc<str> = instrument_name(part).into();
        let presses = down.entry((part, key)).or_default();
        let older = presses.partition_point(|&press| press < index);
        match event {
            Event::Start => {
                let last = switches.entry(part).or_default();
                if let Some(switch) = switch_before(note, &presets[preset], last) {
                    add(Action::Strike(name.clone(), switch.into(), velocity));
                }
                presses.extend(end.map(|_| index));
                let start = if end.is_some() { Action::Press } else { Action::Strike };
                add(start(name, key.into(), velocity));
            }
            Event::Move(it, value) => add(Action::ExpressNth(name, key.into(), older, it, value)),
            Event::Release => {
                presses.remove(older);
                add(Action::ReleaseNth(name, key.into(), older));
            }
        }
    }
    steps
}

/// Returns the key switch to strike before a note, if its instrument's `last` switch is another.
fn switch_before(note: &Played, preset: &Preset, last: &mut Option<Key>) -> Option<Key> {
    let Played { key, switch, .. } = *note;
    // Channels may share an instrument. If this one has sent no switch but another has, go back to
    // the default switch.
    let wanted = switch.or_else(|| last.and_then(|_| preset.default_switch()))?;
    // Striking a switch that has a sound would add a note, so only the file's own notes do that.
    let is_struck = *last != Some(wanted) && preset.is_switch(wanted) && !preset.has(wanted);
    if is_struck || wanted == key {
        *last = Some(wanted);
    }
    is_struck.then_some(wanted)
}
