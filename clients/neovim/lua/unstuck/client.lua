-- Sends requests to the server that is attached to a buffer.
local M = {}

local SOURCE_FILETYPES = { "c", "cpp", "python", "pseudocode" }

--- Returns nil unless the server is attached to `buffer` and that is a source file.
---@return vim.lsp.Client?
function M.find_client(buffer)
  local is_course_file = vim.bo[buffer].filetype == "toml"
  return not is_course_file and vim.lsp.get_clients({ name = "unstuck", bufnr = buffer })[1] or nil
end

local function explain_missing_client(buffer)
  local command = vim.lsp.config.unstuck.cmd
  if not vim.list_contains(SOURCE_FILETYPES, vim.bo[buffer].filetype) or vim.bo[buffer].buftype ~= "" then
    return "Move the cursor to a C, C++, Python or pseudocode file first."
  elseif type(command) == "table" and vim.fn.executable(command[1]) == 0 then
    return ('Unstuck is not running: the program "%s" was not found. Try :checkhealth unstuck'):format(command[1])
  end
  return "Unstuck is not running for this file. Try :checkhealth unstuck"
end

--- Like `find_client`, but shows the reason if there is none.
---@return vim.lsp.Client?
function M.get_client(buffer)
  local client = M.find_client(buffer)
  if not client then
    vim.notify(explain_missing_client(buffer), vim.log.levels.WARN)
  end
  return client
end

--- Shows a warning if the request fails.
---@param on_result? fun(result: any, client: vim.lsp.Client)
function M.send_request(buffer, method, params, on_result)
  local client = M.get_client(buffer)
  if not client then
    return
  end
  client:request(method, params, function(response_error, result)
    if response_error then
      vim.notify("The request to Unstuck failed: " .. response_error.message, vim.log.levels.WARN)
    elseif on_result then
      on_result(result, client)
    end
  end, buffer)
end

--- Executes a server command, with the URI of `buffer` added to `argument`.
function M.execute_command(buffer, command, argument, on_result)
  argument = vim.tbl_extend("error", argument, { uri = vim.uri_from_bufnr(buffer) })
  M.send_request(buffer, "workspace/executeCommand", { command = command, arguments = { argument } }, on_result)
end

return M
