//! Copies the audio thread's single queue of notifications to any number of readers.

use std::{
    collections::VecDeque,
    sync::{Arc, atomic::Ordering},
};

use loop_core::{Frames, InstrumentId, PlayedNote, limits};

use super::instruments::InstrumentTable;
use crate::link::{CUE_END_CHANNEL, METRONOME, Notification, PULSE_CHANNEL, SharedAtomics};

pub(crate) struct Channels {
    /// The subscriptions, indexed by reader number. A closed subscription leaves a gap.
    subscriptions: Vec<Option<Subscription>>,
    capacity: usize,
    atomics: Arc<SharedAtomics>,
    /// Replayed notes that have been rendered and may not have been heard yet.
    rendered: VecDeque<(Frames, PlayedNote)>,
}

/// The source of a notification.
#[derive(Clone, PartialEq)]
pub(crate) enum Channel {
    /// The notes of the instrument with this name, on its current and earlier sounds.
    Instrument(Arc<str>),
    Looper,
    Scene,
    CueEnds,
    /// The pulses of the MIDI clock. A reader of every channel does not get these.
    Pulses,
}

struct Subscription {
    /// The channel to read, or `None` for every channel.
    channel: Option<Channel>,
    /// The unread notifications. Each is stored with its channel, because a note's instrument id
    /// may belong to another instrument by the time it is read.
    queue: VecDeque<(Frames, Notification, Channel)>,
    missed: u64,
}

impl Subscription {
    fn wants(&self, channel: &Channel) -> bool {
        self.channel.as_ref().map_or(*channel != Channel::Pulses, |own| own == channel)
    }
}

impl Channels {
    pub fn new(atomics: Arc<SharedAtomics>, capacity: usize) -> Self {
        Self { subscriptions: vec![], capacity, atomics, rendered: VecDeque::new() }
    }

    pub fn subscribe(
        &mut self,
        channel: Option<Channel>,
        instrument_table: &InstrumentTable,
    ) -> usize {
        self.count_all_missed(instrument_table);
        let number = self.subscriptions.iter().position(Option::is_none).unwrap_or_else(|| {
            self.subscriptions.push(None);
            self.subscriptions.len() - 1
        });
        self.subscriptions[number] =
            Some(Subscription { channel, queue: VecDeque::new(), missed: 0 });
        number
    }

    pub fn close(&mut self, number: usize) {
        self.subscriptions[number] = None;
    }

    /// Returns whether any reader gets a channel.
    pub fn is_read(&self, channel: &Channel) -> bool {
        self.subscriptions.iter().flatten().any(|it| it.wants(channel))
    }

    pub fn publish(
        &mut self,
        frame: Frames,
        notification: Notification,
        rate: u32,
        instrument_table: &InstrumentTable,
    ) {
        let channel = channel_at(notification.channel(), instrument_table);
        for subscription in self.subscriptions.iter_mut().flatten().filter(|it| it.wants(&channel))
        {
            if subscription.queue.len() == self.capacity {
                subscription.queue.pop_front();
                subscription.missed += 1;
            }
            subscription.queue.push_back((frame, notification, channel.clone()));
        }
        if let Notification::Start(note @ PlayedNote { recording: Some(_), .. }) = notification {
            let oldest = frame.0.saturating_sub((limits::LAG_SECONDS * f64::from(rate)) as u64);
            while self.rendered.pop_front_if(|(frame, _)| frame.0 < oldest).is_some() {}
            self.rendered.push_back((frame, note));
        }
    }

    /// Removes and returns a subscription's next notification, unless its frame is after
    /// `last_frame`.
    pub fn next(
        &mut self,
        number: usize,
        last_frame: f64,
    ) -> Option<(Frames, Notification, Channel)> {
        let queue = &mut self.subscriptions[number].as_mut()?.queue;
        queue.pop_front_if(|(frame, ..)| frame.0 as f64 <= last_frame)
    }

    pub fn missed(&mut self, number: usize, instrument_table: &InstrumentTable) -> u64 {
        self.count_all_missed(instrument_table);
        self.subscriptions[number].as_ref().map_or(0, |subscription| subscription.missed)
    }

    /// Adds the events that the audio thread dropped for `id` to the `missed` counts of their
    /// readers. Call this before the id is reused for another instrument.
    pub fn count_missed(&mut self, id: InstrumentId, instrument_table: &InstrumentTable) {
        self.count_missed_at(id.0.into(), instrument_table);
    }

    /// Returns the rendered replayed notes that start on `frame` or later.
    pub fn rendered_from(&self, frame: f64) -> impl Iterator<Item = (Frames, PlayedNote)> {
        let first = self.rendered.partition_point(|(start, _)| (start.0 as f64) < frame);
        self.rendered.range(first..).copied()
    }

    fn count_all_missed(&mut self, instrument_table: &InstrumentTable) {
        (0..=PULSE_CHANNEL).for_each(|index| self.count_missed_at(index, instrument_table));
    }

    fn count_missed_at(&mut self, index: usize, instrument_table: &InstrumentTable) {
        let counter = &self.atomics.missed[index];
        if counter.load(Ordering::Relaxed) > 0 {
            let (missed, channel) =
                (counter.swap(0, Ordering::Relaxed), channel_at(index, instrument_table));
            let readers = self.subscriptions.iter_mut().flatten().filter(|it| it.wants(&channel));
            readers.for_each(|subscription| subscription.missed += missed);
        }
    }
}

/// Returns the channel for the audio thread's channel [index](Notification::channel).
fn channel_at(index: usize, instrument_table: &InstrumentTable) -> Channel {
    match u8::try_from(index).map(InstrumentId) {
        Ok(METRONOME) => Channel::Looper,
        Ok(id) => Channel::Instrument(instrument_table.sound(id).name.clone()),
        Err(_) if index == CUE_END_CHANNEL => Channel::CueEnds,
        Err(_) if index == PULSE_CHANNEL => Channel::Pulses,
        Err(_) => Channel::Scene,
    }
}
