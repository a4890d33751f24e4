//! The audio thread: from the renderer's stereo to the device's channels and sample format.

use std::time::{Duration, Instant};

use cpal::{Data, FromSample, I24, OutputCallbackInfo, SampleFormat, SizedSample, U24};
use ringbuf::{HeapCons, traits::Consumer};

use crate::Renderer;

/// The longest callback that is rendered in one piece.
const SCRATCH_FRAMES: usize = 96_000;

pub(super) struct Callback {
    renderer: Renderer,
    channels: usize,
    scratch: Box<[[f32; 2]]>,
}

/// Fills a device's buffer: with silence, until the slot has its callback.
pub(super) fn run(slot: &mut HeapCons<Callback>, data: &mut Data, info: &OutputCallbackInfo) {
    let latency = info.timestamp().playback.saturating_duration_since(info.timestamp().callback);
    let fill = match data.sample_format() {
        SampleFormat::F32 => fill::<f32>,
        SampleFormat::F64 => fill::<f64>,
        SampleFormat::I8 => fill::<i8>,
        SampleFormat::I16 => fill::<i16>,
        SampleFormat::I24 => fill::<I24>,
        SampleFormat::I32 => fill::<i32>,
        SampleFormat::I64 => fill::<i64>,
        SampleFormat::U8 => fill::<u8>,
        SampleFormat::U16 => fill::<u16>,
        SampleFormat::U24 => fill::<U24>,
        SampleFormat::U32 => fill::<u32>,
        SampleFormat::U64 => fill::<u64>,
        _ => return,
    };
    #[cfg(feature = "allocation-guard")]
    assert_no_alloc::assert_no_alloc(|| fill(slot.first_mut(), data, latency));
    #[cfg(not(feature = "allocation-guard"))]
    fill(slot.first_mut(), data, latency);
}

fn fill<T: SizedSample + FromSample<f32>>(
    callback: Option<&mut Callback>,
    data: &mut Data,
    latency: Duration,
) {
    let out = data.as_slice_mut::<T>().unwrap_or_default();
    out.fill(T::EQUILIBRIUM);
    if let Some(callback) = callback {
        callback.render(out, latency);
    }
}

impl Callback {
    pub fn new(renderer: Renderer, channels: usize) -> Self {
        Self { renderer, channels: channels.max(1), scratch: vec![[0.0; 2]; SCRATCH_FRAMES].into() }
    }

    fn render<T: FromSample<f32>>(&mut self, out: &mut [T], latency: Duration) {
        for (index, piece) in out.chunks_mut(SCRATCH_FRAMES * self.channels).enumerate() {
            let stereo = &mut self.scratch[..piece.len() / self.channels];
            match index {
                0 => self.renderer.render_timed(stereo.as_flattened_mut(), Instant::now(), latency),
                _ => self.renderer.render(stereo.as_flattened_mut()),
            }
            // Exactly 1 is one step past the top of a 24-bit sample, where it would wrap.
            let convert = |sample: f32| T::from_sample_(sample.min(1f32.next_down()));
            for (frame, &mut [left, right]) in piece.chunks_exact_mut(self.channels).zip(stereo) {
                match frame {
                    [first, second, ..] => (*first, *second) = (convert(left), convert(right)),
                    [only] => *only = convert(0.5 * (left + right)),
                    [] => {}
                }
            }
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
            let mut callback = Callback::new(playing_the_demo(), channels);
            let mut out = vec![0i16; FRAMES * channels];
            for piece in out.chunks_mut(size * channels) {
                assert_no_alloc(|| callback.render(piece, Duration::ZERO));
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
