-- The refactorings that are commands. The server applies the edit itself.

local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

---@type table<string, string>
local UNUSED = {
  attributes = "removeUnusedAttributes",
  declarations = "removeUnusedDeclarations",
  metadata = "removeUnusedMetadata",
}

---@param action string the server's name for it
---@param value string?
function M.run(action, value)
  if not vim.bo.modifiable then
    return message.error("this buffer is read-only")
  end
  server.execute_at_cursor("refactor", { action = action, value = value }, function(result)
    message.info(result.message)
  end)
end

---@param attribute string?
function M.add_attribute(attribute)
  if not attribute then
    return message.error("name the attribute: :LL add-attribute noinline")
  end
  M.run("addAttribute", attribute)
end

---@return string[]
function M.kinds_of_unused()
  return vim.tbl_keys(UNUSED)
end

---@param kind string?
function M.remove_unused(kind)
  if kind and not UNUSED[kind] then
    return message.error(":LL remove-unused takes attributes, declarations or metadata, or nothing for all three")
  end
  M.run(UNUSED[kind] or "removeUnused")
end

return M
