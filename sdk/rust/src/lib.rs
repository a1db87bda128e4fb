//! Write Belay plugins in safe Rust.
//!
//! A plugin is a `cdylib` with one [`plugin!`] line, which names a setup function. That function
//! gets the config, and adds tools and hooks to an [`Instance`]. Schemas come from the types:
//! doc comments are descriptions, and `#[serde(default)]` gives defaults.
//!
//! ```
//! use belay::{Instance, NoConfig, Risk, Tool};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Greeting {
//!     /// Whom to greet.
//!     name: String,
//! }
//!
//! fn setup(plugin: &mut Instance, _: NoConfig) -> belay::Result<()> {
//!     let greet = Tool::new("greet", "Greet someone.").risk(Risk::Read);
//!     plugin.add_tool(greet, |input: Greeting, _call| Ok(format!("Hello, {}!", input.name).into()));
//!     Ok(())
//! }
//!
//! belay::plugin!(setup);
//! ```
//!
//! Handlers run in parallel on the host's threads, and may block. An `Err` or a panic fails that
//! one call.
#![warn(missing_docs)]

#[cfg(panic = "abort")]
compile_error!("a plugin needs panic = \"unwind\", or one panic would end the host");

mod abi;
mod answer;
mod call;
mod entry;
mod event;
mod host;
mod instance;
mod schema;
mod stream;

pub use answer::{Decision, PromptAnswer, ProposedCall, ResultAnswer, Risk, StopAnswer};
pub use answer::{ToolResult, Verdict};
pub use call::Call;
pub use event::{InputPath, PostToolUse, PreToolUse, Stop, UserPromptSubmit};
pub use host::{Host, LogLevel};
pub use instance::{Hook, Instance, Tool};
pub use schema::{FilePath, NoConfig};
pub use serde_json::{self, Value, json};
pub use stream::{Chunk, Http, Process, Sandbox, Stream};

/// Any error. Its message is what the host reports.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// What setup functions and handlers return.
pub type Result<T> = std::result::Result<T, Error>;

/// Defines the library's entry symbol. The argument is a
/// `fn(&mut Instance, Config) -> belay::Result<()>`, which runs once for each manifest entry.
/// The plugin's name, version and description are those in `Cargo.toml`.
#[macro_export]
macro_rules! plugin {
    ($setup:expr) => {
        #[unsafe(no_mangle)]
        extern "C" fn belay_plugin_entry() -> *const ::std::ffi::c_void {
            $crate::entry_for(
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION"),
                env!("CARGO_PKG_DESCRIPTION"),
                $setup,
            )
        }
    };
}

#[doc(hidden)]
pub use entry::entry_for;
