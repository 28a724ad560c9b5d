local M = {}

function M.equal(actual, expected)
  assert(vim.deep_equal(actual, expected), ("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)))
end

function M.contains(text, part)
  assert(text:find(part, 1, true), ("expected %q in %q"):format(part, text))
end

function M.object(path)
  local file = assert(io.open(path, "rb"))
  local bytes = file:read("*a")
  file:close()
  M.equal(bytes:sub(1, 4), "\127ELF")
  return bytes
end

function M.lacks(text, part)
  assert(not text:find(part, 1, true), ("expected no %q in %q"):format(part, text))
end

return M
