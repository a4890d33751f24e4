//! Gives cpal the Java virtual machine and the application's context, without which it cannot open
//! an Android device. A Rust game's activity does this itself, but nothing does it for C or Unity.

use std::sync::Once;

use jni::{JavaVM, jni_sig, jni_str, objects::JObject, sys};

static CONTEXT: Once = Once::new();

pub fn has_context() -> bool {
    CONTEXT.is_completed()
}

/// Stores the virtual machine and a context. If `context` is null, the application's is used.
/// Only the first call that succeeds has any effect.
///
/// # Safety
///
/// `vm` is the process's virtual machine, and `context` is null or a reference that is valid on
/// this thread.
pub unsafe fn set_context(vm: *mut sys::JavaVM, context: sys::jobject) -> jni::errors::Result<()> {
    JavaVM::from_raw(vm).attach_current_thread(|env| {
        let mut context = JObject::from_raw(env, context);
        if context.is_null() {
            let (class, method) =
                (jni_str!("android/app/ActivityThread"), jni_str!("currentApplication"));
            let signature = jni_sig!("()Landroid/app/Application;");
            context = env.call_static_method(class, method, signature, &[])?.l()?;
        }
        if context.is_null() {
            return Err(jni::errors::Error::NullPtr("the application has not been created yet"));
        }
        // cpal uses the context later and on other threads, so the reference is global and is never
        // deleted.
        let context = env.new_global_ref(context)?;
        CONTEXT.call_once(|| {
            ndk_context::initialize_android_context(vm.cast(), context.into_raw().cast());
        });
        Ok(())
    })
}

/// Java calls this as it loads the library.
#[cfg(feature = "jni-on-load")]
#[unsafe(no_mangle)]
unsafe extern "system" fn JNI_OnLoad(vm: *mut sys::JavaVM, _: *mut std::ffi::c_void) -> sys::jint {
    // A game that brings its own mixer needs no context, so a failure must not stop the loading.
    // `lw_output_open` reports that the context is missing.
    let _ = set_context(vm, std::ptr::null_mut());
    sys::JNI_VERSION_1_6
}
