//! A song that plays on its own loop machine, so the player's song and undo history are not
//! affected.

use loop_core::{
    Change, Command, Editor, Frames, InstrumentId, Machine, PlayedClip, Report, SectionId, Signal,
    Sink, Song, When,
};

pub(crate) struct Soundtrack {
    /// The machine's clock stops while the music is paused, so every note resumes where it was.
    machine: Machine,
    first: SectionId,
    /// True for each instrument that transposition applies to, indexed by id.
    pitched: Box<[bool]>,
}

/// Something that a soundtrack plays.
pub(crate) enum SoundtrackOutput<'a> {
    Signal(Signal),
    /// A clip that is under way, or `None` once they have all been listed.
    Clip(Option<PlayedClip<'a>>),
}

/// Passes what a machine plays to a closure, and ignores its reports.
struct OutputSink<'a, F> {
    pitched: &'a [bool],
    on_output: F,
}

impl Soundtrack {
    /// Makes a stopped soundtrack that repeats its arrangement. This allocates.
    pub fn new(song: &Song, pitched: Box<[bool]>, rate: u32) -> Result<Self, loop_core::Error> {
        let (mut song, mut editor) = (song.clone(), Editor::default());
        let mut arrangement = song.arrangement().clone();
        arrangement.repeat = true;
        song.set_arrangement(arrangement)?;
        editor.open(song);
        let first = editor.song().sections()[0].id();

        let mut machine = Machine::new(rate);
        if let Some(snapshot) = editor.take_snapshot() {
            machine.set_snapshot(
                snapshot,
                &mut OutputSink { pitched: &pitched, on_output: |_, _: SoundtrackOutput| {} },
            );
        }
        Ok(Self { machine, first, pitched })
    }

    pub fn set_rate(&mut self, rate: u32) {
        if rate != self.machine.transport().rate() {
            self.machine.set_rate(rate);
        }
    }

    /// Lists the clips again on the next frame, so that they resume after a pause.
    pub fn repeat_clip_list(&mut self) {
        self.machine.repeat_clip_list();
    }

    /// Stops, and if `play` is true starts again from the beginning. The caller fades the voices
    /// that still sound.
    pub fn rewind(&mut self, play: bool) {
        let changes = [Change::Stop, Change::Switch(self.first), Change::Arrange, Change::Play];
        let mut sink =
            OutputSink { pitched: &self.pitched, on_output: |_, _: SoundtrackOutput| {} };
        for &change in &changes[..if play { 4 } else { 1 }] {
            let now = self.machine.transport().now().into();
            self.machine.run(Command::Change(When::Now, change), now, &mut sink);
        }
    }

    /// Plays the output's frames from `from` up to `until`, and passes on each signal with the
    /// output frame that it falls on.
    pub fn advance(
        &mut self,
        from: Frames,
        until: Frames,
        mut play: impl FnMut(Frames, SoundtrackOutput),
    ) {
        let lag = from.0 - self.machine.transport().now().0;
        let on_output =
            |frame: Frames, output: SoundtrackOutput| play(Frames(frame.0 + lag), output);
        let mut sink = OutputSink { pitched: &self.pitched, on_output };
        self.machine.advance(Frames(until.0 - lag), &mut sink);
    }
}

impl<F: FnMut(Frames, SoundtrackOutput)> Sink for OutputSink<'_, F> {
    fn signal(&mut self, frame: Frames, signal: Signal) {
        (self.on_output)(frame, SoundtrackOutput::Signal(signal));
    }

    fn list_clip(&mut self, frame: Frames, clip: PlayedClip) {
        (self.on_output)(frame, SoundtrackOutput::Clip(Some(clip)));
    }

    fn end_clip_list(&mut self, frame: Frames) {
        (self.on_output)(frame, SoundtrackOutput::Clip(None));
    }

    fn report(&mut self, _: Frames, _: Report) {}

    fn is_pitched(&self, instrument: InstrumentId) -> bool {
        self.pitched.get(usize::from(instrument.0)).is_some_and(|&pitched| pitched)
    }
}
