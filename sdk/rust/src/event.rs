//! What hooks are told. [`Call::payload`](crate::Call::payload) has any field that is not here.

use crate::{Result, Risk, Value, schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::path::PathBuf;

/// A prompt, before the model sees it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct UserPromptSubmit {
    /// As the last hook left it.
    pub prompt: String,
    /// `new` or `resumed` for the first prompt since the session was opened, then `continued`.
    pub source: String,
}

/// A string in a tool's input that its schema marks as a path.
#[derive(Clone, Debug, Deserialize)]
pub struct InputPath {
    /// Absolute, as the tool gets it.
    pub path: PathBuf,
    /// Where it leads, after `..` and symbolic links.
    pub resolved: PathBuf,
}

/// A tool call, before the gate decides on it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct PreToolUse {
    /// As in the events.
    pub call_id: String,
    /// The tool's name, with the manifest's `tool_prefix`.
    pub tool: String,
    /// The tool's name without it.
    pub base_tool: String,
    /// The name that the tool's plugin gives itself.
    pub plugin: String,
    /// It fits the tool's schema.
    pub input: Value,
    /// The paths in the input.
    pub paths: Vec<InputPath>,
    /// The tool's own risk; in PostToolUse, the gate's rating of this call.
    pub risk: Risk,
    /// This hook has answered for this call, and a later one has changed the input since.
    pub asked_before: bool,
}

impl PreToolUse {
    /// The input as the type that the tool takes.
    pub fn input_as<T: DeserializeOwned>(&self) -> Result<T> {
        schema::parse(&self.input)
    }
}

/// A tool's result, as the last hook left it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct PostToolUse {
    /// The call that it answers.
    #[serde(flatten)]
    pub call: PreToolUse,
    /// The text for the model.
    pub content: String,
    /// The tool did not do its job.
    pub is_error: bool,
    /// What the tool answered as `data`.
    pub data: Value,
}

/// The end of a run, unless it was cancelled.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Stop {
    /// `answer`, `refusal`, `limit` or `error`.
    pub outcome: String,
    /// As the last hook left it.
    pub text: String,
    /// The structured answer, or null.
    pub output: Value,
    /// The manifest's, or null.
    pub output_schema: Value,
    /// `steps`, `calls`, `denials`, `errors`, `usage` and `cost_usd`.
    pub totals: Value,
    /// How often an answer to this prompt was sent back.
    pub continuations: u32,
    /// No model answered, so a hook with [`Hook::can_answer`](crate::Hook::can_answer) should.
    pub no_model: bool,
}
