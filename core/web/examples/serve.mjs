// Serves the page in play/ to this machine. An argument chooses the port, and 0 takes any that is free.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

const root = new URL("../", import.meta.url);
const SERVED = ["examples/play/", "dist/", "node_modules/three/"].map((folder) => new URL(folder, root).href);
/** @type {Record<string, string>} */
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

if (!existsSync(new URL("dist/simulation/simulation.wasm", root))) {
  console.error("error: the package is not built yet; run core/web/build");
  process.exit(1);
}

const server = createServer(async (request, response) => {
  const [path, search = ""] = (request.url ?? "/").split(/(?=\?)/);
  if (path === "/") return response.writeHead(302, { location: `/examples/play/index.html${search}` }).end();
  const file = new URL(`.${path}`, root);
  const body = SERVED.some((folder) => file.href.startsWith(folder)) && (await readFile(file).catch(() => null));
  if (!body) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" }).end(body);
});
server.on("error", (error) => {
  console.error(`error: ${error.message}; name another port after the command`);
  process.exit(1);
});
server.listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`Play at http://127.0.0.1:${port}/`);
});
