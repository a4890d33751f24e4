//! Stems and seamless loops.

use loop_audio::{
    Config, RecordingId, Script, ScriptRender, SeamlessLoop, SongFile, Stem, StemSource,
};
use loopwood_tests::{greatest_difference, peak};

/// A song that reaches the limiter at a high `VOLUME`. The open hat of one recording is choked by
/// the other's closed hat.
const SONG: &str = r#"(version: 1, tempo: 150, instruments: {"kit": "kit", "pad": "triangle"},
    sections: [(name: "main", bars: 1, recordings: [
        (volume: VOLUME, notes: {"kit": [(0, "hat-closed", 1), (1, "kick", 1), (3, "crash", 1)]}),
        (volume: VOLUME, notes: {"kit": [(3.75, "hat-open", 1)], "pad": [(2.5, "A3", 1, 2.5)]}),
    ])])"#;

fn song(volume: &str) -> SongFile {
    SongFile::parse(&SONG.replace("VOLUME", volume), "song.ron").unwrap()
}

fn plain(volume: &str, cycles: u32) -> ScriptRender {
    ScriptRender::new(Script::of_song(song(volume), Some(cycles)).unwrap()).unwrap()
}

pub fn sum(stems: &[Stem], samples: usize) -> Vec<f32> {
    (0..samples).map(|index| stems.iter().map(|stem| stem.audio[index]).sum()).collect()
}

/// Renders to the end, and returns the mix and the sum of its stems.
pub fn mix_and_sum(render: &mut ScriptRender) -> (Vec<f32>, Vec<f32>) {
    render.keep_stems();
    let (mut mix, mut summed) = (vec![], vec![]);
    while let Some(piece) = render.next_piece().unwrap() {
        let samples = piece.len();
        mix.extend_from_slice(piece);
        summed.extend(sum(&render.stems(), samples));
    }
    (mix, summed)
}

#[test]
fn stems_add_up_to_the_mix_through_the_limiter_and_leave_it_as_it_was() {
    let mut render = plain("4", 2);
    let (mix, summed) = mix_and_sum(&mut render);
    let sources: Vec<_> = render.stems().into_iter().map(|stem| stem.source).collect();
    let expected = [(1, "kit"), (2, "pad"), (2, "kit")];
    assert_eq!(
        sources,
        expected.map(|(id, name)| StemSource::Recording(RecordingId(id), name.into()))
    );
    assert!(mix.iter().any(|sample| sample.abs() > 0.999));
    assert!(greatest_difference(&mix, &summed) < 1e-6);
    assert!(mix == plain("4", 2).into_audio().unwrap());
}

#[test]
fn a_seamless_loop_is_a_pass_from_the_middle_of_a_long_render() {
    let looped = SeamlessLoop::render(song("0.5"), None, Config::default(), true).unwrap();
    let pass = 2 * 76_800;
    let steady = &plain("0.5", 8).into_audio().unwrap()[6 * pass..7 * pass];
    assert!(greatest_difference(&looped.audio, steady) < 1e-5);
    assert!(greatest_difference(&looped.audio, &sum(&looped.stems, pass)) < 1e-6);
    assert!(
        greatest_difference(&looped.audio, &plain("0.5", 1).into_audio().unwrap()[..pass]) > 0.05
    );
}

#[test]
fn a_loud_seamless_loop_stays_within_full_scale() {
    let looped = SeamlessLoop::render(song("4"), Some(2), Config::default(), false).unwrap();
    assert_eq!(looped.audio.len(), 4 * 76_800);
    assert_eq!(peak(&looped.audio), 1.0);
}
