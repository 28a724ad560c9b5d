// The grammars under VS Code's own tokenizer, and the patterns of the language configuration.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url));
const { contributes } = JSON.parse(read("package.json"));
const grammars = Object.fromEntries(contributes.grammars.map((it) => [it.scopeName, JSON.parse(read(it.path))]));
grammars["text.html.markdown"] = { scopeName: "text.html.markdown", patterns: [] };

await oniguruma.loadWASM(read("node_modules/vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => grammars[scope],
  getInjections: (scope) => contributes.grammars.filter((it) => it.injectTo?.includes(scope)).map((it) => it.scopeName),
});

/** `expected` gives the innermost scope of the first token with each text, or null where there must be no such token. */
async function check(text, expected, scope = "source.llvm") {
  const grammar = await registry.loadGrammar(scope);
  let state = textmate.INITIAL;
  const tokens = text.split("\n").flatMap((line) => {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    return result.tokens.map((it) => [line.slice(it.startIndex, it.endIndex), it.scopes.at(-1).replace(/\.llvm$/, "")]);
  });
  const scopeOf = (token) => tokens.find((it) => it[0] === token)?.[1] ?? null;
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((it) => [it, scopeOf(it)])), expected);
}

test("an instruction", () =>
  check("%add.i = add nsw <4 x i32> %0, splat (i32 -1) ; why", {
    "%add.i": "variable.other.local",
    add: "keyword.control.instruction",
    nsw: "storage.modifier",
    x: "keyword.operator.dimension",
    i32: "support.type.primitive",
    "-1": "constant.numeric.decimal",
    "; why": "comment.line.semicolon",
  }));

test("quoted names", () =>
  check('%"a<b>" = type opaque\ndeclare void @"f; (x)"(ptr %"p q") comdat($"c d")\n@"g" = global ptr null', {
    '%"a<b>"': "entity.name.type",
    '@"f; (x)"': "entity.name.function",
    '%"p q"': "variable.other.local",
    '$"c d"': "variable.other.constant.comdat",
    '@"g"': "variable.other.constant.global",
    null: "constant.language",
  }));

test("labels, whatever they look like", () =>
  check('add:\n  12: ; preds\n"a b": br label %for.end\ni32.x-y: ret void', {
    add: "entity.name.label",
    12: "entity.name.label",
    '"a b"': "entity.name.label",
    "%for.end": "entity.name.label",
    "i32.x-y": "entity.name.label",
  }));

test("metadata and its fields", () =>
  check('!7 = distinct !DIBasicType(name: "int",\n  type: !llvm.x, encoding: DW_ATE_signed)\n^0 = gv: (guid: 1)', {
    "!7": "entity.name.tag.metadata",
    "!DIBasicType": "support.class.metadata",
    name: "support.type.property-name",
    type: "support.type.property-name",
    "!llvm.x": "entity.name.tag.metadata",
    DW_ATE_signed: "support.constant",
    "^0": "entity.name.tag.summary",
    gv: "support.type.property-name",
  }));

test("debug records and attribute groups", () =>
  check("#dbg_value(i32 %m, !5, !DIExpression(), !6)\nattributes #0 = { memory(argmem: read) }", {
    "#dbg_value": "support.function.debug-record",
    "#0": "entity.other.attribute-name.group",
    argmem: "support.type.property-name",
  }));

test("numbers", () =>
  check("1.5e+10, 0xK4000C, u0xFF", {
    "1.5e+10": "constant.numeric.decimal",
    "0xK4000C": "constant.numeric.hex",
    u0xFF: "constant.numeric.hex",
  }));

test("a backslash does not escape a quote", () =>
  check('c"a;\\0A\\", align 1', {
    "a;": "string.quoted.double",
    "\\0A": "constant.character.escape",
    align: "storage.modifier",
  }));

test("the lines of lit and FileCheck, but not prose", () =>
  check("; RUN: opt %s\n; CHECK: [[A:%[a-z]]] = add {{.*}}\n; X86-NEXT: ret\n; NOTE: why\n*** IR Dump At Start ***", {
    "RUN:": "keyword.control.directive",
    "%s": "variable.other.substitution",
    "CHECK:": "keyword.control.directive",
    "[[A:%[a-z]]]": "variable.other.filecheck",
    "{{.*}}": "string.regexp",
    "X86-NEXT:": "keyword.control.directive",
    "; NOTE: why": "comment.line.semicolon",
    "*** IR Dump At Start ***": "markup.heading.dump",
  }));

test("assembly, whose comments start with a character that operands also use", () =>
  check(
    ".LBB0_1:  # %loop\n\tadd\tw0, w0, #1\n\tcallq\tf@PLT",
    {
      ".LBB0_1": "entity.name.function.llvm-assembly",
      "# %loop": "comment.line.llvm-assembly",
      "#1": "constant.numeric.llvm-assembly",
      PLT: "variable.other.llvm-assembly",
    },
    "source.llvm-assembly",
  ));

test("block comments span lines", () =>
  check("/* a\ndefine\n*/ ret", { define: "comment.block", ret: "keyword.control" }));

test("an open quote or parenthesis does not colour the rest of the file", () =>
  check('call void @f(ptr "open\n%x = fneg half 0.0\nnext:', {
    fneg: "keyword.control.instruction",
    next: "entity.name.label",
  }));

test("llvm blocks in Markdown, and nothing else", () =>
  check(
    "```llvm\n\nret /* open\n```\nload\n~~~~ LL title\nfence\n~~~~\n```llvmish\nstore\n```",
    {
      ret: "keyword.control",
      load: "text.html.markdown",
      fence: "keyword.control.instruction",
      store: "text.html.markdown",
    },
    "text.html.markdown",
  ));

const { wordPattern, indentationRules } = JSON.parse(read("language-configuration.json"));

test("a word takes in its sigil and dots", () => {
  const words = 'call @llvm.abs.i32(%"a b", %x-1), !dbg !7 #0'.match(new RegExp(wordPattern, "g"));
  assert.deepEqual(words, ["call", "@llvm.abs.i32", '%"a b"', "%x-1", "!dbg", "!7", "#0"]);
});

test("labels stand out from their blocks", () => {
  const effect = (line) =>
    [indentationRules.decreaseIndentPattern, indentationRules.increaseIndentPattern].map((it) =>
      new RegExp(it).test(line),
    );
  assert.deepEqual(effect("define void @f() { ; why"), [false, true]);
  assert.deepEqual(effect("  for.end: ; preds = %0"), [true, true]);
  assert.deepEqual(effect("  ret void ; {"), [false, false]);
  assert.deepEqual(effect("}"), [true, false]);
});
