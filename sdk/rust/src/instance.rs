//! One manifest entry of a plugin, and the tools and hooks that it offers.

use crate::{Call, Host, PostToolUse, PreToolUse, PromptAnswer, Result, ResultAnswer, Risk, Stop};
use crate::{StopAnswer, ToolResult, UserPromptSubmit, Value, Verdict, abi, answer, json, schema};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Map;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

type Handler = Box<dyn Fn(&mut Call) -> Result<Map<String, Value>> + Send + Sync>;

/// How a tool is listed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tool {
    name: String,
    description: String,
    risk: Risk,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout_s: Option<f64>,
    input_schema: Value,
    preview: bool,
}

impl Tool {
    /// A tool of unknown risk. The model reads the description.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self { name: name.into(), description: description.into(), ..Self::default() }
    }

    /// The worst that a call can do.
    pub fn risk(self, risk: Risk) -> Self {
        Self { risk, ..self }
    }

    /// Its deadline. The manifest's `timeout_s` wins.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout_s: Some(timeout.as_secs_f64()), ..self }
    }
}

/// How a hook is listed. The `on_…` functions return it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Hook {
    event: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout_s: Option<f64>,
    non_blocking: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    types: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    can_answer: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    can_group: bool,
}

impl Hook {
    /// Its deadline. The manifest's `timeout_s` wins.
    pub fn timeout(&mut self, timeout: Duration) -> &mut Self {
        self.timeout_s = Some(timeout.as_secs_f64());
        self
    }

    /// The handler waits for nothing, so it may run on the host's event loop, with no deadline.
    pub fn non_blocking(&mut self) -> &mut Self {
        self.non_blocking = true;
        self
    }

    /// For an observer: only these types of event.
    pub fn types(&mut self, types: &[&str]) -> &mut Self {
        self.types = types.iter().map(|name| name.to_string()).collect();
        self
    }

    /// For a Stop hook: it supplies the answer when there is no model.
    pub fn can_answer(&mut self) -> &mut Self {
        self.can_answer = true;
        self
    }

    /// For a UserPromptSubmit hook: a server first shows it each alert's prompt in a dry run, with
    /// the source "triage", and it may answer with a `group`.
    pub fn can_group(&mut self) -> &mut Self {
        self.can_group = true;
        self
    }
}

#[derive(Default, Serialize)]
pub(crate) struct Listing {
    tools: Vec<Tool>,
    hooks: Vec<Hook>,
    protect: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hide: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    workspace: PathBuf,
    private_paths: Vec<PathBuf>,
    host_version: String,
}

/// What a setup function fills in. It has at most one hook for each event, and adding a second, or
/// a second tool of one name, panics.
pub struct Instance {
    name: String,
    settings: Settings,
    host: Host,
    pub(crate) listing: Listing,
    pub(crate) handlers: HashMap<(u32, String), Handler>,
}

impl Instance {
    pub(crate) fn new(name: String, settings: Settings, host: Host) -> Self {
        Self { name, settings, host, listing: Listing::default(), handlers: HashMap::new() }
    }

    /// The entry's name in the manifest.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// An absolute folder.
    pub fn workspace(&self) -> &Path {
        &self.settings.workspace
    }

    /// Credential files and the host's state: no tool should show what is in them.
    pub fn private_paths(&self) -> &[PathBuf] {
        &self.settings.private_paths
    }

    /// Belay's version, such as `0.2.0`. Empty in 0.1.0.
    pub fn host_version(&self) -> &str {
        &self.settings.host_version
    }

    /// Streams that are opened through this last as long as the instance.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// Keeps every tool from writing this file or folder.
    pub fn protect(&mut self, path: impl Into<PathBuf>) {
        self.listing.protect.push(path.into());
    }

    /// Keeps every tool from reading what these lines of a `.gitignore` file match.
    pub fn hide(&mut self, gitignore_lines: impl Into<String>) {
        self.listing.hide.push(gitignore_lines.into());
    }

    /// Tells the operator of something in the config that will not work as they may expect.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.listing.warnings.push(message.into());
    }

    /// Adds a tool, whose schema is that of the handler's input type.
    pub fn add_tool<Input: DeserializeOwned + JsonSchema>(
        &mut self,
        tool: Tool,
        handler: impl Fn(Input, &mut Call) -> Result<ToolResult> + Send + Sync + 'static,
    ) {
        self.add_handler(abi::CALL_TOOL, &tool.name, move |call| {
            answer::to_abi(handler(schema::parse(&call.payload["input"])?, call)?)
        });
        self.listing.tools.push(Tool { input_schema: schema::schema_of::<Input>(), ..tool });
    }

    /// Gives a tool that has been added a preview: what the person who approves a call should see.
    pub fn add_preview<Input: DeserializeOwned>(
        &mut self,
        tool: &str,
        handler: impl Fn(Input, &Call) -> Result<String> + Send + Sync + 'static,
    ) {
        let listed = self.listing.tools.iter_mut().find(|listed| listed.name == tool);
        listed.unwrap_or_else(|| panic!("add the tool {tool} before its preview")).preview = true;
        self.add_handler(abi::CALL_PREVIEW, tool, move |call| {
            answer::to_abi(
                json!({"content": handler(schema::parse(&call.payload["input"])?, call)?}),
            )
        });
    }

    /// Runs before the model sees a prompt. If it fails, the run ends in a refusal.
    pub fn on_user_prompt_submit(
        &mut self,
        handler: impl Fn(UserPromptSubmit, &mut Call) -> Result<PromptAnswer> + Send + Sync + 'static,
    ) -> &mut Hook {
        self.add_hook("UserPromptSubmit", handler)
    }

    /// Runs before the gate decides on a call. If it fails, the call is denied.
    pub fn on_pre_tool_use(
        &mut self,
        handler: impl Fn(PreToolUse, &mut Call) -> Result<Verdict> + Send + Sync + 'static,
    ) -> &mut Hook {
        self.add_hook("PreToolUse", handler)
    }

    /// Runs on a tool's result. If it fails, the result is withheld.
    pub fn on_post_tool_use(
        &mut self,
        handler: impl Fn(PostToolUse, &mut Call) -> Result<ResultAnswer> + Send + Sync + 'static,
    ) -> &mut Hook {
        self.add_hook("PostToolUse", handler)
    }

    /// Runs at the end of a run. If it fails, the run ends in an error.
    pub fn on_stop(
        &mut self,
        handler: impl Fn(Stop, &mut Call) -> Result<StopAnswer> + Send + Sync + 'static,
    ) -> &mut Hook {
        self.add_hook("Stop", handler)
    }

    /// Gets each stored event, as the journal has it. The run does not wait for it.
    pub fn observe(
        &mut self,
        handler: impl Fn(Value, &Call) -> Result<()> + Send + Sync + 'static,
    ) -> &mut Hook {
        self.add_hook("OnEvent", move |event, call: &mut Call| handler(event, call))
    }

    fn add_hook<Event: DeserializeOwned, Answer: Serialize>(
        &mut self,
        event: &'static str,
        handler: impl Fn(Event, &mut Call) -> Result<Answer> + Send + Sync + 'static,
    ) -> &mut Hook {
        self.add_handler(abi::CALL_HOOK, event, move |call| {
            answer::to_abi(handler(Event::deserialize(&call.payload)?, call)?)
        });
        let index = self.listing.hooks.len();
        self.listing.hooks.push(Hook { event, ..Hook::default() });
        &mut self.listing.hooks[index]
    }

    fn add_handler(
        &mut self,
        kind: u32,
        name: &str,
        handler: impl Fn(&mut Call) -> Result<Map<String, Value>> + Send + Sync + 'static,
    ) {
        let earlier = self.handlers.insert((kind, name.to_owned()), Box::new(handler));
        assert!(earlier.is_none(), "{name} was added twice");
    }
}
