-- :checkhealth unstuck
local M = {}

local health = vim.health
local DOCTOR_TIMEOUT_MS = 60000

local function check_server()
  local clients = vim.lsp.get_clients({ name = "unstuck" })
  for _, client in ipairs(clients) do
    local version = client.server_info and client.server_info.version or "?"
    health.ok(("Server %s is running for %d file(s)"):format(version, vim.tbl_count(client.attached_buffers)))
  end
  if #clients == 0 then
    health.info("No server is running. Opening a C, C++, Python or pseudocode file starts one.")
  end
  local crash_count = #require("unstuck.restart").crash_times
  if crash_count > 0 then
    local log_path = vim.fs.joinpath(vim.fn.stdpath("log"), "lsp.log")
    health.warn(("The server has crashed %d time(s)"):format(crash_count), "Its error output is in " .. log_path)
  end
end

--- Runs `unstuck doctor` with the executable of the server's `command`.
local function check_installation(command)
  local serve_index = vim.fn.index(command, "serve")
  if serve_index < 1 then
    return
  end
  health.start("unstuck doctor")
  local doctor_command = vim.list_extend(vim.list_slice(command, 1, serve_index), { "doctor" })
  local result = vim.system(doctor_command, { text = true }):wait(DOCTOR_TIMEOUT_MS)
  local output = vim.trim((result.stdout or "") .. (result.stderr or ""))
  if result.code == 0 then
    health.ok("The installation works")
    health.info(output)
  else
    health.error(("unstuck doctor exited with status %d:\n%s"):format(result.code, output))
  end
end

function M.check()
  health.start("Unstuck")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("Unstuck needs Neovim 0.11 or later")
  end
  if vim.lsp.is_enabled and not vim.lsp.is_enabled("unstuck") then
    health.error("Unstuck is not enabled", 'Add vim.lsp.enable("unstuck") to your init.lua.')
  end
  local command = vim.lsp.config.unstuck.cmd
  if type(command) ~= "table" then
    return check_server()
  elseif vim.fn.executable(command[1]) == 0 then
    return health.error(('The program "%s" was not found'):format(command[1]), {
      "Install Unstuck so that unstuck is on PATH,",
      'or set its path: vim.lsp.config("unstuck", { cmd = { "/path/to/unstuck", "serve" } })',
    })
  end
  health.ok("Program: " .. vim.fn.exepath(command[1]))
  check_server()
  check_installation(command)
end

return M
