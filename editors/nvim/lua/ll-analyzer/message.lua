local M = {}

---@param text string
---@param level integer
local function show(text, level)
  -- Inside an autocommand or a command, an error-level message would abort the caller with a stack trace.
  vim.schedule(function()
    vim.notify("ll-analyzer: " .. text, level)
  end)
end

---@param text string
function M.info(text)
  show(text, vim.log.levels.INFO)
end

---@param text string
function M.warn(text)
  show(text, vim.log.levels.WARN)
end

---@param text string
function M.error(text)
  show(text, vim.log.levels.ERROR)
end

return M
