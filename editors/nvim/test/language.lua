-- The standard features through Neovim's own keys, and the refactorings.

local test = ...
local check = require("check")
local contains, equal, lacks = check.contains, check.equal, check.lacks

local function list(editor, getter)
  local code = ([[local items = %s
    return #items > 0 and table.concat(vim.tbl_map(function(it) return it.lnum .. " " .. it.text end, items), "\n")]]):format(
    getter
  )
  local text = editor:wait("a list", code)
  editor:command("cclose | lclose | call setqflist([]) | 1wincmd w")
  return text
end

test("lists the outline, references, callers and callees", function(editor)
  editor:open_sum()
  editor:keys("gO")
  local outline = list(editor, "vim.fn.getloclist(0)")
  contains(outline, "square")
  contains(outline, "loop")
  editor:keys("gg/%sum.next = <CR>lgrr")
  equal(#vim.split(list(editor, "vim.fn.getqflist()"), "\n"), 3)
  editor:keys("gg/@square<CR>l:LL callers<CR>")
  contains(list(editor, "vim.fn.getqflist()"), "main")
  editor:keys("gg/@main<CR>l:LL callees<CR>")
  contains(list(editor, "vim.fn.getqflist()"), "printf")
end)

test("folds functions, and starts with the folds open", function(editor)
  editor:open_sum()
  editor:wait("a fold", "return vim.fn.foldlevel(6) > 0")
  equal(editor:lua("return vim.fn.foldclosed(6)"), -1)
  editor:keys("zM")
  editor:wait("the function to close", "return vim.fn.foldclosed(18) == 11")
end)

test("leaves folds alone if the user says so", function(editor)
  editor:open_sum("--cmd", "lua vim.g.ll_analyzer = { folds = false }")
  equal(editor:lua("return vim.wo.foldmethod"), "manual")
end)

test("colours a label by its semantic token", function(editor)
  editor:open_sum()
  local group = editor:wait(
    "the token",
    [[local mark = vim.inspect_pos(0, 15, 25).semantic_tokens[1]
      return mark and vim.api.nvim_get_hl(0, { name = mark.opts.hl_group }).link]]
  )
  equal(group, "Label")
end)

test("completes an opcode as a snippet, and an intrinsic with its declaration", function(editor)
  editor:open_sum()
  local function complete(keys)
    editor:keys(keys .. "<C-x><C-o>")
    editor:wait("the menu", "return vim.fn.pumvisible() == 1")
    editor:keys("<C-y>")
  end
  editor:command("set completeopt=menuone,noinsert")
  complete("6Go%v = call i32 @llvm.readcyclecoun")
  editor:wait_for_text("declare i64 @llvm.readcyclecounter()")
  complete("<Esc>o%w = selec")
  editor:wait("the snippet", "return vim.snippet.active()")
  contains(editor:text(), "%w = select ")
end)

test("a program typed key by key is the one that was meant", function(editor)
  editor:install_server()
  editor:start("typed.ll")
  editor:wait_for_server()
  -- `<C-x><C-o>` completes, and `<C-y>` accepts.
  local lines = {
    [[i@format = constant [5 x i8] c"%ld\0A\00"]],
    "declare i32 @printf(ptr, ...)",
    "define i32 @main() {",
    "entry:",
    "%a1 = add i64 0, 0",
    "%a = add<C-x><C-o><C-y>i64<Tab>%a1<Tab>1",
    "br label %loop",
    "loop.end:",
    "br label %end",
    "loop:",
    "%i = phi i64 [ 0, %entry ], [ %next, %loop ]",
    "%next = add<C-x><C-o><C-y>i64<Tab>%a<Tab>%i",
    "call i32 @pri<C-x><C-o><C-y>@format, i64 %next<Tab>",
    "%more = icmp ult i64 %next, 3",
    "br i1 %more, label %loop, label %loop.end",
    "end:",
    "ret i32 0",
    "}",
  }
  for plain, key in (table.concat(lines, "<CR>") .. "<Esc>"):gmatch("([^<]*)(%b<>)") do
    for character in plain:gmatch(".") do
      editor:keys(character)
      vim.wait(2)
    end
    if key == "<C-y>" then
      editor:wait("a match", "return #vim.fn.complete_info({ 'items' }).items > 0")
    end
    vim.wait(100)
    editor:keys(key)
    vim.wait(key == "<C-x>" and 0 or 100)
  end
  equal(editor:text(), table.concat(vim.fn.readfile(editor.plugin .. "/../fixtures/typed.ll"), "\n"))
end)

test("shows a signature", function(editor)
  editor:open_sum()
  editor:keys("18G$i<C-s>")
  local code = [[local window = vim.b.lsp_floating_preview
    return window and table.concat(vim.api.nvim_buf_get_lines(vim.fn.winbufnr(window), 0, -1, false))]]
  contains(editor:wait("the signature", code), "i32 %n")
end)

test("renames and formats", function(editor)
  editor:open_sum()
  editor:lua("vim.ui.input = function(_, answer) answer('area') end")
  editor:keys("6G^lgrn")
  lacks(editor:wait_for_text("ret i32 %area"), "%product")
  editor:command("7s/ret /ret     / | 6s/mul /mul     /")
  editor:keys("7Ggqq")
  contains(editor:wait_for_text("  ret i32 %area"), "mul     nsw")
  editor:command("LL format")
  contains(editor:text(), "mul nsw")
end)

test("has each refactoring as a command", function(editor)
  editor:open_fixture("untidy.ll")
  local function refactor(command, gone, new)
    contains(editor:text(), gone)
    editor:lua("vim.g.seen = {}")
    editor:command("2 | LL " .. command)
    editor:wait_for_message("")
    lacks(editor:text(), gone)
    contains(editor:text(), new or "")
  end
  refactor("renumber", "%9", "ret i32 %2")
  refactor("name-values", "%2")
  refactor("opaque-pointers", "i32*", "(ptr %p)")
  refactor("remove-unused declarations", "@unused", "cold")
  refactor("remove-unused attributes", "cold", "orphan")
  refactor("remove-unused metadata", "orphan")
  refactor("merge-metadata", '!6 = !{!"twin"}', "twin")
  refactor("strip-debug-info", "DISubprogram")
  editor:command("$put ='declare void @spare()'")
  refactor("remove-unused", "@spare")
  editor:keys('2G:LL add-attribute "a"="b c"<CR>')
  editor:wait_for_text('"a"="b c"')
end)
