-- :LL extract and :LL dot, which open their result in a new buffer that is not saved.

local server = require("ll-analyzer.server")

local M = {}

local LONGEST_NAME = 60

--- The server tells buffers apart by name, so the new one needs one. It is never that of a file or another buffer.
---@param stem string
---@param function_name string
---@param extension string
---@return string
local function free_name(stem, function_name, extension)
  local base = stem .. "." .. function_name:gsub("[^%w_.-]", "_"):sub(1, LONGEST_NAME)
  local name, number = base .. extension, 1
  while vim.uv.fs_lstat(name) or vim.fn.bufexists(name) == 1 do
    number = number + 1
    name = ("%s-%d%s"):format(base, number, extension)
  end
  return name
end

---@param command string
---@param field string the part of the answer to show
---@param extension string
---@param filetype string
local function open_answer(command, field, extension, filetype)
  local stem = vim.fn.expand("%") == "" and "untitled" or vim.fn.expand("%:p:r")
  server.execute_at_cursor(command, {}, function(answer)
    local buffer = vim.api.nvim_create_buf(true, false)
    vim.api.nvim_buf_set_name(buffer, free_name(stem, answer["function"], extension))
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(answer[field], "\n", { plain = true, trimempty = true }))
    vim.api.nvim_open_win(buffer, true, { vertical = true })
    vim.bo[buffer].filetype = filetype
  end)
end

function M.module()
  open_answer("extract", "text", ".ll", "llvm")
end

function M.dot()
  open_answer("cfg", "dot", ".dot", "dot")
end

return M
