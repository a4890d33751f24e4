//! The native methods of `LoadTest.java`.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "this is the boundary with Java")]

#[path = "../../src/android.rs"]
mod android;

use jni::sys::{JNIEnv, jclass, jobject};

/// Returns the context that cpal would get, or null.
#[unsafe(no_mangle)]
extern "system" fn Java_LoadTest_context(_: *mut JNIEnv, _: jclass) -> jobject {
    match android::has_context() {
        true => ndk_context::android_context().context().cast(),
        false => std::ptr::null_mut(),
    }
}

/// Does what `lw_android_init` does.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_LoadTest_init(_: *mut JNIEnv, _: jclass, context: jobject) -> bool {
    jni::JavaVM::singleton().and_then(|vm| android::set_context(vm.get_raw(), context)).is_ok()
}
