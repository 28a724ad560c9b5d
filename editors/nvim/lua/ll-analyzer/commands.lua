-- The subcommands of :LL.

local assembly = require("ll-analyzer.views.assembly")
local compile = require("ll-analyzer.compile")
local dump = require("ll-analyzer.views.dump")
local extract = require("ll-analyzer.extract")
local graph = require("ll-analyzer.views.graph")
local llvm = require("ll-analyzer.llvm")
local message = require("ll-analyzer.message")
local optimized = require("ll-analyzer.views.optimized")
local options = require("ll-analyzer.options")
local refactor = require("ll-analyzer.refactor")
local run = require("ll-analyzer.run")
local server = require("ll-analyzer.server")
local source = require("ll-analyzer.source")

local M = {}

---@class ll_analyzer.Subcommand
---@field run fun(argument: string?, words: string[]) gets the rest of the line, as one text and as words
---@field complete? fun(lead: string): string[] present if the subcommand takes an argument

---@param lead string
---@return string[]
local function complete_file(lead)
  return vim.fn.getcompletion(lead, "file")
end

---@param lead string
---@return string[]
local function complete_last_file(lead)
  return complete_file(lead:match("%S*$"))
end

--- Completes the last word.
---@param candidates fun(word: string): string[]
---@return fun(lead: string): string[]
local function complete_from(candidates)
  return function(lead)
    local word = lead:match("%S*$")
    return vim.fn.sort(vim.tbl_filter(function(candidate)
      return vim.startswith(candidate, word)
    end, candidates(word)))
  end
end

---@param action function
---@param ... any
---@return ll_analyzer.Subcommand
local function calling(action, ...)
  local arguments = { ... }
  return {
    run = function()
      action(unpack(arguments))
    end,
  }
end

---@type table<string, ll_analyzer.Subcommand>
local SUBCOMMANDS = {
  ["add-attribute"] = {
    run = refactor.add_attribute,
    complete = function()
      return {}
    end,
  },
  apply = { run = optimized.apply },
  assembly = { run = assembly.open },
  callees = calling(vim.lsp.buf.outgoing_calls),
  callers = calling(vim.lsp.buf.incoming_calls),
  cancel = { run = compile.cancel },
  cfg = { run = graph.open },
  compile = { run = compile.run, complete = complete_file },
  ["compile-function"] = { run = compile.run_function, complete = complete_file },
  dot = { run = extract.dot },
  extract = { run = extract.module },
  format = calling(vim.lsp.buf.format, { name = server.NAME, timeout_ms = 60000 }),
  instructions = { run = source.find_instructions, complete = complete_file },
  llvm = { run = llvm.run, complete = llvm.complete },
  log = {
    run = function()
      vim.cmd("split + " .. vim.fn.fnameescape(vim.lsp.log.get_filename()))
    end,
  },
  ["merge-metadata"] = calling(refactor.run, "mergeMetadata"),
  ["name-values"] = calling(refactor.run, "nameValues"),
  ["opaque-pointers"] = calling(refactor.run, "opaquePointers"),
  optimize = { run = optimized.open, complete = complete_from(optimized.suggestions) },
  ["previous-dump"] = { run = dump.open },
  ["remove-unused"] = { run = refactor.remove_unused, complete = complete_from(refactor.kinds_of_unused) },
  renumber = calling(refactor.run, "renumber"),
  restart = { run = server.restart },
  run = { run = run.run, complete = complete_last_file },
  set = { run = options.set, complete = complete_from(options.candidates) },
  source = { run = source.go_to },
  stop = { run = run.stop },
  ["strip-debug-info"] = calling(refactor.run, "stripDebugInfo"),
}

local names = complete_from(function()
  return vim.tbl_keys(SUBCOMMANDS)
end)

---@param words string[]
function M.run(words)
  local subcommand = SUBCOMMANDS[words[1]]
  if not subcommand then
    message.error(":LL takes one of: " .. table.concat(names(""), ", "))
  elseif #words > 1 and not subcommand.complete then
    message.error((":LL %s takes no argument"):format(words[1]))
  else
    -- Where the rest is one path, its spaces need no escaping.
    subcommand.run(words[2] and table.concat(words, " ", 2), vim.list_slice(words, 2))
  end
end

---@param line string the command line up to the cursor
---@return string[]
function M.complete(line)
  local name, lead = line:match("LL%s+(%S+)%s+(.*)$")
  if not name then
    return names(line)
  end
  local complete = SUBCOMMANDS[name] and SUBCOMMANDS[name].complete
  return vim.tbl_map(function(candidate)
    return vim.fn.escape(candidate, " ")
  end, complete and complete(lead) or {})
end

return M
