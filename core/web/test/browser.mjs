import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** A page in headless Chromium, and the errors that it meets. CHROMIUM names another browser. */
export async function openPage(context, options = {}) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--use-angle=swiftshader", "--disable-quic"] });
  context.after(() => browser.close());
  const [page, errors] = [await browser.newPage({ viewport: { width: 320, height: 200 }, ...options }), []];
  page.setDefaultTimeout(180_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  return { page, errors };
}
