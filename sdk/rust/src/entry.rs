//! The C function table over [`Instance`]. No panic gets past this file.

use crate::abi::{self, Bytes};
use crate::{Call, Host, Instance, Result, Value, json, schema};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

type Setup = Box<dyn Fn(&mut Instance, &Value) -> Result<()> + Send + Sync>;

struct Definition {
    description: String,
    setup: Setup,
}

// Each plugin library has its own copy of the SDK, and so of this.
static DEFINITION: OnceLock<Definition> = OnceLock::new();

static ENTRY: abi::Entry = abi::Entry { abi_version: abi::VERSION, reserved: 0, find_interface };
static PLUGIN: abi::Plugin = abi::Plugin { describe, create, start, cancel, destroy };

/// For `plugin!`. Gives null if making the config's schema panics.
pub fn entry_for<Config: DeserializeOwned + JsonSchema + 'static>(
    name: &str,
    version: &str,
    description: &str,
    setup: fn(&mut Instance, Config) -> Result<()>,
) -> *const c_void {
    let define = || Definition {
        description: json!({"name": name, "version": version, "description": description,
            "config_schema": schema::schema_of::<Config>(), "makes_directory": true})
        .to_string(),
        setup: Box::new(move |instance, config| setup(instance, schema::parse(config)?)),
    };
    match catch_panic(|| Ok(DEFINITION.get_or_init(define))) {
        Ok(_) => (&raw const ENTRY).cast(),
        Err(_) => ptr::null(),
    }
}

struct Running {
    host: Host,
    /// None if its creation failed.
    instance: Option<Instance>,
    cancel_flags: Mutex<HashMap<u64, Arc<AtomicBool>>>,
}

impl Running {
    fn cancel_flags(&self) -> MutexGuard<'_, HashMap<u64, Arc<AtomicBool>>> {
        self.cancel_flags.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives the message of an error or a panic. Formatting an error is the author's code too.
fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> std::result::Result<T, String> {
    catch_unwind(AssertUnwindSafe(|| work().map_err(|error| error.to_string()))).unwrap_or_else(
        |panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str);
            let message = message.or_else(|| panic.downcast_ref::<&str>().copied());
            Err(format!("it panicked: {}", message.unwrap_or("no message")))
        },
    )
}

fn complete_with(host: &Host, call: u64, work: impl FnOnce() -> Result<String>) {
    match catch_panic(work) {
        Ok(answer) => host.complete(call, abi::ANSWERED, &answer),
        Err(message) => host.complete(call, abi::FAILED, &message),
    }
}

/// The host bounds the depth of what it sends, a little above serde_json's own limit.
fn parse_json(bytes: &[u8]) -> Result<Value> {
    let mut parser = serde_json::Deserializer::from_slice(bytes);
    parser.disable_recursion_limit();
    Ok(Value::deserialize(&mut parser)?)
}

unsafe extern "C" fn find_interface(id: *const c_char, revision: u32) -> *const c_void {
    // SAFETY: the id is a C string.
    let is_plugin = unsafe { CStr::from_ptr(id) } == c"belay.plugin" && revision == 1;
    if is_plugin { (&raw const PLUGIN).cast() } else { ptr::null() }
}

extern "C" fn describe() -> Bytes {
    Bytes::new(DEFINITION.get().map_or(&[], |definition| definition.description.as_bytes()))
}

unsafe extern "C" fn create(host: *const abi::Host, call: *const abi::Call) -> *mut c_void {
    // SAFETY: the host is valid until `destroy`, and the call until this returns.
    let (host, call) = unsafe { (Host::connect(host), &*call) };
    let (name, payload) = unsafe { (call.name.as_slice(), call.payload.as_slice()) };
    let mut created = None;
    complete_with(&host, call.id, || {
        let payload = parse_json(payload)?;
        let name = String::from_utf8_lossy(name).into_owned();
        let mut instance = Instance::new(name, Deserialize::deserialize(&payload)?, host.clone());
        let definition = DEFINITION.get().ok_or("the plugin has no definition")?;
        (definition.setup)(&mut instance, &payload["config"])?;
        Ok(serde_json::to_string(&created.insert(instance).listing)?)
    });
    Box::into_raw(Box::new(Running { host, instance: created, cancel_flags: Mutex::default() }))
        .cast()
}

unsafe extern "C" fn start(running: *mut c_void, raw: *const abi::Call) {
    // SAFETY: `create` made the pointer, and the call is valid until this returns.
    let (running, raw) = unsafe { (&*running.cast::<Running>(), &*raw) };
    let (name, session, payload) =
        unsafe { (raw.name.as_slice(), raw.session.as_slice(), raw.payload.as_slice()) };
    let cancelled = running.cancel_flags().entry(raw.id).or_default().clone();
    complete_with(&running.host, raw.id, || {
        let key = (raw.kind, String::from_utf8_lossy(name).into_owned());
        let handler = running.instance.as_ref().and_then(|instance| instance.handlers.get(&key));
        let mut call = Call {
            host: running.host.for_call(raw.id),
            session: Deserialize::deserialize(parse_json(session)?)?,
            payload: parse_json(payload)?,
            cancelled,
            state_patch: Default::default(),
        };
        let mut answer = handler.ok_or("there is no such tool or hook")?(&mut call)?;
        if !call.state_patch.is_empty() {
            answer.insert("state".into(), call.state_patch.into());
        }
        Ok(serde_json::to_string(&answer)?)
    });
    running.cancel_flags().remove(&raw.id);
}

unsafe extern "C" fn cancel(running: *mut c_void, call: u64) {
    // SAFETY: `create` made the pointer.
    if let Some(flag) = unsafe { &*running.cast::<Running>() }.cancel_flags().get(&call) {
        flag.store(true, Ordering::Relaxed);
    }
}

unsafe extern "C" fn destroy(running: *mut c_void) {
    // SAFETY: `create` made the pointer, and every other function has returned.
    let Running { host, instance, .. } = *unsafe { Box::from_raw(running.cast::<Running>()) };
    // What handlers captured may still close its streams, or log.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(instance)));
    host.disconnect();
}
