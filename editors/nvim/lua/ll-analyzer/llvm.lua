-- :LL llvm

local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

local COMPLETION_TIMEOUT_MS = 1000

---@class ll_analyzer.Installation
---@field version integer|vim.NIL|nil
---@field library string
---@field inUse boolean

---@param installation ll_analyzer.Installation
---@return string
local function describe(installation)
  local version = type(installation.version) == "number" and " " .. installation.version or ""
  return ("LLVM%s  %s"):format(version, installation.library)
end

---@param client vim.lsp.Client
---@param choice string
local function use(client, choice)
  server.configure(client, { llvm = choice })
  -- If none is in use afterwards, the user chose so or the server has said why.
  server.execute(client, "listLlvm", {}, function(installations)
    for _, installation in ipairs(installations) do
      if installation.inUse then
        message.info("using " .. describe(installation))
      end
    end
  end)
end

---@param client vim.lsp.Client
local function pick(client)
  server.execute(client, "listLlvm", {}, function(installations)
    ---@type { label: string, choice: string }[]
    local items = { { label = "Automatic: the newest found", choice = "" } }
    for _, installation in ipairs(installations) do
      local label = describe(installation) .. (installation.inUse and "  (in use)" or "")
      table.insert(items, { label = label, choice = installation.library })
    end
    table.insert(items, { label = "None: only ll-analyzer's own checks", choice = "none" })
    vim.ui.select(items, {
      prompt = "LLVM that checks and compiles:",
      format_item = function(item)
        return item.label
      end,
    }, function(item)
      if item then
        use(client, item.choice)
      end
    end)
  end)
end

---@param choice string?
function M.run(choice)
  local client = server.require_client()
  if not client then
    return
  elseif not choice then
    pick(client)
  elseif choice == "auto" then
    use(client, "")
  else
    use(client, (choice == "none" or choice:find("^%d+$")) and choice or vim.fn.fnamemodify(choice, ":p"))
  end
end

---@param lead string
---@return string[]
function M.complete(lead)
  if lead:find("^[~./]") or lead:find("[/\\]") then
    return vim.fn.getcompletion(lead, "file")
  end
  local client = server.client()
  local params = { command = "ll-analyzer.listLlvm", arguments = {} }
  local answer = client and client:request_sync("workspace/executeCommand", params, COMPLETION_TIMEOUT_MS, 0)
  local choices = {}
  for _, installation in ipairs(answer and answer.result or {}) do
    if type(installation.version) == "number" and not vim.list_contains(choices, tostring(installation.version)) then
      table.insert(choices, tostring(installation.version))
    end
  end
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
  end, vim.list_extend(choices, { "auto", "none" }))
end

return M
