//! One stream on one device. Opening and closing it can hang, so both happen on its own thread.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use cpal::{
    BufferSize, ErrorKind, HostId, Stream, StreamConfig,
    traits::{DeviceTrait, StreamTrait},
};
use try_lock::TryLock;

use super::{OutputConfig, OutputDevice, OutputError, OutputInfo, callback::Callback, device};
use crate::{
    Renderer,
    system::{ANSWER_TIME, quieten_alsa},
};

/// How long closing is waited for, and a callback that is under way.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(250);
/// A device has filled its buffer by this long after its first callback.
const PREFILL: Duration = Duration::from_millis(10);
const JACK_SETTLES: Duration = Duration::from_millis(50);

/// What a stream's callbacks share with its keeper.
#[derive(Default)]
pub(super) struct Port {
    /// Nobody waits for this but the keeper: a callback that finds it taken plays silence.
    pub renderer: TryLock<Option<Box<Renderer>>>,
    /// The frames that the device has asked for.
    pub frames: AtomicU64,
    /// Whether the device has reported running dry since the last callback.
    pub underran: AtomicBool,
    pub lost: OnceLock<ErrorKind>,
}

/// A stream that plays silence until it is lent a renderer, and closes when this is dropped.
pub(super) struct Connection {
    pub host: HostId,
    pub info: OutputInfo,
    pub port: Arc<Port>,
    close: mpsc::Sender<()>,
    /// Disconnects once the stream has closed.
    closed: mpsc::Receiver<()>,
}

/// A connection being made.
pub(super) struct Attempt(mpsc::Receiver<Result<Connection, OutputError>>);

impl Attempt {
    /// `token` is held until the attempt has failed or its stream has closed.
    pub fn start(host: HostId, config: OutputConfig, rate: u32, token: Arc<()>) -> Self {
        let (answer, answered) = mpsc::channel();
        let run = move || {
            quieten_alsa();
            let ((close, closing), (done, closed)) = (mpsc::channel(), mpsc::channel());
            match open_stream(host, &config, rate) {
                Err(error) => drop(answer.send(Err(error))),
                Ok((stream, info, port)) => {
                    let connection = Connection { host, info, port: port.clone(), close, closed };
                    let outcome = port.wait_until_running().map(|()| connection);
                    // If nobody waits for it any more, this drops it.
                    drop(answer.send(outcome));
                    drop(answer);
                    let _ = closing.recv();
                    close_stream(stream, host, &port);
                    drop((done, token));
                }
            }
        };
        // If the thread cannot start, the dropped sender says so.
        let _ = thread::Builder::new().name("loopwood-device".into()).spawn(run);
        Self(answered)
    }

    /// The outcome, if it comes within `timeout`.
    pub fn wait(&self, timeout: Duration) -> Option<Result<Connection, OutputError>> {
        match self.0.recv_timeout(timeout) {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(OutputError::unavailable("the thread that opens it failed")))
            }
        }
    }
}

impl Connection {
    /// Tries each host once, in order. The error tells of them all.
    pub fn probe(config: &OutputConfig, rate: u32) -> Result<Self, OutputError> {
        let (mut causes, mut devices) = (vec![], None::<Vec<String>>);
        for host in config.hosts()? {
            let attempt = Attempt::start(host, config.clone(), rate, Arc::default());
            let hung = || Err(OutputError::unavailable("it does not answer"));
            match attempt.wait(ANSWER_TIME).unwrap_or_else(hung) {
                Err(OutputError::NoDevice { known, .. }) => {
                    devices.get_or_insert_default().extend(known);
                }
                Err(OutputError::Unavailable(cause)) => {
                    causes.push(format!("{}: {}", host.name(), cause.trim_end_matches('.')));
                }
                outcome => return outcome,
            }
        }
        Err(match config.device.clone().zip(devices) {
            Some((name, known)) if !OutputDevice::exists(&name) => {
                OutputError::NoDevice { name, known }
            }
            _ => OutputError::Unavailable(causes.join("; ")),
        })
    }

    /// Hands the renderer to the callbacks, or gives it back if one of them has hung.
    pub fn lend(&self, mut renderer: Box<Renderer>) -> Option<Box<Renderer>> {
        // The rate was checked when the stream was opened.
        let _ = renderer.set_rate(self.info.rate);
        match self.lock() {
            Some(mut slot) => slot.replace(renderer),
            None => Some(renderer),
        }
    }

    /// Takes the renderer back, unless a callback has hung with it.
    pub fn reclaim(&self) -> Option<Box<Renderer>> {
        self.lock()?.take()
    }

    pub fn frames(&self) -> u64 {
        self.port.frames.load(Ordering::Relaxed)
    }

    /// Closes, and gives the device a moment to be free again.
    pub fn close(self) {
        drop(self.close);
        let _ = self.closed.recv_timeout(CLOSE_TIMEOUT);
    }

    fn lock(&self) -> Option<try_lock::Locked<'_, Option<Box<Renderer>>>> {
        let deadline = Instant::now() + CLOSE_TIMEOUT;
        loop {
            match self.port.renderer.try_lock() {
                None if Instant::now() < deadline => thread::yield_now(),
                slot => return slot,
            }
        }
    }
}

fn open_stream(
    id: HostId,
    config: &OutputConfig,
    rate: u32,
) -> Result<(Stream, OutputInfo, Arc<Port>), OutputError> {
    let host = cpal::host_from_id(id).map_err(OutputError::unavailable)?;
    let device = device::find(&host, config.device.as_deref())?;
    let offer = device::offer(&device, rate)?;
    let build = |buffer_size| {
        let port = Arc::<Port>::default();
        let (mut callback, errors) = (Callback::new(port.clone(), &offer), port.clone());
        let stream = device.build_output_stream_raw(
            StreamConfig { buffer_size, ..offer.config() },
            offer.sample_format(),
            move |data, info| callback.run(data, info),
            move |error| errors.report(error.kind()),
            None,
        );
        stream.and_then(|stream| stream.play().map(|()| (stream, port)))
    };
    let built = build(config.buffer_size(&offer)).or_else(|_| build(BufferSize::Default));
    let (stream, port) = built.map_err(OutputError::unavailable)?;
    let (rate, channels) = (offer.sample_rate(), offer.channels());
    let device = device::name_of(&device);
    Ok((stream, OutputInfo { host: id.name(), device, rate, channels, reopenings: 0 }, port))
}

fn close_stream(stream: Stream, host: HostId, port: &Port) {
    if host.name() == "JACK" {
        // libjack can hang if it closes a client that is being told of another's going.
        thread::sleep(JACK_SETTLES);
        // The next client to open frees those of a dead server, so this one must not be used.
        if port.lost.get() == Some(&ErrorKind::DeviceNotAvailable) {
            return std::mem::forget(stream);
        }
    }
    drop(stream);
}

impl Port {
    /// A stream can open, and even fill its buffer, and yet never play.
    fn wait_until_running(&self) -> Result<(), OutputError> {
        let (start, mut prefilled) = (Instant::now(), 0);
        while start.elapsed() < ANSWER_TIME && self.lost.get().is_none() {
            thread::sleep(PREFILL);
            match self.frames.load(Ordering::Relaxed) {
                frames if prefilled == 0 => prefilled = frames,
                frames if frames > prefilled => return Ok(()),
                _ => {}
            }
        }
        Err(OutputError::unavailable("it opens, but asks for no sound"))
    }

    fn report(&self, error: ErrorKind) {
        use ErrorKind::{DeviceNotAvailable, HostUnavailable, StreamInvalidated, Xrun};
        match error {
            DeviceNotAvailable | HostUnavailable | StreamInvalidated => drop(self.lost.set(error)),
            Xrun => self.underran.store(true, Ordering::Relaxed),
            // Any other that matters shows as a stall.
            _ => {}
        }
    }
}
