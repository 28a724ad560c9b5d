-- Edits that the server asks for.

local M = {}

--- Neovim's own handler takes any edit that was made for a buffer as it was opened, and reports a stale one as applied.
---@param failure lsp.ResponseError?
---@param params lsp.ApplyWorkspaceEditParams
---@param context lsp.HandlerContext
---@return lsp.ApplyWorkspaceEditResult
function M.apply(failure, params, context)
  for _, change in ipairs(params.edit.documentChanges or {}) do
    local document = change.textDocument
    if vim.lsp.util.buf_versions[vim.uri_to_bufnr(document.uri)] ~= document.version then
      return { applied = false, failureReason = "the text has changed meanwhile" }
    end
  end
  return vim.lsp.handlers["workspace/applyEdit"](failure, params, context)
end

return M
