-- Running a program in a terminal.

local test = ...
local check = require("check")
local contains, equal = check.contains, check.equal

--- The editor's PATH has only the server, and a program may need `cc` to link it.
local function open_program(editor, name)
  editor:open_fixture(name)
  editor:lua("vim.env.PATH = vim.env.PATH .. ':' .. ...", vim.env.PATH)
end

local function wait_for_status(editor, status)
  -- Neovim 0.11 writes this as text and 0.12 as virtual text.
  local ending = [[return (table.concat(vim.fn.getline(1, "$"))
    .. vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))):find(...)]]
  editor:wait("the status", ending, "Process exited " .. status)
end

--- Answers the numbers of the three processes of family.ll.
local function run_family(editor)
  open_program(editor, "family.ll")
  editor:command("LL run")
  local find = [[local all = vim.iter(table.concat(vim.fn.getline(1, "$")):gmatch("process:(%d+)")):totable()
    return #all == 3 and all]]
  return editor:wait("three processes", find)
end

local function wait_for_end(processes)
  local function survivors()
    return vim.tbl_filter(function(process)
      -- A process that has ended has no folder, even before its parent has asked for its status.
      return vim.uv.fs_stat(("/proc/%s/cwd"):format(process)) ~= nil
    end, processes)
  end
  vim.wait(10000, function()
    return #survivors() == 0
  end, 20)
  equal(survivors(), {})
end

test("runs the unsaved text with arguments that no shell sees", function(editor)
  open_program(editor, "echo.ll")
  editor:keys(":%s/\\[%s\\]/(%s)/<CR>:LL run two\\ words $HOME;*<CR>")
  editor:wait_for_text("(two words)\n($HOME;*)")
  wait_for_status(editor, 2)
end)

test("runs from the code lens, and stops", function(editor)
  open_program(editor, "echo.ll")
  editor:wait(
    "the lens",
    [[return vim.inspect(vim.lsp.codelens.get(vim.lsp.codelens.enable and { bufnr = 0 } or 0)):find("runMain")]]
  )
  editor:keys("2G:lua vim.lsp.codelens.run()<CR>")
  local process = tonumber(editor:wait("the program", "return vim.fn.getline(1):match('^waiting:(%d+)')"))
  equal(vim.uv.kill(process, 0), 0)
  editor:command("LL stop")
  editor:wait("the program to end", "return vim.uv.kill(..., 0) == nil", process)
  contains(editor:text(), "waiting:")
end)

test("the terminal outlasts input that the program does not read", function(editor)
  open_program(editor, "one-line.ll")
  editor:command("LL run")
  editor:wait("the program", "return vim.fn.getline(1) == 'name?'")
  editor:keys("ifirst<CR>second<CR>")
  wait_for_status(editor, 3)
  -- The user has not yet seen that it has ended. In the file's window, these keys would be commands.
  editor:keys("third<CR>:!echo >ran<CR>dd")
  vim.wait(1500)
  equal(editor:lua("return vim.fn.getline(1)"), "name?")
  equal(vim.uv.fs_stat(editor:path("ran")), nil)
  equal(editor:lua("return vim.fn.getbufvar('one-line.ll', '&modified')"), 0)
  -- After a pause, a key closes it as it does any terminal.
  editor:keys("<CR>")
  editor:wait_for_text("define i32 @main")
end)

test("stopping ends the program's children, and keeps the output", function(editor)
  local processes = run_family(editor)
  editor:command("LL stop")
  wait_for_end(processes)
  equal(editor:lua("return vim.startswith(vim.fn.getline(1), 'process:')"), true)
  editor:wait("the job to end", "return vim.fn.jobwait({ vim.bo.channel }, 0)[1] ~= -1")
  editor:command("LL stop")
  editor:wait_for_message("no program is running")
end)

for what, action in pairs({
  ["a new run"] = function(editor)
    editor:keys("<C-w>p:LL run<CR>")
  end,
  ["deleting the terminal"] = function(editor)
    editor:command("bdelete!")
  end,
  ["quitting"] = function(editor)
    editor:keys(":qall!<CR>")
    editor:wait_for_exit()
  end,
  ["a crash of Neovim"] = function(editor)
    vim.uv.kill(vim.fn.jobpid(editor.channel), "sigkill")
    editor:wait_for_exit()
  end,
}) do
  test(what .. " leaves nothing running", function(editor)
    local processes = run_family(editor)
    action(editor)
    wait_for_end(processes)
  end)
end
