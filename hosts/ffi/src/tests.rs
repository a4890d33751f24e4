//! Tests of behaviour that the C and C# test programs cannot observe.

use std::{
    ffi::CStr,
    ptr,
    sync::{Barrier, mpsc},
    thread,
    time::Duration,
};

use assert_no_alloc::{AllocDisabler, assert_no_alloc};
use loop_audio::{Bank, RecordState};

use crate::{
    engine::{LwConfig, lw_engine_create, lw_engine_destroy, lw_perform},
    handles::LwEngine,
    looper::looper_at,
    render::lw_render_timed,
    renderer_slot,
    scene::{lw_bank_load_pack, lw_cue_play},
    status::{Failure, LwStatus, guard, lw_last_error},
};

#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

fn clicking_engine() -> LwEngine {
    let config = LwConfig { rate: 48_000, voices: 8, commands: 512, events: 16, seed: 0 };
    let mut engine = 0;
    // SAFETY: the pointers are to live values.
    unsafe {
        assert_eq!(lw_engine_create(&config, &mut engine), LwStatus::Ok);
        for action in [c"Metronome(true)", c"Play"] {
            assert_eq!(lw_perform(engine, action.as_ptr(), 0), LwStatus::Ok);
        }
    }
    engine
}

/// Runs one callback, and returns its status and peak. The test aborts if the callback allocates or
/// frees.
fn callback(engine: LwEngine, channels: u32) -> (LwStatus, f32) {
    let mut out = [1.0; 1536];
    // SAFETY: the frames fit in `out`.
    let render =
        || unsafe { lw_render_timed(engine, out.as_mut_ptr(), 1536 / channels, channels, 0.01) };
    (assert_no_alloc(render), out.into_iter().fold(0.0, f32::max))
}

fn last_error() -> String {
    // SAFETY: the message ends in a zero, and lasts as long as this thread.
    unsafe { CStr::from_ptr(lw_last_error()) }.to_str().unwrap().into()
}

#[test]
fn a_panic_becomes_a_status_and_a_message_for_its_thread_alone() {
    assert_eq!(guard(|| panic!("bar {}", 3)), LwStatus::Panic);
    assert_eq!(last_error(), "Loopwood panicked: bar 3");
    assert_eq!(thread::spawn(last_error).join().unwrap(), "");
}

#[test]
fn a_pack_brings_its_cues_and_its_bytes_are_copied() {
    let (engine, mut pack) = (clicking_engine(), Bank::builtin("forest").unwrap().pack().unwrap());
    // SAFETY: the pointers are to live values, or null where that is allowed.
    unsafe {
        let play = || lw_cue_play(engine, c"pickup".as_ptr(), 1.0, 0, 0, ptr::null_mut());
        assert_eq!(lw_perform(engine, c"Metronome(false)".as_ptr(), 0), LwStatus::Ok);
        assert_eq!(play(), LwStatus::Refused);
        assert_eq!(lw_bank_load_pack(engine, pack.as_ptr(), pack.len() as u32), LwStatus::Ok);
        pack.fill(0);
        assert_eq!(callback(engine, 2), (LwStatus::Ok, 0.0));
        assert_eq!(play(), LwStatus::Ok);
    }
    assert!(callback(engine, 2).1 > 0.001);
    assert_eq!(lw_engine_destroy(engine), LwStatus::Ok);
}

#[test]
fn actions_are_read_as_in_a_script() {
    let engine = clicking_engine();
    // SAFETY: the text ends in a zero.
    let perform = |action: &CStr| unsafe { lw_perform(engine, action.as_ptr(), 0) };
    assert_eq!(perform(c"Record"), LwStatus::Ok);
    assert!(looper_at(engine).is_ok_and(|looper| looper.record_state() != RecordState::Idle));
    assert_eq!(perform(c"Open(\"song.ron\")"), LwStatus::Refused);
    assert_eq!(lw_engine_destroy(engine), LwStatus::Ok);
}

#[test]
fn a_long_message_is_cut_between_characters() {
    guard(|| Err(Failure::refused("é".repeat(5000))));
    assert_eq!(last_error(), "é".repeat(1023));
}

#[test]
fn a_callback_neither_allocates_nor_frees_while_its_engine_is_destroyed() {
    for channels in [1, 2, 6].repeat(10) {
        let (engine, started) = (clicking_engine(), Barrier::new(2));
        thread::scope(|scope| {
            scope.spawn(|| {
                let (status, peak) = callback(engine, channels);
                started.wait();
                assert!(status == LwStatus::Ok && peak > 0.001);
                while callback(engine, channels).0 == LwStatus::Ok {}
                assert_eq!(callback(engine, channels), (LwStatus::StaleHandle, 0.0));
            });
            started.wait();
            assert_eq!(lw_engine_destroy(engine), LwStatus::Ok);
        });
    }
}

#[test]
fn a_render_in_progress_holds_up_destroying_but_not_another_callback() {
    let engine = clicking_engine();
    let (done, destroyed) = mpsc::channel();
    let inside = renderer_slot::try_with(engine, |_| {
        assert_eq!(callback(engine, 2), (LwStatus::Busy, 0.0));
        thread::spawn(move || done.send(lw_engine_destroy(engine)));
        assert!(destroyed.recv_timeout(Duration::from_millis(100)).is_err());
        Ok(())
    });
    assert!(inside.is_ok());
    assert_eq!(destroyed.recv(), Ok(LwStatus::Ok));
}
