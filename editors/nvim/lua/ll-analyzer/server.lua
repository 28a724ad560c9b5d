-- The server's program, its running client, and its commands.

local message = require("ll-analyzer.message")

local M = {}

M.NAME = "ll_analyzer"
M.INSTALL_ADVICE = "Put ll-analyzer on PATH, or see :help ll-analyzer-install"
M.NO_FUNCTION = "put the cursor in a function definition"
--- The pattern of the User event that follows `configure`.
M.RECONFIGURED = "LlAnalyzerReconfigured"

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

---@param buffer integer?
---@return vim.lsp.Client?
local function wait_for_client(buffer)
  vim.wait(START_TIMEOUT_MS, function()
    return M.client(buffer) ~= nil
  end, 10)
  return M.client(buffer)
end

--- Waits for a server that is still starting, as in `nvim a.ll +"LL compile"`. Tells the user if there is none.
---@param buffer integer?
---@return vim.lsp.Client?
function M.require_client(buffer)
  local problem = not M.client(buffer) and M.missing()
  if not problem and vim.bo[buffer or 0].filetype == "llvm" then
    wait_for_client(buffer)
  end
  local client = M.client(buffer)
  if not client then
    message.error(problem or "the server is not running here. Open an LLVM IR file, or try :LL restart")
  end
  return client
end

--- For a buffer that `vim.lsp.enable` passes over, or has seen already.
---@param buffer integer
function M.attach(buffer)
  vim.lsp.start(vim.deepcopy(M.config()), { bufnr = buffer })
end

--- The running server, or a new one, without giving it the buffer.
---@param buffer integer
---@return vim.lsp.Client? client
---@return string? problem
function M.start_detached(buffer)
  local problem = not M.client() and M.missing()
  if problem then
    return nil, problem
  end
  vim.lsp.start(vim.deepcopy(M.config()), { bufnr = buffer, attach = false })
  return wait_for_client(), "the server did not start. See :LL log"
end

--- Changes settings until Neovim exits.
---@param client vim.lsp.Client
---@param section table
function M.configure(client, section)
  local settings = { ["ll-analyzer"] = section }
  -- Also in the configuration, so that they outlive :LL restart.
  vim.lsp.config(M.NAME, { settings = settings })
  client.settings = vim.tbl_deep_extend("force", client.settings, settings)
  client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  vim.api.nvim_exec_autocmds("User", { pattern = M.RECONFIGURED, modeline = false })
end

---@param client vim.lsp.Client
---@param name string the part after `ll-analyzer.`
---@param arguments table[]
---@param handler fun(failure: lsp.ResponseError?, result: any)
---@param buffer integer? a buffer whose pending edits the server must have first
---@return integer? request
function M.request(client, name, arguments, handler, buffer)
  local params = { command = "ll-analyzer." .. name, arguments = arguments }
  local _, request = client:request("workspace/executeCommand", params, function(failure, result)
    handler(failure, result ~= vim.NIL and result or nil)
  end, buffer)
  return request
end

--- As `request`, but a failure is shown to the user.
---@param client vim.lsp.Client
---@param name string
---@param arguments table[]
---@param on_result fun(result: any)
---@param buffer integer?
---@return integer? request
function M.execute(client, name, arguments, on_result, buffer)
  return M.request(client, name, arguments, function(failure, result)
    if failure then
      message.error(failure.message)
    else
      on_result(result)
    end
  end, buffer)
end

---@param client vim.lsp.Client
---@return { uri: string, position: lsp.Position }
function M.cursor(client)
  local cursor = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return { uri = cursor.textDocument.uri, position = cursor.position }
end

--- Runs a command that takes the current buffer and the cursor. An empty answer means that no function is there.
---@param name string
---@param arguments table
---@param on_result fun(result: any, client: vim.lsp.Client)
function M.execute_at_cursor(name, arguments, on_result)
  local buffer = vim.api.nvim_get_current_buf()
  local client = M.require_client(buffer)
  if not client then
    return
  end
  M.execute(client, name, { vim.tbl_extend("error", arguments, M.cursor(client)) }, function(result)
    if result then
      on_result(result, client)
    else
      message.error(M.NO_FUNCTION)
    end
  end, buffer)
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
    local is_file = vim.bo[buffer].buftype == "" or vim.b[buffer].ll_analyzer_bitcode
    if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == "llvm" and is_file then
      M.attach(buffer)
    end
  end
end

return M
