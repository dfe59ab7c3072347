import { createRequire } from "node:module";
import { join } from "node:path";
import { driver } from "../browser.mjs";
import { makeProject } from "../project.mjs";

driver.puppeteer = createRequire(join(makeProject("puppeteer-core@24"), "main.js"))("puppeteer-core");
await import("../page.test.mjs");
