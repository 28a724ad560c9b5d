-- A fresh headless Neovim with only the plugin on its runtime path, driven by keys as a user would.

local Editor = {}
Editor.__index = Editor

local TIMEOUT_MS = 30000
local plugin = vim.fs.dirname(vim.fs.dirname(vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p")))
local server = assert(vim.env.LL_ANALYZER_SERVER, "LL_ANALYZER_SERVER must name the server")

Editor.plugin = plugin

local RECORD_MESSAGES = "lua vim.g.seen = {}; "
  .. "vim.notify = function(text) vim.g.seen = vim.list_extend(vim.g.seen, { text }) end"

function Editor.new()
  local self = setmetatable({ folder = vim.fn.tempname() }, Editor)
  vim.fn.mkdir(self:path("bin"), "p")
  assert(vim.uv.fs_copyfile(plugin .. "/../fixtures/sum.ll", self:path("sum.ll")))
  return self
end

function Editor:path(name)
  return self.folder .. "/" .. name
end

function Editor:install_server()
  assert(vim.uv.fs_symlink(vim.fn.fnamemodify(server, ":p"), self:path("bin/ll-analyzer")))
end

function Editor:launch(arguments)
  local command = { vim.v.progpath, "--embed", "--headless", "-n", "-i", "NONE", "--cmd", RECORD_MESSAGES }
  local env = { PATH = self:path("bin"), LL_ANALYZER_LLVM = "" }
  for _, kind in ipairs({ "CONFIG", "DATA", "STATE", "CACHE" }) do
    env["XDG_" .. kind .. "_HOME"] = self:path(kind:lower())
  end
  self.channel = vim.fn.jobstart(vim.list_extend(command, arguments), { rpc = true, cwd = self.folder, env = env })
  self:wait("startup", "return vim.v.vim_did_enter == 1")
end

function Editor:start(...)
  self:launch({ "--cmd", ("lua vim.opt.runtimepath:prepend(%q)"):format(plugin), ... })
end

function Editor:open_sum(...)
  self:install_server()
  self:start("sum.ll", ...)
  self:wait_for_server()
end

function Editor:open_fixture(name)
  assert(vim.uv.fs_copyfile(plugin .. "/../fixtures/" .. name, self:path(name)))
  self:install_server()
  self:start(name)
  self:wait_for_server()
end

--- Opens scale.ll. Its source is in `src`, though its debug info says `/build`.
function Editor:open_scale(settings)
  vim.fn.mkdir(self:path("src"))
  assert(vim.uv.fs_copyfile(plugin .. "/../fixtures/scale.c", self:path("src/scale.c")))
  assert(vim.uv.fs_copyfile(plugin .. "/../fixtures/scale.ll", self:path("scale.ll")))
  self:install_server()
  self:start()
  self:lua("vim.lsp.config('ll_analyzer', { settings = { ['ll-analyzer'] = ... } })", settings or vim.empty_dict())
  self:command("edit scale.ll")
  self:wait_for_server()
end

function Editor:lua(code, ...)
  return vim.rpcrequest(self.channel, "nvim_exec_lua", code, { ... })
end

function Editor:keys(keys)
  vim.rpcrequest(self.channel, "nvim_input", keys)
end

function Editor:command(command)
  vim.rpcrequest(self.channel, "nvim_command", command)
end

function Editor:text()
  return self:lua("return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\\n')")
end

--- Waits until the current buffer has the text, and answers all of it.
function Editor:wait_for_text(part)
  local code = [[local text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), "\n")
    return text:find(..., 1, true) and text]]
  return self:wait("the text " .. part, code, part)
end

function Editor:wait_for_line(start)
  self:wait("the cursor on " .. start, "return vim.startswith(vim.trim(vim.fn.getline('.')), ...)", start)
end

function Editor:messages()
  return self:lua("return vim.g.seen")
end

function Editor:wait(what, code, ...)
  local deadline = vim.uv.hrtime() + TIMEOUT_MS * 1e6
  while vim.uv.hrtime() < deadline do
    local result = self:lua(code, ...)
    if result and result ~= vim.NIL then
      return result
    end
    vim.wait(20)
  end
  local start = self:lua([[return table.concat(vim.fn.getline(1, 12), "\n")]])
  error(("timed out waiting for %s; messages: %s; buffer:\n%s"):format(what, vim.inspect(self:messages()), start), 2)
end

function Editor:wait_for_server()
  return self:wait("the server", "return (vim.lsp.get_clients({ bufnr = 0, name = 'll_analyzer' })[1] or {}).id")
end

function Editor:wait_for_message(text)
  local find = "local text = ...; "
    .. "return vim.iter(vim.g.seen):find(function(it) return it:find(text, 1, true) ~= nil end)"
  return self:wait("a message with " .. text, find, text)
end

function Editor:wait_for_exit()
  vim.fn.jobwait({ self.channel }, TIMEOUT_MS)
  self.channel = nil
end

function Editor:close()
  if self.channel then
    vim.fn.jobstop(self.channel)
    self:wait_for_exit()
  end
end

return Editor
