-- :LL set

local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

--- The compile settings, each with the values that can be listed.
---@type table<string, string[]>
local OPTIONS = {
  cpu = {},
  emit = { "asm", "bc", "ll", "obj" },
  features = {},
  optimization = { "0", "1", "2", "3", "s", "z" },
  passes = {},
  relocationModel = { "dynamic-no-pic", "pic", "static" },
  target = {},
}

---@param client vim.lsp.Client
---@return string
local function describe(client)
  local settings = {}
  for name, value in vim.spairs(vim.tbl_get(client.settings, "ll-analyzer", "compile") or {}) do
    table.insert(settings, value ~= "" and ("%s=%s"):format(name, value) or nil)
  end
  return #settings > 0 and table.concat(settings, " ") or "all compile settings have their defaults"
end

---@param _ string?
---@param words string[] each `name=value`
function M.set(_, words)
  local compile = {}
  for _, word in ipairs(words) do
    local name, value = word:match("^(%a+)=(.*)$")
    local values = OPTIONS[name]
    if not values then
      local names = table.concat(vim.fn.sort(vim.tbl_keys(OPTIONS)), ", ")
      return message.error(":LL set takes name=value, with one of: " .. names)
    elseif #values > 0 and value ~= "" and not vim.list_contains(values, value) then
      return message.error(("%s is one of: %s"):format(name, table.concat(values, ", ")))
    end
    compile[name] = value
  end
  local client = server.require_client()
  if client then
    if next(compile) then
      server.configure(client, { compile = compile })
    end
    message.info(describe(client))
  end
end

---@param word string
---@return string[]
function M.candidates(word)
  local name = word:match("^(%a+)=")
  return vim.tbl_map(function(it)
    return name and name .. "=" .. it or it .. "="
  end, name and (OPTIONS[name] or {}) or vim.tbl_keys(OPTIONS))
end

return M
