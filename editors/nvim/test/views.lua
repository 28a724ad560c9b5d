-- The panes beside the file.

local test = ...
local check = require("check")
local contains, equal, lacks = check.contains, check.equal, check.lacks

--- The title as it is drawn, and then the lines, each with its sign, its notes, and `*` if it is highlighted.
local READ_PANE = [[
  local name, part = ...
  local buffer = vim.fn.bufnr("ll-analyzer://" .. name)
  local window = vim.fn.bufwinid(buffer)
  if window == -1 then
    return
  end
  local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buffer, -1, 0, -1, { details = true })) do
    local line, details = mark[2] + 1, mark[4]
    local sign = details.line_hl_group == "LlAnalyzerLinked" and "*" or vim.trim(details.sign_text or "")
    lines[line] = sign .. lines[line] .. (details.virt_text and " " .. details.virt_text[1][1] or "")
  end
  local title = vim.api.nvim_eval_statusline(vim.wo[window].winbar, { winid = window, maxwidth = 999 }).str
  local text = title .. "\n" .. table.concat(lines, "\n")
  return text:find(part, 1, true) and text
]]

local function pane(editor, name, part)
  return editor:wait(("%q in the %s pane"):format(part, name), READ_PANE, name, part)
end

test("the assembly follows the cursor and edits, and outlasts an error", function(editor)
  editor:open_sum()
  editor:keys(":LL assembly<CR>")
  pane(editor, "assembly", "put the cursor in a function")
  editor:keys("18G")
  contains(pane(editor, "assembly", "Assembly of @main"), "printf")
  editor:keys("6G")
  lacks(pane(editor, "assembly", "Assembly of @square"), "printf")
  editor:keys("$ciW77<Esc>")
  pane(editor, "assembly", "77")
  editor:keys("jAzz<Esc>")
  contains(pane(editor, "assembly", "%productzz"), "77")
  -- From outside every function, and with the function moved down.
  editor:keys(":%s/zz// | %s/77/79/ | 0put =['', '', '', '', '', '']<CR>gg")
  contains(pane(editor, "assembly", "79"), "Assembly of @square")
  equal(editor:messages(), {})
end)

test("the assembly follows the settings and a restart", function(editor)
  editor:open_sum()
  editor:keys("6G:LL assembly<CR>:LL set target=aarch64-linux-gnu<CR>")
  pane(editor, "assembly", "w0")
  editor:keys(":LL restart<CR>:LL set target=riscv64 features=+m<CR>")
  pane(editor, "assembly", "a0")
  editor:keys(":LL set target=nonsense<CR>")
  contains(pane(editor, "assembly", "nonsense"), "a0")
end)

test("the assembly is linked to the IR and the source", function(editor)
  editor:open_scale({ sourceFolders = { ["/build"] = editor:path("src") }, compile = { target = "aarch64-linux-gnu" } })
  editor:keys("3G:LL assembly<CR>")
  local text = pane(editor, "assembly", "*\tfadd")
  assert(text:find("fadd[^\n]* scale%.c:2"), text)
  lacks(text, "*\tfmul")
  editor:keys("<C-w>lgg/fmul<CR><CR>")
  editor:wait_for_line("%2 = fmul")
  editor:keys("<C-w>lgg/fadd<CR>gs")
  editor:wait_for_line("float sum")
end)

test("the diff after passes follows edits, and can be applied", function(editor)
  editor:open_fixture("branches.ll")
  editor:keys(":LL apply<CR>")
  editor:wait_for_message("nothing to apply")
  editor:keys("19G:LL optimize instcombine<CR>")
  local text = pane(editor, "optimized", "@twice%{1} after instcombine: +1 -1")
  contains(text, "\n-  %result = mul i32 %x, 2\n+  %result = shl i32 %x, 1\n  ret i32 %result")
  editor:keys("$r8")
  pane(editor, "optimized", "+  %result = shl i32 %x, 3")
  editor:keys(":LL optimize instcombin<CR>")
  contains(pane(editor, "optimized", "did you mean"), "shl")
  editor:keys(":LL apply<CR>")
  editor:wait_for_message("not up to date")
  editor:keys(":LL optimize instcombine<CR><C-w>lgg]c")
  editor:wait_for_line("%result = mul")
  pane(editor, "optimized", "after instcombine: +1 -1")
  editor:keys(":LL apply<CR>")
  pane(editor, "optimized", "no change")
  editor:keys("q")
  lacks(editor:wait_for_text("define i32 @count"), "mul")
end)

test("a second apply changes nothing, however soon or late it comes", function(editor)
  local function count_added()
    return select(2, editor:text():gsub("= bitcast i32 0", ""))
  end
  editor:open_fixture("steps.ll")
  editor:keys("4G:LL optimize reg2mem<CR>")
  pane(editor, "optimized", "after reg2mem: +1 -0")
  editor:lua("vim.cmd('LL apply'); vim.cmd('LL apply')")
  editor:wait_for_message("applied reg2mem")
  pane(editor, "optimized", "point1")
  equal(count_added(), 1)
  editor:command("LL apply")
  editor:wait_for_message("has been applied already")
  equal(count_added(), 1)
  -- Asking for the pipeline again is no slip.
  editor:command("LL optimize reg2mem")
  editor:wait("a second run", "vim.cmd('LL apply'); return vim.fn.search('point1', 'nw') > 0")
  equal(count_added(), 2)
end)

test("an edit that is made for older text is not applied", function(editor)
  editor:open_fixture("steps.ll")
  editor:keys("4G:LL optimize reg2mem<CR>")
  pane(editor, "optimized", "after reg2mem: +1 -0")
  -- Neovim holds the change back, so the server cannot know of it.
  editor:lua([[vim.lsp.get_clients()[1].flags.debounce_text_changes = 60000
    vim.cmd("LL apply")
    vim.api.nvim_buf_set_lines(0, 0, 0, false, { "; one", "; two" })]])
  local typed = editor:text()
  editor:wait_for_message("the text has changed")
  equal(editor:text(), typed)
end)

test("the graph can be walked, and follows the cursor and edits", function(editor)
  editor:open_fixture("branches.ll")
  editor:keys("7G:LL cfg<CR>")
  local text = pane(editor, "cfg", "*loop  (loop header)")
  contains(text, "Graph of @count: 4 blocks")
  assert(text:find("→ loop  %a+ 87.5%%  %(back edge%)"), text)
  contains(text, "dead  (unreachable)")
  editor:keys("<C-w>l/→.*100<CR><CR>")
  editor:wait("the edge's end", "return vim.fn.getline('.'):find('^\"?<b>100%%{1}')")
  editor:keys("]]<CR>")
  editor:wait_for_line("dead:")
  pane(editor, "cfg", "*dead")
  editor:keys("dj")
  lacks(pane(editor, "cfg", "3 blocks"), "dead")
  editor:keys("/mul<CR>")
  pane(editor, "cfg", "Graph of @twice%{1}: 1 block")
  editor:keys("<C-w>lq:LL cfg<CR>")
  pane(editor, "cfg", "mul")
end)

test("a pass dump is told by its content, and diffed with the previous one", function(editor)
  editor:open_fixture("passes.log")
  editor:keys("13G:LL previous-dump<CR>")
  local text = pane(editor, "dump", "\n-  %result = mul i32 %x, 2\n+  %result = shl i32 %x, 1")
  assert(text:find("PromotePass[^\n]*→[^\n]*InstCombinePass"), text)
  vim.fn.writefile({ "Prose about *** IR Dump After lines" }, editor:path("notes.txt"))
  editor:command("edit notes.txt")
  equal(editor:lua("return vim.bo.filetype"), "text")
end)
