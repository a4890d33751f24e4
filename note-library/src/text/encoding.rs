//! Decodes the text of old formats, whose files do not reliably state their encoding.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// The hint for the detector, which takes it as a top-level domain. A Western European domain makes
/// it favour Windows-1252, which the tools for these formats wrote.
const WESTERN: &[u8] = b"fr";

/// Decodes UTF-8, a Windows code page, or UTF-16 with a byte order mark.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(WESTERN), Utf8Detection::Allow).decode(bytes).0.into_owned()
}

/// Decodes UTF-8, or UTF-16 with a byte order mark. Any bytes that are not valid UTF-8 are taken as
/// Windows-1252. Unlike a guess at the whole text, this lets no stray byte garble the rest.
pub(crate) fn decode_mostly_utf8(bytes: &[u8]) -> String {
    if Encoding::for_bom(bytes).is_some() {
        return UTF_8.decode(bytes).0.into_owned();
    }
    let stray = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    bytes.utf8_chunks().flat_map(|it| [it.valid().into(), stray(it.invalid())]).collect()
}
