//! A ledger of every note that is played, held against a save after every move.
//!
//! Each note gets a key and a velocity of its own, so that it can be found in a saved song. No
//! render comes between a move and its save.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use loop_audio::{Action, Event, MachineEvent, When};

use super::moves::{Move, Operation};
use crate::model::rig::{INSTRUMENTS, Rig, SECOND, preset, press, release, strike};

/// A note's number, which its key and its velocity are made from.
type Number = u8;

/// The notes of a save, each with the name of the preset that it would sound on.
type Saved = BTreeMap<Number, BTreeSet<String>>;

struct Played {
    preset: String,
    is_sustained: bool,
    /// Whether the save straight after it held it.
    was_saved: bool,
}

#[derive(Default)]
struct Ledger {
    played: Vec<Played>,
    held: Vec<(Arc<str>, Number)>,
    picks: usize,
    has_swapped: bool,
}

/// Makes the moves. If the player `is_on_time`, they hear the loop with no latency, so the events
/// tell which of their notes fell in a take.
pub fn follow(rig: &mut Rig, moves: Vec<Move>, is_on_time: bool) {
    let mut ledger = Ledger::default();
    let mut last = Saved::new();
    for (index, Move { wait, operation, lag }) in moves.into_iter().enumerate() {
        let mut before = saved(rig.wait(wait));
        assert_holds(&before, &last, "waiting");
        ledger.retain_certain(&mut before, is_on_time);
        let (action, when) = ledger.action_of(operation, rig);
        // The ledger knows only the notes that were played.
        if is_on_time && changes_timing(&action) || matches!(action, Action::AddNote(..)) {
            continue;
        }
        let _ = rig.act_late(action.clone(), when, lag.filter(|_| !is_on_time));
        last = saved(rig);
        match &action {
            Action::Strike(name, ..) | Action::Press(name, ..) => {
                let preset = rig.offline.engine().instrument(name).unwrap().preset();
                let was_saved = last.contains_key(&(ledger.played.len() as Number));
                let is_sustained = matches!(action, Action::Press(..));
                ledger.played.push(Played {
                    preset: preset.name().into(),
                    is_sustained,
                    was_saved,
                });
            }
            Action::SwapInstrument(..) => ledger.has_swapped = true,
            _ => {}
        }
        match action {
            Action::CancelTake | Action::Undo | Action::Redo => {}
            Action::Delete(_)
            | Action::DeleteNote(..)
            | Action::ClearSection(_)
            | Action::DeleteSection(_) => {
                undo_brings_back(rig, &before);
            }
            action => assert_holds(&last, &before, &format!("{action:?}")),
        }
        // Undo ends a take, so only some moves are followed by it.
        if index % 7 == 6 {
            undo_and_redo_give_the_same_song(rig, is_on_time);
        }
        last = saved(rig);
        ledger.check_sounds(&last);
    }
    ledger.retain_certain(&mut last, is_on_time);
    for name in INSTRUMENTS {
        rig.act(Action::ReleaseAll(name.into()));
    }
    rig.act(Action::Stop).wait(SECOND / 4);
    assert_holds(&saved(rig), &last, "stopping");
    assert_eq!(rig.looper.song(), rig.looper.song_with_takes());
    if is_on_time {
        ledger.check_that_notes_in_takes_were_saved(rig);
    }
}

impl Ledger {
    fn action_of(&mut self, operation: Operation, rig: &Rig) -> (Action, When) {
        let number = self.played.len() as Number;
        let (key, velocity) = (24 + number, velocity_of(number));
        let action = match operation {
            Operation::Act(Action::Strike(name, ..), _) => strike(&name, key, velocity),
            Operation::Act(Action::Press(name, ..), _) => {
                self.held.push((name.clone(), key));
                press(&name, key, velocity)
            }
            Operation::Act(Action::Release(..), _) if !self.held.is_empty() => {
                let (name, key) = self.held.remove(0);
                release(&name, key)
            }
            Operation::Act(Action::ExpressNote(_, _, it, value), _) if !self.held.is_empty() => {
                let (name, key) = self.held[0].clone();
                Action::ExpressNote(name, key.into(), it, value)
            }
            Operation::Act(action, when) => return (action, when),
            Operation::ReplacePreset(name) => {
                self.picks += 1;
                Action::Instrument(name.into(), preset(&format!("{name} {}", self.picks % 3)))
            }
            Operation::Reopen => Action::Open(Arc::new(rig.looper.song_file())),
        };
        (action, When::Now)
    }

    /// With latency, a key that was down as its take began may yet be heard to come up before that.
    fn retain_certain(&self, saved: &mut Saved, is_on_time: bool) {
        saved.retain(|&number, _| is_on_time || !self.played[usize::from(number)].is_sustained);
    }

    fn check_sounds(&self, saved: &Saved) {
        for (&number, presets) in saved.iter().filter(|_| !self.has_swapped) {
            let played_on = &self.played[usize::from(number)].preset;
            assert!(
                presets.iter().eq([played_on]),
                "note {number} of {played_on} is on {presets:?}"
            );
        }
    }

    fn check_that_notes_in_takes_were_saved(&self, rig: &Rig) {
        let (mut in_take, mut is_paused) = (false, false);
        for event in &rig.events {
            match event {
                Event::Looper(event) => match event.kind {
                    MachineEvent::TakeStarted(_) => in_take = true,
                    MachineEvent::TakeFinished(_)
                    | MachineEvent::TakeEmpty(_)
                    | MachineEvent::TakeCancelled => in_take = false,
                    MachineEvent::Pause => is_paused = true,
                    MachineEvent::Play => is_paused = false,
                    _ => {}
                },
                Event::Note(note) if note.is_start() && note.recording.is_none() => {
                    let Played { was_saved, .. } =
                        self.played[usize::from(number_of(note.velocity))];
                    assert!(was_saved || !in_take || is_paused, "{note:?} was not saved");
                }
                _ => {}
            }
        }
    }
}

fn undo_and_redo_give_the_same_song(rig: &mut Rig, is_on_time: bool) {
    if rig.looper.can_undo() && !saved(rig).is_empty() {
        // A change of tempo and back may move a note that lies in the future by one tick.
        let song = |rig: &Rig| (saved(rig), is_on_time.then(|| rig.looper.song_with_takes()));
        let before = song(rig);
        assert_eq!(song(rig.act(Action::Undo).act(Action::Redo)), before);
    }
}

/// A take that is under way is undone first, so the edit may be the second step.
fn undo_brings_back(rig: &mut Rig, before: &Saved) {
    let mut found = saved(rig);
    let mut steps = 0;
    while !before.keys().all(|number| found.contains_key(number)) {
        assert!(steps < 3, "undo finds {found:?} of {before:?}");
        found.extend(saved(rig.act(Action::Undo)));
        steps += 1;
    }
    (0..steps).for_each(|_| _ = rig.act(Action::Redo));
}

fn saved(rig: &Rig) -> Saved {
    let file = rig.looper.song_file();
    let presets: Vec<_> = file.instruments().map(|(_, preset)| preset.unwrap().name()).collect();
    let mut saved = Saved::new();
    for note in file.song().recordings().flat_map(|recording| recording.notes()) {
        let preset = presets[usize::from(note.instrument.0)];
        saved.entry(number_of(note.velocity.get())).or_default().insert(preset.into());
    }
    saved
}

fn assert_holds(later: &Saved, earlier: &Saved, cause: &str) {
    let lost: Vec<_> = earlier.keys().filter(|number| !later.contains_key(number)).collect();
    assert!(lost.is_empty(), "{cause} has lost the notes {lost:?}");
}

fn changes_timing(action: &Action) -> bool {
    use Action::{Calibrate, InstrumentOffset, Latency, PlayerOffset, SteadyLatency};
    matches!(
        action,
        Latency(_) | PlayerOffset(_) | InstrumentOffset(..) | SteadyLatency(_) | Calibrate
    )
}

fn velocity_of(number: Number) -> f32 {
    f32::from(number + 1) / 128.0
}

fn number_of(velocity: f32) -> Number {
    (velocity * 128.0) as Number - 1
}
