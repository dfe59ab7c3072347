import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { openPage } from "../browser.mjs";
import { makeProject, play, playUnderVite, writeExample } from "../project.mjs";

const root = makeProject("vite@7", "webpack@5");
const vite = await import(pathToFileURL(join(root, "node_modules/vite/dist/node/index.js")));

test("the manual's first example plays under Vite 7, also in a workspace", async (context) => {
  const [browser, inner] = [await openPage(context), join(root, "game")];
  mkdirSync(inner);
  writeFileSync(join(root, "package.json"), '{ "type": "module", "workspaces": ["game"] }');
  writeFileSync(join(inner, "package.json"), '{ "type": "module" }');
  for (const folder of [root, inner]) await playUnderVite(vite, folder, browser);
});

test("it plays under webpack", async (context) => {
  const [browser, webpack] = [await openPage(context), createRequire(join(root, "main.js"))("webpack")];
  for (const mode of ["development", "production"]) {
    writeExample(root);
    const stats = await promisify(webpack)({
      mode,
      context: root,
      entry: "./main.js",
      output: { path: join(root, mode) },
    });
    assert.deepEqual(stats.compilation.errors, []);
    copyFileSync(join(root, "index.html"), join(root, mode, "index.html"));
    // This only serves the folder.
    const server = await vite.preview({
      root,
      build: { outDir: mode },
      logLevel: "error",
      preview: { host: "127.0.0.1" },
    });
    await play(browser, server.resolvedUrls.local[0]).finally(() => server.close());
  }
});
