-- :checkhealth ll-analyzer

local server = require("ll-analyzer.server")

local M = {}

local TIMEOUT_MS = 20000

---@param command string[]
---@return vim.SystemCompleted
local function run(command)
  return vim.system(command, { text = true, env = server.config().cmd_env }):wait(TIMEOUT_MS)
end

---@param program string
---@return boolean works
local function check_program(program)
  if vim.fn.executable(program) == 0 then
    vim.health.error(("`%s` was not found"):format(program), server.INSTALL_ADVICE)
    return false
  end
  local path = vim.fn.exepath(program)
  local version = run({ program, "--version" })
  if not vim.startswith(version.stdout or "", "ll-analyzer ") then
    vim.health.error(("%s does not answer as ll-analyzer. %s"):format(path, version.stderr), server.INSTALL_ADVICE)
    return false
  end
  vim.health.ok(("%s at %s"):format(vim.trim(version.stdout or ""), path))
  local client = server.client()
  local count = client and vim.tbl_count(client.attached_buffers)
  vim.health.info(count and ("Running, with %d buffer(s)"):format(count) or "Not running: it starts with an IR file")
  return true
end

---@param program string
local function check_llvm(program)
  local choice = tostring(vim.tbl_get(server.config(), "settings", "ll-analyzer", "llvm") or "")
  local listing = run({ program, "llvm", choice ~= "" and "--llvm=" .. choice or nil })
  local rows = listing.stdout or ""
  if listing.code ~= 0 then
    vim.health.error(vim.trim((listing.stderr or ""):gsub("^error: ", "") .. ""), "Select an LLVM with :LL llvm")
  elseif not ("\n" .. rows):find("\n%*") then
    vim.health.warn("LLVM is turned off, so nothing can be compiled", "Select an LLVM with :LL llvm")
  end
  for mark, row in rows:gmatch("([* ]) ([^\n]+)") do
    if mark == "*" then
      vim.health.ok("In use: " .. row)
    else
      vim.health.info("Also found: " .. row)
    end
  end
end

function M.check()
  vim.health.start("Server")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  local program = server.program()
  if not program then
    vim.health.info("`cmd` is a function, so its program cannot be checked")
  elseif check_program(program) then
    vim.health.start("LLVM")
    check_llvm(program)
  end
end

return M
