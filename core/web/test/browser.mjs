import { execFileSync } from "node:child_process";
import { chromium, firefox } from "playwright-core";

export const isFirefox = process.env.GARDARIKI_BROWSER === "firefox";
const which = (name) => execFileSync("which", [name], { encoding: "utf8" }).trim();

function launch() {
  // That channel drives Firefox as it is shipped. It has WebGL only on a display.
  if (isFirefox) {
    return firefox.launch({
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX ?? which("firefox"),
      headless: false,
    });
  }
  const args = ["--use-angle=swiftshader", "--disable-quic"];
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? which("chromium"), args });
}

/** A page in a browser, and the errors that it meets. CHROMIUM and FIREFOX give the browsers' paths. */
export async function openPage(context, options = {}) {
  const browser = await launch();
  context.after(() => browser.close());
  const [page, errors] = [await browser.newPage({ viewport: { width: 320, height: 200 }, ...options }), []];
  page.setDefaultTimeout(90_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  return { page, errors };
}
