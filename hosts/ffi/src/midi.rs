//! MIDI clock and notes as bytes, for a port that the game has opened.

use std::collections::VecDeque;

use loop_audio::{
    ClockSource, SystemClock,
    midi::{ClockReceiver, MidiMessage, MidiRouting, MidiSender},
};
use parking_lot::Mutex;

use crate::{
    engine::engine_at,
    handles::{self, LwClockReceiver, LwEngine, LwInstrument, LwMidiSender},
    instrument::instrument_at,
    looper::looper_at,
    pointers::{self, Out, OutList, read},
    status::{LwStatus, Outcome, guard},
    values::{flag, instant_or_now, narrow, seconds},
};

/// An instrument whose notes are sent to a MIDI port.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LwMidiRoute {
    /// The instrument.
    pub instrument: LwInstrument,
    /// Its channel, from 1 to 16.
    pub channel: u32,
}

/// One MIDI message, and the time to send it.
#[repr(C)]
pub struct LwMidiMessage {
    /// The output frame that the message belongs with.
    pub frame: u64,
    /// The time at which that frame is heard, on the `lw_time` clock, or 0 if the output has no clock.
    pub time: f64,
    /// The number of the following bytes that the message has, from 1 to 3.
    pub size: u8,
    /// The status byte.
    pub status: u8,
    /// The first data byte.
    pub first: u8,
    /// The second data byte.
    pub second: u8,
}

struct HostedSender {
    /// This is `None` once the sender has finished.
    sender: Option<MidiSender>,
    waiting: VecDeque<MidiMessage>,
}

fn flatten(message: MidiMessage) -> Outcome<LwMidiMessage> {
    let bytes = message.bytes();
    let [status, first, second] =
        std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
    let time = message.time.and_then(|it| SystemClock.instant_at(it)).map_or(0.0, seconds);
    Ok(LwMidiMessage {
        frame: message.frame.0,
        time,
        size: bytes.len() as u8,
        status,
        first,
        second,
    })
}

/// Creates a receiver, which makes the loop follow the MIDI clock that it is given.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_clock_receiver_open(
    engine: LwEngine,
    receiver: *mut LwClockReceiver,
) -> LwStatus {
    guard(|| {
        let out = Out::new(receiver)?;
        out.set(handles::add(engine, Mutex::new(ClockReceiver::new(&looper_at(engine)?)))?)
    })
}

/// Takes one whole MIDI message that arrived at `time`. Any that is not part of a clock is ignored.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_clock_receiver_receive(
    receiver: LwClockReceiver,
    message: *const u8,
    size: u32,
    time: f64,
) -> LwStatus {
    guard(|| {
        let (message, time) = (pointers::bytes(message, size)?, instant_or_now(time)?);
        Ok(handles::get::<Mutex<ClockReceiver>>(receiver)?.lock().receive(message, time)?)
    })
}

/// Frees a receiver. The loop plays on.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_clock_receiver_close(receiver: LwClockReceiver) -> LwStatus {
    guard(|| handles::take::<Mutex<ClockReceiver>>(receiver).map(drop))
}

/// Starts turning these instruments' notes, live and replayed, into MIDI messages. If `clock` is 1,
/// the messages include the loop's clock, with start, stop, continue and song position.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_midi_sender_open(
    engine: LwEngine,
    clock: i32,
    routes: *const LwMidiRoute,
    count: u32,
    sender: *mut LwMidiSender,
) -> LwStatus {
    guard(|| {
        let out = Out::new(sender)?;
        let route = |index| {
            let LwMidiRoute { instrument, channel } = read(routes.wrapping_add(index))?;
            Ok((instrument_at(instrument)?.name().into(), narrow("a MIDI channel", channel)?))
        };
        let instruments = (0..count as usize).map(route).collect::<Outcome<_>>()?;
        let sender =
            MidiSender::new(&engine_at(engine)?, MidiRouting { clock: flag(clock)?, instruments })?;
        let hosted = HostedSender { sender: Some(sender), waiting: VecDeque::new() };
        out.set(handles::add(engine, Mutex::new(hosted))?)
    })
}

/// Takes up to `capacity` messages, oldest first, for the audio rendered so far. The rest stay queued. Poll
/// about every millisecond, and send each message at its time.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lw_midi_sender_poll(
    sender: LwMidiSender,
    messages: *mut LwMidiMessage,
    capacity: u32,
    count: *mut u32,
) -> LwStatus {
    guard(|| {
        let (hosted, out) = (
            handles::get::<Mutex<HostedSender>>(sender)?,
            OutList::new(messages, capacity, count)?,
        );
        let HostedSender { sender, waiting } = &mut *hosted.lock();
        waiting.extend(sender.iter_mut().flat_map(MidiSender::poll));
        let taken = waiting.len().min(out.capacity());
        out.set(waiting.drain(..taken).map(flatten))
    })
}

/// Queues the last messages, which leave the gear silent and stopped. Poll them before closing.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_midi_sender_finish(sender: LwMidiSender) -> LwStatus {
    guard(|| {
        let hosted = handles::get::<Mutex<HostedSender>>(sender)?;
        let HostedSender { sender, waiting } = &mut *hosted.lock();
        waiting.extend(sender.take().into_iter().flat_map(MidiSender::finish));
        Ok(())
    })
}

/// Frees a sender.
///
/// Thread: control.
#[unsafe(no_mangle)]
pub extern "C" fn lw_midi_sender_close(sender: LwMidiSender) -> LwStatus {
    guard(|| handles::take::<Mutex<HostedSender>>(sender).map(drop))
}
