//! The audio and the events of one stretch of an offline render, in a form that tests can compare.

use loop_core::MachineEvent;

use super::Offline;
use crate::{Error, error::check, handles::Event};

/// The steps into which a beat is rounded. They hold triplets and sixty-fourth notes exactly.
const STEPS_IN_A_BEAT: f64 = 960.0;

/// The audio and the events of one call of [`Offline::play_beats`] or [`Offline::play_cycles`].
///
/// Beats are quarter notes from the start of that call, at the tempo that it began with. They are
/// rounded to 1/960, so that they compare equal to the numbers that a test writes.
///
/// ```
/// use loop_audio::{Config, Offline, Preset, When};
///
/// let mut offline = Offline::new(Config::default())?;
/// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
/// offline.engine().looper().record(When::Now)?;
/// offline.render_beats(1.0)?;
/// kit.strike("snare", 0.8)?;
/// offline.render_beats(7.0)?;
/// assert_eq!(offline.play_cycles(2.0)?.notes(), [(1.0, "kit", 38), (9.0, "kit", 38)]);
/// # Ok::<(), loop_audio::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Played {
    /// The audio, as interleaved stereo.
    pub audio: Vec<f32>,
    /// Each event with its beat, in order.
    pub events: Vec<(f64, Event)>,
}

impl Played {
    /// Returns the beat, the instrument and the key of each note that started.
    pub fn notes(&self) -> Vec<(f64, &str, u8)> {
        self.note_events(true)
    }

    /// Returns the beat, the instrument and the key of each note that was released.
    pub fn releases(&self) -> Vec<(f64, &str, u8)> {
        self.note_events(false)
    }

    /// Returns the loop machine's events with their beats, apart from the beats' own ticks.
    pub fn looper_events(&self) -> Vec<(f64, MachineEvent)> {
        let kinds = self.events.iter().filter_map(|(beat, event)| match event {
            Event::Looper(event) => Some((*beat, event.kind)),
            _ => None,
        });
        kinds.filter(|(_, kind)| !matches!(kind, MachineEvent::Tick { .. })).collect()
    }

    fn note_events(&self, is_start: bool) -> Vec<(f64, &str, u8)> {
        let notes = self.events.iter().filter_map(|(beat, event)| match event {
            Event::Note(note) if note.is_start() == is_start => {
                Some((*beat, &*note.instrument, note.key.get()))
            }
            _ => None,
        });
        notes.collect()
    }
}

impl Offline {
    /// Renders this many quarter notes at the song's tempo, and returns the audio with its events.
    ///
    /// Audio is rendered in whole blocks of 64 frames. So an event in the last 63 frames may come
    /// with the next call instead, on a beat just below 0.
    pub fn play_beats(&mut self, beats: f64) -> Result<Played, Error> {
        let (tempo, start) = (self.engine.looper().tempo(), self.now.frames());
        let frames_in_a_beat = f64::from(self.renderer.rate()) * 60.0 / tempo.get();
        let beat_of = |event: &Event| {
            let steps = (event.frame().0 as f64 - start) / frames_in_a_beat * STEPS_IN_A_BEAT;
            steps.round() / STEPS_IN_A_BEAT
        };
        let mut reader = self.engine.events();
        let mut played = Played { audio: vec![], events: vec![] };
        // The events are read after each beat, so that their queue cannot fill.
        let mut left = check("the number of beats", beats, 0.0, 1e7)?;
        while left > 0.0 {
            played.audio.extend(self.render(left.min(1.0) * 60.0 / tempo.get())?);
            played.events.extend(reader.drain().map(|event| (beat_of(&event), event)));
            left -= 1.0;
        }
        Ok(played)
    }

    /// Works like [`play_beats`](Self::play_beats), for this many cycles of the current section.
    pub fn play_cycles(&mut self, cycles: f64) -> Result<Played, Error> {
        self.play_beats(cycles * self.beats_in_a_cycle()?)
    }
}
