-- Runs one scenario in a real Neovim with clients/neovim, and prints the observed state as JSON.
-- Usage: nvim --clean --headless -l neovim.lua PLUGIN_DIRECTORY SCENARIO FILE SERVER_COMMAND...
local TIMEOUT_MS, POLL_INTERVAL_MS = 60000, 10
local plugin_directory, scenario_name, file = unpack(arg)
local observed, scenarios = { notifications = {} }, {}

local function wait_until(description, condition)
  assert(vim.wait(TIMEOUT_MS, condition, POLL_INTERVAL_MS), "timed out waiting for " .. description)
end

local function press_keys(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "mx", false)
end

local function get_text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true), "\n")
end

local function wait_for_diagnostics(count)
  wait_until(count .. " diagnostics", function()
    local diagnostics = vim.diagnostic.get(0)
    return #diagnostics == count and not vim.tbl_get(diagnostics, 1, "user_data", "lsp", "data", "isPreliminary")
  end)
end

local function wait_for_window()
  wait_until("the window", function()
    return vim.bo.filetype == "unstuck" and vim.api.nvim_win_get_config(0).relative ~= ""
  end)
end

--- Returns the window's text, and the substrings that are highlighted as changed.
local function get_window_content()
  local content = { text = get_text(), UnstuckRemoved = {}, UnstuckAdded = {}, UnstuckCode = {} }
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    local _, row, start, details = unpack(mark)
    local substring = vim.api.nvim_buf_get_text(0, row, start, row, details.end_col, {})[1]
    table.insert(content[details.hl_group] or {}, substring)
  end
  return content
end

local function get_client()
  return vim.lsp.get_clients({ name = "unstuck" })[1]
end

local function kill_server()
  local old_client = get_client()
  for _, pid in ipairs(vim.api.nvim_get_proc_children(vim.fn.getpid())) do
    vim.uv.kill(pid, "sigkill")
  end
  wait_until("the server to exit", function()
    return not vim.lsp.get_client_by_id(old_client.id)
  end)
end

local function run_checkhealth()
  vim.cmd("checkhealth unstuck")
  wait_until("the report", function()
    return vim.bo.filetype == "checkhealth"
  end)
  return get_text()
end

function scenarios.reveal_fix()
  wait_for_diagnostics(1)
  observed.message = vim.diagnostic.get(0)[1].message
  vim.cmd.Unstuck() -- From the first line, which has no diagnostic.
  wait_for_window()
  press_keys("a") -- A hidden fix must not be applied.
  observed.first = get_window_content()
  press_keys("m")
  observed.more = get_window_content()
  press_keys("f")
  observed.fix = get_window_content()
  press_keys(observed.fix.text:find("Possible fix 2") and "1" or "a")
  wait_for_diagnostics(0)
  vim.cmd.write({ mods = { silent = true } })
end

function scenarios.choose_fix()
  wait_for_diagnostics(1)
  vim.lsp.buf.code_action({
    context = { only = { "quickfix.examples" } },
    apply = true,
  })
  wait_for_window()
  press_keys("fa")
  observed.fix = get_window_content()
  press_keys("2")
  observed.applied = get_text()
  press_keys("u")
  observed.undone = get_text()
  vim.cmd.Unstuck()
  wait_for_window()
  vim.api.nvim_buf_set_lines(vim.fn.bufnr(file), 0, 0, true, { "# moved" })
  press_keys("f1")
  observed.stale = get_text()
end

local function wait_for_server()
  wait_until("the server", function()
    return vim.lsp.get_clients({ name = "unstuck", bufnr = 0 })[1]
  end)
end

local function wait_for_text(buffer, substring)
  wait_until(substring, function()
    return get_text(buffer):find(substring, 1, true)
  end)
end

function scenarios.pseudocode()
  wait_for_server()
  vim.lsp.buf.code_action({ apply = true })
  wait_until("the split", function()
    return vim.fn.winnr("$") == 2
  end)
  local cpp_buffer = vim.fn.winbufnr(vim.fn.winnr("l"))
  observed.first = get_text(cpp_buffer)
  press_keys("Gon = 41;<Esc>")
  wait_for_text(cpp_buffer, "n = 41")
  press_keys("on = 42;<Esc>") -- Written before the split can follow.
  vim.api.nvim_buf_call(cpp_buffer, function()
    vim.cmd.write({ vim.fn.fnameescape(file .. ".cpp"), mods = { silent = true } })
  end)
  press_keys("oif n > 1 then<CR>print n<Esc>gccgg=G")
  observed.pseudocode = get_text()

  vim.cmd("silent write | mksession " .. vim.fn.fnameescape(file .. ".vim"))
  vim.cmd("silent %bwipeout | silent source " .. vim.fn.fnameescape(file .. ".vim"))
  wait_for_text(vim.fn.winbufnr(2), "n = 42")
end

function scenarios.comments()
  wait_for_server()
  vim.fn.search("//")
  press_keys("V")
  vim.lsp.buf.code_action({ apply = true })
  wait_for_text(0, "cout")
  observed.text = get_text()
end

function scenarios.grade()
  wait_for_server()
  local sheet = vim.fs.joinpath(vim.fs.dirname(vim.fs.dirname(file)), "marks.csv")
  vim.lsp.handlers["window/showMessage"] = function(_, params)
    observed.message = params.message
  end
  vim.cmd.UnstuckGrade(vim.fn.fnameescape(sheet))
  wait_until("the mark", function()
    return observed.message
  end)
  vim.ui.input = function(options, on_confirm)
    observed.prompt, observed.default_sheet = options.prompt, options.default
    on_confirm(options.default)
  end
  vim.cmd.split(vim.fn.fnameescape(sheet))
  press_keys("Gonew_chatty.py,9<Esc>")
  vim.cmd.UnstuckGrade()
  vim.cmd.wincmd("p")
  vim.cmd.UnstuckGrade()
end

function scenarios.course_file()
  wait_for_diagnostics(1)
  observed.message = vim.diagnostic.get(0)[1].message
  vim.cmd.bwipeout()
  vim.cmd.edit(vim.fn.fnameescape(vim.fs.joinpath(vim.fs.dirname(file), "Cargo.toml")))
  vim.cmd.split(vim.fn.fnameescape(file))
  wait_for_diagnostics(1)
  observed.attached_count = vim.tbl_count(get_client().attached_buffers)
  press_keys("ccformat = 1<Esc>")
  vim.cmd.write({ mods = { silent = true } })
  wait_for_diagnostics(0)
end

local function get_diagnostic_sources()
  return vim.tbl_map(function(diagnostic)
    return diagnostic.source
  end, vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }))
end

--- Runs beside the server whose command is in $OTHER_SERVER, with and without companion mode.
function scenarios.other_server()
  wait_for_diagnostics(1)
  local command = vim.json.decode(vim.env.OTHER_SERVER)
  local other_id = vim.lsp.start({ name = "other", cmd = command, root_dir = vim.fs.dirname(file) })
  wait_until("the other server's error", function()
    return #get_diagnostic_sources() > 1
  end)
  get_client():notify("workspace/didChangeConfiguration", { settings = { unstuck = { companion = true } } })
  wait_until("companion mode", function()
    return not vim.list_contains(get_diagnostic_sources(), "unstuck")
  end)
  observed.sources = get_diagnostic_sources()

  vim.diagnostic.jump({ count = 1, severity = vim.diagnostic.severity.ERROR })
  local position = vim.lsp.util.make_position_params(0, get_client().offset_encoding)
  observed.hover = get_client():request_sync("textDocument/hover", position, TIMEOUT_MS).result
  press_keys("gg")

  -- Neovim sends a server only its own diagnostics, but other editors send all of them.
  local diagnostics = vim.lsp.diagnostic.from(vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }))
  local params = vim.lsp.util.make_range_params(0, get_client().offset_encoding)
  params.context = { diagnostics = diagnostics }
  local action = get_client():request_sync("textDocument/codeAction", params, TIMEOUT_MS).result[1]
  observed.sent, observed.returned = diagnostics, vim.list_slice(action.diagnostics, 2)

  vim.cmd.Unstuck() -- From the first line, which has no diagnostic.
  wait_for_window()
  press_keys("fa")
  observed.text = get_text()
  wait_until("the other server to accept the fix", function()
    return #get_diagnostic_sources() == 0
  end)
  vim.lsp.get_client_by_id(other_id):stop(true)
end

function scenarios.restart()
  wait_for_diagnostics(1)
  press_keys("ggO// not saved<Esc>")
  local changedtick = vim.b.changedtick
  kill_server()
  wait_until("a diagnostic from a new server", function()
    return get_client() and #vim.diagnostic.get(0) == 1
  end)
  observed.line = vim.diagnostic.get(0)[1].lnum
  observed.is_buffer_unchanged = vim.b.changedtick == changedtick and vim.bo.modified
  observed.health = run_checkhealth()
  get_client():stop(true)
  vim.wait(2000, function()
    return #require("unstuck.restart").crash_times > 1
  end)
  observed.crash_count = #require("unstuck.restart").crash_times
end

function scenarios.crash_repeatedly()
  wait_until("the crash limit", function()
    return vim.iter(observed.notifications):any(function(message)
      return message:find("not restarted")
    end)
  end)
  vim.cmd.Unstuck()
  observed.health = run_checkhealth()
end

function scenarios.run_program()
  local source_buffer, source_window = vim.api.nvim_get_current_buf(), vim.api.nvim_get_current_win()
  wait_until("the server", function()
    return get_client() and get_client().attached_buffers[source_buffer]
  end)
  vim.api.nvim_buf_set_lines(0, 0, 0, true, { "marks = [7, 9, 8]" })
  vim.cmd.UnstuckRun()
  wait_until("the prompt", function()
    return vim.bo.buftype == "terminal" and get_text():find("Index:")
  end)
  local terminal_buffer = vim.api.nvim_get_current_buf()
  vim.fn.chansend(vim.bo.channel, "3\r")
  wait_until("the crash", function()
    return vim.api.nvim_win_get_cursor(source_window)[1] == 3
  end)
  vim.api.nvim_set_current_win(source_window)
  wait_for_diagnostics(1)
  observed.terminal, observed.message = get_text(terminal_buffer), vim.diagnostic.get(0)[1].message
  vim.api.nvim_buf_set_lines(0, 0, 0, true, { "" })
  wait_for_diagnostics(0)
end

function scenarios.ask_for_help()
  wait_until("the server", function()
    return get_client() and get_client().initialized
  end)
  vim.cmd.Unstuck()
  wait_until("a notification", function()
    return observed.notifications[1]
  end)
end

function scenarios.health()
  vim.cmd.Unstuck()
  observed.health = run_checkhealth()
end

vim.notify = function(message)
  table.insert(observed.notifications, message)
end
vim.o.swapfile = false
vim.opt.runtimepath:append(plugin_directory)
vim.cmd.runtime("plugin/unstuck.lua")
vim.lsp.config("unstuck", { cmd = vim.list_slice(arg, 4) })
vim.lsp.enable("unstuck")
vim.cmd.edit(vim.fn.fnameescape(file))
scenarios[scenario_name]()
io.stdout:write(vim.json.encode(observed))
