-- Runs a buffer's program in a terminal split. The server turns a crash into a diagnostic.
local clients = require("unstuck.client")

local M = {}

---@type integer?
local terminal_buffer

--- Saves every modified source file, because the program may include or import any of them.
local function save_buffers(client)
  for buffer in pairs(client.attached_buffers) do
    local is_source_file = clients.find_client(buffer) and vim.api.nvim_buf_get_name(buffer) ~= ""
    if is_source_file and vim.bo[buffer].modified and vim.bo[buffer].buftype == "" then
      vim.api.nvim_buf_call(buffer, vim.cmd.update)
    end
  end
end

--- Moves the cursor of `window` to the crash, and leaves the focus where it is.
local function reveal_crash(window, crash)
  local buffer = vim.uri_to_bufnr(crash.uri)
  if vim.api.nvim_win_is_valid(window) and pcall(vim.api.nvim_win_set_buf, window, buffer) then
    vim.bo[buffer].buflisted = true
    pcall(vim.api.nvim_win_set_cursor, window, { crash.line + 1, 0 }) -- The line may have been deleted.
  end
end

local function start_job(client, window, run)
  if terminal_buffer and vim.api.nvim_buf_is_valid(terminal_buffer) then
    vim.api.nvim_buf_delete(terminal_buffer, { force = true }) -- Also ends the previous run.
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  terminal_buffer = buffer
  vim.api.nvim_open_win(buffer, true, { split = "below", win = -1 })
  vim.fn.jobstart(run.command, {
    term = true,
    on_exit = function()
      local params = { command = "unstuck.finishRun", arguments = { { job = run.job } } }
      client:request("workspace/executeCommand", params, function(_, crash)
        if crash then
          reveal_crash(window, crash)
        end
      end)
    end,
  })
  vim.cmd.startinsert()
end

function M.run_buffer(buffer)
  local window = vim.api.nvim_get_current_win()
  clients.execute_command(buffer, "unstuck.prepareRun", {}, function(run, client)
    if run.problem then
      return vim.notify(run.problem, vim.log.levels.WARN)
    end
    local is_saved, save_error = pcall(save_buffers, client)
    if not is_saved then
      return vim.notify("The program was not run: " .. save_error, vim.log.levels.WARN)
    end
    start_job(client, window, run)
  end)
end

return M
