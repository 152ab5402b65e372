-- Sends the `unstuck/help` request and shows its result.
local clients = require("unstuck.client")

local M = {}

--- Shows help for the error that is nearest to `position`.
---@param buffer integer
---@param position lsp.Position
function M.show_help_at(buffer, position)
  local changedtick = vim.b[buffer].changedtick
  local params = {
    textDocument = vim.lsp.util.make_text_document_params(buffer),
    position = position,
    nearest = true,
  }
  clients.send_request(buffer, "unstuck/help", params, function(help, client)
    if vim.api.nvim_get_current_buf() ~= buffer or vim.b[buffer].changedtick ~= changedtick then
      return -- The result is stale, and a new window would take the focus.
    elseif help then
      require("unstuck.window").open_window(help, buffer, client.offset_encoding)
    else
      clients.execute_command(buffer, "unstuck.getHelpOffMessage", {}, function(message)
        vim.notify(message or "Unstuck found no error in this file.")
      end)
    end
  end)
end

function M.show_help()
  local buffer = vim.api.nvim_get_current_buf()
  local client = clients.get_client(buffer)
  if client then
    M.show_help_at(buffer, vim.lsp.util.make_position_params(0, client.offset_encoding).position)
  end
end

return M
