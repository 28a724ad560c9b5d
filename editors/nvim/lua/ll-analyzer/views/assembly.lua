-- :LL assembly

local Follower = require("ll-analyzer.views.follower")
local Pane = require("ll-analyzer.views.pane")
local highlight = require("ll-analyzer.views.highlight")
local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

--- Where one line of assembly comes from.
---@class ll_analyzer.Origin
---@field line integer
---@field source lsp.Location|vim.NIL|nil
---@field label string
---@field ir lsp.Range[]

local linked = highlight.new("assembly")

---@param follower ll_analyzer.Follower
---@param answer { function: string, text: string, lines: ll_analyzer.Origin[] }
---@return string
local function draw(follower, answer)
  follower.pane:set_lines(vim.split(answer.text:gsub("\n$", ""), "\n", { plain = true }))
  for index, origin in ipairs(answer.lines) do
    if index == 1 or origin.label ~= answer.lines[index - 1].label then
      follower.pane:mark(origin.line, 0, { virt_text = { { origin.label, "LlAnalyzerNote" } } })
    end
  end
  return "Assembly of @" .. answer["function"]
end

---@param follower ll_analyzer.Follower
---@return ll_analyzer.Origin? origin of the cursor's line in the pane
local function origin_at_cursor(follower)
  local row = vim.fn.line(".") - 1
  return vim.iter(follower.shown and follower.shown.answer.lines or {}):find(function(origin)
    return origin.line == row
  end)
end

---@param origin ll_analyzer.Origin
---@return lsp.Location?
local function source_of(origin)
  local source = origin.source
  return type(source) == "table" and source --[[@as lsp.Location]] or nil
end

---@param follower ll_analyzer.Follower
local function mark_cursor(follower)
  linked:clear()
  local shown = follower:current()
  if not shown then
    return
  end
  local buffer, row = vim.api.nvim_get_current_buf(), vim.fn.line(".") - 1
  local rows = {}
  if buffer == follower.pane.buffer then
    local origin = origin_at_cursor(follower)
    for _, range in ipairs(origin and origin.ir or {}) do
      table.insert(rows, range.start.line)
    end
    linked:add(shown.buffer, rows)
    return highlight.reveal(shown.buffer, rows[1])
  end
  local path = vim.api.nvim_buf_get_name(buffer)
  ---@param origin ll_analyzer.Origin
  ---@return boolean
  local function is_linked(origin)
    if buffer == shown.buffer then
      return vim.iter(origin.ir):any(function(range)
        return range.start.line <= row and row <= range["end"].line
      end)
    end
    local source = source_of(origin)
    return source ~= nil and source.range.start.line == row and vim.uri_to_fname(source.uri) == path
  end
  for _, origin in ipairs(shown.answer.lines) do
    table.insert(rows, is_linked(origin) and origin.line or nil)
  end
  linked:add(follower.pane.buffer, rows)
  highlight.reveal(follower.pane.buffer, rows[1])
end

---@param follower ll_analyzer.Follower
local function go_to_ir(follower)
  local origin = origin_at_cursor(follower)
  if origin and origin.ir[1] then
    follower:jump_to_ir(origin.ir[1])
  else
    message.info("no debug info leads from this line to an instruction")
  end
end

---@param follower ll_analyzer.Follower
local function go_to_source(follower)
  local origin = origin_at_cursor(follower)
  local source = origin and source_of(origin)
  if source then
    follower:jump(source)
  else
    message.info(origin and ("the source of %s was not found"):format(origin.label) or "this line has no debug info")
  end
end

function M.open()
  if not server.require_client(0) then
    return
  end
  local pane, is_new = Pane.open("assembly", "asm")
  if not is_new then
    return
  end
  local follower = Follower.new(pane, { command = "assembly", draw = draw, mark_cursor = mark_cursor })
  pane:map("<CR>", "Go to the instruction", function()
    go_to_ir(follower)
  end)
  pane:map("gs", "Go to the source line", function()
    go_to_source(follower)
  end)
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = pane.buffer,
    callback = function()
      linked:clear()
    end,
  })
end

return M
