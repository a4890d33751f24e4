//! What a test that runs as WebAssembly asks of `run-wasm.mjs`.
#![allow(unsafe_code)]

#[link(wasm_import_module = "runner")]
unsafe extern "C" {
    fn report_panic(message: *const u8, length: usize);
}

/// Sends the message of any later panic to the runner, which would otherwise see only a trap.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let message = assert_no_alloc::permit_alloc(|| panic.to_string().leak());
        // SAFETY: the runner only reads the bytes of the string.
        unsafe { report_panic(message.as_ptr(), message.len()) }
    }));
}
