-- :LL optimize and :LL apply

local Follower = require("ll-analyzer.views.follower")
local Pane = require("ll-analyzer.views.pane")
local diff = require("ll-analyzer.views.diff")
local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

local NAME = "optimized"

---@return string[]
function M.suggestions()
  return {
    "default<O1>",
    "default<O2>",
    "default<O3>",
    "default<Os>",
    "early-cse",
    "gvn",
    "instcombine",
    "mem2reg",
    "simplifycfg",
    "sroa",
  }
end

local passes = "default<O2>"
---@type ll_analyzer.Follower
local follower

---@param _ ll_analyzer.Follower
---@param answer { function: string, before: string, after: string }
---@return string
local function draw(_, answer)
  return ("@%s after %s: %s"):format(answer["function"], passes, diff.draw(follower.pane, answer.before, answer.after))
end

---@param chosen string?
function M.open(chosen)
  if not Pane.find(NAME) and not server.require_client(0) then
    return
  end
  passes = chosen or passes
  local pane, is_new = Pane.open(NAME, "llvm")
  if is_new then
    follower = Follower.new(pane, { command = "optimize", draw = draw })
  end
  follower:set_parameters({ passes = passes })
end

function M.apply()
  if not Pane.find(NAME) then
    return message.error("there is nothing to apply: run :LL optimize first")
  end
  local shown = not follower.problem and follower:current()
  if not shown then
    return message.error("the view is not up to date, so it was not applied")
  elseif not vim.bo[shown.buffer].modifiable then
    return message.error("the function's buffer is read-only")
  end
  local client = server.require_client(shown.buffer)
  if client then
    local uri = vim.uri_from_bufnr(shown.buffer)
    local arguments = { uri = uri, position = shown.answer.range.start, passes = passes, apply = true }
    server.execute(client, "optimize", { arguments }, function()
      message.info(("applied %s to @%s"):format(arguments.passes, shown.answer["function"]))
    end, shown.buffer)
  end
end

return M
