import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/", "build-*/", ".saferoom/", "tests/**/fixtures/"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "max-len": ["error", { code: 100, ignoreUrls: true, ignoreRegExpLiterals: true }],
      "no-empty": ["error", { allowEmptyCatch: true }],
      "no-implied-eval": "error",
      "no-throw-literal": "error",
      "no-trailing-spaces": "error",
      "no-unused-vars": ["error", { ignoreRestSiblings: true }],
      "no-var": "error",
      "object-shorthand": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      quotes: ["error", "double", { avoidEscape: true, allowTemplateLiterals: true }],
      semi: "error",
    },
  },
  { files: ["web/**"], languageOptions: { globals: globals.browser } },
  // Tests run in Node, and hand functions to a browser.
  { ignores: ["web/**"], languageOptions: { globals: { ...globals.browser, ...globals.node } } },
];
