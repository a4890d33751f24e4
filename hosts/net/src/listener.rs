//! The host's side: accepts connections, and reads each on a thread of its own.

use std::{
    collections::VecDeque,
    io,
    net::{Shutdown, TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::Duration,
};

use loop_audio::share::PeerId;
use parking_lot::Mutex;

use crate::{
    connection::{HostId, answer},
    key::Key,
    network::Shared,
};

const ACCEPT_INTERVAL: Duration = Duration::from_millis(10);

/// The most callers who have yet to prove that they have the key. Beyond this the oldest is cut
/// off, so idle connections cannot lock a guest out.
const MOST_STRANGERS: usize = 32;

/// The most connections that have proved it.
const MOST_CONNECTIONS: usize = 64;

type Strangers = Arc<Mutex<VecDeque<(PeerId, TcpStream)>>>;

/// Accepts connections until the network closes.
pub fn listen(listener: TcpListener, key: Key, id: HostId, shared: Arc<Shared>) {
    let strangers = Strangers::default();
    let mut peers = (1..).map(PeerId);
    while !shared.is_closing() {
        let Some(((stream, _), peer)) = listener.accept().ok().zip(peers.next()) else {
            thread::sleep(ACCEPT_INTERVAL);
            continue;
        };
        let Ok(copy) = stream.try_clone() else { continue };
        let mut waiting = strangers.lock();
        waiting.push_back((peer, copy));
        if waiting.len() > MOST_STRANGERS
            && let Some((_, oldest)) = waiting.pop_front()
        {
            let _ = oldest.shutdown(Shutdown::Both);
        }
        let (key, shared, strangers) = (key.clone(), shared.clone(), strangers.clone());
        // A caller who fails in any way is simply cut off.
        let _ = thread::Builder::new().name("loopwood-receive".into()).spawn(
            move || -> io::Result<()> {
                let greeting = answer(stream, &key, id)
                    .and_then(|(mut reader, writer)| Ok((reader.read()?, reader, writer)));
                strangers.lock().retain(|&(it, _)| it != peer);
                let (first, reader, writer) = greeting?;
                if shared.writers.lock().len() < MOST_CONNECTIONS {
                    shared.writers.lock().insert(peer, writer);
                    shared.session.receive(peer, &first);
                    shared.read_until_cut(peer, reader);
                    shared.session.disconnect(peer);
                }
                Ok(())
            },
        );
    }
}
