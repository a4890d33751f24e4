/// Copies interleaved stereo to a buffer with any number of channels, and passes each sample
/// through `convert`.
///
/// A mono buffer gets the mean of left and right, and channels after the second get silence.
/// Copying stops at the end of either buffer.
///
/// ```
/// let (mut mono, mut quad) = ([9.0; 2], [9.0; 4]);
/// loop_audio::spread_stereo(&[0.5, 0.25, 1.0, 0.0], &mut mono, 1, |sample| sample);
/// loop_audio::spread_stereo(&[0.5, 0.25], &mut quad, 4, |sample| sample);
/// assert_eq!((mono, quad), ([0.375, 0.5], [0.5, 0.25, 0.0, 0.0]));
/// ```
pub fn spread_stereo<T>(
    stereo: &[f32],
    out: &mut [T],
    channels: usize,
    convert: impl Fn(f32) -> T,
) {
    for (frame, &[left, right]) in out.chunks_exact_mut(channels.max(1)).zip(stereo.as_chunks().0) {
        match frame {
            [first, second, rest @ ..] => {
                (*first, *second) = (convert(left), convert(right));
                rest.fill_with(|| convert(0.0));
            }
            mono => mono.fill_with(|| convert(0.5 * (left + right))),
        }
    }
}
