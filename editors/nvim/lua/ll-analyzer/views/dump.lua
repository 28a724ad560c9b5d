-- :LL previous-dump

local Pane = require("ll-analyzer.views.pane")
local diff = require("ll-analyzer.views.diff")
local server = require("ll-analyzer.server")

local M = {}

function M.open()
  server.execute_at_cursor("previousDump", {}, function(dumps)
    local pane = Pane.open("dump", "llvm")
    local summary = diff.draw(pane, dumps.before.text, dumps.after.text)
    pane:set_title(("%s → %s: %s"):format(dumps.before.title, dumps.after.title, summary))
  end)
end

return M
