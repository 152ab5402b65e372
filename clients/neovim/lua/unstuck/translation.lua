-- Shows a pseudocode buffer's C++ in a vertical split, and updates it after each edit.
local clients = require("unstuck.client")

local M = {}

local TRANSLATE_COMMAND = "unstuck.translate"
local TRANSLATE_TIMEOUT_MS = 30000
--- With the source's path, this names a C++ buffer, so that a session can restore it.
local NAME_PREFIX = "unstuck-cpp://"

--- Maps each pseudocode buffer to its C++ buffer.
---@type table<integer, integer>
local cpp_buffers = {}

local function has_cpp_buffer(source_buffer)
  return cpp_buffers[source_buffer] and vim.api.nvim_buf_is_valid(cpp_buffers[source_buffer])
end

local function set_content(buffer, result)
  local text = result.text or result.problem:gsub("[^\n]+", "// %0")
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text, "\n", { trimempty = true }))
  vim.bo[buffer].modifiable = false
end

local function refresh_cpp(source_buffer)
  if not (has_cpp_buffer(source_buffer) and vim.api.nvim_buf_is_valid(source_buffer)) then
    return
  elseif clients.find_client(source_buffer) then
    clients.execute_command(source_buffer, TRANSLATE_COMMAND, {}, function(result)
      if has_cpp_buffer(source_buffer) then
        set_content(cpp_buffers[source_buffer], result)
      end
    end)
  end
end

--- Blocks until the C++ includes the last edit, which the split does not show immediately.
local function refresh_cpp_before_write(source_buffer)
  local client = vim.api.nvim_buf_is_valid(source_buffer) and clients.find_client(source_buffer)
  if not client then
    return
  end
  local params = { command = TRANSLATE_COMMAND, arguments = { { uri = vim.uri_from_bufnr(source_buffer) } } }
  local response = client:request_sync("workspace/executeCommand", params, TRANSLATE_TIMEOUT_MS, source_buffer)
  if response and response.result then
    set_content(cpp_buffers[source_buffer], response.result)
  else
    vim.notify("The last edit was not translated, so this C++ may be out of date.", vim.log.levels.WARN)
  end
end

local function attach_cpp_buffer(source_buffer, buffer)
  cpp_buffers[source_buffer] = buffer
  vim.bo[buffer].buftype, vim.bo[buffer].bufhidden, vim.bo[buffer].swapfile = "nofile", "wipe", false
  vim.bo[buffer].filetype = "cpp"
  local group = vim.api.nvim_create_augroup("unstuck.translation." .. source_buffer, {})
  vim.api.nvim_create_autocmd("DiagnosticChanged", { -- The server has checked a new version.
    group = group,
    buffer = source_buffer,
    callback = vim.schedule_wrap(function()
      refresh_cpp(source_buffer)
    end),
  })
  vim.api.nvim_create_autocmd("BufWritePre", {
    group = group,
    buffer = buffer,
    callback = function()
      refresh_cpp_before_write(source_buffer)
    end,
  })
end

--- Leaves the focus in the pseudocode buffer.
local function open_split(source_buffer, window)
  local buffer, source_path = vim.api.nvim_create_buf(false, true), vim.api.nvim_buf_get_name(source_buffer)
  if source_path ~= "" then
    vim.api.nvim_buf_set_name(buffer, NAME_PREFIX .. source_path)
  end
  attach_cpp_buffer(source_buffer, buffer)
  vim.api.nvim_open_win(buffer, false, { split = "right", win = window })
end

--- Fills the empty `buffer` that a session has created for a split.
function M.restore_cpp(buffer)
  local source_buffer = vim.fn.bufadd(vim.api.nvim_buf_get_name(buffer):sub(#NAME_PREFIX + 1))
  vim.fn.bufload(source_buffer)
  attach_cpp_buffer(source_buffer, buffer)
  refresh_cpp(source_buffer)
end

function M.show_cpp(source_buffer)
  clients.execute_command(source_buffer, TRANSLATE_COMMAND, {}, function(result)
    local window = vim.fn.bufwinid(source_buffer)
    if result.problem then
      vim.notify(result.problem, vim.log.levels.WARN)
    elseif window ~= -1 then
      if not has_cpp_buffer(source_buffer) then
        open_split(source_buffer, window)
      end
      set_content(cpp_buffers[source_buffer], result)
    end
  end)
end

return M
