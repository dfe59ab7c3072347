import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import * as vite from "vite";
import { openPage } from "./browser.mjs";
import { first, makeProject, others, playUnderVite } from "./project.mjs";

const root = makeProject();

test("the manual's first example plays under Vite, served and built", async (context) => {
  assert.ok(first.trim().split("\n").length <= 30);
  await playUnderVite(vite, root, await openPage(context));
});

test("its other examples run in Node.js", () => {
  assert.ok(others.length > 0);
  for (const input of others) execFileSync(process.execPath, ["--input-type=module"], { cwd: root, input });
});
