if vim.g.loaded_ll_analyzer then
  return
end
vim.g.loaded_ll_analyzer = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("ll-analyzer needs Neovim 0.11 or later.", vim.log.levels.WARN)
  return
end

vim.filetype.add({
  extension = {
    ---@param buffer integer?
    ll = function(_, buffer)
      return require("ll-analyzer.filetype").detect(buffer)
    end,
  },
})

vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("ll-analyzer", {}),
  pattern = "llvm",
  desc = "Say what to do if the ll-analyzer server is missing",
  callback = function()
    require("ll-analyzer.server").warn_if_missing()
  end,
})

vim.api.nvim_create_user_command("LL", function(command)
  require("ll-analyzer.commands").run(command.fargs)
end, {
  nargs = "*",
  desc = "ll-analyzer: compile, source, instructions, llvm, restart, log",
  ---@param line string
  ---@param column integer
  complete = function(_, line, column)
    return require("ll-analyzer.commands").complete(line:sub(1, column))
  end,
})

vim.lsp.enable("ll_analyzer")
