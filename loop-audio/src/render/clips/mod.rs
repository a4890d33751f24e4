//! Plays the audio of recordings.
//!
//! The loop machine lists the clips that are under way, each with its place and its speed. Each
//! listed clip has one *leading* voice, which follows that place. Whenever a voice has to jump, it
//! fades out beside the voice that takes over the lead.
//!
//! A clip at its own tempo, or one whose stretched copy is ready, plays frame for frame. Any other
//! plays at the right pitch and so drifts from its place, and jumps back every few milliseconds.

mod reader;
mod voice;

use loop_core::{Audio, Frames, InputHistory, PlayedClip, limits};

use self::{
    reader::Source,
    voice::{ClipVoice, Context},
};
use super::{sampler::Outputs, space::Route};
use crate::{
    dsp::{BLOCK, InstructionSet, Kernel, Task},
    link::{Part, Tag},
    prepared::StretchedAudio,
};

/// The length of a crossfade. It must be shorter than the margins of a clip.
const CROSSFADE_SECONDS: f64 = 0.01;
/// The most voices, including those that are fading out.
const VOICES: usize = 4 * limits::SOUNDING_CLIPS;

pub(crate) struct ClipPlayer {
    /// The voices, in the order of [`ClipVoice::order`]. A fixed order keeps the mix bit-identical
    /// before and after a take reaches the song.
    voices: Vec<ClipVoice>,
    pub copies: Box<[StretchedAudio]>,
    /// The number of clips in the list that is being received.
    listed: usize,
    rate: u32,
    instruction_set: InstructionSet,
}

impl ClipPlayer {
    pub fn new(rate: u32) -> Self {
        let (voices, instruction_set) = (Vec::with_capacity(VOICES), InstructionSet::best());
        Self { voices, copies: Box::default(), listed: 0, rate, instruction_set }
    }

    /// Continues at another rate. The clips start again when they are next listed.
    pub fn set_rate(&mut self, rate: u32) {
        self.voices.clear();
        self.rate = rate;
    }

    pub fn voices(&self) -> usize {
        self.voices.len()
    }

    /// Keeps the voice that is playing a clip, or starts one.
    pub fn list(
        &mut self,
        frame: Frames,
        clip: PlayedClip,
        (tag, route): (Tag, Route),
        history: Option<&InputHistory>,
    ) {
        self.listed += 1;
        if self.listed > limits::SOUNDING_CLIPS {
            return;
        }
        let context = Context { rate: self.rate, copies: &self.copies, history };
        let wanted = ClipVoice::new(frame, &clip, (tag, route), context);
        let first = self.voices.partition_point(|it| it.order() < wanted.order());
        let mut alike =
            self.voices[first..].iter_mut().take_while(|it| it.order() == wanted.order());
        match alike.find(|it| it.is_in_step_with(&wanted, context)) {
            Some(voice) => {
                let successor = voice.follow(wanted, context);
                successor.into_iter().for_each(|it| self.add(it));
            }
            None => self.add(wanted),
        }
    }

    /// Ends the voices of a part that were not listed, and decides how they join the new ones.
    pub fn end_list(&mut self, frame: Frames, part: Part, history: Option<&InputHistory>) {
        self.listed = 0;
        let context = Context { rate: self.rate, copies: &self.copies, history };
        for alike in self.voices.chunk_by_mut(|a, b| a.order() == b.order()) {
            for index in 0..alike.len() {
                if alike[index].tag.part == part && alike[index].is_left_out() {
                    let is_successor =
                        |it: &ClipVoice| it.is_new() && it.has_source_of(&alike[index]);
                    let successor = alike.iter().position(is_successor);
                    match successor.and_then(|it| alike.get_disjoint_mut([index, it]).ok()) {
                        Some([old, new]) => old.hand_over(new, frame, context),
                        None => alike[index].end(frame, context),
                    }
                }
            }
            alike.iter_mut().for_each(|voice| voice.settle(context));
        }
    }

    /// Fades out the voices whose tags pass a test.
    pub fn fade_out(&mut self, frame: Frames, seconds: f32, which: impl Fn(Tag) -> bool) {
        let context = Context { rate: self.rate, copies: &self.copies, history: None };
        let chosen = self.voices.iter_mut().filter(|voice| which(voice.tag));
        chosen.for_each(|voice| voice.fade_out_within_audio(frame, seconds.into(), context));
    }

    /// Plays audio of the output's rate once, in no recording.
    pub fn play_once(&mut self, frame: Frames, audio: Audio) {
        self.add(ClipVoice::once(frame, Source::Audio(audio)));
    }

    /// Adds the block that begins on the frame `first` to the outputs.
    pub fn render(&mut self, first: Frames, history: Option<&InputHistory>, outputs: Outputs) {
        if self.voices.is_empty() {
            return;
        }
        for index in (0..self.voices.len()).rev() {
            let context = Context { rate: self.rate, copies: &self.copies, history };
            self.voices[index].catch_up(first, context).into_iter().for_each(|it| self.add(it));
        }
        let context = Context { rate: self.rate, copies: &self.copies, history };
        self.instruction_set.run(RenderTask { voices: &mut self.voices, first, context, outputs });
        self.voices.retain(|voice| voice.sounds_after(Frames(first.0 + BLOCK as u64)));
    }

    fn add(&mut self, voice: ClipVoice) {
        if self.voices.len() < VOICES {
            let index = self.voices.partition_point(|it| it.order() <= voice.order());
            self.voices.insert(index, voice);
        }
    }
}

struct RenderTask<'a> {
    voices: &'a mut [ClipVoice],
    first: Frames,
    context: Context<'a>,
    outputs: Outputs<'a>,
}

impl Task for RenderTask<'_> {
    type Output = ();

    #[inline(always)]
    fn run(mut self, kernel: impl Kernel) {
        let mut rows = [[0.0; BLOCK]; 2];
        for voice in self.voices {
            voice.render(kernel, self.first, self.context, &mut rows, &mut self.outputs);
        }
    }
}
