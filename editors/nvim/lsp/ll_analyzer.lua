-- No root markers: a module stands alone, so one server takes every file.

---@type vim.lsp.Config
return {
  cmd = { "ll-analyzer", "--stdio" },
  filetypes = { "llvm" },
}
