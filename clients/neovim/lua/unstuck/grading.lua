-- Grades a file against a sheet of marks. The server shows the result.
local client = require("unstuck.client")

local M = {}

---@type string?
local last_sheet_path

local function has_unsaved_changes(path)
  return vim.iter(vim.fn.getbufinfo({ bufmodified = 1 })):any(function(buffer)
    return vim.fn.resolve(buffer.name) == vim.fn.resolve(path)
  end)
end

local function request_grade(buffer, sheet_path)
  last_sheet_path = vim.fn.fnamemodify(sheet_path, ":p")
  if has_unsaved_changes(last_sheet_path) then
    return vim.notify(("Save %s first: it has unsaved changes."):format(sheet_path), vim.log.levels.WARN)
  end
  vim.notify(("Grading %s…"):format(vim.fn.bufname(buffer)))
  client.execute_command(buffer, "unstuck.grade", { sheet = vim.uri_from_fname(last_sheet_path) })
end

--- Prompts if `sheet_path` is nil. The previous path is only a default: it may be another assignment's.
---@param sheet_path string?
function M.grade_buffer(buffer, sheet_path)
  if not client.get_client(buffer) then
    return
  elseif sheet_path then
    return request_grade(buffer, sheet_path)
  end
  local prompt = ("Sheet of marks for %s: "):format(vim.fn.bufname(buffer))
  vim.ui.input({ prompt = prompt, default = last_sheet_path, completion = "file" }, function(input_path)
    if input_path and input_path ~= "" then
      request_grade(buffer, input_path)
    end
  end)
end

return M
