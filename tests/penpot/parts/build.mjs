// Bundles Penpot's MCP server, its plugin, the plugin runtime and the shape schema into build/.
import { createHash } from "node:crypto";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const MCP = "node_modules/@penpot/mcp/packages";
const LIBRARY = "node_modules/@penpot/library/target/library/penpot.js";
const LIBRARY_SHA256 = "3021f1f07032de6a09fa5ae7836422710346271342aeecce52dde68f29d4a09a";

const bundle = (entry, outfile, options) =>
  build({
    entryPoints: [entry],
    outfile: `build/${outfile}`,
    bundle: true,
    logLevel: "error",
    alias: { "@penpot/mcp-common": `./${MCP}/common/src/index.ts` },
    define: { PENPOT_MCP_VERSION: '"2.17.0"', PENPOT_MCP_WEBSOCKET_URL: '""' },
    ...options,
  });

rmSync("build", { recursive: true, force: true });

// esbuild ignores a tsconfig.json below node_modules, and the server's decorators need one.
const tsconfigRaw = { compilerOptions: { experimentalDecorators: true, useDefineForClassFields: false } };
await bundle(`${MCP}/server/src/index.ts`, "server/index.js", {
  platform: "node",
  format: "esm",
  packages: "external",
  tsconfigRaw,
});
cpSync(`${MCP}/server/data`, "build/server/data", { recursive: true });
cpSync(`${MCP}/server/src/static`, "build/server/static", { recursive: true });

await bundle(`${MCP}/plugin/src/plugin.ts`, "plugin/plugin.js", { format: "iife" });
await bundle(`${MCP}/plugin/src/main.ts`, "plugin/main.js", { format: "esm", loader: { ".css": "empty" } });
const page = readFileSync(`${MCP}/plugin/index.html`, "utf8");
writeFileSync("build/plugin/index.html", page.replace("/src/main.ts", "./main.js"));

await bundle("@penpot/plugins-runtime", "runtime.js", { format: "esm" });

// The library holds Penpot's whole shape schema but exports no check. The names below are those of this one bundle:
// read JSON, decode, make a record, check; and rethrow with an explanation.
const library = readFileSync(LIBRARY, "utf8");
if (createHash("sha256").update(library).digest("hex") !== LIBRARY_SHA256) throw new Error(`${LIBRARY} has changed`);
const check = "export function checkShape(o) { try { rW(OP(mX(hX(o)))); } catch (error) { gX(error); } }";
writeFileSync("build/library.mjs", `${library}\n${check}\n`);
