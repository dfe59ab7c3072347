// An empty project with the packed tarball, and the examples of the manual.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

const web = fileURLToPath(new URL("..", import.meta.url));
const manual = readFileSync(join(web, "../../docs/web.md"), "utf8");
export const [first, ...others] = [...manual.matchAll(/^```js\n(.*?)^```/gms)].map((match) => match[1]);

/** Gives its folder. */
export function makeProject(...packages) {
  const root = mkdtempSync(join(tmpdir(), "gardariki-"));
  after(() => rmSync(root, { recursive: true }));
  const npm = (cwd, ...words) => execFileSync("npm", [...words, "--silent"], { cwd, encoding: "utf8" }).trim();
  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  const tarball = `./${npm(web, "pack", "--pack-destination", root)}`;
  npm(root, "install", "--no-audit", tarball, ...(packages.length > 0 ? packages : ["--offline"]));
  symlinkSync(join(web, "node_modules/three"), join(root, "node_modules/three"), "junction");
  return root;
}

/** The first example, which then loads the other import's module too. */
export function writeExample(folder) {
  writeFileSync(
    join(folder, "index.html"),
    `<link rel="icon" href="data:,"><script type="module" src="main.js"></script>`,
  );
  const more =
    'import { Simulation } from "gardariki/simulation";\nawait Simulation.create();\nwindow.player = player;';
  writeFileSync(join(folder, "main.js"), first + more);
}

export async function play({ page, errors }, address) {
  await page.goto(address);
  await page.waitForFunction("window.player?.ground === 'ground'").catch((error) => assert.fail(`${errors}\n${error}`));
  await page.keyboard.down("w");
  await page.waitForFunction("player.position.z < -0.5");
  await page.keyboard.up("w");
  assert.deepEqual(errors, []);
}

/** With its dev server, and built. */
export async function playUnderVite({ build, createServer, preview }, root, browser) {
  writeExample(root);
  const settings = { root, logLevel: "error", server: { host: "127.0.0.1" }, preview: { host: "127.0.0.1" } };
  const served = async () => (await createServer(settings)).listen();
  for (const start of [served, () => build(settings).then(() => preview(settings))]) {
    const server = await start();
    await play(browser, server.resolvedUrls.local[0])
      .finally(() => browser.page.goto("about:blank"))
      .finally(() => server.close());
  }
}
