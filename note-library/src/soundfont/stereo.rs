//! Joins the two sides of a stereo sample into one region, so that a note costs one voice.
//!
//! A font stores each side as a sample of its own, and pans them apart. The links between the sides
//! are often wrong or missing, so they are not used. Two regions are joined whenever one stereo
//! voice sounds the same as their two mono voices.

use std::collections::HashMap;

use super::{frames::SampleFacts, generator::PAN, region::Region};
use crate::ModSource;

/// The pan that puts a sound wholly on the right.
pub(super) const FULL_PAN: f32 = 500.0;
/// The most regions that one is compared with, which keeps the time linear.
const MAX_CANDIDATES: usize = 16;

/// Joins the regions that can be joined. A joined region has the pan of its left side.
pub(super) fn join(regions: Vec<(Region, SampleFacts)>) -> Vec<(Region, SampleFacts)> {
    let mut joined: Vec<(Region, SampleFacts)> = Vec::new();
    let mut by_notes = HashMap::<_, Vec<usize>>::new();
    for (region, sample) in regions {
        let earlier = by_notes.entry((region.keys.clone(), region.velocities.clone())).or_default();
        let other_side = earlier.iter().rev().take(MAX_CANDIDATES).find(|index| {
            let (other, other_sample) = &joined[**index];
            sample == *other_sample && are_sides(&region, other)
        });
        if let Some(&index) = other_side {
            let (left, mut right) = (&mut joined[index].0, region);
            if pan(left) > 0.0 {
                std::mem::swap(left, &mut right);
            }
            left.sample.right = Some(right.sample.number);
        } else {
            earlier.push(joined.len());
            joined.push((region, sample));
        }
    }
    joined
}

/// Returns whether two regions are panned equally far apart, and differ only in their samples.
fn are_sides(region: &Region, other: &Region) -> bool {
    // A pan that follows the note would move the two sides differently from one stereo voice.
    let mut inputs = region.routes_to(PAN).flat_map(|route| &route.inputs);
    let mut values = region.values;
    values[usize::from(PAN)] = other.get(PAN);
    pan(region) != 0.0
        && pan(region) == -pan(other)
        && other.sample.right.is_none()
        && (values, &region.routes) == (other.values, &other.routes)
        && inputs.all(|input| matches!(input.source, ModSource::Controller(_)))
}

fn pan(region: &Region) -> f32 {
    region.get(PAN).clamp(-FULL_PAN, FULL_PAN)
}
