//! The audio callback, which converts the renderer's stereo to the device's channels and sample
//! format.
#![deny(clippy::disallowed_types, clippy::disallowed_methods)]

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use cpal::{Data, FromSample, OutputCallbackInfo, SizedSample, SupportedStreamConfig};

use super::{audio_thread::AudioThread, shared::Shared};
use crate::{
    dsp::spread_stereo,
    render::{Renderer, guarded},
};

/// Returns the version of a generic method for a sample format, if it is one of PCM's.
macro_rules! for_sample_format {
    ($format:expr, Self::$method:ident) => {
        for_sample_format!($format, $method, F32 f32, F64 f64, I8 i8, I16 i16, I24 cpal::I24, I32 i32, I64 i64,
            U8 u8, U16 u16, U24 cpal::U24, U32 u32, U64 u64)
    };
    ($format:expr, $method:ident, $($name:ident $sample:ty),*) => {'found: {
        Some(match $format {
            $(cpal::SampleFormat::$name => Self::$method::<$sample>,)*
            _ => break 'found None,
        })
    }};
}
pub(in crate::device) use for_sample_format;

/// The longest callback that is rendered in one piece.
const SCRATCH_FRAMES: usize = 96_000;

pub(super) struct Callback {
    shared: Arc<Shared>,
    thread: AudioThread,
    rate: u32,
    channels: usize,
    scratch: Box<[[f32; 2]]>,
}

impl Callback {
    pub fn new(shared: Arc<Shared>, stream: &SupportedStreamConfig) -> Self {
        let (rate, channels) = (stream.sample_rate(), stream.channels().max(1).into());
        let scratch = vec![[0.0; 2]; SCRATCH_FRAMES].into();
        Self { shared, thread: AudioThread::New, rate, channels, scratch }
    }

    /// Fills a device's buffer. The buffer is silent while the stream has no renderer.
    pub fn run(&mut self, data: &mut Data, info: &OutputCallbackInfo) {
        let frames = (data.len() / self.channels) as u64;
        self.thread.on_callback(Duration::from_secs(frames) / self.rate);
        self.shared.frames.fetch_add(frames, Ordering::Relaxed);
        let times = info.timestamp();
        let latency = times.playback.saturating_duration_since(times.callback);
        let Some(fill) = for_sample_format!(data.sample_format(), Self::fill_as) else { return };
        guarded(|| fill(self, data, latency));
    }

    fn fill_as<T: SizedSample + FromSample<f32>>(&mut self, data: &mut Data, latency: Duration) {
        self.fill(data.as_slice_mut::<T>().unwrap_or_default(), latency);
    }

    fn fill<T: SizedSample + FromSample<f32>>(&mut self, out: &mut [T], latency: Duration) {
        out.fill(T::EQUILIBRIUM);
        let Some(mut slot) = self.shared.renderer.try_lock() else { return };
        let underran = self.shared.underran.swap(false, Ordering::Relaxed);
        let Some(renderer): Option<&mut Renderer> = slot.as_deref_mut() else { return };
        if underran {
            renderer.report_underrun();
        }
        for (index, piece) in out.chunks_mut(SCRATCH_FRAMES * self.channels).enumerate() {
            let stereo = &mut self.scratch[..piece.len() / self.channels];
            match index {
                0 => renderer.render_timed(stereo.as_flattened_mut(), renderer.now(), latency),
                _ => renderer.render(stereo.as_flattened_mut()),
            }
            // Exactly 1 is one step past the top of a 24-bit sample, where it would wrap.
            let convert = |sample: f32| T::from_sample_(sample.min(1f32.next_down()));
            spread_stereo(stereo.as_flattened(), piece, self.channels, convert);
        }
    }
}

#[cfg(test)]
mod tests {
    use assert_no_alloc::assert_no_alloc;

    use super::*;
    use crate::{Config, Engine, SongFile};

    const FRAMES: usize = 100_000;

    fn playing_the_demo() -> Renderer {
        let (engine, renderer) = Engine::new(Config::default()).unwrap();
        engine.looper().open(SongFile::demo().unwrap()).unwrap();
        engine.looper().play().unwrap();
        renderer
    }

    #[test]
    fn any_callback_size_and_channel_count_carries_the_same_sound_without_allocating() {
        let mut stereo = vec![[0.0; 2]; FRAMES];
        playing_the_demo().render(stereo.as_flattened_mut());
        assert!(stereo.iter().any(|[left, right]| left != right));

        for (channels, size) in [(1, 1), (2, 441), (6, FRAMES)] {
            let shared = Shared {
                renderer: try_lock::TryLock::new(Some(playing_the_demo().into())),
                ..Shared::default()
            };
            let any_size = cpal::SupportedBufferSize::Unknown;
            let stream = SupportedStreamConfig::new(
                channels as u16,
                48_000,
                any_size,
                cpal::SampleFormat::I16,
            );
            let mut callback = Callback::new(shared.into(), &stream);
            let mut out = vec![0i16; FRAMES * channels];
            for piece in out.chunks_mut(size * channels) {
                assert_no_alloc(|| callback.fill(piece, Duration::ZERO));
            }
            for (frame, &[left, right]) in out.chunks(channels).zip(&stereo) {
                let front = if channels == 1 { [(left + right) / 2.0; 2] } else { [left, right] };
                for (&sample, wanted) in frame.iter().zip(front.into_iter().chain([0.0; 4])) {
                    assert!((f32::from(sample) - wanted * 32_768.0).abs() <= 1.0);
                }
            }
        }
    }
}
