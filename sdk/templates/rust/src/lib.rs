#![forbid(unsafe_code)]

use belay::{Decision, Instance, Risk, Tool, Verdict};
use schemars::JsonSchema;
use serde::Deserialize;

// The host checks the manifest's config against this type's schema.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Config {
    greeting: String,
    #[schemars(length(min = 1))]
    blocked_word: String,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            greeting: "Hello".into(),
            blocked_word: "password".into(),
        }
    }
}

// A tool gets only input that fits its type. The model reads the doc comments.
#[derive(Deserialize, JsonSchema)]
struct GreetInput {
    /// Whom to greet.
    name: String,
}

// Runs once for each manifest entry. Handlers may run in parallel.
fn setup(plugin: &mut Instance, config: Config) -> belay::Result<()> {
    let greet = Tool::new("greet", "Greet someone by name.").risk(Risk::Read);
    plugin.add_tool(greet, move |input: GreetInput, _call| {
        Ok(format!("{}, {}!", config.greeting, input.name).into())
    });

    plugin.on_pre_tool_use(move |event, _call| {
        if event.input.to_string().contains(&config.blocked_word) {
            let reason = "the input holds the blocked word";
            return Ok(Verdict::new(Decision::Deny, reason));
        }
        Ok(Verdict::default()) // No opinion.
    });
    Ok(())
}

belay::plugin!(setup);
