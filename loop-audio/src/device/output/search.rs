//! Searches for a device in the background, at growing intervals.

use std::{
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

use cpal::HostId;

use super::{attempt::Attempt, config::OutputConfig, connection::Connection, device::Failure};
use crate::device::system::ANSWER_TIMEOUT;

const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(2);
/// A host is skipped while this many attempts are hanging in it.
const HUNG_ATTEMPTS: usize = 4;
/// A host that takes this long to fail has timed out, and cpal has left a thread waiting for it.
const SLOW_FAILURE: Duration = Duration::from_millis(1500);
/// After a timeout, a host is skipped for a while. The pause is as long as its run of timeouts has
/// lasted so far, up to this limit.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Tries a list of hosts one after another, waits, and then tries them again.
pub(super) struct Search {
    config: OutputConfig,
    hosts: Vec<Candidate>,
    /// The index of the host to try next.
    next: usize,
    /// The attempt in progress, and its start time. There is none during the wait between rounds.
    attempt: Option<(Attempt, Instant)>,
    /// The time at which the attempt is abandoned, or at which the wait between rounds ends.
    deadline: Instant,
    /// The next delay between rounds. It resets only after a device has played for a while.
    back_off: Duration,
}

struct Candidate {
    host: HostId,
    /// Each attempt's thread holds a clone, so the reference count shows how many are still
    /// running.
    token: Arc<()>,
    /// The time from the first to the latest of the host's consecutive timeouts.
    timeouts: Option<Range<Instant>>,
}

impl Search {
    pub fn new(config: OutputConfig, hosts: Vec<HostId>) -> Self {
        let hosts = hosts
            .into_iter()
            .map(|host| Candidate { host, token: Arc::default(), timeouts: None })
            .collect();
        let (deadline, back_off) = (Instant::now() + FIRST_BACK_OFF, FIRST_BACK_OFF);
        Self { config, hosts, next: 0, attempt: None, deadline, back_off }
    }

    /// Starts again after a device of `host` has played for some time and failed.
    ///
    /// Only that host is tried from then on. Otherwise, while a sound server restarts, ALSA would
    /// take the sound card and lock the server out.
    pub fn resume(&mut self, host: HostId, played: Duration) {
        self.hosts.retain(|candidate| candidate.host == host);
        if played > LONGEST_BACK_OFF {
            self.back_off = FIRST_BACK_OFF;
        }
        self.end_round();
    }

    /// Advances the search without blocking, and returns a connection once one has opened.
    pub fn poll(&mut self, rate: u32) -> Option<Connection> {
        if let Some((attempt, began)) = &self.attempt
            && let Some(outcome) = attempt.wait(Duration::ZERO)
        {
            // An attempt outlasts its deadline only if the process has been asleep.
            let was_slow = (SLOW_FAILURE..ANSWER_TIMEOUT).contains(&began.elapsed());
            let timed_out = was_slow && matches!(outcome, Err(Failure::Host(_)));
            let timeouts = &mut self.hosts[self.next - 1].timeouts;
            let since = timeouts.take().map_or(*began, |timeouts| timeouts.start);
            *timeouts = timed_out.then(|| since..Instant::now());
            (self.attempt, self.deadline) = (None, Instant::now());
            return outcome.ok();
        }
        if Instant::now() >= self.deadline {
            self.try_next_host(rate);
        }
        None
    }

    fn try_next_host(&mut self, rate: u32) {
        let mut untried = self.hosts.iter().enumerate().skip(self.next);
        let Some((index, Candidate { host, token, .. })) =
            untried.find(|(_, it)| it.may_be_tried())
        else {
            return self.end_round();
        };
        let attempt = Attempt::start(*host, self.config.clone(), rate, Arc::clone(token));
        self.attempt = Some((attempt, Instant::now()));
        (self.next, self.deadline) = (index + 1, Instant::now() + ANSWER_TIMEOUT);
    }

    fn end_round(&mut self) {
        (self.next, self.attempt, self.deadline) = (0, None, Instant::now() + self.back_off);
        self.back_off = LONGEST_BACK_OFF.min(2 * self.back_off);
    }
}

impl Candidate {
    fn may_be_tried(&self) -> bool {
        let is_paused = |Range { start, end }: &Range<Instant>| {
            end.elapsed() < LONGEST_PAUSE.min(*end - *start)
        };
        Arc::strong_count(&self.token) <= HUNG_ATTEMPTS
            && !self.timeouts.as_ref().is_some_and(is_paused)
    }
}
