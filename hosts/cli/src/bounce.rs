//! Streaming a script's audio and events into files.

use std::path::Path;

use loop_audio::{Problem, Script, ScriptRender, SeamlessLoop, SongFile};

use crate::{
    Result,
    events::EventLog,
    mix_file::{Format, MixFile},
    outputs::Target,
    plot::Plot,
    progress::Progress,
    stems::StemFiles,
    wav,
};

/// The number of frames in each callback, unless the user asks for another size.
pub const BLOCK: u32 = 4096;
/// The largest event queue that an engine can have.
const EVENT_QUEUE: usize = 1 << 20;

/// The outputs that a render writes.
#[derive(Default)]
pub struct Targets<'a> {
    pub audio: Option<Target>,
    pub events: Option<Target>,
    pub stems: Option<&'a mut StemFiles>,
    pub plot: bool,
}

impl Targets<'_> {
    fn needs_events(&self) -> bool {
        self.events.is_some() || self.plot
    }
}

pub struct Bounced {
    pub seconds: f64,
    /// The song as it is at the end of the script.
    pub song: SongFile,
    pub plot: Option<Plot>,
}

pub fn bounce(input: &Path, mut script: Script, block: u32, to: Targets) -> Result<Bounced> {
    if to.needs_events() {
        script.config.events = EVENT_QUEUE;
    }
    let Targets { audio, events, mut stems, plot } = to;
    let rate = script.config.rate;
    let wav_rate = (audio.as_ref().is_some_and(|it| Format::of(&it.path) == Format::Wav)
        || stems.is_some())
    .then_some(rate);
    let mut progress = Progress::new(&script);
    let mut render = ScriptRender::new(script)?;
    render.set_callback_frames(block as usize);
    if stems.is_some() {
        render.keep_stems();
    }
    let mut mix = audio.map(|target| MixFile::new(target, rate)).transpose()?;
    let mut log = events.map(|target| EventLog::new(render.engine(), target));
    let mut plot = plot.then(|| Plot::new(render.engine()));

    let (mut frames, mut seconds) = (0, 0.0);
    while let Some(piece) = render.next_piece()? {
        frames += piece.len() as u64 / 2;
        seconds = frames as f64 / f64::from(rate);
        check_length(input, seconds, wav_rate)?;
        mix.iter_mut().try_for_each(|mix| mix.write(piece))?;
        plot.iter_mut().try_for_each(|plot| plot.catch_up(piece))?;
        log.iter_mut().try_for_each(EventLog::catch_up)?;
        stems.iter_mut().try_for_each(|stems| stems.write(&render.stems(), frames))?;
        check_length(input, render.least_seconds(), wav_rate)?;
        progress.show(seconds, render.least_seconds());
    }
    mix.map(MixFile::finish).transpose()?;
    log.map(EventLog::finish).transpose()?;
    Ok(Bounced { seconds, song: render.engine().looper().song_file(), plot })
}

/// Writes a seamless loop of `song` that is already rendered. The loop has no events, so an
/// ordinary render of `script` supplies them if an output needs them.
pub fn bounce_loop(
    input: &Path,
    script: Script,
    block: u32,
    mut to: Targets,
    looped: &SeamlessLoop,
    song: &SongFile,
) -> Result<Bounced> {
    let (audio, stems, rate) = (to.audio.take(), to.stems.take(), script.config.rate);
    let mut plot = if to.needs_events() { bounce(input, script, block, to)?.plot } else { None };
    let frames = looped.audio.len() as u64 / 2;
    if let Some(plot) = &mut plot {
        plot.replace_audio(&looped.audio);
    }
    if let Some(stems) = stems {
        stems.write(&looped.stems, frames)?;
    }
    if let Some(target) = audio {
        let mut mix = MixFile::new(target, rate)?;
        mix.write(&looped.audio)?;
        mix.finish()?;
    }
    Ok(Bounced { seconds: frames as f64 / f64::from(rate), song: song.clone(), plot })
}

/// Fails if the render is too long for its outputs. `wav_rate` is the sample rate if any output is
/// a WAV file.
fn check_length(input: &Path, seconds: f64, wav_rate: Option<u32>) -> Result {
    let (most, limit) = match wav_rate {
        Some(rate) => (f64::from(wav::MAX_FRAMES) / f64::from(rate), "a WAV file's 4 GB hold"),
        None => (Script::MAX_SECONDS, "a render holds"),
    };
    if seconds > most {
        let cause = format!("it lasts at least {seconds:.0} s, and {limit} {most:.0} s");
        return Err(Problem::in_file(input, cause).into());
    }
    Ok(())
}
