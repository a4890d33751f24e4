use std::collections::{BTreeMap, HashMap};

use loop_audio::{Action, Bpm, Event, MachineEvent, Note, RecordingId, Section};

use crate::model::rig::{INSTRUMENTS, Rig, SECOND};

/// A note's recording, instrument, key and velocity.
type NoteIdentity = (RecordingId, &'static str, u8, u32);

pub fn each_cycle_replays_the_song(rig: &mut Rig) {
    // A recording with a length of its own plays something else in each cycle.
    for recording in rig.looper.song().recordings().filter(|it| it.own_length().is_some()) {
        rig.act(Action::Length(recording.id, None));
    }
    let song = rig.looper.song();
    let section = song.section(&rig.looper.section()).unwrap();
    let quarters = section.cycle().length().quarters();
    // Change the tempo only if the cycle is too long to wait for. An edit sends a new snapshot,
    // which would hide a stale one.
    let mut tempo = song.tempo.get();
    if quarters * 60.0 / tempo > 2.0 {
        tempo = 999.0;
        rig.act(Action::Tempo(Bpm::new(tempo).unwrap()));
    }
    let quarter = 60.0 / tempo * SECOND as f64;
    let first_event = rig.events.len();
    // A count-in from a stop may come first.
    let downbeats = |rig: &Rig| rig.events[first_event..].iter().filter(|it| is_cycle(it)).count();
    let cycle = (quarters * quarter) as u64 + 1;
    assert!((0..200).any(|_| downbeats(rig.wait(cycle)) >= 4), "the loop does not come round");

    let mut cycles: Vec<(u64, Vec<(NoteIdentity, f64)>)> = vec![];
    for event in &rig.events[first_event..] {
        match (event, cycles.last_mut()) {
            (Event::Looper(it), _) if is_cycle(event) => {
                cycles.push((it.frame.0, vec![]));
            }
            (Event::Note(note), Some((downbeat, heard))) if note.is_start() => {
                let name = INSTRUMENTS.into_iter().find(|it| **it == *note.instrument).unwrap();
                let identity =
                    (note.recording.unwrap(), name, note.key.get(), note.velocity.to_bits());
                heard.push((identity, (note.frame.0 - *downbeat) as f64));
            }
            _ => {}
        }
    }

    let written = written_notes(section);
    // Skip the first cycle, which may overlap a pass in which notes were played live, and the last,
    // which is unfinished.
    cycles.pop();
    for (_, mut heard) in cycles.into_iter().skip(1) {
        heard.sort_by_key(|&(identity, _)| identity);
        let agree = heard.len() == written.len()
            && heard.iter().zip(&written).all(|(heard, written)| {
                heard.0 == written.0 && (heard.1 - written.1 * quarter).abs() <= 1.0
            });
        assert!(agree, "heard {heard:?}, written {written:?} at {quarter} frames a quarter");
    }
}

fn is_cycle(event: &Event) -> bool {
    matches!(event, Event::Looper(it) if matches!(it.kind, MachineEvent::Cycle(_)))
}

/// Returns the notes that a section should play, each with its position in quarter notes.
fn written_notes(section: &Section) -> Vec<(NoteIdentity, f64)> {
    let mut written = vec![];
    for recording in section.recordings() {
        if !recording.mix.is_audible(section.has_solo()) {
            continue;
        }
        let mut steps: BTreeMap<_, Vec<&Note>> = BTreeMap::new();
        for (place, note) in recording.schedule().filter(|(_, note)| note.chance > 0.0) {
            steps.entry((place, note.instrument, note.key)).or_default().push(note);
        }
        for ((place, instrument, _), notes) in steps {
            // When quantising moves several strokes onto one step, only the loudest sounds.
            let loudest = notes.iter().rev().max_by_key(|it| it.velocity.get().to_bits()).unwrap();
            let name = INSTRUMENTS[usize::from(instrument.0)];
            for note in notes.iter().filter(|note| note.at == loudest.at) {
                let Some(key) = recording.mix.key_of(note, name != "kit") else { continue };
                let identity = (recording.id, name, key.get(), note.velocity.get().to_bits());
                written.push((identity, place.quarters()));
            }
        }
    }
    written.sort_by_key(|&(identity, _)| identity);
    written
}

pub fn stopping_leaves_silence(rig: &mut Rig) {
    rig.act(Action::Stop);
    for name in INSTRUMENTS {
        rig.act(Action::ReleaseAll(name.into()));
    }
    rig.wait(SECOND / 2);
    let stats = rig.offline.engine().stats();
    assert_eq!((stats.notes, stats.voices), (0, 0));
    assert!(rig.audio.iter().all(|sample| sample.abs() <= 1.0));
    assert!(rig.audio.iter().rev().take(1000).all(|&sample| sample == 0.0));
}

pub fn each_start_has_one_release(rig: &Rig) {
    let mut sounding = HashMap::new();
    for note in rig.notes() {
        if note.is_start() {
            assert_eq!(sounding.insert(note.id, note), None);
            continue;
        }
        let start = sounding.remove(&note.id).expect("a release follows its start");
        assert_eq!((start.key, start.recording), (note.key, note.recording));
        let frames = note.frame.0 - start.frame.0;
        assert!(note.sustained || frames <= SECOND / 10 + 1, "{start:?} lasts {frames} frames");
    }
    assert_eq!(sounding, HashMap::new());
}

pub fn each_take_that_starts_has_an_end(rig: &Rig) {
    let mut open = None;
    for event in &rig.events {
        let Event::Looper(event) = event else { continue };
        match event.kind {
            MachineEvent::TakeStarted(id) => assert_eq!(open.replace(id), None, "{event:?}"),
            MachineEvent::TakeEmpty(id) => assert_eq!(open.take(), Some(id), "{event:?}"),
            // A capture finishes with no start event. So does an empty take that gains a late note.
            MachineEvent::TakeFinished(id) => drop(open.take_if(|open| *open == id)),
            MachineEvent::TakeCancelled => open = None,
            _ => {}
        }
    }
    assert_eq!(open, None);
}

pub fn time_never_goes_backwards(rig: &Rig) {
    assert!(rig.events.is_sorted_by_key(Event::frame));
}
