//! Decodes the text of old formats, whose files do not reliably state their encoding.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// The hint for the detector, which takes it as a top-level domain. A Western European domain makes
/// it favour Windows-1252, which the tools for these formats wrote.
const WESTERN: &[u8] = b"fr";

/// Decodes UTF-8, a Windows code page, or UTF-16 with a byte order mark.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(WESTERN), Utf8Detection::Allow).decode(bytes).0.into_owned()
}
