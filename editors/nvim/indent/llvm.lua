if vim.b.did_indent then
  return
end
vim.b.did_indent = 1

vim.bo.indentexpr = "v:lua.require'll-analyzer.indent'.of_line()"
vim.bo.indentkeys = "0},0],0),<:>,!^F,o,O"
vim.bo.shiftwidth = 2
vim.bo.expandtab = true
vim.b.undo_indent = "setlocal indentexpr< indentkeys< shiftwidth< expandtab<"
