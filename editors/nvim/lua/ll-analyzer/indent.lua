-- Indentation as LLVM prints it: labels and items at the margin, instructions one level in.

local M = {}

local LABEL = [=[^\s*\%([-[:alnum:]$._]\+\|"[^"]*"\):]=]
local OPENS = [=[^[^;]*[{[(]\s*\%(;.*\)\?$]=]

---@param line string
---@param pattern string
---@return boolean
local function matches(line, pattern)
  return vim.fn.match(line, pattern) >= 0
end

--- The value of 'indentexpr'.
---@return integer
function M.of_line()
  local line, above = vim.fn.getline(vim.v.lnum), vim.fn.prevnonblank(vim.v.lnum - 1)
  if above == 0 or matches(line, LABEL) then
    return 0
  end
  local previous = vim.fn.getline(above)
  local deeper = (matches(previous, LABEL) or matches(previous, OPENS)) and 1 or 0
  local closes = line:match("^%s*[]})]") and 1 or 0
  return math.max(0, vim.fn.indent(above) + (deeper - closes) * vim.fn.shiftwidth())
end

return M
