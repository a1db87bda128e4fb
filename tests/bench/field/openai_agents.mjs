import { readFileSync } from "node:fs";
import { Agent, run, setOpenAIAPI, setTracingDisabled, tool } from "@openai/agents";
import { z } from "zod";

Object.assign(process.env, { OPENAI_BASE_URL: `${process.argv[2]}/v1`, OPENAI_API_KEY: "dummy" });
setOpenAIAPI("chat_completions");
setTracingDisabled(true);

const readFile = tool({
  name: "read_file",
  description: "Reads a file.",
  parameters: z.object({ file_path: z.string() }),
  execute: ({ file_path }) => readFileSync(file_path, "utf8"),
});
const agent = new Agent({ name: "reader", model: "scripted", tools: [readFile] });
const stream = await run(agent, "Read on.", { stream: true, maxTurns: 10000 });
for await (const text of stream.toTextStream()) process.stdout.write(text);
await stream.completed;
