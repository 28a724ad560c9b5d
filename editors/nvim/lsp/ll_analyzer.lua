-- No root markers: a module stands alone, so one server takes every file.

---@type vim.lsp.Config
return {
  cmd = { "ll-analyzer", "--stdio" },
  filetypes = { "llvm" },
  capabilities = { experimental = { runInTerminal = true } },
  commands = {
    ["ll-analyzer.runMain"] = function(command, context)
      require("ll-analyzer.run").run_lens(command, context)
    end,
  },
}
