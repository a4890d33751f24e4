//! The thread that keeps a renderer running: it watches the device, stands in for it when it is
//! gone, and opens it again.

#![allow(clippy::disallowed_types, reason = "only the audio thread must not lock")]

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use cpal::HostId;
use parking_lot::Mutex;

use super::{
    OutputConfig, OutputError, OutputInfo, OutputState, attempt::Attempt, connection::Connection,
    silent_clock::SilentClock,
};
use crate::{Renderer, system::ANSWER_TIME};

const WATCH_INTERVAL: Duration = Duration::from_millis(10);
/// A device has stalled when it asks for nothing this long after its last frames ran out.
const STALL: Duration = Duration::from_millis(500);
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(2);
/// No attempt is made while this many hang in a host.
const HUNG_ATTEMPTS: usize = 4;

pub(super) type SharedState = Mutex<OutputState>;

pub(super) struct Keeper {
    holder: Holder,
    watch: Watch,
}

/// Who has the renderer.
enum Holder {
    Device(Connection),
    /// The host is the one to go back to.
    Clock(SilentClock, Option<HostId>),
}

struct Watch {
    config: OutputConfig,
    state: Arc<SharedState>,
    stop: Receiver<()>,
    /// It goes on growing while a device fails as soon as it is opened.
    back_off: Duration,
    reopenings: u32,
    /// Each attempt's thread holds a clone.
    attempts: Arc<()>,
}

impl Keeper {
    pub fn new(
        renderer: Box<Renderer>,
        connection: Result<Connection, OutputError>,
        config: OutputConfig,
        stop: Receiver<()>,
    ) -> Self {
        let (state, holder) = match connection {
            Ok(connection) => {
                connection.lend(renderer);
                (OutputState::Playing(connection.info.clone()), Holder::Device(connection))
            }
            Err(why) => (OutputState::Silent(why), Holder::Clock(SilentClock::new(renderer), None)),
        };
        let (state, attempts) = (Arc::new(Mutex::new(state)), Arc::default());
        let watch =
            Watch { config, state, stop, back_off: FIRST_BACK_OFF, reopenings: 0, attempts };
        Self { holder, watch }
    }

    pub fn state(&self) -> Arc<SharedState> {
        Arc::clone(&self.watch.state)
    }

    /// Runs until it is told to stop.
    pub fn run(self) -> Option<Box<Renderer>> {
        let Self { mut holder, mut watch } = self;
        loop {
            holder = match holder {
                Holder::Device(connection) => match watch.until_lost(&connection) {
                    Some(renderer) => {
                        Holder::Clock(SilentClock::new(renderer), Some(connection.host))
                    }
                    None => {
                        let renderer = connection.reclaim();
                        connection.close();
                        return renderer;
                    }
                },
                Holder::Clock(mut clock, host) => match watch.until_reopened(&mut clock, host) {
                    Some(connection) => watch.hand_over(clock.renderer, connection),
                    None => return Some(clock.renderer),
                },
            };
        }
    }
}

impl Watch {
    fn hand_over(&mut self, renderer: Box<Renderer>, connection: Connection) -> Holder {
        connection.lend(renderer);
        self.reopenings += 1;
        let info = OutputInfo { reopenings: self.reopenings, ..connection.info.clone() };
        *self.state.lock() = OutputState::Playing(info);
        Holder::Device(connection)
    }

    /// Takes the renderer back from a device that has failed. `None` means stop.
    fn until_lost(&mut self, connection: &Connection) -> Option<Box<Renderer>> {
        let (opened, mut frames, mut patience) = (Instant::now(), 0, STALL);
        let why = loop {
            self.sleep(WATCH_INTERVAL)?;
            let asked = connection.frames() - frames;
            frames += asked;
            // Counted in looks and not in time, so that pausing the whole process is no stall.
            patience = patience.saturating_sub(WATCH_INTERVAL);
            if asked > 0 {
                let lasts = Duration::from_secs(asked) / connection.info.rate;
                patience = STALL + lasts.min(ANSWER_TIME);
            }
            let lost = connection.shared.lost.get().map(OutputError::unavailable);
            if let Some(why) = lost.or(patience.is_zero().then_some(OutputError::Stalled)) {
                break why;
            }
        };
        *self.state.lock() = OutputState::Lost(why);
        if opened.elapsed() > LONGEST_BACK_OFF {
            self.back_off = FIRST_BACK_OFF;
        }
        loop {
            match connection.reclaim() {
                None => self.sleep(WATCH_INTERVAL)?,
                renderer => return renderer,
            }
        }
    }

    /// Runs the silent clock until `host` has a device again. `None` means stop.
    fn until_reopened(
        &mut self,
        clock: &mut SilentClock,
        host: Option<HostId>,
    ) -> Option<Connection> {
        loop {
            let resume = Instant::now() + self.back_off;
            self.back_off = LONGEST_BACK_OFF.min(2 * self.back_off);
            while Instant::now() < resume {
                self.sleep(clock.catch_up())?;
            }
            let Some(host) = host.filter(|_| Arc::strong_count(&self.attempts) <= HUNG_ATTEMPTS)
            else {
                continue;
            };
            let (config, rate) = (self.config.clone(), clock.renderer.rate());
            let attempt = Attempt::start(host, config, rate, Arc::clone(&self.attempts));
            let give_up = Instant::now() + ANSWER_TIME;
            while Instant::now() < give_up {
                self.sleep(clock.catch_up())?;
                match attempt.wait(Duration::ZERO) {
                    Some(Ok(connection)) => return Some(connection),
                    Some(Err(_)) => break,
                    None => {}
                }
            }
        }
    }

    /// `None` means stop.
    fn sleep(&self, time: Duration) -> Option<()> {
        (self.stop.recv_timeout(time) == Err(RecvTimeoutError::Timeout)).then_some(())
    }
}
