use loop_audio::{Config, Engine, Event, Script, ScriptRender, SongFile};
use loopwood_tests::render;

const SIZES: [usize; 5] = [1, 63, 64, 441, 4096];

fn bits(audio: &[f32]) -> Vec<u32> {
    audio.iter().map(|sample| sample.to_bits()).collect()
}

fn demo(sizes: impl Iterator<Item = usize>) -> (Vec<u32>, Vec<Event>) {
    const FRAMES: usize = 6 * 48_000;
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let mut events = engine.events();
    engine.looper().open(SongFile::demo().unwrap()).unwrap();
    engine.looper().set_metronome(true).unwrap();
    engine.looper().play().unwrap();
    let mut audio = vec![];
    for size in sizes {
        audio.extend(render(&mut renderer, size.min(FRAMES - audio.len() / 2)));
        if audio.len() == 2 * FRAMES {
            break;
        }
    }
    assert!(audio.iter().any(|sample| sample.abs() > 0.2));
    (bits(&audio), events.drain().collect())
}

#[test]
fn a_song_is_bit_identical_for_every_callback_size() {
    let expected = demo(std::iter::repeat(96_000));
    for size in SIZES {
        assert!(demo(std::iter::repeat(size)) == expected, "callbacks of {size}");
    }
    for seed in 1..4u64 {
        let next =
            |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
        let sizes = std::iter::successors(Some(seed), next).map(|state| (state >> 54) as usize);
        assert!(demo(sizes) == expected, "random callbacks, seed {seed}");
    }
}

#[test]
fn a_recorded_performance_is_bit_identical_for_every_callback_size() {
    let perform = |size| {
        let script = Script::load(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/two-layers.ron"));
        let mut render = ScriptRender::new(script.unwrap()).unwrap();
        render.set_callback_frames(size);
        let mut events = render.engine().events();
        (bits(&render.into_audio().unwrap()), events.drain().collect::<Vec<_>>())
    };
    let expected = perform(96_000);
    let replayed = |event: &&Event| matches!(event, Event::Note(note) if note.recording.is_some());
    assert!(expected.1.iter().filter(replayed).count() > 20);
    for size in SIZES {
        assert!(perform(size) == expected, "callbacks of {size}");
    }
}
