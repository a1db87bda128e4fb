import { readFileSync } from "node:fs";
import { createOpenAI } from "@ai-sdk/openai";
import { stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const read_file = tool({
  description: "Reads a file.",
  inputSchema: z.object({ file_path: z.string() }),
  execute: ({ file_path }) => readFileSync(file_path, "utf8"),
});
const model = createOpenAI({ baseURL: `${process.argv[2]}/v1`, apiKey: "dummy" }).chat("scripted");
const run = streamText({ model, prompt: "Read on.", tools: { read_file }, stopWhen: stepCountIs(10000) });
for await (const text of run.textStream) process.stdout.write(text);
