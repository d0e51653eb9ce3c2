// Starts Penpot's real MCP plugin in its real runtime, as the workspace does. Only the document API is a fake.
import { initPluginsRuntime } from "/runtime.js";
import { contextFor } from "./plugin-api.js";

export async function loadPlugin(open, manifest, extensions) {
  const context = contextFor(open);
  initPluginsRuntime(() => context);
  await globalThis.ɵloadPlugin(manifest, null, extensions);
}

export async function startPlugin(open, token, onLeaving) {
  const listeners = {};
  let status, watcher;
  const mcp = {
    getToken: () => token,
    getServerUrl: () => `${location.origin}/mcp/ws`,
    on: (event, listener) => (listeners[event] = listener),
    setMcpStatus(value) {
      status = value;
      // As in 2.17.0, nothing retries until there has been one success.
      const retry = () => ["connecting", "connected"].includes(status) || listeners.connect();
      if (status === "connected") watcher ??= setInterval(retry, 10_000);
    },
  };
  onLeaving(() => {
    clearInterval(watcher);
    listeners.disconnect();
  });
  const manifest = {
    pluginId: "mcp",
    name: "Penpot MCP Plugin",
    version: 2,
    code: "plugin.js",
    host: `${location.origin}/plugins/mcp/`,
    allowBackground: true,
    permissions: ["content:read", "content:write", "library:read", "library:write"],
  };
  await loadPlugin(open, manifest, { mcp });
}
