import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Playwright cannot drive Firefox as it is shipped. A test that wants that puts Puppeteer here. */
export const driver = { puppeteer: null };
const which = (name) => execFileSync("which", [name], { encoding: "utf8" }).trim();

async function inChromium(context, options) {
  const args = ["--use-angle=swiftshader", "--disable-quic"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? which("chromium"), args });
  context.after(() => browser.close());
  return browser.newPage(options);
}

/** It has WebGL only on a display. */
async function inFirefox(context, { viewport: defaultViewport }) {
  const executablePath = process.env.FIREFOX ?? which("firefox");
  const browser = await driver.puppeteer.launch({
    browser: "firefox",
    executablePath,
    headless: false,
    defaultViewport,
  });
  context.after(() => browser.close());
  const page = await browser.newPage();
  return Object.assign(page, { setViewportSize: page.setViewport });
}

/** A page in a browser, and the errors that it meets. CHROMIUM and FIREFOX give the browsers' paths. */
export async function openPage(context, options = {}) {
  const open = driver.puppeteer ? inFirefox : inChromium;
  const [page, errors] = [await open(context, { viewport: { width: 320, height: 200 }, ...options }), []];
  page.setDefaultTimeout(90_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  return { page, errors };
}
