//! The declarations of `<belay/abi.h>`, which states each function's threads and lifetimes.

use std::ffi::{c_char, c_void};

pub const VERSION: u32 = 1;

pub const CALL_TOOL: u32 = 2;
pub const CALL_HOOK: u32 = 3;
pub const CALL_PREVIEW: u32 = 4;
pub const NO_CALL: u64 = 0;

pub const ANSWERED: u32 = 0;
pub const FAILED: u32 = 1;

pub const CHUNK_NONE: u32 = 0;
pub const CHUNK_HEAD: u32 = 1;
pub const CHUNK_DATA: u32 = 2;
pub const CHUNK_STDERR: u32 = 3;
pub const CHUNK_END: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes {
    data: *const u8,
    size: u64,
}

impl Bytes {
    pub fn new(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr(), size: bytes.len() as u64 }
    }

    /// # Safety
    /// The function that received these bytes must not return while the slice is in use.
    pub unsafe fn as_slice(&self) -> &[u8] {
        if self.size == 0 {
            return &[]; // `data` may be null.
        }
        // SAFETY: the other side lends `size` bytes at `data`.
        unsafe { std::slice::from_raw_parts(self.data, self.size as usize) }
    }
}

#[repr(C)]
pub struct Call {
    pub id: u64,
    pub kind: u32,
    reserved: u32,
    pub name: Bytes,
    pub session: Bytes,
    pub payload: Bytes,
}

#[repr(C)]
pub struct Host {
    context: *mut c_void,
    pub complete: unsafe extern "C" fn(*const Host, u64, u32, Bytes),
    pub find_service: unsafe extern "C" fn(*const Host, *const c_char, u32) -> *const c_void,
}

#[repr(C)]
pub struct Log {
    pub write: unsafe extern "C" fn(*const Host, u32, Bytes),
}

#[repr(C)]
pub struct Progress {
    pub report: unsafe extern "C" fn(*const Host, u64, Bytes),
}

pub type ChunkReceiver = unsafe extern "C" fn(*mut c_void, u32, Bytes);

#[repr(C)]
pub struct Streams {
    pub open: unsafe extern "C" fn(*const Host, u64, Bytes) -> u64,
    pub write: unsafe extern "C" fn(*const Host, u64, Bytes),
    pub read: unsafe extern "C" fn(*const Host, u64, u32, ChunkReceiver, *mut c_void),
    pub close: unsafe extern "C" fn(*const Host, u64),
}

#[repr(C)]
pub struct Plugin {
    pub describe: extern "C" fn() -> Bytes,
    pub create: unsafe extern "C" fn(*const Host, *const Call) -> *mut c_void,
    pub start: unsafe extern "C" fn(*mut c_void, *const Call),
    pub cancel: unsafe extern "C" fn(*mut c_void, u64),
    pub destroy: unsafe extern "C" fn(*mut c_void),
}

#[repr(C)]
pub struct Entry {
    pub abi_version: u32,
    pub reserved: u32,
    pub find_interface: unsafe extern "C" fn(*const c_char, u32) -> *const c_void,
}
