// Preloaded into Penpot's MCP server, whose WebSocket would otherwise listen on every interface.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port.port ?? port, "127.0.0.1", ...rest.filter((item) => typeof item === "function"));
};

// It ends with the test process, which holds its standard input.
process.stdin.on("end", () => process.exit()).resume();
