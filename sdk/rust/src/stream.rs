//! Child processes and HTTP, as byte streams that the host owns.

use crate::abi::{self, Bytes};
use crate::{Host, Result, Value, json};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Confines a child process, as the `shell` plugin's sandbox does.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Sandbox {
    /// Folders that it may write. Protected files stay read-only inside them.
    pub writable: Vec<PathBuf>,
    /// Hidden paths to show.
    pub expose: Vec<PathBuf>,
    /// Whether it may use the network.
    pub network: bool,
    /// It reads only the workspace, the system's programs, toolchains on `PATH` and `expose`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub workspace_only: bool,
}

/// A child process to start.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Process {
    /// The program, found on `PATH`, and its arguments.
    pub command: Vec<String>,
    /// The workspace by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub directory: Option<PathBuf>,
    /// Added to the host's environment, which has no secrets.
    pub env: BTreeMap<String, String>,
    /// `env` is the whole environment.
    pub clean_env: bool,
    /// Standard error joins standard output, in order.
    pub merge_stderr: bool,
    /// None by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<Sandbox>,
}

/// An HTTP request. Redirects are not followed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Http {
    /// An `http` or `https` URL.
    pub url: String,
    /// `GET` by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// The request's headers.
    pub headers: BTreeMap<String, String>,
    /// The longest silence, in seconds; 30 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_s: Option<f64>,
}

/// What one read of a [`Stream`] brings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Chunk {
    /// The start of an HTTP reply. Header names are in lower case.
    Head { status: u16, headers: BTreeMap<String, String> },
    /// Bytes of the body, or of standard output.
    Data(Vec<u8>),
    /// Bytes of standard error.
    Stderr(Vec<u8>),
    /// The last chunk. A child process has one of the two fields.
    End { exit_code: Option<i32>, signal: Option<i32> },
}

/// A child process or an HTTP exchange. It ends when it is dropped, and when the call that opened
/// it ends or is cancelled.
pub struct Stream {
    host: Host,
    id: u64,
}

const NO_STREAMS: &str = "this host offers no child processes or HTTP";

/// The longest time for which a waiting read keeps the instance from being destroyed.
const READ_INTERVAL: Duration = Duration::from_millis(100);

impl Host {
    /// Starts a child process. If it cannot start, the first read says why.
    pub fn spawn(&self, process: &Process) -> Result<Stream> {
        self.open(&json!({"process": serde_json::to_value(process)?}))
    }

    /// Sends an HTTP request. If that fails, the first read says why.
    pub fn send(&self, request: &Http, body: &[u8]) -> Result<Stream> {
        let stream = self.open(&json!({"http": request}))?;
        stream.write(body);
        stream.end_input();
        Ok(stream)
    }

    /// Opens a stream from a request in the ABI's JSON, for options such as `tls` and `proxy`.
    pub fn open(&self, request: &Value) -> Result<Stream> {
        let text = request.to_string();
        let id = self.with_streams(|host, streams| {
            // SAFETY: the text outlives the call.
            unsafe { (streams.open)(host, self.owner, Bytes::new(text.as_bytes())) }
        });
        Ok(Stream { host: self.clone(), id: id.ok_or(NO_STREAMS)? })
    }

    fn with_streams<T>(
        &self,
        action: impl FnOnce(*const abi::Host, &abi::Streams) -> T,
    ) -> Option<T> {
        // SAFETY: the table has this type.
        unsafe { self.with_service(c"belay.stream", action) }
    }
}

impl Stream {
    /// Queues bytes for standard input or the request's body.
    pub fn write(&self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.write_raw(bytes);
        }
    }

    /// Closes standard input, or sends the request.
    pub fn end_input(&self) {
        self.write_raw(&[]);
    }

    /// Waits for the next chunk. Fails if the stream has failed, ended or been cancelled.
    pub fn read(&self) -> Result<Chunk> {
        loop {
            if let Some(chunk) = self.read_once(READ_INTERVAL)? {
                return Ok(chunk);
            }
        }
    }

    /// As `read`, but gives `None` if the timeout passes first.
    pub fn read_timeout(&self, timeout: Duration) -> Result<Option<Chunk>> {
        let start = Instant::now();
        loop {
            let chunk =
                self.read_once(timeout.saturating_sub(start.elapsed()).min(READ_INTERVAL))?;
            if chunk.is_some() || start.elapsed() >= timeout {
                return Ok(chunk);
            }
        }
    }

    fn write_raw(&self, bytes: &[u8]) {
        // SAFETY: the bytes outlive the call.
        self.host.with_streams(|host, streams| unsafe {
            (streams.write)(host, self.id, Bytes::new(bytes))
        });
    }

    fn read_once(&self, timeout: Duration) -> Result<Option<Chunk>> {
        unsafe extern "C" fn receive(user: *mut c_void, kind: u32, bytes: Bytes) {
            // SAFETY: `user` is `received` below, and the bytes are copied before this returns.
            unsafe { *user.cast::<(u32, Vec<u8>)>() = (kind, bytes.as_slice().to_vec()) }
        }
        let mut received = (abi::CHUNK_NONE, Vec::<u8>::new());
        let milliseconds = timeout.as_micros().div_ceil(1000) as u32;
        let done = self.host.with_streams(|host, streams| {
            // SAFETY: the host calls `receive` on this thread, before it returns.
            unsafe {
                (streams.read)(host, self.id, milliseconds, receive, (&raw mut received).cast())
            }
        });
        done.ok_or(NO_STREAMS)?;
        parse_chunk(received.0, received.1)
    }
}

fn parse_chunk(kind: u32, bytes: Vec<u8>) -> Result<Option<Chunk>> {
    #[derive(Deserialize)]
    struct Head {
        status: u16,
        headers: BTreeMap<String, String>,
    }
    #[derive(Deserialize)]
    struct End {
        exit_code: Option<i32>,
        signal: Option<i32>,
    }
    Ok(Some(match kind {
        abi::CHUNK_NONE => return Ok(None),
        abi::CHUNK_HEAD => {
            let Head { status, headers } = serde_json::from_slice(&bytes)?;
            Chunk::Head { status, headers }
        }
        abi::CHUNK_DATA => Chunk::Data(bytes),
        abi::CHUNK_STDERR => Chunk::Stderr(bytes),
        abi::CHUNK_END => {
            let End { exit_code, signal } = serde_json::from_slice(&bytes)?;
            Chunk::End { exit_code, signal }
        }
        _ => return Err(String::from_utf8_lossy(&bytes).into()),
    }))
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: closing is harmless for any id.
        self.host.with_streams(|host, streams| unsafe { (streams.close)(host, self.id) });
    }
}
