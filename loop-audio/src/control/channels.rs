//! Fanning the audio thread's one queue of news out to any number of readers.

use std::{
    collections::VecDeque,
    sync::{Arc, atomic::Ordering},
};

use loop_core::{Frames, PlayedNote, limits};

use crate::link::{Gauges, News};

pub(super) struct Channels {
    /// By number; a closed one leaves a gap.
    subscriptions: Vec<Option<Subscription>>,
    capacity: usize,
    gauges: Arc<Gauges>,
    /// Replayed notes that have been rendered and may not have been heard yet.
    rendered: VecDeque<(Frames, PlayedNote)>,
}

struct Subscription {
    /// `None` for every channel.
    channel: Option<usize>,
    queue: VecDeque<(Frames, News)>,
    overflowed: u64,
    missed_before: u64,
}

impl Channels {
    pub fn new(gauges: Arc<Gauges>, capacity: usize) -> Self {
        Self { subscriptions: vec![], capacity, gauges, rendered: VecDeque::new() }
    }

    pub fn subscribe(&mut self, channel: Option<usize>) -> usize {
        let missed_before = self.missed_by_all(channel);
        let number = self.subscriptions.iter().position(Option::is_none).unwrap_or_else(|| {
            self.subscriptions.push(None);
            self.subscriptions.len() - 1
        });
        self.subscriptions[number] =
            Some(Subscription { channel, queue: VecDeque::new(), overflowed: 0, missed_before });
        number
    }

    pub fn close(&mut self, number: usize) {
        self.subscriptions[number] = None;
    }

    pub fn publish(&mut self, frame: Frames, news: News, rate: u32) {
        for subscription in self.subscriptions.iter_mut().flatten() {
            if subscription.channel.is_none_or(|channel| channel == news.channel()) {
                if subscription.queue.len() == self.capacity {
                    subscription.queue.pop_front();
                    subscription.overflowed += 1;
                }
                subscription.queue.push_back((frame, news));
            }
        }
        if let News::Start(note @ PlayedNote { recording: Some(_), .. }) = news {
            let oldest = frame.0.saturating_sub((limits::LAG_SECONDS * f64::from(rate)) as u64);
            while self.rendered.pop_front_if(|(frame, _)| frame.0 < oldest).is_some() {}
            self.rendered.push_back((frame, note));
        }
    }

    /// A subscription's next news, unless it is for after `last_frame`.
    pub fn next(&mut self, number: usize, last_frame: f64) -> Option<(Frames, News)> {
        let queue = &mut self.subscriptions[number].as_mut()?.queue;
        queue.pop_front_if(|(frame, _)| frame.0 as f64 <= last_frame)
    }

    pub fn missed(&self, number: usize) -> u64 {
        self.subscriptions[number].as_ref().map_or(0, |subscription| {
            let by_all = self.missed_by_all(subscription.channel) - subscription.missed_before;
            subscription.overflowed + by_all
        })
    }

    pub fn rendered(&self) -> impl Iterator<Item = (Frames, PlayedNote)> {
        self.rendered.iter().copied()
    }

    fn missed_by_all(&self, channel: Option<usize>) -> u64 {
        let counts = &self.gauges.missed;
        match channel {
            Some(channel) => counts[channel].load(Ordering::Relaxed),
            None => counts.iter().map(|count| count.load(Ordering::Relaxed)).sum(),
        }
    }
}
