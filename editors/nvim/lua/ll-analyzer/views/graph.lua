-- :LL cfg

local Follower = require("ll-analyzer.views.follower")
local Pane = require("ll-analyzer.views.pane")
local highlight = require("ll-analyzer.views.highlight")
local server = require("ll-analyzer.server")

local M = {}

---@class ll_analyzer.Block
---@field name string
---@field range lsp.Range
---@field lines string[]
---@field moreLines integer
---@field reachable boolean
---@field loopHeader boolean

---@class ll_analyzer.Edge
---@field from integer from 0
---@field to integer
---@field label string
---@field share string|vim.NIL|nil
---@field back boolean

--- A line of the pane: the block that it is part of, and for an edge the block at its other end.
---@class ll_analyzer.GraphRow
---@field block integer
---@field leads_to integer?
---@field chunks [string, string?][] text, each with its highlight group

local current = highlight.new("graph")
---@type ll_analyzer.GraphRow[]
local rows = {}
--- The row of each block's name, from 0.
---@type integer[]
local headings = {}
---@type integer?
local marked

---@param arrow string
---@param name string
---@param edge ll_analyzer.Edge
---@return [string, string?][]
local function describe_edge(arrow, name, edge)
  local label = vim.trim(edge.label .. " " .. (type(edge.share) == "string" and edge.share or ""))
  return {
    { ("  %s %s"):format(arrow, name), edge.back and "LlAnalyzerBackEdge" or "LlAnalyzerEdge" },
    { label ~= "" and "  " .. label or "" },
    { edge.back and "  (back edge)" or "", "LlAnalyzerNote" },
  }
end

---@param blocks ll_analyzer.Block[]
---@param edges ll_analyzer.Edge[]
local function arrange(blocks, edges)
  local entering, leaving = vim.defaulttable(), vim.defaulttable()
  for _, edge in ipairs(edges) do
    table.insert(entering[edge.to + 1], edge)
    table.insert(leaving[edge.from + 1], edge)
  end
  rows, headings, marked = {}, {}, nil
  for index, block in ipairs(blocks) do
    ---@param chunks [string, string?][]
    ---@param leads_to integer?
    local function add(chunks, leads_to)
      table.insert(rows, { block = index, chunks = chunks, leads_to = leads_to })
    end
    headings[index] = #rows
    local note = (block.loopHeader and "  (loop header)" or "") .. (block.reachable and "" or "  (unreachable)")
    add({ { block.name, "LlAnalyzerBlock" }, { note, "LlAnalyzerNote" } })
    for _, edge in ipairs(entering[index]) do
      add(describe_edge("←", blocks[edge.from + 1].name, edge), edge.from + 1)
    end
    for _, line in ipairs(block.lines) do
      add({ { "  │ ", "LlAnalyzerNote" }, { line } })
    end
    if block.moreLines > 0 then
      add({ { ("  │ … %d more"):format(block.moreLines), "LlAnalyzerNote" } })
    end
    for _, edge in ipairs(leaving[index]) do
      add(describe_edge("→", blocks[edge.to + 1].name, edge), edge.to + 1)
    end
    add({})
  end
  table.remove(rows)
end

---@param follower ll_analyzer.Follower
---@param graph { function: string, blocks: ll_analyzer.Block[], edges: ll_analyzer.Edge[] }
---@return string
local function draw(follower, graph)
  arrange(graph.blocks, graph.edges)
  local lines, marks = {}, {}
  for index, row in ipairs(rows) do
    local line = ""
    for _, chunk in ipairs(row.chunks) do
      local start = #line
      line = line .. chunk[1]:gsub("%c", " ")
      if chunk[2] and #line > start then
        table.insert(marks, { index - 1, start, { end_col = #line, hl_group = chunk[2] } })
      end
    end
    lines[index] = line
  end
  follower.pane:set_lines(lines)
  for _, mark in ipairs(marks) do
    follower.pane:mark(unpack(mark))
  end
  return ("Graph of @%s: %d block%s"):format(graph["function"], #graph.blocks, #graph.blocks == 1 and "" or "s")
end

--- A blank line belongs to the block above it.
---@param graph { range: lsp.Range, blocks: ll_analyzer.Block[] }
---@param row integer
---@return integer?
local function block_at(graph, row)
  if row < graph.range.start.line or row > graph.range["end"].line then
    return nil
  end
  local index = #graph.blocks
  while index > 1 and graph.blocks[index].range.start.line > row do
    index = index - 1
  end
  return index
end

---@param follower ll_analyzer.Follower
local function mark_cursor(follower)
  local shown = follower:current()
  local block = shown and block_at(shown.answer, follower:cursor_row())
  if shown and block ~= marked then
    marked = block
    current:clear()
    current:add(follower.pane.buffer, { headings[block] })
    highlight.reveal(follower.pane.buffer, headings[block])
  end
end

--- Through the jump list, so that CTRL-O retraces a path.
---@param block integer?
local function go_to_heading(block)
  if headings[block] then
    vim.cmd(("normal! %dG"):format(headings[block] + 1))
  end
end

function M.open()
  if not server.require_client(0) then
    return
  end
  local pane, is_new = Pane.open("cfg", "llvm")
  if not is_new then
    return
  end
  rows, headings = {}, {}
  local follower = Follower.new(pane, { command = "cfg", draw = draw, mark_cursor = mark_cursor })
  ---@param keys string
  ---@param description string
  ---@param action fun(row: ll_analyzer.GraphRow)
  local function map(keys, description, action)
    pane:map(keys, description, function()
      if rows[vim.fn.line(".")] then
        action(rows[vim.fn.line(".")])
      end
    end)
  end
  map("<CR>", "Follow the edge, or go to the block in the file", function(row)
    if row.leads_to then
      go_to_heading(row.leads_to)
    else
      follower:jump_to_ir(follower.shown.answer.blocks[row.block].range)
    end
  end)
  map("]]", "Go to the next block", function(row)
    go_to_heading(row.block + 1)
  end)
  map("[[", "Go to the previous block", function(row)
    go_to_heading(row.block - 1)
  end)
end

return M
