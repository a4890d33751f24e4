//! A `test` attribute for WebAssembly that has no operating system.
//!
//! Rust's own test harness cannot print there, so a run of no tests would look like a success. This
//! attribute exports each test instead, and `run-wasm.mjs` calls the exports and counts them.

use proc_macro::{TokenStream, TokenTree};

/// Exports a function as `test <its path>`. If it panics, the host is given the message.
#[proc_macro_attribute]
pub fn test(_: TokenStream, mut function: TokenStream) -> TokenStream {
    let is_fn = |token: &TokenTree| token.to_string() == "fn";
    let name = function.clone().into_iter().skip_while(|it| !is_fn(it)).nth(1);
    let name = name.expect("a test is a function");
    let export = format!(
        r#"const _: () = {{
            #[unsafe(export_name = concat!("test ", module_path!(), "::{name}"))]
            extern "C" fn export() {{
                crate::wasm_host::report_panics();
                {name}()
            }}
        }};"#
    );
    function.extend(export.parse::<TokenStream>().expect("the export is valid Rust"));
    function
}
