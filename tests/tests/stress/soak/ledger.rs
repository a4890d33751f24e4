//! Counted takes: their notes are listed as they are played, and later looked for in the song.

use std::collections::VecDeque;

use loop_audio::{
    Action, Arrangement, Bars, Bpm, Looper, Meter, NoteKind, RecordingId, SongFile, TakePlan, When,
};

use super::player::{Player, Stroke};

/// The number of minutes for which a counted take is checked before it is deleted.
const FOLLOWED: usize = 4;

#[derive(Default)]
pub struct Ledger {
    takes: VecDeque<CountedTake>,
    pub notes: usize,
}

struct CountedTake {
    section: String,
    id: RecordingId,
    strokes: Vec<Stroke>,
}

impl Ledger {
    /// Records three seconds of random commands into a new section. The loop must be stopped.
    pub fn record_counted_take(&mut self, player: &mut Player) {
        let looper = player.looper.clone();
        let section = format!("counted after {}", player.commands);
        looper.set_arrangement(Arrangement::default()).unwrap();
        looper.add_section(&section, Bars::new(2).unwrap()).unwrap();
        if self.takes.len() == FOLLOWED {
            looper.delete_section(&self.takes.pop_front().unwrap().section).unwrap();
        }
        looper.set_meter(Meter::default()).unwrap();
        looper.set_tempo(Bpm::new(player.between(100.0, 120.0).into()).unwrap()).unwrap();
        looper.switch_to(&section, When::Now).unwrap();
        player.engine.set_player_offset(0.0).unwrap();
        let id = looper.record(TakePlan { exact: true, ..When::Now.into() }).unwrap();

        player.strokes.clear();
        let flood = player.below(100);
        for step in 0..50 {
            player.output.play(0.06);
            match step == flood {
                true => player.flood(true),
                false => (0..10).for_each(|_| player.command(true)),
            }
        }
        player.output.play(0.06);
        match player.below(3) {
            0 => looper.finish_take().unwrap(),
            1 => looper.stop(),
            // The take ends by itself, and repeats, while the game is stalled.
            _ => drop(player.output.play(4.0)),
        }
        player.output.play(0.06);
        player.lift_keys();
        // Without this wait, the next notes of a player who hears late would rightly join the take.
        player.output.play(0.25);

        let mut strokes = std::mem::take(&mut player.strokes);
        strokes.sort();
        self.notes += strokes.len();
        self.takes.push_back(CountedTake { section, id, strokes });
        looper.undo().unwrap();
        assert!(looper.song().recording(id).is_err());
        looper.redo().unwrap();
        self.assert_kept_in(&looper.song_file());

        looper.set_muted(id, true).unwrap();
        player.protected = self.takes.iter().map(|take| take.id).collect();
        player.undoable_edits = 0;
    }

    pub fn assert_kept_in(&self, file: &SongFile) {
        let names: Vec<_> = file.instruments().map(|(name, _)| file.instrument_of(name)).collect();
        for take in &self.takes {
            let notes = file.song().recording(take.id).unwrap().notes().iter();
            let mut found: Vec<Stroke> = notes
                .map(|note| {
                    let sustained = note.kind != NoteKind::Impact;
                    (
                        names[usize::from(note.instrument.0)].to_string(),
                        note.key.get(),
                        note.velocity.get().to_bits(),
                        sustained,
                    )
                })
                .collect();
            found.sort();
            assert_eq!(found, take.strokes, "{}", take.section);
        }
    }

    pub fn assert_saved(&self, looper: &Looper, open: bool) {
        let text = looper.song_file().to_text("song.ron").unwrap();
        let loaded = SongFile::parse(&text, "song.ron").unwrap();
        self.assert_kept_in(&loaded);
        if open {
            looper.queue(When::Now, Action::MarkSaved).unwrap();
            looper.open(loaded).unwrap();
        }
    }
}
