//! A song that plays on its own loop machine, so the player's song and undo history are not
//! affected.

use loop_core::{
    Change, Command, Editor, Frames, InstrumentId, Machine, Report, SectionId, Signal, Sink, Song,
    When,
};

pub(crate) struct Soundtrack {
    /// The machine's clock stops while the music is paused, so every note resumes where it was.
    machine: Machine,
    first: SectionId,
    /// True for each instrument that transposition applies to, indexed by id.
    pitched: Box<[bool]>,
}

/// Passes a machine's signals to a closure, and ignores its reports.
struct SignalSink<'a, F> {
    pitched: &'a [bool],
    on_signal: F,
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
                &mut SignalSink { pitched: &pitched, on_signal: |_, _| {} },
            );
        }
        Ok(Self { machine, first, pitched })
    }

    pub fn set_rate(&mut self, rate: u32) {
        if rate != self.machine.transport().rate() {
            self.machine.set_rate(rate);
        }
    }

    /// Stops, and if `play` is true starts again from the beginning. The caller fades the voices
    /// that still sound.
    pub fn rewind(&mut self, play: bool) {
        let changes = [Change::Stop, Change::Switch(self.first), Change::Arrange, Change::Play];
        let mut sink = SignalSink { pitched: &self.pitched, on_signal: |_, _| {} };
        for &change in &changes[..if play { 4 } else { 1 }] {
            let now = self.machine.transport().now().into();
            self.machine.run(Command::Change(When::Now, change), now, &mut sink);
        }
    }

    /// Plays the output's frames from `from` up to `until`, and passes on each signal with the
    /// output frame that it falls on.
    pub fn advance(&mut self, from: Frames, until: Frames, mut play: impl FnMut(Frames, Signal)) {
        let lag = from.0 - self.machine.transport().now().0;
        let on_signal = |frame: Frames, signal| play(Frames(frame.0 + lag), signal);
        let mut sink = SignalSink { pitched: &self.pitched, on_signal };
        self.machine.advance(Frames(until.0 - lag), &mut sink);
    }
}

impl<F: FnMut(Frames, Signal)> Sink for SignalSink<'_, F> {
    fn signal(&mut self, frame: Frames, signal: Signal) {
        (self.on_signal)(frame, signal);
    }

    fn report(&mut self, _: Frames, _: Report) {}

    fn is_pitched(&self, instrument: InstrumentId) -> bool {
        self.pitched.get(usize::from(instrument.0)).is_some_and(|&pitched| pitched)
    }
}
