-- A read-only window beside the file, with a title and messages in its 'winbar'.

local namespace = vim.api.nvim_create_namespace("ll-analyzer.pane")

---@class ll_analyzer.Pane
---@field buffer integer
local Pane = {}
Pane.__index = Pane

---@type table<string, ll_analyzer.Pane>
local panes = {}

local WINDOW_OPTIONS = {
  number = false,
  relativenumber = false,
  list = false,
  spell = false,
  wrap = false,
  foldenable = false,
}

---@param name string
---@return ll_analyzer.Pane?
function Pane.find(name)
  return panes[name] and vim.api.nvim_buf_is_valid(panes[name].buffer) and panes[name] or nil
end

--- The first pane goes to the right of the file, and the others below that one.
---@return vim.api.keyset.win_config
local function placement()
  for name in pairs(panes) do
    local window = Pane.find(name) and vim.fn.bufwinid(panes[name].buffer) or -1
    if window ~= -1 then
      return { split = "below", win = window }
    end
  end
  return { split = "right", win = 0 }
end

--- Shows the pane of that name in this tab, and leaves the cursor where it is.
---@param name string
---@param syntax string
---@return ll_analyzer.Pane pane
---@return boolean is_new
function Pane.open(name, syntax)
  local existing = Pane.find(name)
  local self = existing or setmetatable({ buffer = vim.api.nvim_create_buf(false, true) }, Pane)
  if vim.fn.bufwinid(self.buffer) == -1 then
    local window = vim.api.nvim_open_win(self.buffer, false, placement())
    for option, value in pairs(WINDOW_OPTIONS) do
      vim.wo[window][0][option] = value
    end
  end
  if not existing then
    panes[name] = self
    vim.api.nvim_buf_set_name(self.buffer, "ll-analyzer://" .. name)
    local options = vim.bo[self.buffer]
    options.bufhidden, options.modifiable, options.undolevels, options.tabstop = "wipe", false, -1, 8
    options.syntax = syntax
    self:map("q", "Close the view", vim.cmd.quit)
  end
  return self, not existing
end

---@param keys string
---@param description string
---@param action function
function Pane:map(keys, description, action)
  vim.keymap.set("n", keys, action, { buffer = self.buffer, desc = description })
end

---@return integer[]
function Pane:windows()
  return vim.fn.win_findbuf(self.buffer)
end

--- Also removes the marks.
---@param lines string[]
function Pane:set_lines(lines)
  vim.api.nvim_buf_clear_namespace(self.buffer, namespace, 0, -1)
  vim.bo[self.buffer].modifiable = true
  vim.api.nvim_buf_set_lines(self.buffer, 0, -1, false, lines)
  vim.bo[self.buffer].modifiable = false
end

---@param row integer from 0
---@param column integer
---@param options vim.api.keyset.set_extmark
function Pane:mark(row, column, options)
  vim.api.nvim_buf_set_extmark(self.buffer, namespace, row, column, options)
end

---@param text string
---@return string
local function literal(text)
  return (text:gsub("%c", " "):gsub("%%", "%%%%"))
end

---@param title string
---@param problem string?
function Pane:set_title(title, problem)
  local bar = problem and ("%%#WarningMsg#%s%%<"):format(literal(problem)) or literal(title) .. "%<"
  for _, window in ipairs(self:windows()) do
    vim.wo[window][0].winbar = " " .. bar
  end
end

return Pane
