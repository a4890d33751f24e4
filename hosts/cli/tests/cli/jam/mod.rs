//! `loopwood jam`, played through tmux.

#![cfg(unix)]

mod playing;
mod saving;
mod terminal;
mod tmux;

/// One bar of two seconds.
const SONG: &str = r#"( // written by hand
    version: 1,
    instruments: { "drums": "kit" },
    sections: [(name: "verse", bars: 1, recordings: [
        (name: "beat", notes: { "drums": [(0.0, "kick", 0.5), (2.0, "snare", 0.25)] }),
    ])],
)"#;

/// Returns the keys of each recording's notes, lowest first.
fn keys_of(song: &loop_audio::Song) -> Vec<Vec<u8>> {
    let keys = |it: &loop_audio::Recording| it.notes().iter().map(|note| note.key.get()).collect();
    let mut all: Vec<Vec<u8>> = song.recordings().map(keys).collect();
    all.iter_mut().for_each(|keys| keys.sort());
    all
}
