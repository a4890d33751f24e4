//! Reads a field that holds one number or a range.

use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::{preset::Fields, range::within};

/// One value, or the two ends of a range.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, or two in brackets")]
enum Span {
    One(f32),
    Two(f32, f32),
}

pub(super) fn ends(
    entry: &Fields<'_>,
    field: &'static str,
    (least, most): (f32, f32),
) -> Option<(f32, f32)> {
    let (first, last) = match entry.get(field)? {
        Span::One(value) => (value, value),
        Span::Two(first, last) => (first, last),
    };
    entry.check(field, within(field, first, least, most).and(within(field, last, least, most)));
    Some((first, last))
}

pub(super) fn ordered<T: PartialOrd>(
    entry: &Fields<'_>,
    field: &str,
    ends: (T, T),
) -> RangeInclusive<T> {
    if ends.0 > ends.1 {
        entry.report_at(field, format!("`{field}` goes from the lower number to the higher"));
    }
    ends.0..=ends.1
}
