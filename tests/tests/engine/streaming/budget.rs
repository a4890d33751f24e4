//! The chunks that are kept for other voices and later cycles, within the engine's budget.

use std::sync::{Arc, atomic::Ordering::SeqCst};

use loop_audio::{Config, Instrument, Looping, Offline};

use crate::streaming::{
    disk::{Disk, FRAMES, keyboard},
    key,
};

/// The bytes in the file, which has one channel of floats.
const FILE_BYTES: f64 = 4.0 * FRAMES as f64;

struct Rig {
    disk: Arc<Disk>,
    offline: Offline,
    keys: Instrument,
}

impl Rig {
    fn new(megabytes: f32) -> Self {
        let (disk, offline) = (Disk::new(&[&[440.0]]), Offline::new(Config::default()).unwrap());
        offline.engine().set_sample_budget(megabytes).unwrap();
        let zone = disk.zone(Looping::Off).with(|it| it.keys = key(48)..=key(60));
        let keys = offline.engine().add_instrument(keyboard(zone)).unwrap();
        Self { disk, offline, keys }
    }

    /// Holds some keys to the end of the file. Returns the audio, and the share of the file that was
    /// read meanwhile.
    fn cycle(&mut self, keys: &[u8]) -> (Vec<f32>, f64) {
        self.disk.bytes_read.store(0, SeqCst);
        let held: Vec<_> = keys.iter().map(|&it| self.keys.press(key(it), 1.0).unwrap()).collect();
        let mut audio = self.offline.render(21.0).unwrap();
        drop(held);
        audio.extend(self.offline.render(1.0).unwrap());
        (audio, self.disk.bytes_read.load(SeqCst) as f64 / FILE_BYTES)
    }

    fn megabytes(&self) -> f64 {
        self.offline.engine().stats().sample_bytes as f64 / 1e6
    }
}

#[test]
fn voices_share_one_reading_of_a_file_and_the_next_cycle_reads_nothing() {
    let mut rig = Rig::new(230.0);
    let ((first, read), (second, read_again)) =
        (rig.cycle(&[53, 57, 60]), rig.cycle(&[53, 57, 60]));
    assert!((0.9..1.0).contains(&read) && read_again == 0.0, "{read} {read_again}");
    assert!(first == second);
    assert!((3.2..3.5).contains(&rig.megabytes()), "{}", rig.megabytes());
}

#[test]
fn a_loop_that_is_too_big_for_the_budget_reuses_what_fits_and_sounds_the_same() {
    let (expected, _) = Rig::new(230.0).cycle(&[60]);
    // The file's points take 3.3 MB.
    for (budget, shares) in [(2.0, 0.35..0.6), (0.0, 0.9..1.0)] {
        let mut rig = Rig::new(budget);
        rig.cycle(&[60]);
        for _ in 0..4 {
            let (audio, read) = rig.cycle(&[60]);
            assert!(shares.contains(&read) && audio == expected, "{budget} MB: {read}");
            // The head and the chunks just ahead of the voice are kept whatever the budget.
            assert!(rig.megabytes() < f64::from(budget).max(0.5) + 0.05, "{}", rig.megabytes());
        }
    }
}

#[test]
fn a_paused_note_keeps_its_chunks_while_others_are_evicted() {
    let (expected, _) = Rig::new(230.0).cycle(&[60]);
    let mut rig = Rig::new(0.0);
    let bank = loop_audio::Bank::load_from(rig.disk.clone(), "bank.ron").unwrap();
    let scene = rig.offline.engine().load_bank(&bank).unwrap();
    let _playing = scene.play("river", 1.0).unwrap();
    rig.offline.render(5.0).unwrap();
    scene.set_paused(true).unwrap();
    rig.offline.render(1.0).unwrap();
    assert!(rig.cycle(&[60]).0 == expected);

    // The file can no longer be opened, so only the chunks that were kept can play.
    rig.disk.most_open.store(0, SeqCst);
    scene.set_paused(false).unwrap();
    let audio = rig.offline.render(0.4).unwrap();
    assert!(super::peak(&audio[30_000..]) > 0.1);
}

#[test]
fn a_budget_out_of_range_is_refused() {
    let offline = Offline::new(Config::default()).unwrap();
    for megabytes in [-1.0, f32::NAN] {
        let error = offline.engine().set_sample_budget(megabytes).unwrap_err();
        assert!(error.to_string().contains("the budget"), "{error}");
    }
}

#[test]
fn chunks_that_can_be_evicted_do_not_make_a_small_preset_stream() {
    let mut rig = Rig::new(5.0);
    rig.cycle(&[60]);
    let zone = rig.disk.zone(Looping::Frames(0..400_000)).with(|it| it.root = None);
    rig.keys = rig.offline.engine().add_instrument(keyboard(zone)).unwrap();
    assert_eq!(rig.cycle(&[60]).1, 0.0);
}
