-- The lines that belong with the cursor's line, in other windows.

local M = {}

---@class ll_analyzer.Highlight
---@field private namespace integer
---@field private buffers table<integer, true>
local Highlight = {}
Highlight.__index = Highlight

---@param name string
---@return ll_analyzer.Highlight
function M.new(name)
  return setmetatable({ namespace = vim.api.nvim_create_namespace("ll-analyzer." .. name), buffers = {} }, Highlight)
end

function Highlight:clear()
  for buffer in pairs(self.buffers) do
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_clear_namespace(buffer, self.namespace, 0, -1)
    end
  end
  self.buffers = {}
end

---@param buffer integer
---@param rows integer[] from 0
function Highlight:add(buffer, rows)
  self.buffers[buffer] = true
  for _, row in ipairs(rows) do
    vim.api.nvim_buf_set_extmark(buffer, self.namespace, row, 0, { line_hl_group = "LlAnalyzerLinked", strict = false })
  end
end

--- Puts the cursor of a buffer's windows on a row, except in the window that the user is in.
---@param buffer integer
---@param row integer?
function M.reveal(buffer, row)
  for _, window in ipairs(row and vim.fn.win_findbuf(buffer) or {}) do
    if row and window ~= vim.api.nvim_get_current_win() then
      vim.api.nvim_win_set_cursor(window, { math.min(row + 1, vim.api.nvim_buf_line_count(buffer)), 0 })
    end
  end
end

return M
