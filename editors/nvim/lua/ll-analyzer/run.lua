-- :LL run and :LL stop

local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

local HEIGHT = 12
local QUIET_MS = 1000
local STILL_RUNNING = -1

local late_keys = vim.api.nvim_create_namespace("ll-analyzer.late-keys")

--- The server's answer to `prepareRun`.
---@class ll_analyzer.CommandLine
---@field program string
---@field args string[]
---@field cwd string?
---@field env table<string, string>
---@field guardArgs string[]

---@type { buffer: integer, job: integer, kill: fun() }?
local latest

---@return integer window of the last run, if it is still open in this tab
local function window_for_output()
  return latest and vim.api.nvim_buf_is_valid(latest.buffer) and vim.fn.bufwinid(latest.buffer) or -1
end

--- Any key closes a terminal whose program has ended. What the user is still typing for the program would do that, and
--- the rest would run as commands in the next window. So keys are dropped until there is a pause.
---@param buffer integer
local function drop_late_keys(buffer)
  local last_time, last_key = vim.uv.now(), ""
  local escape = vim.keycode("<C-\\>")
  vim.on_key(function(key)
    local is_leaving = key == escape or last_key == escape
    if vim.uv.now() - last_time > QUIET_MS then
      vim.on_key(nil, late_keys)
    elseif vim.api.nvim_get_current_buf() == buffer and vim.api.nvim_get_mode().mode == "t" then
      last_time, last_key = vim.uv.now(), key
      return not is_leaving and "" or nil
    end
  end, late_keys)
end

--- The guard kills the program and all that it has started once its stdin is closed, as that is however Neovim ends.
---@param prepared ll_analyzer.CommandLine
---@param job integer
---@return fun() kill
local function start_guard(prepared, job)
  local command = vim.iter({ prepared.program, prepared.guardArgs, tostring(vim.fn.jobpid(job)) }):flatten():totable()
  local guard = vim.system(command, { stdin = true, stdout = false, stderr = false, detach = true })
  local is_closed = false
  return function()
    if not is_closed then
      is_closed = true
      guard:write(nil)
    end
  end
end

---@param prepared ll_analyzer.CommandLine
---@param arguments string[]
local function start(prepared, arguments)
  local buffer = vim.api.nvim_create_buf(false, true)
  local window = window_for_output()
  if window == -1 then
    vim.api.nvim_open_win(buffer, true, { split = "below", win = -1, height = HEIGHT })
  else
    vim.api.nvim_set_current_win(window)
    vim.api.nvim_win_set_buf(window, buffer)
  end
  if latest and vim.api.nvim_buf_is_valid(latest.buffer) then
    vim.api.nvim_buf_delete(latest.buffer, { force = true })
  end
  -- As a list, the command goes through no shell.
  local command = vim.list_extend(vim.list_extend({ prepared.program }, prepared.args), arguments)
  local cwd = type(prepared.cwd) == "string" and vim.fn.isdirectory(prepared.cwd) == 1 and prepared.cwd or nil
  local job = vim.fn.jobstart(command, { term = true, cwd = cwd, env = prepared.env })
  local kill = start_guard(prepared, job)
  latest = { buffer = buffer, job = job, kill = kill }
  vim.api.nvim_create_autocmd({ "TermClose", "BufUnload" }, {
    buffer = buffer,
    callback = function()
      kill()
      drop_late_keys(buffer)
    end,
  })
  -- A terminal follows its output only while the cursor is on the last line.
  vim.cmd("normal! G")
end

---@param _ string?
---@param arguments string[]
function M.run(_, arguments)
  server.execute_at_cursor("prepareRun", {}, function(prepared)
    start(prepared, arguments)
  end)
end

--- The code lens on `main`.
---@param command lsp.Command
---@param context { bufnr: integer }
function M.run_lens(command, context)
  local client = server.require_client(context.bufnr)
  if client then
    server.execute(client, "prepareRun", command.arguments or {}, function(prepared)
      start(prepared, {})
    end, context.bufnr)
  end
end

function M.stop()
  if latest and vim.fn.jobwait({ latest.job }, 0)[1] == STILL_RUNNING then
    latest.kill()
  else
    message.info("no program is running")
  end
end

return M
