-- Compile settings, extracting, running and bitcode.

local test = ...
local check = require("check")
local contains, equal, lacks = check.contains, check.equal, check.lacks

local function read(path)
  return table.concat(vim.fn.readfile(path, "b"), "\n")
end

test("compiles with settings, and only the current function", function(editor)
  editor:open_sum()
  editor:command("LL set emit=text")
  editor:wait_for_message("emit is one of: asm")
  editor:command("LL set emit=asm target=aarch64-linux-gnu")
  editor:command("LL compile")
  editor:wait_for_message("wrote sum.s")
  contains(read(editor:path("sum.s")), "bl\tprintf")
  editor:keys("6G:LL compile-function named.s<CR>")
  editor:wait_for_message("wrote named.s")
  contains(read(editor:path("named.s")), "square:")
  lacks(read(editor:path("named.s")), "printf")
  editor:keys(":LL compile-function<CR>")
  editor:wait_for_message("wrote sum.square.s")
  contains(read(editor:path("sum.square.s")), "square:")
  lacks(read(editor:path("sum.square.s")), "printf")
end)

test("extracts a function, and its graph as DOT, into new buffers", function(editor)
  editor:open_sum()
  editor:command("LL extract")
  editor:wait_for_message("put the cursor in a function")
  editor:keys("6G:LL extract<CR>")
  editor:wait("the buffer", "return vim.fn.expand('%:t') == 'sum.square.ll'")
  editor:wait_for_server()
  contains(editor:text(), "%product = mul")
  lacks(editor:text(), "@main")
  equal(vim.uv.fs_stat(editor:path("sum.square.ll")), nil)
  editor:keys("<C-w>p:LL extract<CR>")
  editor:wait("another name", "return vim.fn.expand('%:t') == 'sum.square-2.ll'")
  editor:keys("<C-w>p18G:LL dot<CR>")
  contains(editor:wait_for_text("digraph"), "loop")
  equal(editor:lua("return vim.bo.filetype"), "dot")
end)

test("runs the unsaved text with arguments that no shell sees", function(editor)
  editor:open_fixture("echo.ll")
  editor:keys(":%s/\\[%s\\]/(%s)/<CR>:LL run two\\ words $HOME;*<CR>")
  editor:wait_for_text("(two words)\n($HOME;*)")
  -- Neovim 0.11 writes this as text and 0.12 as virtual text.
  local ending = [[return (table.concat(vim.fn.getline(1, "$"))
    .. vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))):find("Process exited 2")]]
  editor:wait("the status", ending)
end)

test("runs from the code lens, and stops", function(editor)
  editor:open_fixture("echo.ll")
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

test("opens bitcode as read-only IR with every feature", function(editor)
  local command = { vim.env.LL_ANALYZER_SERVER, "compile", "sum.ll", "--emit", "bc", "-o", "sum.bc" }
  equal(vim.system(command, { cwd = editor.folder }):wait().code, 0)
  local bytes = read(editor:path("sum.bc"))
  editor:install_server()
  editor:start("sum.bc")
  for _, again in ipairs({ "echo", "edit", "LL restart" }) do
    editor:command(again)
    editor:wait_for_server()
    editor:keys("gg/call i32 @sq/e<CR><C-]>")
    editor:wait_for_line("define internal i32 @square")
    equal(editor:lua("return { vim.bo.filetype, vim.bo.modifiable, vim.bo.modified }"), { "llvm", false, false })
  end
  editor:command("LL compile")
  editor:wait_for_message("wrote sum.o")
  editor:command("LL strip-debug-info")
  editor:wait_for_message("read-only")
  equal(editor:lua("return (pcall(vim.cmd, 'write!'))"), false)
  equal(read(editor:path("sum.bc")), bytes)
end)

test("leaves a calculator's program alone, and explains broken bitcode", function(editor)
  vim.fn.writefile({ "scale = 2" }, editor:path("calculator.bc"))
  vim.fn.writefile({ "BC\192\222 cut short" }, editor:path("broken.bc"))
  editor:install_server()
  editor:start("calculator.bc")
  equal(editor:lua("return { vim.bo.filetype, vim.bo.modifiable }"), { "bc", true })
  editor:command("edit broken.bc")
  editor:wait_for_message("broken.bc")
end)
