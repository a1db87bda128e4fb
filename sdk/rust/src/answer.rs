//! What tools and hooks answer. From a hook, the `Default` value means "no opinion".
//! `context` is text for the model, and `note` for the user. `reminder` is text that the host
//! repeats to the model after each summary of the history; an empty one removes it.
#![allow(missing_docs)]

use crate::{Result, Value, json};
use serde::{Deserialize, Serialize};
use serde_json::Map;

/// What a call can do, from the mildest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Read,
    Write,
    #[default]
    Unknown,
    Destructive,
}

/// A decision on a call, from the mildest. `Refuse` ends the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Allow,
    Ask,
    Deny,
    Refuse,
}

/// A tool's answer. A string converts into a successful one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ToolResult {
    pub content: String,
    pub is_error: bool,
    /// For PostToolUse hooks. The model never sees it.
    pub data: Map<String, Value>,
    pub reminder: Option<String>,
    /// With `is_error`: the work was interrupted, and may have changed something.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unknown_effect: bool,
}

impl ToolResult {
    /// An error that the model can act on.
    pub fn error(message: impl Into<String>) -> Self {
        Self { content: message.into(), is_error: true, ..Self::default() }
    }
}

impl From<String> for ToolResult {
    fn from(content: String) -> Self {
        Self { content, ..Self::default() }
    }
}

impl From<&str> for ToolResult {
    fn from(content: &str) -> Self {
        content.to_owned().into()
    }
}

/// A call of one of the plugin's own tools, named without the manifest's `tool_prefix`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ProposedCall {
    pub tool: String,
    pub input: Value,
}

/// The answer to UserPromptSubmit.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PromptAnswer {
    /// Replaces the prompt.
    pub prompt: Option<String>,
    pub context: Option<String>,
    /// Ends the run in a refusal, with this reason.
    pub refuse: Option<String>,
    pub note: Option<String>,
    /// They pass the gate before the model's first turn, and it reads their results.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ProposedCall>,
    pub reminder: Option<String>,
    /// Alerts whose groups are equal share one diagnosis.
    pub group: Option<String>,
    /// Up to 64 other groups whose alerts may share this alert's diagnosis.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<String>,
}

/// The answer to PreToolUse.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Verdict {
    pub decision: Option<Decision>,
    pub risk: Option<Risk>,
    /// For the decision or the rating. The model may see it.
    pub reason: Option<String>,
    /// Replaces the whole input.
    pub input: Option<Value>,
    pub context: Option<String>,
    pub note: Option<String>,
    /// A merge patch to the state, applied only if the gate lets the call run. Count calls with it.
    pub state_if_run: Option<Value>,
    /// The kinds of call that together cover this one, such as the prefixes "go build" and
    /// "go test". A person who is asked may allow them for the rest of the session.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approval_scopes: Vec<String>,
    /// Whatever its risk, the call then needs the same consent as an `Unknown` one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_network: bool,
    /// With a `Destructive` rating: a person may still approve the call.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub approvable: bool,
}

impl Verdict {
    /// A decision with its reason.
    pub fn new(decision: Decision, reason: impl Into<String>) -> Self {
        Self { decision: Some(decision), reason: Some(reason.into()), ..Self::default() }
    }
}

/// The answer to PostToolUse.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ResultAnswer {
    /// Replaces the result's text.
    pub content: Option<String>,
    pub is_error: Option<bool>,
    pub context: Option<String>,
    /// Withholds the result and ends the run in a refusal, with this reason.
    pub refuse: Option<String>,
    pub note: Option<String>,
}

/// The answer to Stop. Only `note` counts unless the outcome is `answer`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct StopAnswer {
    /// The model goes on, and is told this reason.
    pub send_back: Option<String>,
    /// Replaces the answer's text.
    pub text: Option<String>,
    /// Replaces the structured answer.
    pub output: Option<Value>,
    /// Ends the run in a refusal, with this reason.
    pub refuse: Option<String>,
    pub note: Option<String>,
}

/// The answer in the ABI's form: unset fields are left out, and two fields become a decision.
pub(crate) fn to_abi(answer: impl Serialize) -> Result<Map<String, Value>> {
    let Value::Object(mut fields) = serde_json::to_value(answer)? else {
        return Ok(Map::new()); // An observer's `()`.
    };
    fields.retain(|_, value| !value.is_null());
    for (field, decision) in [("send_back", "continue"), ("refuse", "refuse")] {
        if let Some(reason) = fields.remove(field) {
            fields.insert("decision".into(), json!(decision));
            fields.insert("reason".into(), reason);
        }
    }
    Ok(fields)
}
