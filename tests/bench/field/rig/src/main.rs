//! The field benchmark's task with rig. Its argument is the scripted model's URL.
use rig_agent::{AgentBuilder, agent::stream_to_stdout};
use rig_core::{providers::openai::OpenAIConfig, rig_tool, tool::ToolExecutionError};

#[rig_tool(description = "Reads a file.")]
fn read_file(file_path: String) -> Result<String, ToolExecutionError> {
    std::fs::read_to_string(file_path).map_err(ToolExecutionError::from_error)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).ok_or("usage: rig-peer URL")?;
    let client = OpenAIConfig::new("dummy").with_base_url(format!("{url}/v1")).client();
    let agent = AgentBuilder::new(client.chat("scripted")).tool(ReadFile).build();
    stream_to_stdout(&mut agent.prompt("Read on.").max_turns(10000).stream()).await?;
    Ok(())
}
