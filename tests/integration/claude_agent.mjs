// Runs the Claude Agent SDK once, in the working directory, against a scripted model of its own.
// Usage: node claude_agent.mjs NODE_MODULES CALLS
// The model makes each of CALLS (JSON: name and input) in turn, and then says "done". What it was
// sent as their results is printed as JSON.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const [modules, script] = process.argv.slice(2);
const calls = JSON.parse(script);
let results = [];

function* reply(request) {
  const isMainLoop = request.tools?.length > 0;
  if (isMainLoop) {
    const blocks = request.messages.flatMap((message) => message.content);
    results = blocks.filter((block) => block.type === "tool_result");
  }
  const call = isMainLoop && calls[results.length];
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${results.length}`, type: "message", role: "assistant", content: [] };
  yield ["message_start", { message: { ...message, model: request.model, usage } }];
  const content_block = call
    ? { type: "tool_use", id: `toolu_${results.length}`, name: call.name, input: {} }
    : { type: "text", text: "" };
  yield ["content_block_start", { index: 0, content_block }];
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "done" };
  yield ["content_block_delta", { index: 0, delta }];
  yield ["content_block_stop", { index: 0 }];
  yield ["message_delta", { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage }];
  yield ["message_stop", {}];
}

const server = createServer(async (request, response) => {
  if (new URL(request.url, "http://model").pathname !== "/v1/messages") {
    return response.writeHead(404).end();
  }
  const body = await json(request);
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const [type, fields] of reply(body)) {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  }
  response.end();
}).listen(0, "127.0.0.1");
await once(server, "listening");

const { query } = await import(`${modules}/@anthropic-ai/claude-agent-sdk/sdk.mjs`);
const tools = [...new Set(calls.map((call) => call.name))];
const env = { ...process.env, ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}` };
const options = { env, tools, allowedTools: tools, settingSources: ["project"] };
for await (const message of query({ prompt: "Go on.", options })) {
  if (message.type === "result" && message.is_error) throw new Error(JSON.stringify(message));
}
console.log(JSON.stringify(results));
server.close();
server.closeAllConnections();
