use std::collections::HashMap;

use loop_core::Moment;

use super::{
    Offline,
    script_player::ScriptPlayer,
    stem::{Stem, StemSource},
};
use crate::{Error, action::Script, handles::Engine, render::Stems};

const PIECE_FRAMES: usize = 4096;

/// Renders a script offline, piece by piece, until its last sound has died away.
///
/// ```
/// use loop_audio::{Script, ScriptRender};
///
/// let script = r#"(
///     version: 1,
///     instruments: { "kit": "kit" },
///     steps: [(at: 0.5, do: Strike("kit", "snare", 0.8))],
/// )"#;
/// let audio = ScriptRender::new(Script::parse(script, "snare.ron")?)?.into_audio()?;
/// assert_eq!(audio.iter().position(|&sample| sample != 0.0), Some(2 * 24_000));
/// # Ok::<(), loop_audio::Error>(())
/// ```
#[derive(Debug)]
pub struct ScriptRender {
    offline: Offline,
    pub(super) player: ScriptPlayer,
    audio: Vec<f32>,
    /// The number of samples at the front of `audio` that the last call returned.
    returned: usize,
    /// The number of samples that all earlier calls returned.
    total: u64,
    finished: bool,
}

impl ScriptRender {
    /// Creates an engine with the script's configuration, at frame 0.
    pub fn new(script: Script) -> Result<Self, Error> {
        let offline = Offline::new(script.config)?;
        let player = ScriptPlayer::new(script, offline.engine())?;
        Ok(Self { offline, player, audio: vec![], returned: 0, total: 0, finished: false })
    }

    /// Returns the engine, for reading its events and its song.
    pub fn engine(&self) -> &Engine {
        self.offline.engine()
    }

    /// Sets the largest number of frames that the renderer is asked for at a time. This does not
    /// change the output.
    pub fn set_callback_frames(&mut self, frames: usize) {
        self.offline.set_callback_frames(frames);
    }

    /// Returns a lower bound on the audio's length in seconds. Use it to refuse a render that would
    /// be too long.
    ///
    /// The cycles that follow the last step are included once that step has been performed. For a
    /// song, that is from the first piece on.
    pub fn least_seconds(&self) -> f64 {
        self.player.least_seconds()
    }

    /// Renders the next piece of interleaved stereo, which may be empty. Returns `None` at the end.
    pub fn next_piece(&mut self) -> Result<Option<&[f32]>, Error> {
        if self.finished {
            return Ok(None);
        }
        self.audio.drain(..self.returned);
        self.offline.stems().iter_mut().for_each(|(_, audio)| drop(audio.drain(..self.returned)));
        self.total += self.returned as u64;

        self.player.perform_until(self.offline.moment())?;
        let frames = self.offline.callback_frames().max(PIECE_FRAMES);
        let whole_piece = Moment::from_frames(self.offline.moment().frames() + frames as f64);
        let until = self.player.next_call().map_or(whole_piece, |call| call.min(whole_piece));
        self.offline.render_until(until, &mut self.audio)?;

        if self.offline.renderer().stems().as_ref().is_some_and(|stems| stems.blocks().is_none()) {
            return Err(Error::TooMany { what: "stems", limit: Stems::LIMIT });
        }

        self.returned = self.audio.len();
        let last_sound = self.audio.iter().rposition(|&sample| sample != 0.0);
        let sounding = last_sound.map_or(0, |index| index / 2 * 2 + 2);
        if let Some(end) = self.player.finished_at() {
            // Trim the audio to the exact end, so that its length does not depend on the piece
            // size.
            self.returned = sounding.max((2 * end.0).saturating_sub(self.total) as usize);
            self.audio.resize(self.returned, 0.0);
            self.finished = true;
        } else if self.player.next_call().is_none() && !self.is_playing() {
            // Trailing silence may turn out to be past the end, so it is held back for now.
            self.returned = sounding;
        }
        Ok(Some(&self.audio[..self.returned]))
    }

    /// Renders stems as well as the mix, and leaves the mix unchanged. Call this before the first
    /// piece.
    pub fn keep_stems(&mut self) {
        self.offline.renderer().stems().get_or_insert_with(Stems::new);
    }

    /// Returns the stems of the last piece, in the order in which they first sounded. A stem that
    /// appears for the first time was silent in every earlier piece.
    pub fn stems(&mut self) -> Vec<Stem> {
        let names = self.engine().instrument_names();
        let (mut stems, mut places) = (Vec::<Stem>::new(), HashMap::new());
        for (key, audio) in self.offline.stems() {
            // All the presets that one instrument has played share its stem.
            let place = *places.entry(StemSource::of(*key, &names)).or_insert_with_key(|source| {
                stems.push(Stem { source: source.clone(), audio: vec![0.0; self.returned] });
                stems.len() - 1
            });
            stems[place].audio.iter_mut().zip(audio).for_each(|(sum, sample)| *sum += *sample);
        }
        stems
    }

    pub(crate) fn silence_from_cycle(&mut self, cycle: u64) {
        self.offline.renderer().silence_from_cycle(cycle);
    }

    /// Renders the rest of the script, and returns it as interleaved stereo.
    pub fn into_audio(mut self) -> Result<Vec<f32>, Error> {
        let mut audio = vec![];
        while let Some(piece) = self.next_piece()? {
            audio.extend_from_slice(piece);
        }
        Ok(audio)
    }

    fn is_playing(&self) -> bool {
        self.engine().looper().state() == loop_core::TransportState::Playing
    }
}
