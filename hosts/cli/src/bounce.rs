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

use hound::{SampleFormat, WavSpec, WavWriter};
use loop_audio::{Problem, Script, ScriptRender, SongFile};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

use crate::{Result, events::EventLog, outputs::cannot_write};

/// A WAV file counts its bytes, the header's too, in 32 bits. A frame has eight.
const WAV_FRAMES: u32 = (u32::MAX - 128) / 8;
/// The longest queue that an engine can have.
const EVENT_QUEUE: usize = 1 << 20;

/// An output's name, and the file that stands in for it.
pub type Target<'a> = Option<(&'a Path, File)>;

pub struct Bounced {
    pub seconds: f64,
    /// As the script left it.
    pub song: SongFile,
}

pub fn bounce(
    input: &Path,
    mut script: Script,
    block: usize,
    audio: Target,
    events: Target,
) -> Result<Bounced> {
    let rate = script.config.rate;
    if events.is_some() {
        script.config.events = EVENT_QUEUE;
    }
    let mut render = ScriptRender::new(script)?;
    render.set_callback_frames(block);

    let (max_seconds, limit) = match audio {
        Some(_) => (f64::from(WAV_FRAMES) / f64::from(rate), "a WAV file's 4 GB hold"),
        None => (Script::MAX_SECONDS, "an event log holds"),
    };
    let check_length = |seconds: f64| {
        let cause = || format!("it lasts at least {seconds:.0} s, and {limit} {max_seconds:.0} s");
        if seconds > max_seconds { Err(Problem::in_file(input, cause())) } else { Ok(()) }
    };

    let spec = WavSpec {
        channels: 2,
        sample_rate: rate,
        bits_per_sample: 32,
        sample_format: SampleFormat::Float,
    };
    let open_wav = |(path, file)| {
        let writer = WavWriter::new(BufWriter::with_capacity(1 << 16, file), spec);
        writer.map(|writer| (path, writer)).map_err(cannot_write(path))
    };
    let mut wav = audio.map(open_wav).transpose()?;
    let mut log = events.map(|(path, file)| (path, EventLog::new(render.engine(), file)));

    let interrupted = catch_interrupts()?;
    let (mut frames, mut seconds) = (0, 0.0);
    while let Some(piece) = render.next_piece()? {
        frames += piece.len() as u64 / 2;
        seconds = frames as f64 / f64::from(rate);
        check_length(seconds)?;
        if let Some((path, wav)) = &mut wav {
            piece.iter().try_for_each(|&it| wav.write_sample(it)).map_err(cannot_write(path))?;
        }
        if let Some((path, log)) = &mut log {
            log.catch_up().map_err(cannot_write(path))?;
        }
        check_length(render.least_seconds())?;
        if interrupted.load(Ordering::Relaxed) {
            return Err("interrupted; nothing was written".into());
        }
    }
    wav.map(|(path, wav)| wav.finalize().map_err(cannot_write(path))).transpose()?;
    log.map(|(path, log)| log.finish().map_err(cannot_write(path))).transpose()?;
    Ok(Bounced { seconds, song: render.engine().looper().song_file() })
}

/// The first signal sets the flag, so that half-written files can be removed. A second one kills.
fn catch_interrupts() -> Result<Arc<AtomicBool>> {
    let interrupted = Arc::default();
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, Arc::clone(&interrupted))?;
        flag::register(signal, Arc::clone(&interrupted))?;
    }
    Ok(interrupted)
}
