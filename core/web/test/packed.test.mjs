import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { build, createServer, preview } from "vite";
import { openPage } from "./browser.mjs";

// An empty project with the packed tarball, and the examples of the manual.
const [web, root] = [fileURLToPath(new URL("..", import.meta.url)), mkdtempSync(join(tmpdir(), "gardariki-"))];
after(() => rmSync(root, { recursive: true }));
const npm = (cwd, ...words) => execFileSync("npm", [...words, "--silent"], { cwd, encoding: "utf8" }).trim();
writeFileSync(join(root, "package.json"), '{ "type": "module" }');
npm(root, "install", "--offline", "--no-audit", `./${npm(web, "pack", "--pack-destination", root)}`);
symlinkSync(join(web, "node_modules/three"), join(root, "node_modules/three"), "junction");
const manual = readFileSync(join(web, "../../docs/web.md"), "utf8");
const [first, ...others] = [...manual.matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]);

test("the manual's first example plays under Vite, served and built", async (context) => {
  assert.ok(first.trim().split("\n").length <= 30);
  const html = '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>';
  writeFileSync(join(root, "index.html"), html);
  writeFileSync(join(root, "main.js"), `${first}\nwindow.player = player;`);
  const settings = { root, logLevel: "error", server: { host: "127.0.0.1" }, preview: { host: "127.0.0.1" } };
  const { page, errors } = await openPage(context);
  const served = async () => (await createServer(settings)).listen();
  for (const start of [served, () => build(settings).then(() => preview(settings))]) {
    const server = await start();
    context.after(() => server.close());
    await page.goto(server.resolvedUrls.local[0]);
    await page.waitForFunction("window.player?.ground === 'ground'");
    await page.keyboard.down("w");
    await page.waitForFunction("player.position.z < -0.5");
    await page.keyboard.up("w");
  }
  assert.deepEqual(errors, []);
});

test("its other examples run in Node.js", () => {
  assert.ok(others.length > 0);
  for (const input of others) execFileSync(process.execPath, ["--input-type=module"], { cwd: root, input });
});
