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
---@type { client: vim.lsp.Client, id: integer? }?
local last_request
--- The text that the last `apply` has left. The view soon shows a second run on it, which nobody has asked for.
---@type string?
local applied

---@param shown ll_analyzer.Shown
---@return string
local function state_of(shown)
  return table.concat({ shown.buffer, vim.b[shown.buffer].changedtick, shown.answer["function"] }, " ")
end

---@return boolean
local function is_applying()
  local request = last_request
  return request ~= nil and request.client.requests[request.id] ~= nil and not request.client:is_stopped()
end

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
  passes, applied = chosen or passes, nil
  local pane, is_new = Pane.open(NAME, "llvm")
  if is_new then
    follower = Follower.new(pane, { command = "optimize", draw = draw })
  end
  follower:set_parameters({ passes = passes })
end

function M.apply()
  if not Pane.find(NAME) then
    return message.error("there is nothing to apply: run :LL optimize first")
  elseif is_applying() then
    return
  elseif
    follower.shown
    and vim.api.nvim_buf_is_valid(follower.shown.buffer)
    and state_of(follower.shown) == applied
  then
    return message.info(passes .. " has been applied already. Use :LL optimize to run it once more")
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
    local id = server.execute(client, "optimize", { arguments }, function()
      applied = state_of(shown)
      message.info(("applied %s to @%s"):format(arguments.passes, shown.answer["function"]))
    end, shown.buffer)
    last_request = { client = client, id = id }
  end
end

return M
