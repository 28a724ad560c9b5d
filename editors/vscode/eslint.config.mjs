import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
// It needs the API of TypeScript 6, so package.json installs that as `typescript`. `tsc` is TypeScript 7.
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["{src,webview}/**/*.{ts,mts}"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
);
