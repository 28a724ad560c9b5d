-- No root markers: a module stands alone, so one server takes every file.

-- Neovim colours a token of any type, but names only the protocol's own.
local semantic_tokens = vim.lsp.protocol.make_client_capabilities().textDocument.semanticTokens --[[@as table]]
table.insert(semantic_tokens.tokenTypes, "label")

---@type vim.lsp.Config
return {
  cmd = { "ll-analyzer", "--stdio" },
  filetypes = { "llvm" },
  capabilities = {
    experimental = { runInTerminal = true },
    textDocument = { semanticTokens = semantic_tokens },
    -- So that each edit says which version it is for.
    workspace = { workspaceEdit = { documentChanges = true } },
  },
  handlers = {
    ["workspace/applyEdit"] = function(failure, params, context)
      return require("ll-analyzer.edits").apply(failure, params, context)
    end,
  },
  commands = {
    ["ll-analyzer.runMain"] = function(command, context)
      require("ll-analyzer.run").run_lens(command, context)
    end,
  },
}
