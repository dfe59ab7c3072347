process.env.GARDARIKI_BROWSER = "firefox";
await import("../page.test.mjs");
