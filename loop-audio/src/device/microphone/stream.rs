//! One opening of a capture device.

use std::{
    sync::{
        Arc,
        atomic::Ordering,
        mpsc::{Receiver, RecvTimeoutError, TryRecvError},
    },
    time::Duration,
};

use cpal::{DeviceDirection, Host, HostId, Stream, traits::DeviceTrait};
use try_lock::Locked;

use super::{
    MicrophoneConfig,
    callback::{Callback, Shared},
};
use crate::{
    device::output::{Failure, close_stream, find, name_of, offer, start_stream},
    handles::Engine,
    link::InputFeed,
};

const WATCH_INTERVAL: Duration = Duration::from_millis(10);
/// A device is lost once it has delivered nothing in this many intervals. Counting intervals and not
/// time keeps a sleep of the whole process from looking like a loss.
const IDLE_INTERVALS: u32 = 300;

/// cpal lets PulseAudio queue only one buffer of input, and the server drops whatever does not fit.
/// So the buffer must be longer than any delay of the server's.
const PULSEAUDIO_FRAMES: u32 = 4096;

pub(super) struct Capture {
    pub name: String,
    host: HostId,
    stream: Stream,
    shared: Arc<Shared>,
}

impl Capture {
    /// Starts a stream, and opens the engine's input for it unless `stopped` has been signalled.
    pub fn open(
        host: &Host,
        engine: &Engine,
        config: &MicrophoneConfig,
        stopped: &Receiver<()>,
    ) -> Result<Self, String> {
        let cause = |failure| match failure {
            Failure::Host(cause) | Failure::Device(cause) => cause,
            Failure::Name(known) => format!("it has no such device, only {known:?}"),
        };
        let device = find(host, config.device.as_deref(), DeviceDirection::Input).map_err(cause)?;
        let offer =
            offer(host.id(), &device, engine.rate(), DeviceDirection::Input).map_err(cause)?;
        let build = |stream_config, shared: Arc<Shared>| {
            let mut callback = Callback::new(shared.clone(), &offer, engine.clock().clone());
            device.build_input_stream_raw(
                stream_config,
                offer.sample_format(),
                move |data, info| callback.run(data, info),
                move |error| shared.report(error.kind()),
                None,
            )
        };
        let mut wanted = config.as_output();
        wanted.buffer =
            wanted.buffer.max((host.id().name() == "PulseAudio").then_some(PULSEAUDIO_FRAMES));
        let buffer_size = wanted.buffer_size(host.id().name(), &offer);
        let (stream, shared) =
            start_stream(&offer, buffer_size, build).map_err(|it| it.to_string())?;

        // The game may have given up on a slow device, and opened another input since.
        if stopped.try_recv() == Err(TryRecvError::Empty) {
            let channels = if config.stereo { offer.channels().min(2) } else { 1 };
            let feed =
                engine.input().open(offer.sample_rate(), channels).map_err(|it| it.to_string())?;
            *feed_of(&shared) = Some(feed);
        }
        Ok(Self { name: name_of(&device), host: host.id(), stream, shared })
    }

    /// Runs until the device fails or `stopped` is signalled, and returns whether it failed.
    pub fn until_lost(self, stopped: &Receiver<()>) -> bool {
        let (mut callbacks, mut idle) = (0, 0);
        let problem = loop {
            if stopped.recv_timeout(WATCH_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                break None;
            }
            let seen =
                std::mem::replace(&mut callbacks, self.shared.callbacks.load(Ordering::Relaxed));
            idle = if seen == callbacks { idle + 1 } else { 0 };
            match self.shared.lost.get() {
                Some(error) => break Some(error.to_string()),
                None if idle == IDLE_INTERVALS => {
                    break Some("it has stopped delivering audio".into());
                }
                None => {}
            }
        };
        let feed = feed_of(&self.shared).take();
        feed.zip(problem.as_ref()).into_iter().for_each(|(feed, problem)| feed.fail(problem));
        close_stream(self.stream, self.host, self.shared.lost.get());
        problem.is_some()
    }
}

/// Locks the feed. A callback holds it only for a moment.
fn feed_of(shared: &Shared) -> Locked<'_, Option<InputFeed>> {
    loop {
        match shared.feed.try_lock() {
            Some(feed) => return feed,
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}
