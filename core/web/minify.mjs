// Takes the white space and the local names out of the small import's scripts, for pages that have no bundler.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { minifySync } from "vite";

for (const name of readdirSync("dist").filter((name) => name.endsWith(".js"))) {
  // Classes and functions keep their names, for stack traces.
  const { code, errors } = minifySync(name, readFileSync(`dist/${name}`, "utf8"), {
    module: true,
    compress: { target: "es2022" },
    mangle: { toplevel: false },
  });
  if (errors.length > 0) throw new Error(`${name}: ${errors[0].message}`);
  writeFileSync(`dist/${name}`, code);
}
