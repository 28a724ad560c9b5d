-- :LL run and :LL stop

local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

local HEIGHT = 12

---@type { buffer: integer, job: integer }?
local latest

---@return integer window of the last run, if it is still open in this tab
local function window_for_output()
  return latest and vim.api.nvim_buf_is_valid(latest.buffer) and vim.fn.bufwinid(latest.buffer) or -1
end

---@param prepared { program: string, args: string[], cwd: string? }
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
  latest = { buffer = buffer, job = vim.fn.jobstart(command, { term = true, cwd = cwd }) }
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
  if not latest or vim.fn.jobstop(latest.job) == 0 then
    message.info("no program is running")
  end
end

return M
