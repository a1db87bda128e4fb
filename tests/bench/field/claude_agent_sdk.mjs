import { query } from "@anthropic-ai/claude-agent-sdk";

const env = {
  ...process.env,
  ANTHROPIC_BASE_URL: process.argv[2],
  ANTHROPIC_API_KEY: "dummy",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_TELEMETRY: "1",
  DISABLE_ERROR_REPORTING: "1",
  DISABLE_AUTOUPDATER: "1",
  DISABLE_AUTO_COMPACT: "1",
};
const options = { env, tools: ["Read"], allowedTools: ["Read"], settingSources: [] };
for await (const message of query({ prompt: "Read on.", options })) {
  if (message.type === "result") console.log(message.result);
}
