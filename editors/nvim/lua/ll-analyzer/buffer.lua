-- What Neovim leaves off until it is asked, turned on in each buffer that the server takes.

local M = {}

--- Neovim evaluates 'foldexpr' for every line, and asks for all folds and lenses again after each edit.
local MOST_LINES = 50000

---@param buffer integer
local function enable_folds(buffer)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    local options = vim.wo[window][0]
    -- Any other method is the user's own choice.
    if options.foldmethod == "manual" then
      options.foldlevel = 99
      options.foldexpr = "v:lua.vim.lsp.foldexpr()"
      options.foldmethod = "expr"
    end
  end
end

---@param buffer integer
---@param group integer
local function enable_lenses(buffer, group)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  local function refresh()
    ---@diagnostic disable-next-line: deprecated (Neovim 0.11 has nothing else)
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ "InsertLeave", "TextChanged" }, { group = group, buffer = buffer, callback = refresh })
  refresh()
end

---@param client vim.lsp.Client
---@param buffer integer
function M.set_up(client, buffer)
  ---@param name string
  ---@return boolean
  local function is_wanted(name)
    return vim.tbl_get(vim.g.ll_analyzer or {}, name) ~= false
  end
  local group = vim.api.nvim_create_augroup("ll-analyzer.buffer", { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  -- Without it, CTRL-X CTRL-O neither expands snippets nor adds an intrinsic's declaration.
  if is_wanted("completion") and client:supports_method("textDocument/completion") then
    vim.lsp.completion.enable(true, client.id, buffer)
  end
  if vim.api.nvim_buf_line_count(buffer) > MOST_LINES then
    return
  end
  if is_wanted("folds") and client:supports_method("textDocument/foldingRange") then
    enable_folds(buffer)
    if #vim.fn.win_findbuf(buffer) == 0 then
      vim.api.nvim_create_autocmd("BufWinEnter", {
        group = group,
        buffer = buffer,
        once = true,
        callback = function()
          enable_folds(buffer)
        end,
      })
    end
  end
  if is_wanted("lenses") and client:supports_method("textDocument/codeLens") then
    enable_lenses(buffer, group)
  end
end

return M
