//! An engine that plays a song of many recordings.

use loop_audio::{
    Config, Engine, Instrument, InstrumentId, Key, Looper, Note, NoteKind, Preset, Recording,
    RecordingId, Renderer, Song, SongFile, Ticks, Velocity,
};
use loopwood_benches::Result;

pub const CALLBACK_FRAMES: usize = 128;
const RATE: f64 = 48_000.0;

pub struct Session {
    pub engine: Engine,
    pub looper: Looper,
    pub kit: Instrument,
    pub keys: Instrument,
    pub file: SongFile,
    renderer: Renderer,
}

impl Session {
    /// Starts playing two bars in which no two notes start together. The engine keeps a performance
    /// log.
    pub fn new(recordings: u32, notes_each: u32) -> Result<Self> {
        let (mut song, total) = (Song::default(), recordings * notes_each);
        let (key, velocity) = (Key::new(42)?, Velocity::new(0.1)?);
        for recording in 0..recordings {
            let note = |index: u32| {
                let at = Ticks::from_quarters(8.0 * f64::from(index) / f64::from(total));
                Note::new(at, InstrumentId(0), key, velocity, NoteKind::Impact)
            };
            let notes = (recording..total).step_by(recordings as usize).map(note).collect();
            song.add_recording("main", Recording::new(RecordingId(recording + 1), notes, None))?;
        }
        let file = SongFile::new(song, &[("kit", Preset::builtin("kit")?)])?;

        let (engine, renderer) =
            Engine::new(Config { log_performance: true, ..Config::default() })?;
        // Adding the keys first gives the kit different ids in the song and in the engine. That is
        // the slower case to open.
        let keys = engine.add_instrument_as("keys", Preset::builtin("triangle")?)?;
        let looper = engine.looper();
        looper.open(file.clone())?;
        looper.play()?;
        Ok(Self { kit: engine.instrument("kit")?, keys, engine, looper, file, renderer })
    }

    /// Renders one callback. The control side processes the results during the next engine call.
    pub fn callback(&mut self) {
        self.renderer.render(&mut [0.0; 2 * CALLBACK_FRAMES]);
    }

    /// Renders for `seconds`, and calls the engine after every callback as a game might.
    pub fn play(&mut self, seconds: f64) {
        for _ in 0..(seconds * RATE / CALLBACK_FRAMES as f64).ceil() as usize {
            self.callback();
            self.engine.stats();
        }
    }
}
