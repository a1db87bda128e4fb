//! A tool that reads one part of a JSON file, so that a model need not page through all of it.
//!
//! `cargo build --release` makes `target/release/libjson_get.so`.

mod abi;

use abi::{Bytes, Call, Entry, Host, Plugin};
use serde_json::{Value, json};
use std::error::Error;
use std::ffi::{CStr, c_char, c_void};
use std::fs::File;
use std::io::BufReader;
use std::{panic, ptr};

const DESCRIPTION: &str = r#"{
    "name": "json_get",
    "version": "1.0",
    "description": "Reads one part of a JSON file."
}"#;

const LISTING: &str = r#"{"tools": [{
    "name": "json_get",
    "description": "Read one value of a JSON file by its JSON Pointer, such as /scripts/test.",
    "risk": "read",
    "input_schema": {
        "type": "object",
        "properties": {"file": {"type": "string", "format": "path"}, "pointer": {"type": "string"}},
        "required": ["file", "pointer"],
        "additionalProperties": false
    }
}]}"#;

fn json_get(payload: &[u8]) -> Result<String, Box<dyn Error>> {
    let payload: Value = serde_json::from_slice(payload)?;
    let input = |key| payload["input"][key].as_str().unwrap_or_default();
    let document: Value = serde_json::from_reader(BufReader::new(File::open(input("file"))?))?;
    let found = document
        .pointer(input("pointer"))
        .ok_or("nothing is at that pointer")?;
    Ok(serde_json::to_string_pretty(found)?)
}

extern "C" fn describe() -> Bytes {
    Bytes::of(DESCRIPTION)
}

// With no config to keep, the host itself serves as the instance.
extern "C" fn create(host: &Host, call: &Call) -> *const Host {
    host.complete(call, abi::ANSWERED, LISTING);
    host
}

extern "C" fn start(host: &Host, call: &Call) {
    // A panic that reached the host would abort it.
    let answer = match panic::catch_unwind(|| json_get(call.payload())) {
        Ok(Ok(content)) => json!({"content": content}),
        Ok(Err(error)) => json!({"content": error.to_string(), "is_error": true}),
        Err(_) => return host.complete(call, abi::FAILED, "it panicked"),
    };
    host.complete(call, abi::ANSWERED, &answer.to_string());
}

extern "C" fn cancel(_: &Host, _: u64) {}

extern "C" fn destroy(_: *const Host) {}

unsafe extern "C" fn find_interface(id: *const c_char, revision: u32) -> *const c_void {
    static PLUGIN: Plugin<Host> = Plugin {
        describe,
        create,
        start,
        cancel,
        destroy,
    };
    // SAFETY: the host passes a C string.
    if unsafe { CStr::from_ptr(id) } == abi::PLUGIN_ID && revision == 1 {
        ptr::from_ref(&PLUGIN).cast()
    } else {
        ptr::null()
    }
}

#[unsafe(no_mangle)]
extern "C" fn belay_plugin_entry() -> &'static Entry {
    &Entry {
        abi_version: abi::VERSION,
        reserved: 0,
        find_interface,
    }
}
