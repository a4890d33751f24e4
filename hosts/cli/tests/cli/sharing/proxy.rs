//! A TCP proxy on this machine that delays what it carries, and can be cut.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::{Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex, mpsc},
    thread::{sleep, spawn},
    time::{Duration, Instant},
};

pub struct Proxy {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    is_cut: bool,
    streams: Vec<TcpStream>,
    carried: Vec<u8>,
}

impl Proxy {
    /// Each piece takes `delay` seconds each way, and up to `jitter` more or less.
    pub fn to(host: &str, delay: f64, jitter: f64) -> Self {
        let (listener, host) = (TcpListener::bind("127.0.0.1:0").unwrap(), host.to_owned());
        let proxy = Self { address: listener.local_addr().unwrap(), state: Arc::default() };
        let state = proxy.state.clone();
        spawn(move || {
            for near in listener.incoming().flatten().filter(|_| !state.lock().unwrap().is_cut) {
                let Ok(far) = TcpStream::connect(&host) else { continue };
                for (way, ends) in [[&near, &far], [&far, &near]].into_iter().enumerate() {
                    let random = move |piece: u64| {
                        BuildHasherDefault::<DefaultHasher>::new().hash_one((way, piece))
                    };
                    let delay = move |piece| {
                        delay + jitter * (random(piece) as i64 as f64 / i64::MAX as f64)
                    };
                    state.lock().unwrap().streams.push(ends[0].try_clone().unwrap());
                    carry(ends.map(|it| it.try_clone().unwrap()), delay, state.clone());
                }
            }
        });
        proxy
    }

    pub fn set_cut(&self, is_cut: bool) {
        let mut state = self.state.lock().unwrap();
        state.is_cut = is_cut;
        state.streams.drain(..).for_each(|it| drop(it.shutdown(Shutdown::Both)));
    }

    /// Returns every byte that has passed, either way.
    pub fn carried(&self) -> Vec<u8> {
        self.state.lock().unwrap().carried.clone()
    }
}

fn carry(
    [mut from, mut to]: [TcpStream; 2],
    delay: impl Fn(u64) -> f64 + Send + 'static,
    state: Arc<Mutex<State>>,
) {
    let (sender, pieces) = mpsc::channel();
    to.set_nodelay(true).unwrap();
    spawn(move || {
        let mut buffer = [0; 65_536];
        for piece in 0.. {
            let Ok(size @ 1..) = from.read(&mut buffer) else { break };
            let due = Instant::now() + Duration::from_secs_f64(delay(piece));
            state.lock().unwrap().carried.extend(&buffer[..size]);
            let _ = sender.send((due, buffer[..size].to_vec()));
        }
    });
    spawn(move || {
        for (due, bytes) in pieces {
            sleep(due.saturating_duration_since(Instant::now()));
            let _ = to.write_all(&bytes);
        }
        let _ = to.shutdown(Shutdown::Write);
    });
}
