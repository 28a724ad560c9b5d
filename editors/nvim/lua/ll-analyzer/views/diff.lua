-- Two texts as one, with the removed lines above those that replace them. Unlike Neovim's diff mode this needs one
-- window, and does not join a diff that the user has open in the tab.

local M = {}

---@diagnostic disable-next-line: deprecated (Neovim 0.11 has only vim.diff)
local diff = vim.text.diff or vim.diff

local STYLES = { ["-"] = "LlAnalyzerRemoved", ["+"] = "LlAnalyzerAdded" }

---@param text string
---@return string[]
local function lines_of(text)
  return vim.split(text, "\r?\n", { trimempty = true })
end

---@param pane ll_analyzer.Pane
---@param starts integer[] the first line of each change
local function map_changes(pane, starts)
  ---@param step integer
  local function move(step)
    local line = vim.fn.line(".")
    local candidates = step > 0 and vim.iter(starts) or vim.iter(starts):rev()
    local target = candidates:find(function(start)
      return (start - line) * step > 0
    end)
    vim.api.nvim_win_set_cursor(0, { target or line, 0 })
  end
  pane:map("]c", "Go to the next change", function()
    move(1)
  end)
  pane:map("[c", "Go to the previous change", function()
    move(-1)
  end)
end

---@param pane ll_analyzer.Pane
---@param before string
---@param after string
---@return string summary
function M.draw(pane, before, after)
  local old, new = lines_of(before), lines_of(after)
  local options = { result_type = "indices", algorithm = "histogram" }
  local hunks = diff(table.concat(old, "\n") .. "\n", table.concat(new, "\n") .. "\n", options) --[[@as integer[][] ]]
  local lines, signs, starts = {}, {}, {}
  local counts = { ["-"] = 0, ["+"] = 0 }
  ---@param source string[]
  ---@param first integer
  ---@param count integer
  ---@param sign string?
  local function copy(source, first, count, sign)
    for index = first, first + count - 1 do
      table.insert(lines, source[index])
      signs[#lines] = sign
    end
    if sign then
      counts[sign] = counts[sign] + count
    end
  end
  local next_old = 1
  for _, hunk in ipairs(hunks) do
    local old_start, old_count, new_start, new_count = unpack(hunk)
    -- An insertion names the line before it.
    old_start = old_count == 0 and old_start + 1 or old_start
    copy(old, next_old, old_start - next_old)
    table.insert(starts, #lines + 1)
    copy(old, old_start, old_count, "-")
    copy(new, new_start, new_count, "+")
    next_old = old_start + old_count
  end
  copy(old, next_old, #old - next_old + 1)

  pane:set_lines(lines)
  for line, sign in pairs(signs) do
    pane:mark(line - 1, 0, { sign_text = sign, sign_hl_group = STYLES[sign], line_hl_group = STYLES[sign] })
  end
  for _, window in ipairs(pane:windows()) do
    vim.wo[window][0].signcolumn = "yes"
  end
  map_changes(pane, starts)
  return #hunks == 0 and "no change" or ("+%d -%d"):format(counts["+"], counts["-"])
end

return M
