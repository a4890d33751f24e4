//! Round trips that must change nothing: saving and opening, undo and redo, and replaying the log.

use loop_audio::{ScriptRender, Song, SongFile};
use loopwood_tests::assert_starts_with;

use crate::model::rig::Rig;

pub fn saving_keeps_the_song(rig: &Rig) {
    let text = rig.looper.song_file().to_text("song.ron").unwrap();
    let other = Rig::new();
    other.looper.open(SongFile::parse(&text, "song.ron").unwrap()).unwrap();
    assert_eq!(other.looper.song(), rig.looper.song(), "{text}");
}

pub fn undo_leads_to_and_redo_back_from(rig: &Rig, first: &Song) {
    let mut undone = vec![];
    while rig.looper.can_undo() {
        undone.push(rig.looper.song());
        rig.looper.undo().unwrap();
    }
    assert_eq!(rig.looper.song(), *first);
    for song in undone.into_iter().rev() {
        rig.looper.redo().unwrap();
        assert_eq!(rig.looper.song(), song);
    }
}

pub fn the_log_gives_the_same_samples(rig: &Rig) {
    let log = rig.offline.engine().performance().unwrap();
    let replayed = ScriptRender::new(log).unwrap().into_audio().unwrap();
    assert_starts_with(&replayed, &rig.audio);
}
