// Draws a card in Penpot and exports it. Needs Node 18 or later and no packages:
//   bridge penpot run -- node agent.mjs [card.png]
import { writeFile } from "node:fs/promises";

let session;
let lastId = 0;

async function send(message) {
  const reply = await fetch(process.env.PENPOT_MCP_URL, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
      ...(session && { "Mcp-Session-Id": session }),
    },
    body: JSON.stringify({ jsonrpc: "2.0", ...message }),
  });
  if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
  session ??= reply.headers.get("Mcp-Session-Id");
  const data = (await reply.text()).split("\n").find((line) => line.startsWith("data:"));
  return data && JSON.parse(data.slice("data:".length));
}

async function request(method, params) {
  const { result, error } = await send({ id: ++lastId, method, params });
  if (error || result.isError) throw new Error(error?.message ?? result.content[0].text);
  return result;
}

const callTool = async (name, input) => (await request("tools/call", { name, arguments: input })).content[0];

const clientInfo = { name: "example", version: "1" };
await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
await send({ method: "notifications/initialized" });

const drawn = await callTool("execute_code", {
  code: `
    const board = penpot.createBoard();
    board.name = "Card";
    board.resize(400, 240);
    const band = penpot.createRectangle();
    band.resize(400, 80);
    band.fills = [{ fillColor: "#4f46e5", fillOpacity: 1 }];
    board.appendChild(band);
    band.x = board.x;
    band.y = board.y;
    return board.id;
  `,
});
const image = await callTool("export_shape", { shapeId: JSON.parse(drawn.text).result });
await writeFile(process.argv[2] ?? "card.png", Buffer.from(image.data, "base64"));
