//! The thread that keeps a renderer running. It watches the device, and while there is none it runs
//! the silent clock and searches for one.

use std::{
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    config::OutputConfig,
    connection::Connection,
    search::Search,
    silent_clock::SilentClock,
    state::{OutputError, OutputInfo, OutputState},
};
use crate::{device::system::ANSWER_TIMEOUT, render::Renderer};

const WATCH_INTERVAL: Duration = Duration::from_millis(10);
/// A device has stalled if it has asked for no audio for this long after its last frames ran out.
const STALL: Duration = Duration::from_millis(500);

pub(super) type SharedState = Mutex<OutputState>;

pub(super) struct Supervisor {
    owner: Owner,
    monitor: Monitor,
}

/// The current owner of the renderer.
enum Owner {
    Device(Connection),
    Clock(SilentClock),
}

struct Monitor {
    state: Arc<SharedState>,
    stop: Receiver<()>,
    search: Search,
    /// The number of times that a device has been opened.
    openings: u32,
}

impl Supervisor {
    pub fn new(
        renderer: Box<Renderer>,
        connection: Result<Connection, OutputError>,
        config: OutputConfig,
        stop: Receiver<()>,
    ) -> Self {
        let hosts = match &connection {
            Ok(connection) => vec![connection.host],
            Err(OutputError::Silenced) => vec![],
            Err(_) => config.hosts().unwrap_or_default(),
        };
        let (search, openings) = (Search::new(config, hosts), connection.is_ok().into());
        let (state, owner) = match connection {
            Ok(connection) => {
                connection.attach_renderer(renderer);
                (OutputState::Playing(connection.info.clone()), Owner::Device(connection))
            }
            Err(why) => (OutputState::Silent(why), Owner::Clock(SilentClock::new(renderer))),
        };
        let monitor = Monitor { state: Arc::new(Mutex::new(state)), stop, search, openings };
        Self { owner, monitor }
    }

    pub fn state(&self) -> Arc<SharedState> {
        Arc::clone(&self.monitor.state)
    }

    /// Runs until the [`Output`](super::Output) stops, and then returns the renderer.
    pub fn run(self) -> Option<Box<Renderer>> {
        let Self { mut owner, mut monitor } = self;
        loop {
            owner = match owner {
                Owner::Device(connection) => match monitor.until_lost(&connection) {
                    Some(renderer) => Owner::Clock(SilentClock::new(renderer)),
                    None => {
                        let renderer = connection.reclaim();
                        connection.close();
                        return renderer;
                    }
                },
                Owner::Clock(mut clock) => match monitor.until_opened(&mut clock) {
                    Some(connection) => monitor.hand_over(clock.renderer, connection),
                    None => return Some(clock.renderer),
                },
            };
        }
    }
}

impl Monitor {
    fn hand_over(&mut self, renderer: Box<Renderer>, connection: Connection) -> Owner {
        connection.attach_renderer(renderer);
        let info = OutputInfo { reopenings: self.openings, ..connection.info.clone() };
        self.openings += 1;
        *self.state.lock() = OutputState::Playing(info);
        Owner::Device(connection)
    }

    /// Waits until the device fails, and takes the renderer back from it. Returns `None` if the
    /// output is stopped first.
    fn until_lost(&mut self, connection: &Connection) -> Option<Box<Renderer>> {
        let (opened, mut frames, mut until_stall) = (Instant::now(), 0, STALL);
        let why = loop {
            self.sleep(WATCH_INTERVAL)?;
            let asked = connection.frames() - frames;
            frames += asked;
            // This counts polls and not elapsed time, so that suspending the whole process is not
            // taken for a stall.
            until_stall = until_stall.saturating_sub(WATCH_INTERVAL);
            if asked > 0 {
                let lasts = Duration::from_secs(asked) / connection.info.rate;
                until_stall = STALL + lasts.min(ANSWER_TIMEOUT);
            }
            let lost = connection.shared.lost.get().map(OutputError::unavailable);
            if let Some(why) = lost.or(until_stall.is_zero().then_some(OutputError::Stalled)) {
                break why;
            }
        };
        *self.state.lock() = OutputState::Lost(why);
        self.search.resume(connection.host, opened.elapsed());
        loop {
            match connection.reclaim() {
                None => self.sleep(WATCH_INTERVAL)?,
                renderer => return renderer,
            }
        }
    }

    /// Runs the silent clock until a device opens. Returns `None` if the output is stopped first.
    fn until_opened(&mut self, clock: &mut SilentClock) -> Option<Connection> {
        loop {
            if let Some(connection) = self.search.poll(clock.renderer.rate()) {
                return Some(connection);
            }
            self.sleep(clock.catch_up())?;
        }
    }

    /// Sleeps for `time`. Returns `None` at once if the output is stopped.
    fn sleep(&self, time: Duration) -> Option<()> {
        (self.stop.recv_timeout(time) == Err(RecvTimeoutError::Timeout)).then_some(())
    }
}
