//! Keeps a guest's loop in step with its host's, and tells the host when the guest has moved it.

use std::collections::VecDeque;

use loop_core::{ClockOffset, Requests, Timeline};

use super::{
    event::Departure,
    local::Local,
    wire::{Message, Micros, TransportRequest},
};

/// The time between pings while the clocks are first compared, for how long that is, and the time
/// between pings afterwards. In an ordered channel a quick message waits for a slow one before it,
/// so more frequent pings would tell no more.
const FIRST_PING_SECONDS: f64 = 0.03;
const FIRST_SECONDS: f64 = 15.0;
const PING_SECONDS: f64 = 0.07;

/// The most timelines that wait for their moment to be rendered.
const MOST_WAITING: usize = 16;

pub(super) struct Following {
    offset: ClockOffset,
    began: f64,
    /// The time at which each ping that has not been answered left, oldest first.
    pings: VecDeque<(u8, f64)>,
    last_ping: (u8, f64),
    waiting: VecDeque<(Timeline, Micros)>,
    /// The timeline that the loop last took, or that was last requested.
    seen: Option<Timeline>,
    stage: Stage,
    /// The number of requests that have been sent to the host.
    sent: u64,
}

#[derive(Clone, Copy)]
enum Stage {
    AwaitingSong,
    /// The song has been opened, which moves the loop. Those moves end at this mark, and are not
    /// the player's.
    Opening(u64),
    /// The player's requests up to these have been dealt with. The first timeline takes effect at
    /// the mark.
    Following(Requests, Option<u64>),
}

impl Following {
    pub fn new(now: f64) -> Self {
        let (offset, pings, waiting, seen, sent) = Default::default();
        let (last_ping, stage) = ((0, f64::MIN), Stage::AwaitingSong);
        Self { offset, began: now, pings, last_ping, waiting, seen, stage, sent }
    }

    /// Starts following, now that the engine has the host's song.
    pub fn begin(&mut self, local: &Local) {
        self.stage = Stage::Opening(local.mark());
    }

    /// Returns whether the loop has taken the host's place.
    pub fn is_in_step(&self, local: &Local) -> bool {
        matches!(self.stage, Stage::Following(_, Some(mark)) if local.has_rendered(mark))
    }

    pub fn round_trip(&self) -> f64 {
        self.offset.round_trip()
    }

    pub fn host_time(&self, time: f64) -> Option<f64> {
        Some(time + self.offset.at(time)?)
    }

    pub fn own_time(&self, time: Micros) -> Option<f64> {
        let roughly = time.seconds() - self.offset.at(self.last_ping.1)?;
        Some(time.seconds() - self.offset.at(roughly)?)
    }

    /// Returns a ping if one is due. It must leave at once.
    pub fn ping(&mut self, now: f64) -> Option<Message> {
        let interval =
            if now < self.began + FIRST_SECONDS { FIRST_PING_SECONDS } else { PING_SECONDS };
        (now >= self.last_ping.1 + interval).then_some(())?;
        self.last_ping = (self.last_ping.0.wrapping_add(1), now);
        self.pings.retain(|&(number, _)| number != self.last_ping.0);
        self.pings.push_back(self.last_ping);
        Some(Message::Ping(self.last_ping.0))
    }

    pub fn add_pong(&mut self, number: u8, received: Micros, waited: Micros, arrival: f64) {
        if let Some(index) = self.pings.iter().position(|it| it.0 == number) {
            let (sent, received) = (self.pings[index].1, received.seconds());
            self.offset.add([sent, received, received + waited.seconds(), arrival]);
            self.pings.drain(..=index);
        }
    }

    /// Takes a timeline that includes this many of the guest's requests.
    pub fn add_timeline(
        &mut self,
        timeline: Timeline,
        time: Micros,
        requests: u64,
    ) -> Result<(), Departure> {
        timeline.check()?;
        if self.waiting.len() == MOST_WAITING {
            self.waiting.pop_front();
        }
        self.waiting.extend((requests == self.sent).then_some((timeline, time)));
        Ok(())
    }

    /// Gives the engine the newest timeline whose moment it has rendered. A later one may be from
    /// after a queued jump that this loop has yet to make.
    pub fn follow(&mut self, local: &Local) {
        if let Stage::Opening(mark) = self.stage
            && local.has_rendered(mark)
        {
            self.stage =
                Stage::Following(local.engine.control().status().transport.requests(), None);
        }
        let Stage::Following(requests, first) = self.stage else { return };
        if self.waiting.is_empty() {
            return;
        }
        let rendered_until = local.hearing(&local.engine.control()).rendered_until;
        let is_due =
            |&(_, time): &(_, Micros)| self.own_time(time).is_some_and(|it| it <= rendered_until);
        let due = self.waiting.iter().take_while(|it| is_due(it)).count();
        let newest = self.waiting.drain(..due).next_back();
        if let Some((timeline, time)) = newest
            && let Some(time) = self.own_time(time)
            && local.follow(timeline.clone(), time, Some(requests)).is_ok()
        {
            self.seen = Some(timeline);
            self.stage = Stage::Following(requests, first.or(Some(local.mark())));
        }
    }

    /// Returns a request if the player has moved the loop or changed its queue. The host's timelines
    /// are then ignored until one includes it.
    pub fn take_request(&mut self, local: &Local) -> Option<TransportRequest> {
        let Stage::Following(known, first) = self.stage else { return None };
        (local.engine.control().status().transport.requests() != known).then_some(())?;
        let (timeline, time, requests) = local.timeline()?;
        let time = Micros::of(self.host_time(time)?);
        let seen = self.seen.replace(timeline.clone()).unwrap_or_else(|| timeline.clone());
        let wanted = if requests.moves == known.moves { timeline.queue_alone() } else { timeline };
        (self.stage, self.sent) = (Stage::Following(requests, first), self.sent + 1);
        self.waiting.clear();
        Some(TransportRequest { seen: seen.queue_alone(), wanted, time })
    }
}
