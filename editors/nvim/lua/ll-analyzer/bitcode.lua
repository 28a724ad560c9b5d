-- A `.bc` file opens as its disassembly.

local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

--- Bare bitcode, and the wrapper that Apple's targets put around it.
local MAGIC_NUMBERS = { "BC\192\222", "\222\192\023\011" }
local TIMEOUT_MS = 120000

--- `.bc` is also the extension of programs for the calculator.
---@param path string
---@return boolean
local function is_bitcode(path)
  local file = io.open(path, "rb")
  if not file then
    return false
  end
  local start = file:read(4)
  file:close()
  return vim.list_contains(MAGIC_NUMBERS, start)
end

--- Waits, so that the text is there for what comes next, as in `nvim a.bc +/main`.
---@param buffer integer
---@return string? text
---@return string? problem
local function disassemble(buffer)
  local client, problem = server.start_detached(buffer)
  if not client then
    return nil, problem
  end
  local params = { command = "ll-analyzer.disassemble", arguments = { { uri = vim.uri_from_bufnr(buffer) } } }
  local answer, reason = client:request_sync("workspace/executeCommand", params, TIMEOUT_MS, buffer)
  if not answer or answer.err then
    return nil, answer and answer.err.message or ("cannot disassemble: %s"):format(reason)
  end
  return answer.result.text
end

--- Replaces the bytes that Neovim has read. If that fails, they stay.
---@param buffer integer
function M.open(buffer)
  if not is_bitcode(vim.api.nvim_buf_get_name(buffer)) then
    return
  end
  local options = vim.bo[buffer]
  -- Not even :write! may put the text in place of the bitcode.
  options.buftype = "nowrite"
  local text, problem = disassemble(buffer)
  if not text then
    return message.error(problem or "cannot disassemble")
  end
  options.swapfile, options.undofile, options.undolevels = false, false, -1
  options.readonly, options.modifiable = false, true
  options.fileencoding, options.fileformat, options.endofline = "utf-8", "unix", true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(text, "\n", { plain = true, trimempty = true }))
  options.modified, options.modifiable, options.readonly = false, false, true
  vim.b[buffer].ll_analyzer_bitcode = true
  options.filetype = "llvm"
  server.attach(buffer)
end

return M
