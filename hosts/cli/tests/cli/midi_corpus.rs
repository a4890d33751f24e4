//! Records and exports every MIDI file in the corpus. The expected notes are worked out here, with
//! midly.

use std::fs;

use loop_audio::SongFile;
use midly::{Format, MetaMessage, MidiMessage, Smf, Timing, TrackEventKind};

use crate::{Folder, assert_says, corpus, stems::assert_stems_add_up};

/// Start in seconds, key, velocity, and the end of a sustained note.
type Note = (f64, u8, u8, Option<f64>);

fn each_file(check: impl Fn(&Folder, Vec<Note>)) {
    let folders = fs::read_dir(corpus("midi")).unwrap();
    let files = folders.flat_map(|folder| fs::read_dir(folder.unwrap().path()).unwrap());
    let paths = files.map(|file| file.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension() == Some("mid".as_ref())).collect();
    assert!(!paths.is_empty());
    for path in paths {
        println!("{}", path.display());
        let folder = Folder::new();
        folder.copy_in(&path, "in.mid");
        let notes = if path.to_string_lossy().contains("running-status") {
            // midly cannot read these two. Their text says that they play a C major scale.
            let scale = [60, 62, 64, 65, 67, 69, 71, 72].into_iter().zip(0..);
            let seconds = |beat: u8| f64::from(beat) / 2.0;
            scale.map(|(key, beat)| (seconds(beat), key, 127, Some(seconds(beat + 1)))).collect()
        } else {
            notes_of_file(&folder.read("in.mid"))
        };
        if notes.is_empty() {
            assert_says(&folder.exits(1, "record in.mid -o song.ron"), &["holds no notes"]);
        } else {
            folder.run("record in.mid -o song.ron");
            check(&folder, notes);
        }
    }
}

fn notes_of_file(bytes: &[u8]) -> Vec<Note> {
    let smf = Smf::parse(bytes).unwrap();
    let Timing::Metrical(division) = smf.header.timing else { panic!("beats are expected") };
    let (mut events, mut tick) = (vec![], 0);
    for track in &smf.tracks {
        tick = if smf.header.format == Format::Sequential { tick } else { 0 };
        for event in track {
            tick += event.delta.as_int();
            events.push((tick, event.kind));
        }
    }
    events.sort_by_key(|&(tick, _)| tick);

    let (mut now, mut last, mut quarter, mut pedal) = (0.0, 0, 0.5, [false; 16]);
    // Each sounding note's index and channel, and whether its key is down.
    let (mut notes, mut sounding) = (Vec::<Note>::new(), Vec::<(usize, usize, bool)>::new());
    for (tick, kind) in events {
        now += f64::from(tick - last) / f64::from(division.as_int()) * quarter;
        last = tick;
        if let TrackEventKind::Meta(MetaMessage::Tempo(micros)) = kind {
            quarter = f64::from(micros.as_int()) / 1e6;
        }
        let TrackEventKind::Midi { channel, message } = kind else { continue };
        let channel = usize::from(channel.as_int());
        match message {
            MidiMessage::NoteOn { key, vel } if vel > 0 => {
                sounding.extend((channel != 9).then_some((notes.len(), channel, true)));
                notes.push((now, key.into(), vel.into(), None));
            }
            MidiMessage::NoteOn { key, .. } | MidiMessage::NoteOff { key, .. } => {
                let mut down = sounding.iter_mut().filter(|it| it.1 == channel && it.2);
                down.find(|it| key == notes[it.0].1).into_iter().for_each(|it| it.2 = false);
            }
            MidiMessage::Controller { controller, value } if controller == 64 => {
                pedal[channel] = value >= 64;
            }
            _ => {}
        }
        let ended = sounding.extract_if(.., |&mut (_, channel, down)| !down && !pedal[channel]);
        ended.for_each(|(index, ..)| notes[index].3 = Some(now));
    }
    // The built-in kit has General MIDI's drums, and the edges of the hi-hat.
    notes.retain(|note| note.3.is_some() || matches!(note.1, 22 | 26..=87));
    notes
}

/// Returns a song's notes, and the number of bars in its first section.
fn contents(folder: &Folder, name: &str) -> (Vec<Note>, u32) {
    let file = SongFile::load(folder.path(name)).unwrap();
    let song = file.song();
    let notes = song.recordings().flat_map(|recording| recording.notes()).map(|note| {
        let end = note.kind.length().map(|length| song.tempo.seconds_in(note.at + length));
        let velocity = (note.velocity.get() * 127.0).round() as u8;
        (song.tempo.seconds_in(note.at), note.key.get(), velocity, end)
    });
    (notes.collect(), song.sections()[0].cycle().bars.get())
}

fn assert_same(mut found: Vec<Note>, expected: Vec<Note>) {
    let near = |a: f64, b: f64| (a - b).abs() <= 1.0 / 48_000.0;
    for note in expected {
        let index = found.iter().position(|it| {
            let ends = near(it.3.unwrap_or(-1.0), note.3.unwrap_or(-1.0));
            near(it.0, note.0) && (it.1, it.2) == (note.1, note.2) && ends
        });
        found.remove(index.unwrap_or_else(|| panic!("{note:?} is missing")));
    }
    assert_eq!(found, []);
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn every_file_records_its_notes_or_says_that_it_has_none() {
    each_file(|folder, notes| assert_same(contents(folder, "song.ron").0, notes));
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn export_then_record_returns_the_same_notes_and_bars() {
    each_file(|folder, notes| {
        folder.run("export song.ron -o out.mid");
        assert_same(notes_of_file(&folder.read("out.mid")), notes.clone());
        folder.run("record out.mid -o back.ron");
        let (back, bars) = contents(folder, "back.ron");
        assert_same(back, notes);
        assert_eq!(bars, contents(folder, "song.ron").1);
    });
}

#[test]
#[ignore = "needs LOOPWOOD_CORPUS"]
fn the_stems_of_every_file_add_up_to_its_mix() {
    each_file(|folder, _| {
        folder.run("record in.mid -o takes.ron --takes 3");
        assert_stems_add_up(folder, "takes.ron --rate 16000");
    });
}
