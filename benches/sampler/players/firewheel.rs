use std::time::Duration;

use audioadapter_buffers::direct::InterleavedSlice;
use firewheel::{
    ActivateInfo, FirewheelConfig, FirewheelContext, Volume,
    backend::BackendProcessInfo,
    channel_config::NonZeroChannelCount,
    collector::ArcGc,
    node::StreamStatus,
    nodes::{
        sampler::{RepeatMode, SamplerConfig, SamplerNode},
        volume_pan::VolumePanNode,
    },
    processor::FirewheelProcessor,
    sample_resource::SampleResource,
};

use super::Player;
use crate::{
    Result,
    workload::{CALLBACK, RATE, Workload},
};

/// The block size. It holds all the frames that a voice reads in one callback an octave up. With a
/// smaller block, Firewheel would split the work into pieces.
const BLOCK: u32 = 3 * CALLBACK as u32;

struct Firewheel {
    /// This field must be dropped first, because dropping the context waits for the processor.
    processor: FirewheelProcessor,
    _context: FirewheelContext,
    played: Duration,
}

/// Starts the workload, with a mono sampler node and a node for gain and pan for each voice.
pub fn start(workload: &Workload) -> Result<Box<dyn Player>> {
    let mut context = FirewheelContext::new(FirewheelConfig::default());
    let resource = |frames: &Vec<f32>| vec![frames.clone()].into();
    let samples: Vec<ArcGc<dyn SampleResource + Send + Sync>> =
        workload.samples.iter().map(resource).collect();
    let mono = SamplerConfig { channels: NonZeroChannelCount::MONO, ..SamplerConfig::default() };
    for voice in &workload.voices {
        let mut sampler = SamplerNode {
            repeat_mode: RepeatMode::RepeatEndlessly,
            speed: voice.speed(),
            ..SamplerNode::default()
        };
        let volume = Volume::Decibels(20.0 * voice.gain.log10());
        let pan = VolumePanNode::from_volume_pan(volume, voice.pan);
        let source = context.add_node(sampler, Some(mono)).map_err(|error| error.0)?;
        let pan = context.add_node(pan, None).map_err(|error| error.0)?;
        context.connect(source, pan, &[(0, 0), (0, 1)], false)?;
        context.connect(pan, context.graph_out_node_id(), &[(0, 0), (1, 1)], false)?;

        sampler.start_or_restart();
        let sample = samples[voice.sample].clone();
        context.queue_event_for(source, SamplerNode::set_dyn_sample_event(sample));
        context.queue_event_for(source, sampler.sync_play_event());
    }
    let processor = context.activate(ActivateInfo {
        sample_rate: RATE.try_into()?,
        max_block_frames: BLOCK.try_into()?,
        num_stream_in_channels: 0,
        num_stream_out_channels: 2,
        input_to_output_latency_seconds: 0.0,
    })?;
    context.update()?;
    Ok(Box::new(Firewheel { processor, _context: context, played: Duration::ZERO }))
}

impl Player for Firewheel {
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        let input = InterleavedSlice::new(&[0.0; 0], 0, 0).expect("it holds no frames");
        let mut output = InterleavedSlice::new_mut(out, 2, CALLBACK).expect("it holds a callback");
        let info = BackendProcessInfo {
            frames: CALLBACK,
            process_timestamp: None,
            duration_since_stream_start: self.played,
            input_stream_status: StreamStatus::empty(),
            output_stream_status: StreamStatus::empty(),
            dropped_frames: 0,
            process_to_playback_delay: None,
        };
        self.processor.process(&input, &mut output, info);
        self.played += Duration::from_secs(CALLBACK as u64) / RATE;
    }
}
