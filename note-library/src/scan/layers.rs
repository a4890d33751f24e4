//! Sorts the files of one note or sound into velocity layers and round-robins.

use std::collections::BTreeSet;

use super::{instrument::Member, words::LEAST_VELOCITY};

const TOP_VELOCITY: usize = 127;
/// Takes whose levels differ by more than this ratio (10 dB) are velocity layers, and not
/// round-robins.
const LAYER_RATIO: f32 = 3.16;

pub(super) struct Layer<'a> {
    /// The layer's highest velocity. It is `None` for the top layer, and if the layers divide the
    /// velocities evenly.
    pub up_to: Option<u8>,
    /// The layer's round-robins.
    pub members: Vec<&'a Member<'a>>,
}

/// The velocity layers that appear anywhere in an instrument, from soft to hard.
pub(super) struct LayerRanks {
    ranks: Vec<u32>,
    /// Whether the names end in a bare velocity, as `C4_064` and `C4_127` do.
    bare: bool,
}

impl LayerRanks {
    pub fn of<'a>(members: impl Iterator<Item = &'a Member<'a>> + Clone) -> Self {
        let bare = members.clone().all(|Member { words, .. }| {
            let is_velocity = |number: &u32| (LEAST_VELOCITY..=127).contains(number);
            !words.has_layer() && words.takes.first().is_some_and(is_velocity)
        });
        let ranks: BTreeSet<_> = members.map(|member| rank(member, bare)).collect();
        Self { ranks: ranks.into_iter().collect(), bare }
    }

    /// Sorts one note's files into layers, from soft to hard. If the note lacks a layer, the next
    /// harder layer plays instead, or else the note's hardest.
    pub fn layers<'a>(&self, members: &[&'a Member<'a>]) -> Vec<Layer<'a>> {
        let rank = |member: &Member<'_>| rank(member, self.bare);
        let mut members = members.to_vec();
        members.sort_by_key(|member| (rank(member), &member.words.takes));
        let mut groups: Vec<_> = members.chunk_by(|a, b| rank(a) == rank(b)).collect();
        if self.ranks.len() == 1 {
            return by_loudness(members);
        }
        groups.truncate(TOP_VELOCITY);

        let are_velocities = self.ranks.first() > Some(&0)
            && self.ranks.last().is_some_and(|top| (64..=127).contains(top));
        let is_even = groups.len() == self.ranks.len() || self.ranks.len() > TOP_VELOCITY;
        let top = |rank: u32| match are_velocities {
            true => Some(rank as u8),
            false if is_even => None,
            false => {
                let steps = self.ranks.partition_point(|own| *own <= rank);
                Some((steps * TOP_VELOCITY / self.ranks.len()) as u8)
            }
        };
        let layers = groups.iter().zip(1..).map(|(group, count)| Layer {
            up_to: top(rank(group[0])).filter(|_| count < groups.len()),
            members: group.to_vec(),
        });
        layers.collect()
    }
}

fn rank(member: &Member<'_>, bare: bool) -> u32 {
    if bare { member.words.takes[0] } else { member.words.layer() }
}

/// Makes layers for files whose names give none. If their levels are far apart, each file is a
/// layer. Otherwise they are all round-robins of one layer.
fn by_loudness<'a>(members: Vec<&'a Member<'a>>) -> Vec<Layer<'a>> {
    let mut rising = members.clone();
    rising.sort_by(|a, b| a.file.loudness.total_cmp(&b.file.loudness));
    match rising[..] {
        [softest, .., hardest]
            if hardest.file.loudness > LAYER_RATIO * softest.file.loudness
                && rising.len() <= TOP_VELOCITY =>
        {
            rising.iter().map(|member| Layer { up_to: None, members: vec![member] }).collect()
        }
        _ => vec![Layer { up_to: None, members }],
    }
}

/// Describes the largest number of layers, and of round-robins, that any of the notes or sounds
/// has.
pub(super) fn describe<'a>(all: impl Iterator<Item = &'a Vec<Layer<'a>>> + Clone) -> String {
    let layers = all.clone().map(Vec::len).max().unwrap_or(1);
    let takes = all.flatten().map(|layer| layer.members.len()).max().unwrap_or(1);
    format!("velocity layers: up to {layers}; round-robins: up to {takes}")
}
