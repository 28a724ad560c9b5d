-- :LL source and :LL instructions

local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

function M.go_to()
  server.execute_at_cursor("source", {}, function(location, client)
    vim.lsp.util.show_document(location, client.offset_encoding, { reuse_win = true, focus = true })
  end)
end

---@class ll_analyzer.SourceLine
---@field file string?
---@field line integer counted from 1

---@param argument string?
---@param is_ir boolean whether the current buffer is IR, and not source
---@return ll_analyzer.SourceLine?
local function source_line(argument, is_ir)
  local name = vim.api.nvim_buf_get_name(0)
  local current = not is_ir and name ~= "" and name or nil
  if not argument then
    return current and { file = current, line = vim.fn.line(".") } or nil
  end
  local file, digits = argument:match("^(.+):(%d+)$")
  local line = tonumber(digits or argument:match("^%d+$"))
  return line and line > 0 and { file = file or current, line = line } or nil
end

---@param locations lsp.Location[]
---@param wanted ll_analyzer.SourceLine
---@param client vim.lsp.Client
local function list(locations, wanted, client)
  local place = (wanted.file and vim.fs.basename(wanted.file) .. ":" or "line ") .. wanted.line
  if #locations == 0 then
    return message.info(("no instruction comes from %s. It may be optimised away, or have no debug info"):format(place))
  end
  local items = vim.lsp.util.locations_to_items(locations, client.offset_encoding)
  vim.fn.setqflist({}, " ", { title = "Instructions for " .. place, items = items })
  vim.cmd("botright copen")
end

---@param argument string? `line` or `file:line`
function M.find_instructions(argument)
  local current = vim.api.nvim_get_current_buf()
  local is_ir = vim.bo[current].filetype == "llvm"
  local wanted = source_line(argument, is_ir)
  if not wanted then
    return message.error("name a source line: :LL instructions [file:]line")
  end
  local client = server.require_client(is_ir and current or nil)
  if not client then
    return
  end
  local buffers = is_ir and { current } or vim.tbl_keys(client.attached_buffers)
  if #buffers == 0 then
    return message.error("open the LLVM IR that was compiled from this file first")
  end
  local locations = {}
  ---@param index integer
  local function search(index)
    local buffer = buffers[index]
    if not buffer then
      return list(locations, wanted, client)
    end
    local arguments = { uri = vim.uri_from_bufnr(buffer), file = wanted.file, line = wanted.line }
    server.execute(client, "instructions", { arguments }, function(found)
      vim.list_extend(locations, found)
      search(index + 1)
    end, buffer)
  end
  search(1)
end

return M
