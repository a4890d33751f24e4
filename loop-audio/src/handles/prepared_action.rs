//! Splits an action into its slow part and its quick part.
//!
//! The slow part loads the samples that the action needs, or processes every note of a song. It
//! runs without the engine's lock, so other threads can keep playing meanwhile.

use std::{fmt, sync::Arc};

use loop_core::{Audio, RecordingId, Ticks, When};
use note_library::{Preset, Sampling};

use super::engine::Engine;
use crate::{
    Error,
    action::{Action, Logged},
    control::Stamp,
    dsp::clip_of,
    link::InputSource,
    load::{
        Loaded, PrecomputedEdit, Renumbered,
        takes::{at_rate, fitted_song, mix_down},
    },
    prepared::BankTable,
};

/// An action whose slow part has been done, so that it can take effect at once.
///
/// [`Engine::perform`] prepares and installs an action in one call. Use the two steps separately if
/// the thread that must trigger the action has no time to load samples.
///
/// ```
/// use loop_audio::{Action, Config, Offline, Preset};
///
/// let offline = Offline::new(Config::default())?;
/// let engine = offline.engine().clone();
/// let action = Action::Instrument("drums".into(), Preset::builtin("kit")?);
/// let loading = std::thread::spawn(move || engine.prepare(action));
///
/// let prepared = loading.join().unwrap()?;
/// assert!(offline.engine().instrument("drums").is_err());
/// prepared.install()?;
/// offline.engine().instrument("drums")?.strike("kick", 1.0)?;
/// # Ok::<(), loop_audio::Error>(())
/// ```
#[must_use = "nothing changes until `install` is called"]
pub struct PreparedAction {
    engine: Engine,
    action: Action,
    loaded: Option<Loaded>,
}

impl PreparedAction {
    /// Performs the action on the engine that prepared it. The action is checked against the engine
    /// as it is now, so it may still be refused.
    pub fn install(self) -> Result<(), Error> {
        self.engine.control().perform_loaded(self.action, self.loaded, When::Now, Stamp::Now)
    }
}

impl fmt::Debug for PreparedAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PreparedAction").field("action", &self.action).finish_non_exhaustive()
    }
}

impl Engine {
    /// Does the slow part of an action on the calling thread, such as loading the samples of a
    /// preset, a song or a bank. The engine does not change until the result is
    /// [installed](PreparedAction::install).
    ///
    /// This fails if the slow part fails, as for a missing file. Every other check is made when the
    /// result is installed.
    pub fn prepare(&self, action: Action) -> Result<PreparedAction, Error> {
        Ok(PreparedAction { engine: self.clone(), loaded: self.load(&action)?, action })
    }

    /// Does the slow part of an action. Returns `None` if it has no slow part.
    pub(crate) fn load(&self, action: &Action) -> Result<Option<Loaded>, Error> {
        let samples = self.samples();
        if action.brings_audio() {
            self.start_background_work();
        }
        Ok(Some(match action {
            Action::Instrument(name, preset) => {
                Loaded::Instrument(samples.load_instrument(name, preset)?)
            }
            Action::RemoteSound(name, preset) => {
                Loaded::RemoteSound(samples.load_instrument(name, preset)?)
            }
            Action::RemoteEdit(preview, delta) => {
                delta.check()?;
                let mut delta = delta.clone();
                if !delta.audio.is_empty() {
                    // A clip plays on without a crossfade only if its audio is the very same in memory.
                    let played = self.lock().song.editor.played_audio();
                    let candidates = [played, delta.audio.clone()].concat();
                    Arc::make_mut(&mut delta).find_audio(&candidates);
                }
                match (*preview, self.looper().song()) {
                    (Some(player), _) => Loaded::Preview(player, delta),
                    (None, song) => {
                        Loaded::RemoteEdit(delta.clone(), song.clone(), song.changed_by(&delta))
                    }
                }
            }
            Action::Open(file) => {
                // Samples that the engine has already are shared, so only changed ones are read.
                let prepare = |preset: &Preset| samples.prepare(preset.zones());
                let patches = file.instruments().map(|(_, preset)| preset.map(prepare).transpose());
                let patches = patches.collect::<Result<_, _>>()?;
                let ids = self.control().plan_opening(file)?.ids;
                let mut renumbered = Renumbered::new(file, ids);
                renumbered.same_as = Some(self.looper().song()).filter(|it| *it == renumbered.song);
                Loaded::Song(Arc::clone(file), patches, renumbered)
            }
            Action::Bank(bank) => {
                let named = bank.instruments().iter();
                let instruments = named.map(|(name, preset)| samples.load_instrument(name, preset));
                let patch = samples.prepare(&BankTable::zones(bank))?;
                Loaded::Bank(bank.clone(), instruments.collect::<Result<_, _>>()?, patch)
            }
            Action::Soundtrack(file) => {
                let instruments = file.instruments().map(|(name, preset)| {
                    let own = || Some(self.instrument(file.instrument_of(name)).ok()?.preset());
                    let preset = preset.cloned().or_else(own);
                    samples.load_instrument(name, &preset.ok_or_else(|| file.no_preset(name))?)
                });
                let instruments = instruments.collect::<Result<_, _>>()?;
                Loaded::Soundtrack(fitted_song(file.song(), self.rate())?, instruments)
            }
            Action::Input(Some(audio)) => {
                Loaded::Input(InputSource::Audio(at_rate(audio, self.rate())?), None)
            }
            Action::AddAudio(section, audio, beats) => {
                let length = Ticks::checked("the audio's length in beats", *beats)?;
                Loaded::Clip(section.clone(), clip_of(audio, Ticks::ZERO, length)?)
            }
            Action::MakeKeyboard(id, name) => {
                self.sample(*id, name, (Sampling::pitched, "note with a steady pitch"))?
            }
            Action::MakeKit(id, name) => self.sample(*id, name, (Sampling::sliced, "strokes"))?,
            Action::Logged(Logged::Stretched(_)) => {
                self.stretch_now();
                return Ok(None);
            }
            action => {
                let Some(edit) = action.retiming_edit()? else { return Ok(None) };
                Loaded::Edit(PrecomputedEdit::new(edit, self.looper().song())?)
            }
        }))
    }

    /// Makes an instrument from a recording's audio. `lack` names what `analyse` may fail to find.
    fn sample(
        &self,
        id: RecordingId,
        name: &Arc<str>,
        (analyse, lack): (fn(&Audio) -> Option<Sampling>, &'static str),
    ) -> Result<Loaded, Error> {
        // A take's last frames arrive a moment after it has become a recording.
        let looper = self.looper();
        looper.recording(id)?;
        looper.wait_for_input();
        let song = looper.song_with_takes();
        let audio =
            mix_down(song.recording(id)?, song.tempo).ok_or(Error::NotSampled(id, "audio"))?;
        let preset = Preset::sampled(name, analyse(&audio).ok_or(Error::NotSampled(id, lack))?)?;
        Ok(Loaded::Instrument(self.samples().load_instrument(name, &preset)?))
    }
}
