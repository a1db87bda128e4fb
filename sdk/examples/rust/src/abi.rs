//! The part of `belay/abi.h` that a plugin with blocking tools needs.

use std::ffi::{CStr, c_char, c_void};

pub const VERSION: u32 = 1;
pub const PLUGIN_ID: &CStr = c"belay.plugin";
pub const ANSWERED: u32 = 0;
pub const FAILED: u32 = 1;

#[repr(C)]
pub struct Bytes {
    data: *const u8,
    size: u64,
}

impl Bytes {
    /// The result must not outlive `text`.
    pub fn of(text: &str) -> Self {
        Self {
            data: text.as_ptr(),
            size: text.len() as u64,
        }
    }
}

#[repr(C)]
pub struct Call {
    id: u64,
    kind: u32,
    reserved: u32,
    name: Bytes,
    session: Bytes,
    payload: Bytes,
}

impl Call {
    pub fn payload(&self) -> &[u8] {
        // SAFETY: only the host makes a call. Its payload is never empty, and lives as long.
        unsafe { std::slice::from_raw_parts(self.payload.data, self.payload.size as usize) }
    }
}

#[repr(C)]
pub struct Host {
    context: *mut c_void,
    complete: extern "C" fn(&Host, u64, u32, Bytes),
    find_service: unsafe extern "C" fn(&Host, *const c_char, u32) -> *const c_void,
}

impl Host {
    pub fn complete(&self, call: &Call, status: u32, answer: &str) {
        (self.complete)(self, call.id, status, Bytes::of(answer));
    }
}

/// `Instance` is what the pointer that `create` returns leads to.
#[repr(C)]
pub struct Plugin<Instance> {
    pub describe: extern "C" fn() -> Bytes,
    pub create: extern "C" fn(&Host, &Call) -> *const Instance,
    pub start: extern "C" fn(&Instance, &Call),
    pub cancel: extern "C" fn(&Instance, u64),
    pub destroy: extern "C" fn(*const Instance),
}

#[repr(C)]
pub struct Entry {
    pub abi_version: u32,
    pub reserved: u32,
    pub find_interface: unsafe extern "C" fn(*const c_char, u32) -> *const c_void,
}
