-- Prints, as JSON, what Neovim shows of a file before and after typing, and after a commit made elsewhere.
-- usage: nvim --clean --headless -l neovim.lua CONFIG FILE
dofile(arg[1])
vim.cmd.edit(arg[2])

local function hints()
  local labels = vim.tbl_map(function(hint)
    return hint.inlay_hint.position.line + 1 .. ' ' .. hint.inlay_hint.label
  end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
  table.sort(labels)
  return labels
end

local function hints_once(pattern)
  local function has() return table.concat(hints(), '\n'):find(pattern) ~= nil end
  assert(vim.wait(60000, has), 'no hint has ' .. pattern .. ': ' .. vim.inspect(hints()))
  return hints()
end

local seen = { opened = hints_once('Claude') }
vim.api.nvim_buf_set_lines(0, 0, 0, false, { '// typed' })
seen.typed = hints_once('not saved')
vim.system({ 'git', 'commit', '-qam', 'Guard the total', '--date=now' }):wait()
seen.committed = hints_once('6 You, just now')

vim.api.nvim_win_set_cursor(0, { 3, 0 })
vim.lsp.buf.hover()
assert(vim.wait(60000, function() return vim.b.lsp_floating_preview ~= nil end), 'no hover')
seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, false), '\n')
io.stdout:write(vim.json.encode(seen))
