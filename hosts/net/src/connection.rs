//! One encrypted TCP connection.
//!
//! The handshake is Noise's `NNpsk0`, so each connection has keys of its own, and only a holder of
//! the shared key can complete it. Each message goes with its length in two bytes.

use std::{
    io::{self, BufReader, Read, Write},
    net::{Shutdown, TcpStream},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use loop_audio::share::MAX_MESSAGE_BYTES;
use snow::{Builder, HandshakeState, StatelessTransportState};

use crate::key::Key;

const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";

/// The bytes of the tag that authenticates each message.
const TAG_BYTES: usize = 16;

/// A connection that is silent for this long has been cut. The session gives up a second sooner.
const TIMEOUT: Duration = Duration::from_secs(6);

/// The most messages that wait for a slow connection.
const QUEUE_LENGTH: usize = 4096;

/// A random number that tells one run of a host from another.
pub type HostId = [u8; 8];

/// The reading half of a connection.
pub struct Reader {
    stream: BufReader<TcpStream>,
    cipher: Arc<StatelessTransportState>,
    nonce: u64,
}

/// The writing half. Dropping it closes the connection, once all that is queued has been sent.
pub struct Writer {
    queue: mpsc::SyncSender<Vec<u8>>,
    thread: thread::JoinHandle<()>,
}

/// Greets a host, and returns its id with the connection.
pub fn call(mut stream: TcpStream, key: &Key) -> io::Result<(HostId, Reader, Writer)> {
    let (mut handshake, mut id) =
        (begin(&stream, key, Builder::build_initiator)?, HostId::default());
    write_frame(&mut stream, |out| handshake.write_message(&[], out))?;
    handshake.read_message(&read_frame(&mut stream)?, &mut id).map_err(io::Error::other)?;
    split(stream, handshake).map(|(reader, writer)| (id, reader, writer))
}

/// Answers a caller's greeting. A greeting can be replayed, so the caller has proved that it has the
/// key only once its first message has been read.
pub fn answer(mut stream: TcpStream, key: &Key, id: HostId) -> io::Result<(Reader, Writer)> {
    let mut handshake = begin(&stream, key, Builder::build_responder)?;
    handshake.read_message(&read_frame(&mut stream)?, &mut []).map_err(io::Error::other)?;
    write_frame(&mut stream, |out| handshake.write_message(&id, out))?;
    split(stream, handshake)
}

impl Reader {
    pub fn read(&mut self) -> io::Result<Vec<u8>> {
        let frame = read_frame(&mut self.stream)?;
        let mut message = vec![0; frame.len()];
        let length =
            self.cipher.read_message(self.nonce, &frame, &mut message).map_err(io::Error::other)?;
        message.truncate(length);
        self.nonce += 1;
        Ok(message)
    }
}

impl Writer {
    /// Queues a message. Returns false if the connection has closed or is too slow.
    pub fn send(&self, message: Vec<u8>) -> bool {
        self.queue.try_send(message).is_ok()
    }

    /// Closes the connection, and returns the thread that sends what is left.
    pub fn close(self) -> thread::JoinHandle<()> {
        self.thread
    }
}

fn begin<'a>(
    stream: &TcpStream,
    key: &'a Key,
    build: fn(Builder<'a>) -> Result<HandshakeState, snow::Error>,
) -> io::Result<HandshakeState> {
    // Some systems hand a listener's non-blocking mode on to its connections.
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.set_write_timeout(Some(TIMEOUT))?;
    let keyed = |pattern| Builder::new(pattern).prologue(b"loopwood")?.psk(0, &key.0);
    PATTERN.parse().and_then(keyed).and_then(build).map_err(io::Error::other)
}

fn split(stream: TcpStream, handshake: HandshakeState) -> io::Result<(Reader, Writer)> {
    let cipher = Arc::new(handshake.into_stateless_transport_mode().map_err(io::Error::other)?);
    let (queue, messages) = mpsc::sync_channel::<Vec<u8>>(QUEUE_LENGTH);
    let (mut output, encrypter) = (stream.try_clone()?, Arc::clone(&cipher));
    let thread = thread::Builder::new().name("loopwood-send".into()).spawn(move || {
        let mut numbered = (0..).zip(messages);
        // The reader notices a failure too, and reports it.
        let _ = numbered.try_for_each(|(nonce, it)| {
            write_frame(&mut output, |out| encrypter.write_message(nonce, &it, out))
        });
        let _ = output.shutdown(Shutdown::Both);
    })?;
    Ok((Reader { stream: BufReader::new(stream), cipher, nonce: 0 }, Writer { queue, thread }))
}

fn read_frame(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 2];
    stream.read_exact(&mut length)?;
    let length = usize::from(u16::from_be_bytes(length));
    if length > MAX_MESSAGE_BYTES + TAG_BYTES {
        return Err(io::Error::other("a message is too long"));
    }
    let mut frame = vec![0; length];
    stream.read_exact(&mut frame).map(|()| frame)
}

fn write_frame(
    stream: &mut TcpStream,
    encrypt: impl FnOnce(&mut [u8]) -> Result<usize, snow::Error>,
) -> io::Result<()> {
    let mut frame = [0; 2 + MAX_MESSAGE_BYTES + TAG_BYTES];
    let length = encrypt(&mut frame[2..]).map_err(io::Error::other)?;
    frame[..2].copy_from_slice(&(length as u16).to_be_bytes());
    stream.write_all(&frame[..2 + length])
}
