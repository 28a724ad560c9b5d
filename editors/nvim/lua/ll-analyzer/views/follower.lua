-- Keeps a pane in step with the text and with the function under the cursor.

local server = require("ll-analyzer.server")

local PAUSE_MS = 150
--- Most answers come sooner, and a note for each would flicker.
local BUSY_AFTER_MS = 600
local CONTENT_MODIFIED = -32801

local anchors = vim.api.nvim_create_namespace("ll-analyzer.anchors")

---@class ll_analyzer.Answer
---@field function string
---@field range lsp.Range

---@class ll_analyzer.View
---@field command string the server's command
---@field draw fun(follower: ll_analyzer.Follower, answer: any): string fills the pane, and gives its title
---@field mark_cursor? fun(follower: ll_analyzer.Follower) called when any cursor has moved, or the pane is new

---@class ll_analyzer.Shown
---@field answer any
---@field buffer integer
---@field revision string
---@field anchor integer an extmark on the function's first line
---@field title string

---@class ll_analyzer.Follower
---@field pane ll_analyzer.Pane
---@field parameters table sent with each request
---@field shown ll_analyzer.Shown? the last good answer, which stays while the text is broken
---@field problem string?
---@field window integer the IR window that the user was in last
---@field private view ll_analyzer.View
---@field package timer uv.uv_timer_t
---@field private changes integer counts the changes of parameters and settings
---@field private settled { revision: string, first: integer, last: integer }? rows in which asking again changes nothing
---@field private in_flight { client: vim.lsp.Client, id: integer, revision: string, since: integer, is_cancelled: boolean? }?
local Follower = {}
Follower.__index = Follower

---@param pane ll_analyzer.Pane
---@param view ll_analyzer.View
---@return ll_analyzer.Follower
function Follower.new(pane, view)
  local self = setmetatable({
    pane = pane,
    view = view,
    parameters = {},
    changes = 0,
    window = vim.api.nvim_get_current_win(),
    timer = assert(vim.uv.new_timer()),
  }, Follower)
  local group = vim.api.nvim_create_augroup("ll-analyzer.view." .. view.command, {})
  ---@param events string|string[]
  ---@param options vim.api.keyset.create_autocmd
  ---@param action fun()
  local function on(events, options, action)
    vim.api.nvim_create_autocmd(events, vim.tbl_extend("error", options, { group = group, callback = action }))
  end
  local events = { "CursorMoved", "CursorMovedI", "TextChanged", "TextChangedI", "BufEnter", "WinEnter", "LspAttach" }
  on(events, {}, function()
    if server.client(0) then
      self.window = vim.api.nvim_get_current_win()
    end
    self:mark_cursor()
    self:schedule(PAUSE_MS)
  end)
  -- TextChanged does not come for an edit in another window, such as a refactoring that is applied from the pane.
  on("LspNotify", {}, function()
    self:schedule(PAUSE_MS)
  end)
  on("User", { pattern = server.RECONFIGURED }, function()
    self:set_parameters(self.parameters)
  end)
  on("BufWipeout", { buffer = pane.buffer }, function()
    vim.api.nvim_del_augroup_by_id(group)
    self.timer:close()
    self:cancel()
    self:drop_anchor()
  end)
  self:draw_title()
  self:schedule(0)
  return self
end

---@param parameters table
function Follower:set_parameters(parameters)
  self.parameters = parameters
  self.changes = self.changes + 1
  self:schedule(0)
end

--- Everything but the cursor that an answer depends on.
---@package
---@return string? revision absent if the window no longer shows IR
---@return vim.lsp.Client? client
---@return integer? buffer
function Follower:revision()
  local buffer = vim.api.nvim_win_is_valid(self.window) and vim.api.nvim_win_get_buf(self.window)
  local client = buffer and server.client(buffer)
  if buffer and client then
    return table.concat({ client.id, buffer, vim.b[buffer].changedtick, self.changes }, " "), client, buffer
  end
end

---@return ll_analyzer.Shown? shown if its ranges still fit the text
function Follower:current()
  return self.shown and self.shown.revision == self:revision() and self.shown or nil
end

---@return integer row from 0
function Follower:cursor_row()
  return vim.api.nvim_win_get_cursor(self.window)[1] - 1
end

--- Goes to a place in the IR window, or in a new one if that is closed.
---@param location lsp.Location
function Follower:jump(location)
  local client = server.require_client()
  if not client then
    return
  elseif vim.api.nvim_win_is_valid(self.window) then
    vim.api.nvim_set_current_win(self.window)
  else
    vim.cmd("leftabove vnew")
  end
  vim.lsp.util.show_document(location, client.offset_encoding, { reuse_win = true, focus = true })
end

---@param range lsp.Range in the shown function
function Follower:jump_to_ir(range)
  if self.shown and vim.api.nvim_buf_is_valid(self.shown.buffer) then
    self:jump({ uri = vim.uri_from_bufnr(self.shown.buffer), range = range })
  end
end

---@package
function Follower:mark_cursor()
  if self.view.mark_cursor then
    self.view.mark_cursor(self)
  end
end

---@package
---@param delay integer
function Follower:schedule(delay)
  local function update()
    if not self.timer:is_closing() then
      self:update()
    end
  end
  if not self.timer:is_closing() then
    self.timer:start(delay, 0, vim.schedule_wrap(update))
  end
end

---@package
function Follower:cancel()
  local request = self.in_flight
  if request and not request.is_cancelled and request.client.requests[request.id] then
    request.is_cancelled = true
    request.client:cancel_request(request.id)
  end
end

--- Neovim calls no handler for a request that is cancelled or whose server has gone, so this looks for itself.
---@package
---@return boolean
function Follower:is_waiting()
  local request = self.in_flight
  if not request or not request.client.requests[request.id] or request.client:is_stopped() then
    self.in_flight = nil
    return false
  end
  if request.revision ~= self:revision() then
    self:cancel()
  end
  if vim.uv.now() - request.since > BUSY_AFTER_MS then
    self:draw_title(" (working…)")
  end
  return true
end

---@package
function Follower:update()
  if self:is_waiting() then
    return self:schedule(PAUSE_MS)
  end
  local revision, client, buffer = self:revision()
  if not revision or not client or not buffer or vim.fn.bufwinid(self.pane.buffer) == -1 then
    return
  end
  local row, settled = self:cursor_row(), self.settled
  if settled and settled.revision == revision and settled.first <= row and row <= settled.last then
    return
  end

  ---@param position lsp.Position
  ---@param on_nothing fun()
  local function ask(position, on_nothing)
    local arguments =
      vim.tbl_extend("error", self.parameters, { uri = vim.uri_from_bufnr(buffer), position = position })
    local id = server.request(client, self.view.command, { arguments }, function(failure, answer)
      self.in_flight = nil
      self:schedule(PAUSE_MS)
      if self.timer:is_closing() or revision ~= self:revision() or (failure and failure.code == CONTENT_MODIFIED) then
        return
      elseif failure or answer then
        self:accept(revision, buffer, row, answer, failure and failure.message)
      else
        on_nothing()
      end
    end, buffer)
    self.in_flight = id and { client = client, id = id, revision = revision, since = vim.uv.now() }
    self:schedule(PAUSE_MS)
  end
  local function give_up()
    self:accept(revision, buffer, row, nil, not self:current() and server.NO_FUNCTION or nil)
  end
  -- Between functions the view stays on the one that it shows.
  ask(vim.lsp.util.make_position_params(self.window, client.offset_encoding).position, function()
    local shown = self.shown
    if not shown or shown.buffer ~= buffer or self:current() then
      return give_up()
    end
    local anchor = vim.api.nvim_buf_get_extmark_by_id(buffer, anchors, shown.anchor, {})
    ask({ line = anchor[1] or 0, character = shown.answer.range.start.character }, give_up)
  end)
end

---@package
function Follower:drop_anchor()
  if self.shown and vim.api.nvim_buf_is_valid(self.shown.buffer) then
    vim.api.nvim_buf_del_extmark(self.shown.buffer, anchors, self.shown.anchor)
  end
end

---@package
---@param revision string
---@param buffer integer
---@param row integer where the cursor was
---@param answer ll_analyzer.Answer?
---@param problem string?
function Follower:accept(revision, buffer, row, answer, problem)
  self.problem = problem
  self.settled = { revision = revision, first = row, last = row }
  if answer then
    local first, last = answer.range.start.line, answer.range["end"].line
    if first <= row and row <= last then
      self.settled.first, self.settled.last = first, last
    end
    self:drop_anchor()
    local anchor = vim.api.nvim_buf_set_extmark(buffer, anchors, first, 0, {})
    local title = self.view.draw(self, answer)
    self.shown = { answer = answer, buffer = buffer, revision = revision, anchor = anchor, title = title }
    self:mark_cursor()
  end
  self:draw_title()
end

---@package
---@param note string?
function Follower:draw_title(note)
  self.pane:set_title((self.shown and self.shown.title or self.view.command) .. (note or ""), self.problem)
end

return Follower
