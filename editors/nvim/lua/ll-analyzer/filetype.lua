-- Which buffers are IR.
--
-- `.ll` is also the extension of C++ lexers and of LifeLines reports. Those two have unmistakable lines and IR does
-- not, so whatever is neither, a new file included, is IR.

local M = {}

local LINES_READ = 500

---@type { filetype: string, patterns: string[] }[]
local OTHERS = {
  -- `%option = add …` is IR.
  { filetype = "lex", patterns = { "^%%%%", "^%%[{}]", "^%%top%s*{", "^%%option%s+%a" } },
  { filetype = "lifelines", patterns = { "^%s*proc%s+[%w_]+%s*%(", "^%s*func%s+[%w_]+%s*%(", "^%s*/?%*%s*@progname" } },
}

---@param buffer integer? absent when only a name is being matched
---@return string
function M.detect(buffer)
  local is_readable = buffer and vim.api.nvim_buf_is_valid(buffer)
  for _, line in ipairs(is_readable and vim.api.nvim_buf_get_lines(buffer or 0, 0, LINES_READ, false) or {}) do
    for _, other in ipairs(OTHERS) do
      for _, pattern in ipairs(other.patterns) do
        if line:find(pattern) then
          return other.filetype
        end
      end
    end
  end
  return "llvm"
end

local UNCLAIMED = { "", "conf", "log", "text" }

--- A pass dump has no extension of its own. Where the name says nothing, a compiler's warnings may come first.
---@param buffer integer
---@return boolean
function M.is_pass_dump(buffer)
  local count = vim.list_contains(UNCLAIMED, vim.bo[buffer].filetype) and LINES_READ or 1
  return vim.iter(vim.api.nvim_buf_get_lines(buffer, 0, count, false)):any(function(line)
    return line:find("^;? ?%*%*%* IR Dump ") ~= nil
  end)
end

return M
