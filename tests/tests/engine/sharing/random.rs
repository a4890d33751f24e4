//! Random runs of players who record and edit at once, while links are cut and hosts change.

use std::collections::{BTreeMap, BTreeSet};

use loop_audio::{
    Action, Config, Expression, HeldNote, NoteEvent, NoteKind, RecordState, RecordingId, TakePlan,
    TransportState, When,
    share::{Departure, Rights, SessionEvent, SessionState},
};

use super::band::{Band, Musician, Route, peer};
use crate::rig::bpm;

/// The number of runs. `LOOPWOOD_RUNS` asks for more, as `FIRST..END`.
const RUNS: u64 = 40;

/// Each note has a velocity of its own, by which it is known wherever it goes.
type Notes = BTreeMap<u32, usize>;

struct Run {
    band: Band,
    host: usize,
    notes_played: u32,
    held: Vec<HeldNote>,
    /// The notes that have been in any song, and those that a player has deleted or copied.
    recorded: BTreeSet<u32>,
    deleted: BTreeSet<u32>,
    copied: BTreeSet<u32>,
    log: Vec<String>,
}

#[test]
fn every_player_ends_with_the_same_song_and_no_note_is_lost_doubled_or_stuck() {
    let asked = std::env::var("LOOPWOOD_RUNS").unwrap_or(format!("0..{RUNS}"));
    let (first, end) = asked.split_once("..").unwrap();
    let (mut notes, mut failed) = (0, vec![]);
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        match std::panic::catch_unwind(|| Run::new(seed).play()) {
            Ok(count) => notes += count,
            Err(_) => failed.push(seed),
        }
    }
    println!("{notes} notes were checked");
    assert_eq!(failed, [0_u64; 0]);
    assert!(notes > 0);
}

impl Run {
    fn new(seed: u64) -> Self {
        let config =
            Config { rate: 8000, voices: 16, commands: 1024, events: 4096, ..Config::default() };
        let mut band = Band::with(seed, config);
        band.step = 0.024;
        band[0].looper.set_tempo(bpm(300.0)).unwrap();
        band[0].looper.play().unwrap();
        band[0]
            .session
            .set_rights(None, if seed.is_multiple_of(3) { Rights::default() } else { Rights::ALL })
            .unwrap();
        for _ in 0..=band.random.below(7) {
            let route = Route { jitter: 0.03, ..Route::of(band.random.between(0.02, 0.3)) };
            band.add(route);
        }
        band.settle();
        let (host, notes_played, held, recorded, deleted, copied) = Default::default();
        Self {
            band,
            host,
            notes_played,
            held,
            recorded,
            deleted,
            copied,
            log: vec![format!("seed {seed}")],
        }
    }

    fn play(mut self) -> usize {
        for _ in 0..100 {
            for _ in 0..3 {
                let index = self.band.random.below(self.band.len());
                self.act(index);
            }
            self.band.run(0.048);
        }
        self.held.clear();
        for index in 0..self.band.len() {
            self.band[index].looper.finish_take().unwrap();
            if self.band[index].is_cut || self.band[index].session.state() == SessionState::Alone {
                self.connect(index);
            }
        }
        self.band.run(0.5);
        self.band.all().iter().for_each(|it| self.recorded.extend(kept_notes(it)));
        self.band.settle();
        self.band[self.host].looper.stop();
        self.band.run(0.8);
        self.band.settle();
        self.check()
    }

    fn check(&self) -> usize {
        let (log, notes) = (self.log.join("\n"), notes_of(&self.band[self.host]));
        let music = self.band[self.host].music();
        for it in self.band.all() {
            let is_fault =
                |it: &&SessionEvent| matches!(it, SessionEvent::Dropped(_, Departure::Broken(_)));
            assert_eq!(it.session_events.iter().find(is_fault), None, "{log}");
            assert_ne!(it.session.state(), SessionState::Alone, "{log}");
            assert_eq!(it.looper.state(), TransportState::Stopped, "{log}");
            assert_eq!(it.looper.section(), self.band[self.host].looper.section(), "{log}");
            let is_released = |start: &NoteEvent| {
                it.notes.iter().any(|(_, it)| it.id == start.id && !it.is_start())
            };
            assert_eq!(it.starts().find(|it| !is_released(&it.1)), None, "{log}\na note is stuck");
            assert_eq!(2 * it.starts().count(), it.notes.len(), "{log}");
        }
        for recording in self.band[self.host].looper.song().recordings() {
            let ids = BTreeSet::from_iter(recording.notes().iter().map(|it| it.id()));
            assert_eq!(ids.len(), recording.note_count(), "{log}\ntwo notes have one id");
        }
        for note in &self.recorded {
            let count = notes.get(note).copied().unwrap_or(0);
            assert!(count > 0 || self.deleted.contains(note), "{log}\nnote {note} is lost");
            assert!(
                count < 2 || self.copied.contains(note),
                "{log}\n{music}note {note} is doubled"
            );
        }
        self.recorded.len()
    }

    fn act(&mut self, index: usize) {
        let (choice, is_host) = (self.band.random.below(100), index == self.host);
        match choice {
            0..40 => self.play_note(index),
            40..48 => drop(self.held.pop()),
            48..50 if !is_host => {
                self.log.push(format!("{:.2} {index} is cut", self.band.now));
                self.band.set_cut(index, true);
                if choice == 48 {
                    self.band[index].session.disconnect(peer(self.host));
                    self.band[self.host].session.disconnect(peer(index));
                }
            }
            50..58 if self.band[index].is_cut => self.connect(index),
            58 if !is_host && self.band.random.below(4) == 0 => self.change_host(index),
            48..60 => {}
            _ => {
                let (action, before) = (self.edit(index), notes_of(&self.band[index]));
                let outcome = self.band[index].engine.perform(action.clone());
                let after = notes_of(&self.band[index]);
                let count = |notes: &Notes, note| notes.get(note).copied().unwrap_or(0);
                let gone = Vec::from_iter(
                    before.keys().filter(|it| count(&after, it) < count(&before, it)).copied(),
                );
                self.copied
                    .extend(before.keys().filter(|it| count(&after, it) > count(&before, it)));
                self.log.push(format!(
                    "{:.2} {index} {action:?} {outcome:?} deletes {gone:?}",
                    self.band.now
                ));
                self.deleted.extend(gone);
                if matches!(action, Action::CopySection(..) | Action::Double(_)) {
                    // A stroke that is played about now may still reach the take, and so its copy.
                    self.copied.extend(self.notes_played.saturating_sub(2)..=self.notes_played + 2);
                }
                self.recorded.extend(kept_notes(&self.band[index]));
            }
        }
    }

    fn play_note(&mut self, index: usize) {
        self.notes_played += 1;
        let (velocity, key) =
            (self.notes_played as f32 / 1024.0, 36 + self.band.random.below(40) as u8);
        let (choice, it) = (self.band.random.below(4), &self.band.all()[index]);
        self.log.push(format!("{:.2} {index} plays {velocity} ({choice})", self.band.now));
        // A key that is held through two takes is in both.
        self.copied.extend((choice == 0).then_some(self.notes_played));
        match choice {
            0 => self.held.insert(0, it.keys.press(key, velocity).unwrap()),
            1 => it.keys.express(Expression::Pitch, Some(velocity)).unwrap(),
            _ => it.drums.strike(key, velocity).unwrap(),
        }
    }

    fn connect(&mut self, index: usize) {
        self.log.push(format!("{:.2} {index} returns", self.band.now));
        self.band.set_cut(index, false);
        self.band[index].session.rejoin(peer(self.host));
    }

    /// The host vanishes with its last messages, and may return later as a guest.
    fn change_host(&mut self, index: usize) {
        self.log.push(format!("{:.2} {index} takes over", self.band.now));
        let old = std::mem::replace(&mut self.host, index);
        self.band.set_cut(old, true);
        self.band[old].session.leave();
        self.band.set_cut(index, false);
        self.band[index].session.take_over().unwrap();
        for other in (0..self.band.len()).filter(|&it| it != index) {
            self.band[other].session.rejoin(peer(index));
        }
    }

    fn edit(&mut self, index: usize) -> Action {
        let (song, random) = (self.band[index].looper.song(), &mut self.band.random);
        let recordings = Vec::from_iter(song.recordings());
        let mut pick = || recordings.get(random.below(recordings.len()));
        let (recording, other) = (pick(), pick().map_or(1, |it| it.id.0));
        let (id, note) = (
            recording.map_or(1, |it| it.id.0),
            recording.and_then(|it| it.notes().first()).map_or(1, |it| it.id().0),
        );
        let section = song.sections()[random.below(song.sections().len())].name();
        let (name, value, on) =
            (["a", "b", "c"][random.below(3)], random.fraction(), random.below(2) == 0);
        let text = match random.below(44) {
            0..9 => return Action::Record(When::Now.into()),
            9..12 => {
                return Action::Record(TakePlan {
                    overdub: Some(RecordingId(id)),
                    ..When::Now.into()
                });
            }
            12..16 => "Undo".into(),
            16..18 => "Redo".into(),
            18 => "FinishTake".into(),
            19 => format!("Mute({id}, {on})"),
            20 => format!("Queue(NextBar, Mute({id}, {on}))"),
            21 => format!("Volume({id}, {value:.2})"),
            22 => format!("Quantize({id}, (grid: \"1/8\"))"),
            23 => format!("Shift({id}, {value:.2})"),
            24 => format!("Reverse({id})"),
            25 => format!("Delete({id})"),
            26 => format!("Merge({id}, {other})"),
            27 => format!("MoveNote({id}, {note}, {value:.2})"),
            28 => format!("DeleteNote({id}, {note})"),
            29 => format!("AddSection({name:?}, 1)"),
            30 => format!("CopySection({section:?}, {name:?})"),
            31 => format!("RenameSection({section:?}, {name:?})"),
            32 => format!("DeleteSection({section:?})"),
            33 => format!("MoveSection({section:?}, 0)"),
            34 => format!("Queue(NextCycle, Switch({section:?}))"),
            35 => format!("Double({section:?})"),
            36 => format!("Bars({section:?}, 1)"),
            37 => format!("Tempo({:.0})", 250.0 + 100.0 * value),
            38 => format!("InstrumentVolume(\"drums\", {value:.2})"),
            39 => format!("Seek({value:.2})"),
            40 => "Toggle(Play)".into(),
            41 => format!("Arrange((steps: [({section:?}, 1)], repeat: true))"),
            42 => format!("Length({id}, 3.0)"),
            _ => format!("ClearSection({section:?})"),
        };
        text.parse().unwrap()
    }
}

fn notes_of(musician: &Musician) -> Notes {
    let mut notes = Notes::new();
    for note in musician.looper.song_with_takes().recordings().flat_map(|it| it.notes()) {
        *notes.entry((note.velocity.get() * 1024.0) as u32).or_default() += 1;
    }
    notes
}

/// Returns the notes that a player must not lose: those in the song, and the strokes of a take that is
/// under way. A take drops a key that was down before it began, if that soon comes up.
fn kept_notes(musician: &Musician) -> Vec<u32> {
    let [song, with_takes] = [musician.looper.song(), musician.looper.song_with_takes()];
    let take = with_takes
        .recordings()
        .filter(|it| musician.looper.record_state() == RecordState::Recording(it.id));
    let strokes = take.flat_map(|it| it.notes()).filter(|it| it.kind == NoteKind::Impact);
    let notes = song.recordings().flat_map(|it| it.notes()).chain(strokes);
    notes.map(|it| (it.velocity.get() * 1024.0) as u32).collect()
}
