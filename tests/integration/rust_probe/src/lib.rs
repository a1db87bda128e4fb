//! Uses every part of the Rust SDK, for test_rust.py.
#![forbid(unsafe_code)]

use belay::{Call, Chunk, Http, Instance, LogLevel, NoConfig, Process, Risk, Stream, Tool};
use belay::{Decision, PromptAnswer, ResultAnswer, StopAnswer, ToolResult, Verdict};
use std::time::Duration;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Input {
    #[serde(default)]
    text: String,
}

fn describe(stream: Stream) -> belay::Result<ToolResult> {
    let mut text = String::new();
    loop {
        match stream.read()? {
            Chunk::Head { status, .. } => text += &format!("{status} "),
            Chunk::Data(bytes) | Chunk::Stderr(bytes) => text += &String::from_utf8(bytes)?,
            Chunk::End { exit_code, .. } => return Ok(format!("{text} {exit_code:?}").into()),
        }
    }
}

fn count(_: Input, call: &mut Call) -> belay::Result<ToolResult> {
    let count = call.state::<u32>("count")? + 1;
    call.update_state("count", count)?;
    Ok(count.to_string().into())
}

fn wait(_: Input, call: &mut Call) -> belay::Result<ToolResult> {
    call.host().progress("waiting");
    while !call.is_cancelled() {
        std::thread::sleep(Duration::from_millis(1));
    }
    call.host().log(LogLevel::Warning, "saw the cancel");
    Err("cancelled".into())
}

fn cat(input: Input, call: &mut Call) -> belay::Result<ToolResult> {
    let child = call.host().spawn(&Process {
        command: vec!["cat".into()],
        ..Process::default()
    })?;
    child.write(input.text.as_bytes());
    child.end_input();
    describe(child)
}

fn get(input: Input, call: &mut Call) -> belay::Result<ToolResult> {
    let request = Http {
        url: input.text,
        ..Http::default()
    };
    describe(call.host().send(&request, b"")?)
}

fn add_hooks(plugin: &mut Instance) {
    plugin.on_user_prompt_submit(|event, _| {
        Ok(PromptAnswer {
            prompt: Some(event.prompt.to_uppercase()),
            refuse: (event.prompt == "refuse").then(|| "as asked".into()),
            ..PromptAnswer::default()
        })
    });
    plugin
        .on_pre_tool_use(|event, call| {
            assert!(event.input["text"] != "panic in the hook", "as asked");
            if call.is_own_tool("cat") && event.input_as::<Input>()?.text == "deny" {
                return Ok(Verdict::new(Decision::Deny, "as asked"));
            }
            Ok(Verdict::default())
        })
        .non_blocking();
    plugin.on_post_tool_use(|event, _| {
        Ok(ResultAnswer {
            content: Some(format!("{}: {}", event.call.tool, event.content)),
            ..ResultAnswer::default()
        })
    });
    plugin.on_stop(|event, _| {
        Ok(StopAnswer {
            send_back: (event.continuations == 0).then(|| "once more".into()),
            ..StopAnswer::default()
        })
    });
    plugin
        .observe(|event, call| {
            let line = format!("observed {}", event["outcome"]);
            call.host().log(LogLevel::Warning, &line);
            Ok(())
        })
        .types(&["result"]);
}

fn setup(plugin: &mut Instance, _: NoConfig) -> belay::Result<()> {
    let tool = |name: &str| Tool::new(name, "For tests.").risk(Risk::Read);
    let version = plugin.host_version().to_owned();
    plugin.add_tool(tool("version"), move |_: Input, _| {
        Ok(version.clone().into())
    });
    plugin.add_tool(tool("panic"), |input: Input, _| panic!("{}", input.text));
    plugin.add_tool(tool("count"), count);
    plugin.add_preview("count", |_: Input, _| Ok("adds one".into()));
    plugin.add_tool(tool("wait").timeout(Duration::from_millis(500)), wait);
    plugin.add_tool(tool("cat"), cat);
    plugin.add_tool(tool("get"), get);
    add_hooks(plugin);
    Ok(())
}

belay::plugin!(setup);
