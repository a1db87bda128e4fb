// node mcp_client.cjs ERA CALLS COMMAND...: the official SDK as a client. It starts the server,
// makes the calls, and prints what it saw as JSON.
const [era, calls, command, ...args] = process.argv.slice(2);

function load() {
  if (era === "legacy")
    return {
      ...require("@modelcontextprotocol/sdk/client/index.js"),
      ...require("@modelcontextprotocol/sdk/client/stdio.js"),
      options: {},
    };
  return {
    ...require("@modelcontextprotocol/client"),
    ...require("@modelcontextprotocol/client/stdio"),
    options: { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  };
}

async function main() {
  const { Client, StdioClientTransport, options } = load();
  const client = new Client({ name: "test", version: "1" }, options);
  const seen = { results: [], progress: [], errors: [] };
  client.onerror = (error) => seen.errors.push(error.message);
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  seen.tools = (await client.listTools()).tools;

  const watching = { onprogress: (progress) => seen.progress.push(progress) };
  const rest = era === "legacy" ? [undefined, watching] : [watching];
  for (const call of JSON.parse(calls))
    seen.results.push(await client.callTool(call, ...rest).catch(({ code }) => ({ code })));
  await client.close();
  console.log(JSON.stringify(seen));
}

main();
