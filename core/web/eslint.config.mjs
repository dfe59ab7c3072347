import js from "@eslint/js";
import ts from "typescript-eslint";

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  ...ts.configs.recommended,
  // tsc knows the globals.
  { rules: { "no-undef": "off", "max-len": ["error", 120] } },
];
