//! One call of a tool or a hook.

use crate::{Host, Result, Value, schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Map;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Session {
    session_id: String,
    entry: String,
    workspace: PathBuf,
    directory: PathBuf,
    dry_run: bool,
    state: Map<String, Value>,
}

/// What every handler gets beside its input: the session, its state and the host.
pub struct Call {
    pub(crate) host: Host,
    pub(crate) session: Session,
    pub(crate) payload: Value,
    pub(crate) cancelled: Arc<AtomicBool>,
    pub(crate) state_patch: Map<String, Value>,
}

impl Call {
    /// As in the events.
    pub fn session_id(&self) -> &str {
        &self.session.session_id
    }

    /// Absolute, with symbolic links resolved.
    pub fn workspace(&self) -> &Path {
        &self.session.workspace
    }

    /// A folder that belongs to this plugin in this session. Asking for it makes it.
    pub fn directory(&self) -> Result<&Path> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.session.directory)?;
        Ok(&self.session.directory)
    }

    /// The host only wants a decision: have no effect.
    pub fn is_dry_run(&self) -> bool {
        self.session.dry_run
    }

    /// Whether the call is about this tool of this manifest entry, and not of a second instance.
    pub fn is_own_tool(&self, base_tool: &str) -> bool {
        self.payload["base_tool"] == base_tool
            && self.payload["entry"].as_str().unwrap_or_default() == self.session.entry
    }

    /// One key of this plugin's state in this session, as it was when the call began. Gives the
    /// type's default if the key is not set.
    pub fn state<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T> {
        match self.session.state.get(key) {
            Some(value) => {
                schema::parse(value).map_err(|error| format!("state {key}: {error}").into())
            }
            None => Ok(T::default()),
        }
    }

    /// Sets one key of the state, if the handler returns `Ok`. The value is merged as RFC 7386
    /// says: objects merge, null removes, and the rest replaces.
    pub fn update_state(&mut self, key: &str, patch: impl Serialize) -> Result<()> {
        self.state_patch.insert(key.to_owned(), serde_json::to_value(patch)?);
        Ok(())
    }

    /// True after the deadline, and once the run is cancelled. A long handler should poll it.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// The flag behind `is_cancelled`, for a callback or a thread that cannot borrow the call.
    pub fn cancel_flag(&self) -> Arc<AtomicBool> {
        self.cancelled.clone()
    }

    /// Log, progress and streams. Streams that are opened through this end with the call.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// All that the host sent.
    pub fn payload(&self) -> &Value {
        &self.payload
    }
}
