use std::{
    io::{self, Cursor, Read, Seek, SeekFrom},
    sync::{
        Arc, RwLock,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

use loop_audio::{
    Looping, Preset, PresetKind, Zone,
    note_library::{AssetFile, Assets},
};
use loopwood_tests::sine;

pub const FILE_RATE: u32 = 44_100;
/// The file's length, which is long enough for it to stream in any preset.
pub const FRAMES: usize = 21 * FILE_RATE as usize;
const PRESET: &str = r#"(version: 1, notes: [(note: 60, file: "long.wav")])"#;
const BANK: &str = r#"(version: 1, cues: [
    (name: "river", file: "long.wav", looping: true, channel: 0),
    (name: "layered", layers: [(file: "long.wav"), (recipe: "step", gain: 0.01)], looping: true),
    (name: "on-its-channel", recipe: "step", channel: 0),
], schemes: [(name: "valley", lines: [(cue: "layered", role: Loop, volume: 50)])])"#;

/// A simulated disk that holds one long WAV file, counts its readers, and can stall or fail.
pub struct Disk {
    wav: Arc<[u8]>,
    /// Opening a file blocks while a test holds this lock for writing.
    pub gate: RwLock<()>,
    pub opened: AtomicUsize,
    /// The number of bytes that have been read from the WAV file.
    pub bytes_read: Arc<AtomicUsize>,
    pub most_open: AtomicUsize,
    /// Reading fails from this byte on.
    pub damaged_from: Arc<AtomicUsize>,
}

impl Disk {
    /// Creates a file in which each channel is the sum of sines at the given frequencies. It fades
    /// to a third of its level, so that its chunks differ in scale.
    pub fn new(channels: &[&[f64]]) -> Arc<Self> {
        let tone = |hertz: &f64| sine(*hertz, 0.2, FILE_RATE, FRAMES);
        let tones: Vec<Vec<_>> = channels.iter().map(|it| it.iter().map(tone).collect()).collect();
        let spec = hound::WavSpec {
            channels: channels.len() as u16,
            sample_rate: FILE_RATE,
            bits_per_sample: 32,
            sample_format: hound::SampleFormat::Float,
        };
        let mut wav = Cursor::new(vec![]);
        let mut writer = hound::WavWriter::new(&mut wav, spec).unwrap();
        for frame in 0..FRAMES {
            let level = 1.0 - frame as f32 / (1.5 * FRAMES as f32);
            for sines in &tones {
                writer.write_sample(level * sines.iter().map(|it| it[frame]).sum::<f32>()).unwrap();
            }
        }
        writer.finalize().unwrap();
        Arc::new(Self {
            wav: wav.into_inner().into(),
            gate: RwLock::default(),
            opened: 0.into(),
            bytes_read: Arc::default(),
            most_open: usize::MAX.into(),
            damaged_from: Arc::new(usize::MAX.into()),
        })
    }

    /// Returns a zone that plays the file on every key, at its own level and with its root on C4.
    pub fn zone(self: &Arc<Self>, looping: Looping) -> Zone {
        let zone = Preset::load_from(self.clone(), "long.ron").unwrap().zones()[0].clone();
        let keys = loop_audio::Key::new(0).unwrap()..=loop_audio::Key::new(127).unwrap();
        zone.with(|it| {
            it.keys = keys;
            it.looping = looping;
            it.velocity_tracking = 0.0;
            it.release = 0.01;
        })
    }

    pub fn preset(self: &Arc<Self>) -> Preset {
        keyboard(self.zone(Looping::Off))
    }

    pub fn open_now(&self) -> usize {
        Arc::strong_count(&self.damaged_from) - 1
    }
}

pub fn keyboard(zone: Zone) -> Preset {
    Preset::from_zones("long", PresetKind::Keyboard, vec![zone]).unwrap()
}

impl Assets for Disk {
    fn open(&self, path: &str) -> io::Result<Box<dyn AssetFile>> {
        drop(self.gate.read());
        match path {
            "long.ron" => Ok(Box::new(Cursor::new(PRESET))),
            "bank.ron" => Ok(Box::new(Cursor::new(BANK))),
            "long.wav" if self.open_now() < self.most_open.load(SeqCst) => {
                self.opened.fetch_add(1, SeqCst);
                let (damaged_from, bytes_read) =
                    (self.damaged_from.clone(), self.bytes_read.clone());
                Ok(Box::new(File {
                    bytes: Cursor::new(self.wav.clone()),
                    damaged_from,
                    bytes_read,
                }))
            }
            "long.wav" => Err(io::Error::other("too many open files")),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

struct File {
    bytes: Cursor<Arc<[u8]>>,
    damaged_from: Arc<AtomicUsize>,
    bytes_read: Arc<AtomicUsize>,
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The end stays readable, since opening a WAV file looks for chunks there.
        let damaged = self.damaged_from.load(SeqCst)..self.bytes.get_ref().len();
        if damaged.contains(&(self.bytes.position() as usize)) {
            return Err(io::Error::other("bad sector"));
        }
        self.bytes.read(buffer).inspect(|&count| _ = self.bytes_read.fetch_add(count, SeqCst))
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}
