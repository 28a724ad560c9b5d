-- Starting, checking, compiling, and the way to the source.

local Editor = require("editor")
local test = ...
local check = require("check")
local contains, equal, object = check.contains, check.equal, check.object

test("hovers and goes to a definition", function(editor)
  editor:open_sum()
  editor:keys("/call i32 @sq/e<CR>K")
  local hover = editor:wait(
    "the hover",
    [[local window = vim.b.lsp_floating_preview
      return window and table.concat(vim.api.nvim_buf_get_lines(vim.fn.winbufnr(window), 0, -1, false), "\n")]]
  )
  contains(hover, "@square(i32 %n)")
  editor:keys("<C-]>")
  editor:wait("the jump", "return vim.startswith(vim.fn.getline('.'), 'define internal i32 @square')")
end)

test("an error appears and clears while typing", function(editor)
  editor:open_sum()
  editor:keys("/ret i32 %product<CR>Azz")
  local errors = "vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })"
  -- Neovim holds diagnostics back from the screen in Insert mode, but not from this list.
  editor:wait("the error", ("local it = %s[1]; return it and it.message:find('%%productzz', 1, true)"):format(errors))
  editor:keys("<BS><BS>")
  editor:wait("no error", ("return #%s == 0"):format(errors))
end)

test("shows an inlay hint, and settings switch its kinds", function(editor)
  editor:open_scale()
  editor:lua("vim.lsp.inlay_hint.enable()")
  local function hints_with(part)
    local code = [[local labels = vim.tbl_map(function(it)
        return it.inlay_hint.label
      end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
      return vim.inspect(labels):find(..., 1, true) and vim.inspect(labels)]]
    return editor:wait("a hint with " .. part, code, part)
  end
  assert(not hints_with("0.1"):find("scale.c:2", 1, true), "positions show by default")
  editor:lua(
    [[local client = vim.lsp.get_clients({ name = "ll_analyzer" })[1]
      client.settings["ll-analyzer"] = ...
      client:notify("workspace/didChangeConfiguration", { settings = client.settings })]],
    { inlayHints = { hexFloats = false, positions = true } }
  )
  assert(not hints_with("scale.c:2"):find("0.1", 1, true), "the decimal still shows")
end)

local function quickfix(editor, place)
  local code = [[return vim.fn.getqflist({ title = 0 }).title == ... and vim.tbl_map(function(it)
      return vim.fn.fnamemodify(vim.fn.bufname(it.bufnr), ":t") .. ":" .. it.lnum
    end, vim.fn.getqflist())]]
  return editor:wait("the list for " .. place, code, "Instructions for " .. place)
end

test("goes to the source, and back to its instructions in every IR buffer", function(editor)
  editor:open_scale({ sourceFolders = { ["/build"] = editor:path("src") } })
  editor:command("write twin.ll | edit twin.ll")
  editor:wait_for_server()
  editor:keys("/fadd<CR>:LL source<CR>")
  editor:wait("the source", "return vim.fn.expand('%:t') == 'scale.c' and vim.fn.line('.') == 2")
  editor:keys("j:LL instructions<CR>")
  equal(quickfix(editor, "scale.c:3"), { "scale.ll:4", "scale.ll:5", "twin.ll:4", "twin.ll:5" })
end)

test("says when the source is not found", function(editor)
  editor:open_scale()
  editor:keys("/fadd<CR>:LL source<CR>")
  editor:wait_for_message("scale.c")
  equal(editor:lua("return vim.fn.expand('%:t')"), "scale.ll")
end)

test("lists the instructions for a line that the user names", function(editor)
  editor:open_scale()
  editor:command("LL instructions")
  editor:wait_for_message("name a source line")
  editor:command("LL instructions other.c:2")
  editor:wait_for_message("no instruction comes from other.c:2")
  editor:command("LL instructions 2")
  equal(quickfix(editor, "line 2"), { "scale.ll:3" })
  editor:command("cclose")
  editor:command("LL instructions scale.c:3")
  equal(quickfix(editor, "scale.c:3"), { "scale.ll:4", "scale.ll:5" })
end)

test("compiles the unsaved buffer", function(editor)
  editor:open_sum()
  editor:keys("Go@unsaved_marker = global i32 1<Esc>:LL compile<CR>")
  editor:wait_for_message("wrote sum.o")
  contains(object(editor:path("sum.o")), "unsaved_marker")
  editor:command("LL compile my 100%.o")
  editor:wait_for_message("wrote my 100%.o")
  object(editor:path("my 100%.o"))
end)

test("compiles straight from the command line", function(editor)
  editor:install_server()
  editor:start("sum.ll", "+LL compile")
  editor:wait_for_message("wrote sum.o")
end)

test("compiles a buffer that has no name", function(editor)
  editor:install_server()
  editor:start("+call setline(1, '@g = global i32 1')", "+set filetype=llvm")
  editor:command("LL compile")
  editor:wait_for_message("name the output")
  editor:command("LL compile g.o")
  editor:wait_for_message("wrote g.o")
  object(editor:path("g.o"))
end)

test("says why a file does not compile", function(editor)
  editor:open_sum()
  editor:keys("/ret i32 %product<CR>Azz<Esc>:LL compile<CR>")
  contains(editor:wait_for_message("cannot compile"), "line 7")
  equal(vim.uv.fs_stat(editor:path("sum.o")), nil)
end)

test("cancels a compilation", function(editor)
  local functions = {}
  for index = 1, 20000 do
    functions[index] = ("define i32 @f%d(i32 %%x) { %%y = sdiv i32 %%x, %d ret i32 %%y }"):format(index, index)
  end
  vim.fn.writefile(functions, editor:path("slow.ll"))
  editor:open_sum()
  editor:command("edit slow.ll")
  editor:lua("vim.cmd('LL compile'); vim.cmd('LL cancel')")
  editor:wait_for_message("cancelled")
  editor:wait("the answer", [[return not vim.inspect(vim.lsp.get_clients()[1].requests):find("executeCommand")]])
  equal(vim.uv.fs_stat(editor:path("slow.o")), nil)
  equal(editor:messages(), { "ll-analyzer: compiling…", "ll-analyzer: cancelled" })
end)

test("selects an LLVM, and keeps it over a restart", function(editor)
  editor:open_sum()
  local first = editor:wait_for_server()
  editor:command("LL llvm none")
  editor:command("LL restart")
  assert(editor:wait_for_server() ~= first, "the server is the same")
  equal(editor:lua("return #vim.lsp.get_clients()"), 1)
  editor:command("LL compile")
  editor:wait_for_message("is `none`")
  editor:lua("vim.ui.select = function(items, _, choose) choose(items[2]) end")
  editor:command("LL llvm")
  editor:wait_for_message("using LLVM")
  editor:command("LL compile")
  editor:wait_for_message("wrote sum.o")
  editor:command("LL llvm none")
  editor:lua("vim.g.seen = {}")
  editor:command("LL llvm auto")
  editor:wait_for_message("using LLVM")
end)

test("a missing server gives one message, and :LL restart recovers", function(editor)
  editor:start("sum.ll")
  editor:command("split other.ll")
  editor:wait_for_message(":help ll-analyzer-install")
  editor:command("checkhealth ll-analyzer")
  contains(editor:text(), "`ll-analyzer` was not found")
  equal(#vim.tbl_filter(function(it)
    return it:find("ll.analyzer") ~= nil
  end, editor:messages()), 1)
  editor:command("tabfirst")
  editor:install_server()
  editor:command("LL restart")
  editor:wait_for_server()
end)

test("a missing LLVM gives one message", function(editor)
  editor:open_sum("--cmd", "lua vim.lsp.config('ll_analyzer', { settings = { ['ll-analyzer'] = { llvm = '99' } } })")
  editor:command("split other.ll")
  editor:wait_for_server()
  -- Neovim 0.11 echoes a server's warnings without vim.notify.
  local all = "return table.concat(vim.g.seen, '\\n') .. vim.fn.execute('messages')"
  editor:wait("the warning", "return (function() " .. all .. " end)():find('LLVM 99')")
  editor:lua("vim.fn.getcompletion('LL llvm ', 'cmdline')")
  local messages = editor:lua(all)
  equal(select(2, messages:gsub("LLVM 99 was not found", "")), 1)
  contains(messages, "installed versions")
  editor:command("checkhealth ll-analyzer")
  contains(editor:text(), "LLVM 99 was not found")
end)

test("completes subcommands and their arguments", function(editor)
  editor:open_sum()
  local function complete(line)
    return editor:lua("return vim.fn.getcompletion(..., 'cmdline')", line)
  end
  equal(complete("LL com"), { "compile", "compile-function" })
  equal(complete("LL optimize ins"), { "instcombine" })
  equal(complete("LL remove-unused m"), { "metadata" })
  equal(complete("LL set cpu=x emit=a"), { "emit=asm" })
  equal(complete("LL l"), { "llvm", "log" })
  equal(complete("LL compile su"), { "sum.ll" })
  equal(complete("LL llvm n"), { "none" })
  assert(tonumber(complete("LL llvm ")[1]) >= 14, "no version is offered")
  editor:command("LL nonsense")
  editor:wait_for_message("one of: add-attribute, apply")
end)

test("has a health check, a log, and help on each subcommand", function(editor)
  local manual = table.concat(vim.fn.readfile(Editor.plugin .. "/../../docs/editors.md"), "\n")
  editor:open_sum()
  for _, name in ipairs(editor:lua("return vim.fn.getcompletion('LL ', 'cmdline')")) do
    editor:command("help :LL-" .. name)
    contains(editor:lua("return vim.fn.getline('.')"), ":LL " .. name)
    contains(manual, "| `:LL " .. name)
  end
  editor:command("checkhealth ll-analyzer")
  contains(editor:text(), "In use: ")
  assert(not editor:text():find("ERROR"), editor:text())
  editor:command("LL log")
  contains(editor:text(), "using LLVM")
end)

test("the help tags are up to date", function(editor)
  vim.fn.mkdir(editor:path("doc"))
  vim.uv.fs_copyfile(Editor.plugin .. "/doc/ll-analyzer.txt", editor:path("doc/ll-analyzer.txt"))
  vim.cmd.helptags(editor:path("doc"))
  equal(vim.fn.readfile(Editor.plugin .. "/doc/tags"), vim.fn.readfile(editor:path("doc/tags")))
end)

test("works as a plain package", function(editor)
  local start = editor:path("data/nvim/site/pack/ll-analyzer/start")
  vim.fn.mkdir(start, "p")
  assert(vim.uv.fs_symlink(Editor.plugin, start .. "/ll-analyzer"))
  editor:install_server()
  editor:launch({ "sum.ll" })
  editor:wait_for_server()
end)

test("tells IR from lex and LifeLines", function(editor)
  editor:start()
  for index, case in ipairs({
    { "llvm", "" },
    { "llvm", "define void @f() {\n  %x = add i8 1, 2\n  ret void\n}" },
    { "llvm", "%pair = type { i8, i8 }" },
    { "llvm", "@progname = global ptr null" },
    { "llvm", "define void @f() {\n%option = add i8 1, 2\nret void\n}" },
    { "lex", "%{\n#include <cstdio>\n%}\n%%\n. ;" },
    { "lex", "/* target: C++; a scanner */\n%option noyywrap" },
    { "lex", "DIGIT [0-9]\n%%\n{DIGIT}+ return 1;" },
    { "lifelines", "proc main()\n{\n}" },
  }) do
    vim.fn.writefile(vim.split(case[2], "\n"), editor:path(index .. ".ll"))
    editor:command("edit " .. index .. ".ll")
    equal({ editor:lua("return vim.bo.filetype"), case[2] }, case)
  end
  equal(editor:lua("return vim.filetype.match({ filename = 'a.ll' })"), "llvm")
end)

test("colours IR", function(editor)
  editor:start("new.ll")
  for _, case in ipairs({
    { "add: ; a block", "add", "llvmLabel" },
    { '"a b":', "a b", "llvmLabel" },
    { "%add = add nsw i32 %x, -1", "add =", "llvmLocal" },
    { "%add = add nsw i32 %x, -1", "add nsw", "llvmInstruction" },
    { "%add = add nsw i32 %x, -1", "i32", "llvmType" },
    { "%add = add nsw i32 %x, -1", "-1", "llvmNumber" },
    { '@"a;b" = global i8 0', ";", "llvmGlobal" },
    { '@s = constant [2 x i8] c"\\\\" ; end', "end", "llvmComment" },
    { "!0 = !DIFile(type: !1)", "type", "llvmField" },
    { "#dbg_value(i32 %x, !1)", "dbg", "llvmMetadata" },
    { "; RUN: opt %s", "RUN", "llvmDirective" },
    { "; X86-NEXT: ret [[A:%.*]] {{.*}}", "X86", "llvmDirective" },
    { "; CHECK: ret [[A:%.*]] {{.*}}", "A:", "llvmTestVariable" },
    { "; CHECK: ret [[A:%.*]] {{.*}}", "{{", "llvmTestPattern" },
    { "; NOTE: prose [[A]]", "NOTE", "llvmComment" },
    { "*** IR Dump At Start ***", "Dump", "llvmDumpHeader" },
  }) do
    local group =
      "vim.fn.append('$', (...)); return vim.fn.synIDattr(vim.fn.synID(vim.fn.line('$'), select(2, ...), 0), 'name')"
    equal({ case[1], case[2], editor:lua(group, case[1], (case[1]:find(case[2], 1, true))) }, case)
  end
end)
