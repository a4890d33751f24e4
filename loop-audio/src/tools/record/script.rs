//! Builds and runs a script that plays a file's notes into a take, as a player would.

use std::{collections::HashMap, sync::Arc};

use loop_core::{Bpm, Cycle, Key, MachineEvent, TakePlan, Ticks, Velocity};
use note_library::Preset;

use super::parts::{Part, instrument_name};
use crate::{
    Config, Error,
    action::{Action, Script, SongFile, Step},
    formats::ChannelMix,
    offline::ScriptRender,
};

/// A note of the file, with its instrument, and timed in the loop's ticks.
pub(super) struct Played {
    /// The index of the note's preset.
    pub preset: usize,
    /// The index of the note's part, once the notes have been divided.
    pub part: usize,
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

/// Builds the script. `notes` must be sorted by their starts.
pub(super) fn script_of(
    notes: &[Played],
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
    steps.extend(steps_of(notes, presets, tempo));

    // The script's final stop keeps the take in progress. Nobody hears the audio, and notes are
    // recorded more precisely than a frame, so the cheapest configuration gives the same song.
    let end = steps.last().map(|step| step.at + 1.0);
    let config = Config { rate: 8000, voices: 1, ..Config::default() };
    Script { config, steps, end, cycles: None }
}

/// Runs the script, and returns its song. Each take is muted until the script ends. Otherwise every
/// cycle would replay all the earlier takes, and the time would grow with the square of their
/// number.
pub(super) fn record_silently(script: Script) -> Result<SongFile, Error> {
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
    Ok(song)
}

/// Returns a step for each key switch, strike, press and release.
fn steps_of(notes: &[Played], presets: &[Preset], tempo: Bpm) -> impl Iterator<Item = Step> {
    // Among events at the same tick, this order puts the releases of earlier notes first, and each
    // note's start before its own release.
    let edges = notes.iter().enumerate().flat_map(|(index, note)| {
        [Some((note.start, index, false)), note.end.map(|end| (end, index, true))]
    });
    let mut edges: Vec<_> = edges.flatten().collect();
    edges.sort_unstable();

    let mut down = HashMap::<_, Vec<usize>>::new();
    let mut switches = HashMap::new();
    edges.into_iter().flat_map(move |(tick, index, is_release)| {
        let note @ &Played { preset, part, key, velocity, end, .. } = &notes[index];
        let name: Arc<str> = instrument_name(part).into();
        let last_switch = switches.entry(part).or_default();
        let switch =
            if is_release { None } else { switch_before(note, &presets[preset], last_switch) };
        let switch = switch.map(|key| Action::Strike(name.clone(), key.into(), velocity));
        let presses = down.entry((part, key)).or_default();
        let action = if is_release {
            let older = presses.partition_point(|&press| press < index);
            presses.remove(older);
            Action::ReleaseNth(name, key.into(), older)
        } else if end.is_some() {
            presses.push(index);
            Action::Press(name, key.into(), velocity)
        } else {
            Action::Strike(name, key.into(), velocity)
        };
        switch.into_iter().chain([action]).map(move |it| Step::new(tempo.seconds_in(tick), it))
    })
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
