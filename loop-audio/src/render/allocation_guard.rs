/// Runs `render`. With the feature `allocation-guard`, a test aborts if that allocates or frees.
pub(crate) fn guarded<T>(render: impl FnOnce() -> T) -> T {
    #[cfg(feature = "allocation-guard")]
    return assert_no_alloc::assert_no_alloc(render);
    #[cfg(not(feature = "allocation-guard"))]
    render()
}
