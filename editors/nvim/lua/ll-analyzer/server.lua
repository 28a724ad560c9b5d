-- The server's program, its running client, and its commands.

local message = require("ll-analyzer.message")

local M = {}

M.NAME = "ll_analyzer"
M.INSTALL_ADVICE = "Put ll-analyzer on PATH, or see :help ll-analyzer-install"

local STOP_TIMEOUT_MS = 2000
local START_TIMEOUT_MS = 5000

---@return vim.lsp.Config
function M.config()
  return vim.lsp.config[M.NAME] or {}
end

---@return string? program absent when the user starts the server with a function
function M.program()
  local cmd = M.config().cmd
  return type(cmd) == "table" and cmd[1] or nil
end

---@return string? problem
function M.missing()
  local program = M.program()
  if program and vim.fn.executable(program) == 0 then
    return ("`%s` was not found. %s"):format(program, M.INSTALL_ADVICE)
  end
end

local has_warned = false

--- Neovim only writes a line to its log.
function M.warn_if_missing()
  local is_enabled = not vim.lsp.is_enabled or vim.lsp.is_enabled(M.NAME)
  local problem = is_enabled and not has_warned and M.missing()
  if problem then
    has_warned = true
    message.warn(problem)
  end
end

---@param buffer integer?
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = M.NAME, bufnr = buffer })[1]
end

--- Waits for a server that is still starting, as in `nvim a.ll +"LL compile"`. Tells the user if there is none.
---@param buffer integer?
---@return vim.lsp.Client?
function M.require_client(buffer)
  local problem = not M.client(buffer) and M.missing()
  if not problem and vim.bo[buffer or 0].filetype == "llvm" then
    vim.wait(START_TIMEOUT_MS, function()
      return M.client(buffer) ~= nil
    end, 10)
  end
  local client = M.client(buffer)
  if not client then
    message.error(problem or "the server is not running here. Open an LLVM IR file, or try :LL restart")
  end
  return client
end

---@param client vim.lsp.Client
---@param name string the part after `ll-analyzer.`
---@param arguments table[]
---@param on_result fun(result: any)
---@param buffer integer? a buffer whose pending edits the server must have first
---@return integer? request
function M.execute(client, name, arguments, on_result, buffer)
  local params = { command = "ll-analyzer." .. name, arguments = arguments }
  local _, request = client:request("workspace/executeCommand", params, function(failure, result)
    if failure then
      message.error(failure.message)
    else
      on_result(result)
    end
  end, buffer)
  return request
end

function M.restart()
  local problem = M.missing()
  if problem then
    return message.error(problem)
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = M.NAME })) do
    local function is_gone()
      return vim.lsp.get_client_by_id(client.id) == nil
    end
    client:stop()
    if not vim.wait(STOP_TIMEOUT_MS, is_gone, 10) then
      client.rpc.terminate()
    end
  end
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == "llvm" and vim.bo[buffer].buftype == "" then
      vim.lsp.start(vim.deepcopy(M.config()), { bufnr = buffer })
    end
  end
end

return M
