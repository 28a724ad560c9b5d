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

local group = vim.api.nvim_create_augroup("ll-analyzer", {})

vim.api.nvim_create_autocmd({ "BufReadPost", "StdinReadPost" }, {
  group = group,
  desc = "Open bitcode and pass dumps as LLVM IR",
  nested = true,
  callback = function(event)
    if vim.endswith(event.file, ".bc") then
      require("ll-analyzer.bitcode").open(event.buf)
    elseif vim.bo[event.buf].filetype ~= "llvm" and require("ll-analyzer.filetype").is_pass_dump(event.buf) then
      vim.bo[event.buf].filetype = "llvm"
    end
  end,
})

vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  desc = "Turn on completion, folds and code lenses for LLVM IR",
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "ll_analyzer" then
      require("ll-analyzer.buffer").set_up(client, event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd("FileType", {
  group = group,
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
  desc = "ll-analyzer: compile, run, views and refactorings",
  ---@param line string
  ---@param column integer
  complete = function(_, line, column)
    return require("ll-analyzer.commands").complete(line:sub(1, column))
  end,
})

for name, link in pairs({
  ["@lsp.type.label.llvm"] = "Label",
  LlAnalyzerAdded = "DiffAdd",
  LlAnalyzerBackEdge = "WarningMsg",
  LlAnalyzerBlock = "Title",
  LlAnalyzerEdge = "Special",
  LlAnalyzerLinked = "Visual",
  LlAnalyzerNote = "Comment",
  LlAnalyzerRemoved = "DiffDelete",
}) do
  vim.api.nvim_set_hl(0, name, { link = link, default = true })
end

vim.lsp.enable("ll_analyzer")
