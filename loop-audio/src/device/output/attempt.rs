//! Opens a stream on a device. Opening and closing can both hang, so each stream has a thread of
//! its own for them.

use std::{
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use cpal::{
    BufferSize, DeviceDirection, ErrorKind, Host, HostId, Stream, StreamConfig,
    SupportedStreamConfig,
    traits::{DeviceTrait, StreamTrait},
};

use super::{
    callback::Callback,
    config::OutputConfig,
    connection::Connection,
    device::{self, Failure},
    host::with_host,
    shared::Shared,
    state::{OutputError, OutputInfo},
};
use crate::device::system::ANSWER_TIMEOUT;

/// The pause before a JACK stream is closed. See [`close_stream`].
const JACK_CLOSE_DELAY: Duration = Duration::from_millis(50);

/// A connection that is being opened on another thread.
pub(super) struct Attempt(mpsc::Receiver<Outcome>);

type Outcome = Result<Connection, Failure>;

/// Tries each host once, in order. If none works, the error covers all of them.
pub(super) fn try_each_host(config: &OutputConfig, rate: u32) -> Result<Connection, OutputError> {
    let (mut causes, mut others, mut found) = (vec![], None::<Vec<String>>, false);
    for host in config.hosts()? {
        let attempt = Attempt::start(host, config.clone(), rate, Arc::default());
        let hung = || Err(Failure::device("it does not answer"));
        let cause = match attempt.wait(ANSWER_TIMEOUT).unwrap_or_else(hung) {
            Ok(connection) => return Ok(connection),
            Err(Failure::Name(ids)) => {
                others.get_or_insert_default().extend(ids);
                "it has no such device".into()
            }
            Err(Failure::Host(cause)) => cause,
            Err(Failure::Device(cause)) => {
                found = true;
                cause
            }
        };
        causes.push(format!("{}: {}", host.name(), cause.trim_end_matches('.')));
    }
    Err(match config.device.clone().zip(others) {
        Some((name, known)) if !found => OutputError::NoDevice { name, known },
        _ => OutputError::Unavailable(causes.join("; ")),
    })
}

impl Attempt {
    /// Starts opening a stream. The thread holds `token` until the attempt has failed or its stream
    /// has closed, so that the caller can count the threads that are still running.
    pub fn start(host: HostId, config: OutputConfig, rate: u32, token: Arc<()>) -> Self {
        let (answer, answered) = mpsc::channel();
        let run = move || {
            if let Err(cause) = with_host(host, |host| run_stream(host, &config, rate, &answer)) {
                drop(answer.send(Err(Failure::Host(cause))));
            }
            drop(token);
        };
        // If the thread cannot start, the sender is dropped, and `wait` reports a failure.
        let _ = thread::Builder::new().name("loopwood-device".into()).spawn(run);
        Self(answered)
    }

    /// Returns the outcome, or `None` if it does not arrive within `timeout`.
    pub fn wait(&self, timeout: Duration) -> Option<Outcome> {
        match self.0.recv_timeout(timeout) {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(Failure::device("the thread that opens it failed")))
            }
        }
    }
}

/// Opens a stream, sends the outcome to `answer`, and keeps the stream open until its connection is
/// dropped.
fn run_stream(host: &Host, config: &OutputConfig, rate: u32, answer: &mpsc::Sender<Outcome>) {
    let (stream, info, shared) = match open_stream(host, config, rate) {
        Ok(opened) => opened,
        Err(failure) => return drop(answer.send(Err(failure))),
    };
    let ((close, closing), (done, closed)) = (mpsc::channel(), mpsc::channel());
    let connection = Connection { host: host.id(), info, shared: shared.clone(), close, closed };
    let idle = || Failure::device("it opens, but asks for no sound");
    // If the caller has stopped waiting, the send fails and the connection is dropped.
    drop(answer.send(shared.starts_running().then_some(connection).ok_or_else(idle)));
    let _ = closing.recv();
    close_stream(stream, host.id(), shared.lost.get());
    drop(done);
}

fn open_stream(
    host: &Host,
    config: &OutputConfig,
    rate: u32,
) -> Result<(Stream, OutputInfo, Arc<Shared>), Failure> {
    let id = host.id();
    let device = device::find(host, config.device.as_deref(), DeviceDirection::Output)?;
    let offer = device::offer(id, &device, rate, DeviceDirection::Output)?;
    let build = |stream_config, shared: Arc<Shared>| {
        let mut callback = Callback::new(shared.clone(), &offer);
        device.build_output_stream_raw(
            stream_config,
            offer.sample_format(),
            move |data, info| callback.run(data, info),
            move |error| shared.report(error.kind()),
            None,
        )
    };
    let started = start_stream(&offer, config.buffer_size(id.name(), &offer), build);
    let (stream, shared) = started.map_err(Failure::device)?;
    let (rate, channels) = (offer.sample_rate(), offer.channels());
    let device = device::name_of(&device);
    Ok((stream, OutputInfo { host: id.name(), device, rate, channels, reopenings: 0 }, shared))
}

/// Builds and starts a stream, with the device's own buffer size if it refuses the wanted one. Each
/// try gets a new state for its callbacks, so that it does not inherit the other's error.
pub(in crate::device) fn start_stream<S: Default>(
    offer: &SupportedStreamConfig,
    wanted: BufferSize,
    build: impl Fn(StreamConfig, Arc<S>) -> Result<Stream, cpal::Error>,
) -> Result<(Stream, Arc<S>), cpal::Error> {
    let start = |buffer_size| {
        let shared = Arc::<S>::default();
        let stream = build(StreamConfig { buffer_size, ..offer.config() }, shared.clone())?;
        stream.play().map(|()| (stream, shared))
    };
    start(wanted).or_else(|_| start(BufferSize::Default))
}

/// Closes a stream. `lost` is the error that ended it, if one did.
pub(in crate::device) fn close_stream(stream: Stream, host: HostId, lost: Option<&ErrorKind>) {
    if host.name() == "JACK" {
        // libjack can hang if a client is closed while it is being notified that another has
        // closed.
        thread::sleep(JACK_CLOSE_DELAY);
        // After a server has died, opening a client frees all the old ones. So this stream is
        // leaked, because closing it could use freed memory.
        if lost == Some(&ErrorKind::DeviceNotAvailable) {
            return std::mem::forget(stream);
        }
    }
    drop(stream);
}
