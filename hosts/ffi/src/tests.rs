//! Tests of behaviour that the C and C# test programs cannot observe.

use std::{
    ffi::{CStr, CString},
    ptr,
    sync::{Barrier, mpsc},
    thread,
    time::Duration,
};

use assert_no_alloc::{AllocDisabler, assert_no_alloc};
use loop_audio::{Action, Bank, RecordState};
use serde::{Deserialize, Deserializer, de};

use crate::{
    cue::lw_cue_play,
    engine::{LwConfig, lw_engine_create, lw_engine_destroy, lw_perform, lw_perform_in},
    handles::LwEngine,
    input::{lw_input_close, lw_input_open, lw_input_write_timed},
    looper::looper_at,
    render::lw_render_timed,
    renderer_slot,
    scene::lw_bank_load_pack,
    status::{Failure, LwStatus, guard, lw_last_error},
    unity::{Block, add_engines, lw_unity_connect},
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
fn writing_to_the_input_neither_allocates_nor_frees_while_it_is_closed() {
    let (engine, started) = (clicking_engine(), Barrier::new(2));
    let write = |count| {
        // SAFETY: the count is within the array.
        assert_no_alloc(|| unsafe {
            lw_input_write_timed(engine, [0.5; 512].as_ptr(), count, 0.01)
        })
    };
    assert_eq!(write(512), LwStatus::Refused);
    assert_eq!(lw_input_open(engine, 44_100, 2), LwStatus::Ok);
    assert_eq!(callback(engine, 2).0, LwStatus::Ok);
    assert_eq!([write(511), write(512)], [LwStatus::Refused, LwStatus::Ok]);
    thread::scope(|scope| {
        scope.spawn(|| {
            started.wait();
            while write(512) != LwStatus::Refused {}
        });
        started.wait();
        assert_eq!(lw_input_close(engine), LwStatus::Ok);
    });
    assert_eq!(lw_engine_destroy(engine), LwStatus::Ok);
    assert_eq!(write(512), LwStatus::StaleHandle);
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

/// The manual's table has an example of every action, so this covers any that is added.
#[test]
fn every_action_reaches_the_engine_as_text() {
    let (engine, folder) = (clicking_engine(), tempfile::tempdir().unwrap());
    let song = "(version: 1, sections: [(name: \"opened\", bars: 1)])";
    std::fs::write(folder.path().join("song.ron"), song).unwrap();
    let silence = [
        &b"RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0"[..],
        b"\x80\xbb\0\0\0\x77\x01\0\x02\0\x10\0data\x04\0\0\0\0\0\0\0",
    ];
    std::fs::write(folder.path().join("voice.wav"), silence.concat()).unwrap();
    let folder = CString::new(folder.path().to_str().unwrap()).unwrap();
    let perform = |action: &str| {
        // SAFETY: both texts end in a zero.
        unsafe { lw_perform_in(engine, CString::new(action).unwrap().as_ptr(), folder.as_ptr()) }
    };
    let table = include_str!("../../../docs/files.md").split("| Actions |").nth(1).unwrap();
    let rows = table.lines().take_while(|line| !line.is_empty());
    let examples: Vec<_> = rows.flat_map(|row| row.split('`').skip(1).step_by(2)).collect();
    for example in examples.iter().filter(|it| **it != "Release") {
        // The engine may refuse an example, such as one that names a recording, but only after it
        // has read it.
        assert_ne!(perform(example), LwStatus::File, "{}", last_error());
    }
    assert!(looper_at(engine).is_ok_and(|looper| looper.song().section("opened").is_ok()));

    let mut names: &[&str] = &[];
    Action::deserialize(VariantNames(&mut names)).unwrap_err();
    let has_example = |name: &&str| examples.iter().any(|it| it.split('(').next() == Some(*name));
    let mut missing: Vec<_> = names.iter().copied().filter(|name| !has_example(name)).collect();
    missing.sort_unstable();
    assert_eq!(
        missing,
        ["Expect", "Logged", "Poses", "Remote"],
        "only a script and a performance log have these"
    );
    assert_eq!(lw_engine_destroy(engine), LwStatus::Ok);
}

#[test]
fn an_action_finds_a_preset_among_the_assets_and_names_one_that_is_missing() {
    let (engine, folder) = (clicking_engine(), tempfile::tempdir().unwrap());
    let song =
        r#"(version: 1, instruments: {"a": "asset:a.ron"}, sections: [(name: "a", bars: 1)])"#;
    std::fs::write(folder.path().join("song.ron"), song).unwrap();
    let folder = CString::new(folder.path().to_str().unwrap()).unwrap();
    let actions = [cr#"Open("song.ron")"#, cr#"Instrument("b", "asset:a.ron")"#];
    // SAFETY: both texts end in a zero.
    let perform =
        |action: &CStr| unsafe { lw_perform_in(engine, action.as_ptr(), folder.as_ptr()) };
    for action in actions {
        assert_eq!(perform(action), LwStatus::File);
        assert!(last_error().contains("there is no \"asset:a.ron\""), "{}", last_error());
    }
    let preset = include_bytes!("../../../presets/triangle.ron");
    // SAFETY: the path ends in a zero, and the size is that of the contents.
    let added = unsafe {
        crate::assets::lw_asset_add(engine, c"a.ron".as_ptr(), preset.as_ptr(), preset.len() as u32)
    };
    assert_eq!([added, perform(actions[0]), perform(actions[1])], [LwStatus::Ok; 3]);
    assert_eq!(lw_engine_destroy(engine), LwStatus::Ok);
}

/// A deserialiser that only notes the names of an enum's variants.
struct VariantNames<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for VariantNames<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: de::Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("no value"))
    }

    fn deserialize_enum<V: de::Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = variants;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

#[test]
fn unitys_effect_neither_allocates_nor_frees() {
    let (engine, mut out) = (clicking_engine(), vec![0.0; 6 * 20_000]);
    assert_eq!(lw_unity_connect(engine, 7, 0.01), LwStatus::Ok);
    assert_no_alloc(|| add_engines(7, Block { effect: 1, tick: 0 }, &mut out, 6));
    assert!(out.iter().any(|sample| *sample > 0.001));
    assert_eq!(lw_engine_destroy(engine), LwStatus::Ok);
    assert_no_alloc(|| add_engines(7, Block { effect: 1, tick: 1 }, &mut out, 6));
}
