vim.api.nvim_create_user_command("Unstuck", function()
  require("unstuck").show_help()
end, { desc = "Explain the nearest error, with examples" })

vim.api.nvim_create_user_command("UnstuckCpp", function()
  require("unstuck.translation").show_cpp(vim.api.nvim_get_current_buf())
end, { desc = "Show this pseudocode as C++" })

vim.api.nvim_create_user_command("UnstuckGrade", function(command)
  require("unstuck.grading").grade_buffer(vim.api.nvim_get_current_buf(), command.fargs[1])
end, { nargs = "?", complete = "file", desc = "Grade this file against a sheet of marks" })

vim.api.nvim_create_user_command("UnstuckRun", function()
  require("unstuck.run").run_buffer(vim.api.nvim_get_current_buf())
end, { desc = "Run this program in a terminal, and explain a crash" })

vim.api.nvim_create_autocmd("SessionLoadPost", {
  group = vim.api.nvim_create_augroup("unstuck", {}),
  pattern = "unstuck-cpp://*",
  callback = function(event)
    require("unstuck.translation").restore_cpp(event.buf)
  end,
})

vim.filetype.add({ extension = { pseudo = "pseudocode" } })
