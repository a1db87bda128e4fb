//! The host's services, behind a handle that is safe to keep for any length of time.

use crate::abi::{self, Bytes};
use std::ffi::CStr;
use std::sync::{Arc, PoisonError, RwLock};

/// How important a log line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum LogLevel {
    Debug,
    Info,
    Warning,
    Error,
}

struct HostPointer(*const abi::Host);

// SAFETY: every host function may be called from any thread.
unsafe impl Send for HostPointer {}
unsafe impl Sync for HostPointer {}

/// The host's services on behalf of one call, or of the instance. Once the instance has been
/// destroyed, logging does nothing and streams fail.
#[derive(Clone)]
pub struct Host {
    pointer: Arc<RwLock<Option<HostPointer>>>,
    pub(crate) owner: u64,
}

impl Host {
    /// # Safety
    /// `host` must stay valid until `disconnect` returns.
    pub(crate) unsafe fn connect(host: *const abi::Host) -> Self {
        Self { pointer: Arc::new(RwLock::new(Some(HostPointer(host)))), owner: abi::NO_CALL }
    }

    /// Waits for host functions that are running, and prevents any more.
    pub(crate) fn disconnect(&self) {
        *self.pointer.write().unwrap_or_else(PoisonError::into_inner) = None;
    }

    pub(crate) fn for_call(&self, id: u64) -> Self {
        Self { pointer: self.pointer.clone(), owner: id }
    }

    /// Writes a line for the operator. The model never sees it.
    pub fn log(&self, level: LogLevel, message: &str) {
        // SAFETY: the table has this type, and the message outlives the call.
        unsafe {
            self.with_service(c"belay.log", |host, log: &abi::Log| {
                (log.write)(host, level as u32, Bytes::new(message.as_bytes()))
            });
        }
    }

    /// Says what a long call is doing, in one short line.
    pub fn progress(&self, message: &str) {
        // SAFETY: as in `log`.
        unsafe {
            self.with_service(c"belay.progress", |host, progress: &abi::Progress| {
                (progress.report)(host, self.owner, Bytes::new(message.as_bytes()))
            });
        }
    }

    pub(crate) fn complete(&self, call: u64, status: u32, answer: &str) {
        self.with_host(|host| {
            // SAFETY: the host is connected, and the answer outlives the call.
            unsafe { ((*host).complete)(host, call, status, Bytes::new(answer.as_bytes())) }
        });
    }

    /// Gives `None` if the host has gone, or lacks the service.
    ///
    /// # Safety
    /// `Table` must be revision 1 of the service `id`.
    pub(crate) unsafe fn with_service<Table, T>(
        &self,
        id: &CStr,
        action: impl FnOnce(*const abi::Host, &Table) -> T,
    ) -> Option<T> {
        self.with_host(|host| {
            // SAFETY: the host is connected, and its tables live as long as the process.
            let table =
                unsafe { ((*host).find_service)(host, id.as_ptr(), 1).cast::<Table>().as_ref() };
            table.map(|table| action(host, table))
        })?
    }

    fn with_host<T>(&self, action: impl FnOnce(*const abi::Host) -> T) -> Option<T> {
        let connected = self.pointer.read().unwrap_or_else(PoisonError::into_inner);
        connected.as_ref().map(|host| action(host.0))
    }
}
