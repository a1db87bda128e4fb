// node mcp_modern_server.cjs [PORT]: a server on the official SDK that speaks only 2026-07-28,
// on stdio or over HTTP.
const { createServer } = require("node:http");
const { Readable } = require("node:stream");
const { McpServer, createMcpHandler, fromJsonSchema } = require("@modelcontextprotocol/server");
const { serveStdio } = require("@modelcontextprotocol/server/stdio");

function makeServer() {
  const server = new McpServer({ name: "modern", version: "1" });
  const city = { type: "string", "x-mcp-header": "City" };
  const inputSchema = fromJsonSchema({ type: "object", properties: { city } });
  server.registerTool("weather.now", { inputSchema }, async ({ city }) => ({
    content: [{ type: "text", text: `Rain in ${city}` }],
  }));
  return server;
}

function serveHttp(port) {
  const handler = createMcpHandler(makeServer, { legacy: "reject" });
  createServer(async (request, response) => {
    const { method, headers } = request;
    const fields = { method, headers, body: Readable.toWeb(request), duplex: "half" };
    const reply = await handler.fetch(new Request(`http://127.0.0.1${request.url}`, fields));
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    response.end(await reply.text());
  }).listen(port, "127.0.0.1");
}

if (process.argv[2]) serveHttp(Number(process.argv[2]));
else serveStdio(makeServer, { legacy: "reject" });
