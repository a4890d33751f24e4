//! Streaming a script's audio and events into files.

use std::{
    fs::File,
    io::BufWriter,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use hound::WavWriter;
use loop_audio::{Problem, Script, ScriptRender, SongFile};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

use crate::{
    Result, events::EventLog, outputs::cannot_write, plot::Plot, progress::Progress,
    stems::StemFiles, wav,
};

/// The longest queue that an engine can have.
const EVENT_QUEUE: usize = 1 << 20;

/// An output's name, and the file that stands in for it.
pub type Target<'a> = Option<(&'a Path, File)>;

/// Where a render goes.
#[derive(Default)]
pub struct Targets<'a> {
    pub audio: Target<'a>,
    pub events: Target<'a>,
    pub stems: Option<&'a mut StemFiles>,
    pub plot: bool,
}

pub struct Bounced {
    pub seconds: f64,
    /// As the script left it.
    pub song: SongFile,
    pub plot: Option<Plot>,
}

pub fn bounce(input: &Path, mut script: Script, block: usize, to: Targets) -> Result<Bounced> {
    let Targets { audio, events, mut stems, plot } = to;
    let rate = script.config.rate;
    if events.is_some() || plot {
        script.config.events = EVENT_QUEUE;
    }
    let mut progress = Progress::new(&script);
    let mut render = ScriptRender::new(script)?;
    render.set_callback_frames(block);
    if stems.is_some() {
        render.keep_stems();
    }

    let (max_seconds, limit) = if audio.is_some() || stems.is_some() {
        (f64::from(wav::MAX_FRAMES) / f64::from(rate), "a WAV file's 4 GB hold")
    } else {
        (Script::MAX_SECONDS, "an event log or a plot holds")
    };
    let check_length = |seconds: f64| {
        let cause = || format!("it lasts at least {seconds:.0} s, and {limit} {max_seconds:.0} s");
        if seconds > max_seconds { Err(Problem::in_file(input, cause())) } else { Ok(()) }
    };

    let mut mix = audio.map(|(path, file)| Mix::new(path, file, rate)).transpose()?;
    let mut log = events.map(|(path, file)| (path, EventLog::new(render.engine(), file)));
    let mut plot = plot.then(|| Plot::new(render.engine()));

    let interrupted = catch_interrupts()?;
    let (mut frames, mut seconds) = (0, 0.0);
    while let Some(piece) = render.next_piece()? {
        frames += piece.len() as u64 / 2;
        seconds = frames as f64 / f64::from(rate);
        check_length(seconds)?;
        if let Some(mix) = &mut mix {
            mix.write(piece)?;
        }
        if let Some(plot) = &mut plot {
            plot.catch_up(piece)?;
        }
        if let Some((path, log)) = &mut log {
            log.catch_up().map_err(cannot_write(path))?;
        }
        if let Some(stems) = &mut stems {
            stems.write(&render.stems(), frames)?;
        }
        check_length(render.least_seconds())?;
        progress.show(seconds, render.least_seconds());
        if interrupted.load(Ordering::Relaxed) {
            return Err("interrupted; nothing was written".into());
        }
    }
    mix.map(Mix::finish).transpose()?;
    log.map(|(path, log)| log.finish().map_err(cannot_write(path))).transpose()?;
    Ok(Bounced { seconds, song: render.engine().looper().song_file(), plot })
}

/// The WAV file of the whole mix.
pub struct Mix<'a>(&'a Path, WavWriter<BufWriter<File>>);

impl<'a> Mix<'a> {
    pub fn new(path: &'a Path, file: File, rate: u32) -> Result<Self> {
        let writer = WavWriter::new(BufWriter::with_capacity(1 << 16, file), wav::spec(rate));
        Ok(Self(path, writer.map_err(cannot_write(path))?))
    }

    pub fn write(&mut self, audio: &[f32]) -> Result {
        Ok(wav::write(&mut self.1, audio).map_err(cannot_write(self.0))?)
    }

    pub fn finish(self) -> Result {
        Ok(self.1.finalize().map_err(cannot_write(self.0))?)
    }
}

/// The first signal sets the flag, so that half-written files can be removed. A second one kills.
pub fn catch_interrupts() -> Result<Arc<AtomicBool>> {
    let interrupted = Arc::default();
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, Arc::clone(&interrupted))?;
        flag::register(signal, Arc::clone(&interrupted))?;
    }
    Ok(interrupted)
}
