//! The capture callback, which converts the device's channels and sample format for the feed.

#![deny(clippy::disallowed_types, clippy::disallowed_methods)]

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use cpal::{Data, ErrorKind, FromSample, InputCallbackInfo, SizedSample, SupportedStreamConfig};
use try_lock::TryLock;

use crate::{
    device::output::{AudioThread, for_sample_format, is_loss},
    link::{ClockSource, InputFeed},
    render::guarded,
};

/// The most frames that are written to the feed at once.
const SCRATCH_FRAMES: usize = 96_000;

/// The state that a stream's callbacks share with the thread that watches it.
#[derive(Default)]
pub(super) struct Shared {
    pub feed: TryLock<Option<InputFeed>>,
    pub callbacks: AtomicU64,
    pub lost: OnceLock<ErrorKind>,
}

pub(super) struct Callback {
    shared: Arc<Shared>,
    clock: Arc<dyn ClockSource>,
    thread: AudioThread,
    rate: u32,
    channels: usize,
    scratch: Box<[f32]>,
}

impl Shared {
    /// Records an error of the stream. The audio thread may call this.
    pub fn report(&self, error: ErrorKind) {
        if is_loss(error) {
            let _ = self.lost.set(error);
        }
    }
}

impl Callback {
    pub fn new(
        shared: Arc<Shared>,
        stream: &SupportedStreamConfig,
        clock: Arc<dyn ClockSource>,
    ) -> Self {
        let (rate, channels) = (stream.sample_rate(), stream.channels().max(1).into());
        Self {
            shared,
            clock,
            thread: AudioThread::New,
            rate,
            channels,
            scratch: vec![0.0; 2 * SCRATCH_FRAMES].into(),
        }
    }

    pub fn run(&mut self, data: &Data, info: &InputCallbackInfo) {
        self.thread
            .on_callback(Duration::from_secs((data.len() / self.channels) as u64) / self.rate);
        self.shared.callbacks.fetch_add(1, Ordering::Relaxed);
        let times = info.timestamp();
        let latency = times.callback.saturating_duration_since(times.capture);
        if let Some(write) = for_sample_format!(data.sample_format(), Self::write) {
            guarded(|| write(self, data, latency));
        }
    }

    fn write<T: SizedSample>(&mut self, data: &Data, latency: Duration)
    where
        f32: FromSample<T>,
    {
        let now = self.clock.now();
        let mut slot = self.shared.feed.try_lock();
        let Some(feed) = slot.as_mut().and_then(|it| it.as_mut()) else { return };
        for piece in data.as_slice::<T>().unwrap_or_default().chunks(SCRATCH_FRAMES * self.channels)
        {
            let samples = &mut self.scratch[..piece.len() / self.channels * feed.channels()];
            for (out, frame) in
                samples.chunks_exact_mut(feed.channels()).zip(piece.chunks_exact(self.channels))
            {
                let pair = [frame[0], frame[1.min(frame.len() - 1)]].map(f32::from_sample_);
                match out {
                    [mono] => *mono = 0.5 * (pair[0] + pair[1]),
                    stereo => stereo.copy_from_slice(&pair),
                }
            }
            feed.write_timed(samples, now, latency);
        }
    }
}
