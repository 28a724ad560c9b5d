-- The subcommands of :LL.

local compile = require("ll-analyzer.compile")
local llvm = require("ll-analyzer.llvm")
local message = require("ll-analyzer.message")
local server = require("ll-analyzer.server")
local source = require("ll-analyzer.source")

local M = {}

---@class ll_analyzer.Subcommand
---@field run fun(argument: string?)
---@field complete? fun(lead: string): string[] present if the subcommand takes an argument

---@param lead string
---@return string[]
local function complete_file(lead)
  return vim.fn.getcompletion(lead, "file")
end

---@type table<string, ll_analyzer.Subcommand>
local SUBCOMMANDS = {
  cancel = { run = compile.cancel },
  compile = { run = compile.run, complete = complete_file },
  instructions = { run = source.find_instructions, complete = complete_file },
  llvm = { run = llvm.run, complete = llvm.complete },
  log = {
    run = function()
      vim.cmd("split + " .. vim.fn.fnameescape(vim.lsp.log.get_filename()))
    end,
  },
  restart = { run = server.restart },
  source = { run = source.go_to },
}

---@param lead string
---@return string[]
local function names(lead)
  local matching = vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, vim.tbl_keys(SUBCOMMANDS))
  table.sort(matching)
  return matching
end

---@param words string[]
function M.run(words)
  local subcommand = SUBCOMMANDS[words[1]]
  if not subcommand then
    message.error(":LL takes one of: " .. table.concat(names(""), ", "))
  elseif #words > 1 and not subcommand.complete then
    message.error((":LL %s takes no argument"):format(words[1]))
  else
    -- The rest is one path, so its spaces need no escaping.
    subcommand.run(words[2] and table.concat(words, " ", 2))
  end
end

---@param line string the command line up to the cursor
---@return string[]
function M.complete(line)
  local name, lead = line:match("LL%s+(%S+)%s+(.*)$")
  if not name then
    return names(line:match("%S*$"))
  end
  local complete = SUBCOMMANDS[name] and SUBCOMMANDS[name].complete
  return vim.tbl_map(function(candidate)
    return vim.fn.escape(candidate, " ")
  end, complete and complete(lead) or {})
end

return M
