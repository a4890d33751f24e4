use std::collections::HashMap;

use loop_core::{Audio, Song};
use parking_lot::Mutex;

/// A clone of all the audio that has been sent to the audio thread, by address.
///
/// A voice may play some audio for a while after the song has lost it. Because of these clones, the
/// voice is never its last owner, and so the audio thread never frees it.
#[derive(Default)]
pub(crate) struct KeptAudio(Mutex<HashMap<usize, Audio>>);

impl KeptAudio {
    pub fn keep<'a>(&self, audio: impl IntoIterator<Item = &'a Audio>) {
        let mut kept = self.0.lock();
        for audio in audio {
            kept.entry(audio.shared_memory().0).or_insert_with(|| audio.clone());
        }
    }

    pub fn keep_song(&self, song: &Song) {
        self.keep(song.recordings().flat_map(|it| it.clips()).map(|clip| &clip.audio));
    }

    /// Frees the audio that nothing else holds any more.
    pub fn free_unused(&self) {
        let unused: Vec<_> = self.0.lock().extract_if(|_, audio| !audio.is_shared()).collect();
        drop(unused);
    }
}
