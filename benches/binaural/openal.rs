#![allow(unsafe_code)]

use std::path::Path;

use loopwood_benches::open_al::{self, AL_POSITION, OpenAl};

use crate::{Result, workload::*};

const AL_VELOCITY: i32 = 0x1006;

pub struct Binaural {
    al: OpenAl,
    sources: Vec<u32>,
    set_vector: unsafe extern "C" fn(u32, i32, *const f32),
    defer_updates: unsafe extern "C" fn(),
    process_updates: unsafe extern "C" fn(),
}

impl Binaural {
    /// Opens OpenAL Soft in one HRTF mode and starts every source. The library reads its
    /// `hrtf-mode` only once, so each player loads its own copy of the library from `scratch`.
    pub fn new(prefix: &Path, mode: &str, place: Place, scratch: &Path) -> Result<Self> {
        let copy = scratch.join(format!("{mode}-{place:?}.so"));
        std::fs::copy(prefix.join("lib/libopenal.so.1"), &copy)?;
        // The copy looks for its dependencies in its own folder, so link them there.
        for entry in prefix.join("lib").read_dir()?.flatten() {
            let link = scratch.join(entry.file_name());
            if !link.is_symlink() {
                std::os::unix::fs::symlink(entry.path(), link)?;
            }
        }
        let hrtfs = prefix.join("share/openal/hrtf");
        let settings = format!("hrtf-mode = {mode}\nhrtf-paths = {}\n", hrtfs.display());
        // SAFETY: no other thread of the benchmark reads the environment.
        unsafe { open_al::configure(&scratch.join(mode), &settings)? };

        let library = loopwood_benches::load(copy)?;
        let al = OpenAl::open(library, RATE, true)?;
        let sources = (0..SOURCES).map(|source| al.play(al.add_buffer(&noise(source))?));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        if place == Place::Room {
            al.add_reverb(&sources, room().decay_seconds()[1])?;
            al.add_low_pass(&sources, 0.25)?;
        }
        // SAFETY: the signatures match the library's headers.
        unsafe {
            Ok(Self {
                sources,
                set_vector: *library.get(b"alSourcefv")?,
                defer_updates: *library.get(b"alDeferUpdatesSOFT")?,
                process_updates: *library.get(b"alProcessUpdatesSOFT")?,
                al,
            })
        }
    }

    pub fn version(&self) -> Result<String> {
        self.al.version()
    }
}

impl Player for Binaural {
    fn move_sources(&mut self, poses: &[Pose], _: u32) {
        // SAFETY: the sources exist, and both properties are three floats.
        unsafe {
            (self.defer_updates)();
            for (&source, pose) in self.sources.iter().zip(poses) {
                (self.set_vector)(source, AL_POSITION, pose.position.as_ptr());
                (self.set_vector)(source, AL_VELOCITY, pose.velocity.as_ptr());
            }
            (self.process_updates)();
        }
    }

    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]) {
        self.al.render(out);
    }
}
