//! A TCG plugin for `qemu-aarch64` that counts the instructions which each thread executes.
//!
//! When a thread calls `getppid`, the plugin prints `mark` and that thread's count so far.
#![allow(unsafe_code, non_upper_case_globals)]

use std::{
    cell::Cell,
    ffi::{c_int, c_uint, c_void},
};

/// The number of `getppid` on 64-bit ARM Linux.
const MARK: i64 = 173;

/// One of qemu's translation blocks, which is a run of instructions with no branch before its end.
type Block = *mut c_void;

unsafe extern "C" {
    fn qemu_plugin_register_vcpu_tb_trans_cb(plugin: u64, callback: extern "C" fn(u64, Block));
    fn qemu_plugin_register_vcpu_tb_exec_cb(
        block: Block,
        callback: extern "C" fn(c_uint, usize),
        flags: c_int,
        data: usize,
    );
    fn qemu_plugin_register_vcpu_syscall_cb(plugin: u64, callback: OnSystemCall);
    fn qemu_plugin_tb_n_insns(block: Block) -> usize;
}

/// The plugin, the processor, the call's number and its eight arguments.
type OnSystemCall = extern "C" fn(u64, c_uint, i64, u64, u64, u64, u64, u64, u64, u64, u64);

thread_local! {
    /// Each of the program's threads runs on a thread of qemu's own.
    static EXECUTED: Cell<usize> = const { Cell::new(0) };
}

/// The version of the plugin interface. Version 9 of qemu stopped accepting the first one, but the
/// functions that are used here did not change.
#[unsafe(no_mangle)]
pub static qemu_plugin_version: c_int =
    if option_env!("QEMU_9_OR_LATER").is_some() { 2 } else { 1 };

/// Registers the callbacks. This is what qemu calls when it has loaded the plugin.
#[unsafe(no_mangle)]
pub extern "C" fn qemu_plugin_install(plugin: u64, _: usize, _: c_int, _: usize) -> c_int {
    // SAFETY: qemu has just supplied the plugin's id, and the callbacks have its signatures.
    unsafe {
        qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
        qemu_plugin_register_vcpu_syscall_cb(plugin, on_system_call);
    }
    0
}

extern "C" fn on_translation(_: u64, block: Block) {
    // SAFETY: the block is valid during this callback, and qemu only hands the data back.
    unsafe {
        qemu_plugin_register_vcpu_tb_exec_cb(block, on_execution, 0, qemu_plugin_tb_n_insns(block));
    }
}

extern "C" fn on_execution(_: c_uint, instructions: usize) {
    EXECUTED.set(EXECUTED.get() + instructions);
}

#[rustfmt::skip]
extern "C" fn on_system_call(
    _: u64, _: c_uint, number: i64, _: u64, _: u64, _: u64, _: u64, _: u64, _: u64, _: u64, _: u64,
) {
    if number == MARK {
        println!("mark {}", EXECUTED.get());
    }
}
