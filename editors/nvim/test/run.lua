-- LL_ANALYZER_SERVER=path/to/ll-analyzer nvim --clean -l test/run.lua [part of a test's name]

local folder = vim.fs.dirname(arg[0])
package.path = folder .. "/?.lua;" .. package.path
local Editor = require("editor")

local passes, failures = 0, 0

local function test(name, body)
  if not name:find(arg[1] or "", 1, true) then
    return
  end
  local editor = Editor.new()
  local passed, reason = xpcall(function()
    body(editor)
    -- An error in a callback fails no command, and would only be printed.
    local printed = editor.channel and editor:lua("return vim.fn.execute('messages')") or ""
    assert(not printed:find("stack traceback"), printed)
  end, debug.traceback)
  editor:close()
  passes, failures = passes + (passed and 1 or 0), failures + (passed and 0 or 1)
  io.write(passed and "ok    " or "FAIL  ", name, "\n", passed and "" or reason .. "\n")
end

for _, suite in ipairs({ "basics", "language", "running", "views", "workbench" }) do
  assert(loadfile(("%s/%s.lua"):format(folder, suite)))(test)
end

io.write(("%d passed, %d failed\n"):format(passes, failures))
os.exit(failures == 0 and passes > 0 and 0 or 1)
