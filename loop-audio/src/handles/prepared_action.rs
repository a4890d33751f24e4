//! Splits an action into its slow part and its quick part.
//!
//! The slow part loads the samples that the action needs, or processes every note of a song. It
//! runs without the engine's lock, so other threads can keep playing meanwhile.

use std::{fmt, sync::Arc};

use loop_core::When;
use note_library::Preset;

use super::engine::Engine;
use crate::{
    Error,
    action::Action,
    control::Stamp,
    load::{Loaded, PrecomputedEdit, Renumbered},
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
    pub(super) fn load(&self, action: &Action) -> Result<Option<Loaded>, Error> {
        let samples = self.samples();
        Ok(Some(match action {
            Action::Instrument(name, preset) => {
                Loaded::Instrument(samples.load_instrument(name, preset)?)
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
                Loaded::Soundtrack(Arc::clone(file), instruments.collect::<Result<_, _>>()?)
            }
            action => {
                let Some(edit) = action.retiming_edit()? else { return Ok(None) };
                Loaded::Edit(PrecomputedEdit::new(edit, self.looper().song())?)
            }
        }))
    }
}
