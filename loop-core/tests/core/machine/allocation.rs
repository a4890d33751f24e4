//! The machine runs on an audio thread, so it sets all its memory aside when it is made.

use assert_no_alloc::{AllocDisabler, assert_no_alloc};
use loop_core::{
    Command, Frames, InstrumentId, Key, LiveNote, Machine, NoteId, RecordingId, Report, Signal,
    Sink, Velocity, When,
};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

/// Counts the notes that start.
struct Tally(u64);

impl Sink for Tally {
    fn signal(&mut self, _: Frames, signal: Signal) {
        self.0 += u64::from(matches!(signal, Signal::Start(..)));
    }

    fn report(&mut self, _: Frames, _: Report) {}

    fn is_pitched(&self, _: InstrumentId) -> bool {
        true
    }
}

#[test]
fn recording_a_take_and_replaying_it_allocate_nothing() {
    let (mut machine, mut tally) = (Machine::new(1000), Tally(0));
    let (key, velocity) = (Key::new(60).unwrap(), Velocity::new(1.0).unwrap());
    assert_no_alloc(|| {
        let record = Command::Record(When::Now.into(), RecordingId(1));
        machine.run(record, Frames(0).into(), &mut tally);
        for number in 0..100 {
            let (id, now) = (NoteId(number), Frames(10 * number));
            let sustained = number % 2 == 0;
            let note = LiveNote {
                id,
                instrument: InstrumentId(0),
                key,
                switch: None,
                velocity,
                sustained,
                pitched: true,
            };
            machine.advance(now, &mut tally);
            machine.run(Command::Start(note), now.into(), &mut tally);
            machine.run(Command::Release(id), now.into(), &mut tally);
        }
        // Two cycles of four seconds.
        machine.advance(Frames(8000), &mut tally);
    });
    assert_eq!(tally.0, 200);
}
