-- :LL compile, :LL compile-function and :LL cancel

local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

--- The requests that were sent. The views' own are not the user's to cancel.
---@type { client: vim.lsp.Client, id: integer? }[]
local requests = {}

---@param output string?
---@param is_function_only boolean
local function compile(output, is_function_only)
  local buffer = vim.api.nvim_get_current_buf()
  local client = server.require_client(buffer)
  if not client then
    return
  end
  if not output and vim.api.nvim_buf_get_name(buffer) == "" then
    return message.error("this buffer has no name, so name the output: :LL compile {file}")
  end
  local arguments = {
    uri = vim.uri_from_bufnr(buffer),
    -- As in any Ex command, a relative path starts at the current directory; the server would start at the file's.
    output = output and vim.fn.fnamemodify(output, ":p"),
    position = is_function_only and server.cursor(client).position or nil,
  }
  message.info("compiling…")
  local id = server.execute(client, "compile", { arguments }, function(result)
    message.info("wrote " .. vim.fn.fnamemodify(result.output, ":~:."))
  end, buffer)
  table.insert(requests, { client = client, id = id })
end

---@param output string?
function M.run(output)
  compile(output, false)
end

---@param output string?
function M.run_function(output)
  compile(output, true)
end

function M.cancel()
  local count = 0
  for _, request in ipairs(requests) do
    if request.client.requests[request.id] and not request.client:is_stopped() then
      request.client:cancel_request(request.id)
      count = count + 1
    end
  end
  requests = {}
  message.info(count > 0 and "cancelled" or "nothing is running")
end

return M
