//! Several engines, each with its own clocks, joined by channels that delay and can be cut.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::{Index, IndexMut},
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

use assert_no_alloc::assert_no_alloc;
use loop_audio::{
    ClockSource, Config, Engine, Event, Events, HostTime, Instrument, Looper, MachineEvent,
    NoteEvent, Preset, RecordingId, Renderer, Song, When,
    share::{PeerId, Session, SessionEvent, SessionState},
};
use loopwood_tests::Random;

use crate::rig::{bars, drums, keys};

/// A guest's route to its host, and its machine's clocks.
#[derive(Clone, Copy, Default)]
pub struct Route {
    /// The usual seconds to the host, and from it.
    pub delays: [f64; 2],
    /// Each message takes up to this much more or less, each way, but never less than no time.
    pub jitter: f64,
    /// The shares by which the machine's clock and its sound card run fast.
    pub drifts: [f64; 2],
}

impl Route {
    pub fn of(round_trip: f64) -> Self {
        Self { delays: [round_trip / 2.0; 2], ..Self::default() }
    }
}

#[derive(Default)]
struct Clock(AtomicI64);

impl ClockSource for Clock {
    fn now(&self) -> HostTime {
        HostTime(self.0.load(Relaxed))
    }
}

pub struct Musician {
    pub engine: Engine,
    pub looper: Looper,
    pub drums: Instrument,
    pub keys: Instrument,
    pub session: Session,
    pub route: Route,
    /// While this is set, every message to or from the musician is lost.
    pub is_cut: bool,
    /// Each event, with the true time at which it was heard.
    pub notes: Vec<(f64, NoteEvent)>,
    pub machine_events: Vec<(f64, MachineEvent)>,
    pub session_events: Vec<SessionEvent>,
    pub audio: Vec<f32>,
    /// The messages and the bytes that have been sent to the musician, and by them.
    pub traffic: [(usize, usize); 2],
    pub latency: f64,
    renderer: Renderer,
    events: Events<Event>,
    clock: Arc<Clock>,
    /// The true time at which the output began, and the frames that it has rendered.
    began: f64,
    frames: u64,
}

/// Messages on their way, each with the time of its arrival.
type Channel = VecDeque<(f64, Vec<u8>)>;

/// The players, of whom the first is the host. Each begins with one bar of 4/4 at 120 BPM.
pub struct Band {
    musicians: Vec<Musician>,
    /// The true time in seconds.
    pub now: f64,
    /// The time between polls, which is also the length of a callback.
    pub step: f64,
    pub config: Config,
    pub keeps_audio: bool,
    pub random: Random,
    /// The channel from each musician to each other.
    channels: BTreeMap<(usize, usize), Channel>,
    /// Every message that has been sent, if that is wanted.
    pub sent: Option<Vec<(usize, usize, Vec<u8>)>>,
}

pub fn peer(index: usize) -> PeerId {
    PeerId(index as u64)
}

pub const NAMES: [&str; 4] = ["host", "first", "second", "third"];

impl Band {
    pub fn with(seed: u64, config: Config) -> Self {
        let (musicians, channels, sent) = Default::default();
        let mut band = Self {
            musicians,
            now: 0.0,
            step: 0.004,
            config,
            keeps_audio: false,
            random: Random(seed),
            channels,
            sent,
        };
        band.add(Route::default());
        band
    }

    /// Makes a host, and guests who have joined it over routes with these round trips.
    pub fn of(round_trips: &[f64]) -> Self {
        let mut band = Self::with(1, Config { rate: 16_000, ..Config::default() });
        round_trips.iter().for_each(|&it| _ = band.add(Route::of(it)));
        band.settle();
        band
    }

    /// Adds a musician, who starts calling the host.
    pub fn add(&mut self, route: Route) -> usize {
        let (index, clock) = (self.musicians.len(), Arc::<Clock>::default());
        clock.0.store(local_time(index, route, self.now).0, Relaxed);
        let (engine, renderer) = Engine::with_clock(self.config, clock.clone()).unwrap();
        let (looper, name) = (engine.looper(), NAMES.get(index).unwrap_or(&"another"));
        looper.set_bars("main", bars(1)).unwrap();
        let session = if index == 0 {
            Session::host(&engine, name)
        } else {
            Session::join(&engine, name, peer(0))
        };
        let (is_cut, notes, machine_events, session_events, audio, traffic, frames) =
            Default::default();
        // A performance log cannot name a preset that was made in code.
        let [kit, keyboard] = match self.config.log_performance {
            true => ["kit", "triangle"].map(|name| Preset::builtin(name).unwrap()),
            false => [drums(), keys()],
        };
        self.musicians.push(Musician {
            drums: engine.add_instrument_as("drums", kit).unwrap(),
            keys: engine.add_instrument_as("keys", keyboard).unwrap(),
            events: engine.events(),
            session: session.unwrap(),
            latency: [0.03, 0.01, 0.06][index % 3],
            began: self.now,
            engine,
            looper,
            route,
            is_cut,
            notes,
            machine_events,
            session_events,
            audio,
            traffic,
            renderer,
            clock,
            frames,
        });
        index
    }

    pub fn len(&self) -> usize {
        self.musicians.len()
    }

    pub fn all(&self) -> &[Musician] {
        &self.musicians
    }

    pub fn run(&mut self, seconds: f64) {
        self.until(self.now + seconds);
    }

    pub fn until(&mut self, time: f64) {
        while self.now + self.step / 2.0 < time {
            self.now += self.step;
            for index in 0..self.len() {
                self.musicians[index].render(index, (self.now, self.step), self.keeps_audio);
                self.deliver(index);
                self.poll(index);
            }
        }
    }

    /// Runs until every musician who is with the others has all their changes, and returns the
    /// seconds that took.
    #[track_caller]
    pub fn settle(&mut self) -> f64 {
        let began = self.now;
        loop {
            self.run(0.1);
            let present = || {
                self.musicians
                    .iter()
                    .filter(|it| !it.is_cut && it.session.state() != SessionState::Alone)
            };
            let is_calm = present()
                .all(|it| it.session.state() != SessionState::Joining && it.session.is_settled());
            if is_calm && present().all(|it| it.music() == present().next().unwrap().music()) {
                return self.now - began;
            }
            if self.now > began + 30.0 {
                let first = present().next().unwrap().music();
                for (it, music) in present().map(|it| (it, it.music())) {
                    let difference =
                        music.lines().zip(first.lines()).find(|(own, first)| own != first);
                    println!(
                        "{:?} {} {:?} {difference:?}",
                        it.session.state(),
                        it.session.is_settled(),
                        it.session_events.last()
                    );
                }
                panic!("the songs do not agree");
            }
        }
    }

    /// Runs until a musician hears this place in the cycle.
    pub fn until_t(&mut self, index: usize, t: f64) {
        let song = self[index].looper.song();
        let cycle = song
            .tempo
            .seconds_in(song.section(&self[index].looper.section()).unwrap().cycle().length());
        self.run((t - self[index].looper.t()).rem_euclid(1.0) * cycle);
    }

    /// Records drums at these places in the next cycle, and runs to just after its end.
    pub fn record(&mut self, index: usize, strokes: &[(f64, u8)]) -> RecordingId {
        self[index].looper.play().unwrap();
        self.run(0.2);
        self.until_t(index, 0.9);
        let id = self[index].looper.record(When::NextCycle).unwrap();
        for &(t, key) in strokes {
            self.until_t(index, t);
            self[index].drums.strike(key, 1.0).unwrap();
        }
        self.until_t(index, 0.98);
        self.run(0.1);
        id
    }

    /// Cuts a musician off or connects them again, without telling any session.
    pub fn set_cut(&mut self, index: usize, is_cut: bool) {
        self[index].is_cut = is_cut;
        self.channels.retain(|&(from, to), _| from != index && to != index);
    }

    fn deliver(&mut self, index: usize) {
        let Musician { session, route, .. } = &self.musicians[index];
        for (&(from, _), channel) in self.channels.iter_mut().filter(|((_, to), _)| *to == index) {
            while let Some((arrival, message)) = channel.pop_front_if(|it| it.0 <= self.now) {
                session.receive_at(peer(from), &message, local_time(index, *route, arrival));
            }
        }
    }

    fn poll(&mut self, from: usize) {
        for (PeerId(to), message) in self[from].session.poll() {
            let to = to as usize;
            self.sent.iter_mut().for_each(|sent| sent.push((from, to, message.clone())));
            if to >= self.len() || self[from].is_cut || self[to].is_cut {
                continue;
            }
            for (index, way) in [(to, 0), (from, 1)] {
                let (messages, bytes) = &mut self[index].traffic[way];
                (*messages, *bytes) = (*messages + 1, *bytes + message.len());
            }
            let Route { delays, jitter, .. } = self[from.max(to)].route;
            let delay = delays[usize::from(from < to)] + self.random.between(-jitter, jitter);
            let channel = self.channels.entry((from, to)).or_default();
            let earliest = channel.back().map_or(self.now, |it| it.0.max(self.now));
            channel.push_back(((self.now + delay).max(earliest), message));
        }
        let Musician { session, session_events, .. } = &mut self[from];
        session_events.extend(std::iter::from_fn(|| session.next_event()));
    }
}

impl Index<usize> for Band {
    type Output = Musician;

    fn index(&self, index: usize) -> &Musician {
        &self.musicians[index]
    }
}

impl IndexMut<usize> for Band {
    fn index_mut(&mut self, index: usize) -> &mut Musician {
        &mut self.musicians[index]
    }
}

impl Musician {
    /// Returns the shared song as text that does not depend on the engine's own ids.
    pub fn music(&self) -> String {
        describe(&self.looper.song(), &self.engine)
    }

    /// Returns the true times at which a recording's notes were heard to start.
    pub fn replays(&self, id: RecordingId) -> Vec<f64> {
        self.starts().filter(|(_, note)| note.recording == Some(id)).map(|it| it.0).collect()
    }

    pub fn starts(&self) -> impl Iterator<Item = &(f64, NoteEvent)> {
        self.notes.iter().filter(|(_, note)| note.is_start())
    }

    /// Returns the true times at which the beats were heard.
    pub fn beats(&self) -> Vec<f64> {
        let ticks =
            self.machine_events.iter().filter(|it| matches!(it.1, MachineEvent::Tick { .. }));
        ticks.map(|it| it.0).collect()
    }

    /// Returns the keys of each recording's notes, in order of time.
    pub fn recorded(&self) -> Vec<Vec<u8>> {
        let keys =
            |it: &loop_audio::Recording| it.notes().iter().map(|note| note.key.get()).collect();
        self.looper.song().recordings().map(keys).collect()
    }

    fn render(&mut self, index: usize, (now, step): (f64, f64), keeps_audio: bool) {
        let rate = f64::from(self.renderer.rate());
        let (began, speed) = (self.began, rate * (1.0 + self.route.drifts[1]));
        let time_of = |frame: u64| began + frame as f64 / speed;
        let mut buffer = vec![0.0; 2 * (step * rate).round() as usize];
        while time_of(self.frames) <= now {
            let time = local_time(index, self.route, time_of(self.frames));
            let latency = Duration::from_secs_f64(self.latency);
            assert_no_alloc(|| self.renderer.render_timed(&mut buffer, time, latency));
            self.frames += buffer.len() as u64 / 2;
            self.audio.extend(buffer.iter().filter(|_| keeps_audio));
        }
        self.clock.0.store(local_time(index, self.route, now).0, Relaxed);
        for event in self.events.drain() {
            let heard = time_of(event.frame().0) + self.latency;
            match event {
                Event::Note(note) => self.notes.push((heard, note)),
                Event::Looper(event) => self.machine_events.push((heard, event.kind)),
                _ => {}
            }
        }
    }
}

/// Returns what a musician's clock shows at a true time. Each has an origin of its own.
fn local_time(index: usize, route: Route, time: f64) -> HostTime {
    HostTime::from_seconds(1234.5 * index as f64 + time * (1.0 + route.drifts[0]))
}

fn describe(song: &Song, engine: &Engine) -> String {
    let name = |id| engine.instrument_of(id).unwrap().name().to_owned();
    let mut text = format!("{:?} {} {:?}\n", song.tempo, song.meter(), song.arrangement());
    let played = song.instruments();
    let settings = song.mix().iter().filter_map(|it| match it.target() {
        loop_audio::Target::Instrument(id) => {
            played.contains(id).then(|| format!("{} {:?} {:?}\n", name(id), it.param(), it.value()))
        }
        _ => Some(format!("{it:?}\n")),
    });
    text.extend(sorted(settings));
    for section in song.sections() {
        text += &format!("{:?} {:?}\n", section.name(), section.cycle().bars);
        for it in section.recordings() {
            text += &format!(
                "  {:?} {:?} {:?} {:?} {:?} {:?}\n",
                it.id,
                it.author,
                it.name,
                it.mix,
                it.quantize(),
                it.own_length()
            );
            text.extend(sorted(it.notes().iter().map(|note| {
                let (at, id, curves) = (note.at.0, note.id().0, it.curves_of_note(note));
                format!(
                    "    {at} {} {:?} {:?} {:?} {id} {curves:?}\n",
                    name(note.instrument),
                    note.key,
                    note.velocity,
                    note.kind
                )
            })));
            let curves = it
                .instruments()
                .iter()
                .map(|id| (name(id), it.curves(id)))
                .filter(|it| !it.1.is_empty());
            text.extend(sorted(curves.map(|it| format!("    {it:?}\n"))));
            text.extend(
                it.clips().iter().map(|clip| {
                    format!("    {:x} {:?}\n", clip.audio.fingerprint(), clip.placement)
                }),
            );
        }
    }
    text
}

fn sorted(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines = Vec::from_iter(lines);
    lines.sort();
    lines
}

/// Returns the greatest distance from any of some times to the nearest of the others.
pub fn worst_gap(times: &[f64], others: &[f64]) -> f64 {
    assert!(!times.is_empty(), "there is nothing to compare");
    let gap = |&time: &f64| {
        let after = others.partition_point(|&it| it < time);
        let near = &others[after.saturating_sub(1)..others.len().min(after + 1)];
        near.iter().map(|it| (it - time).abs()).fold(f64::MAX, f64::min)
    };
    times.iter().map(gap).fold(0.0, f64::max)
}
