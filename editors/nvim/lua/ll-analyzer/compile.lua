-- :LL compile and :LL cancel

local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")

local M = {}

---@param output string?
function M.run(output)
  local buffer = vim.api.nvim_get_current_buf()
  local client = server.require_client(buffer)
  if not client then
    return
  end
  if not output and vim.api.nvim_buf_get_name(buffer) == "" then
    return message.error("this buffer has no name, so name the output: :LL compile {file}")
  end
  -- As in any Ex command, a relative path starts at the current directory; the server would start at the file's.
  local arguments = { uri = vim.uri_from_bufnr(buffer), output = output and vim.fn.fnamemodify(output, ":p") }
  message.info("compiling…")
  server.execute(client, "compile", { arguments }, function(result)
    message.info("wrote " .. vim.fn.fnamemodify(result.output, ":~:."))
  end, buffer)
end

function M.cancel()
  local client = server.client()
  local count = 0
  for id, request in pairs(client and client.requests or {}) do
    if client and request.method == "workspace/executeCommand" and request.type == "pending" then
      client:cancel_request(id)
      count = count + 1
    end
  end
  message.info(count > 0 and "cancelled" or "nothing is running")
end

return M
