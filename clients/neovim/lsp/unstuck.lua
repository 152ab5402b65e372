---@type vim.lsp.Config
return {
  cmd = { "unstuck", "serve" },
  filetypes = { "c", "cpp", "python", "pseudocode", "toml" },
  -- No root directory: one server handles every file, including those outside a project.
  root_dir = function(buffer, start_server)
    if vim.bo[buffer].filetype ~= "toml" or vim.fs.basename(vim.api.nvim_buf_get_name(buffer)) == "unstuck.toml" then
      start_server()
    end
  end,
  commands = {
    ["unstuck.showExamples"] = function(command, context)
      require("unstuck").show_help_at(context.bufnr, command.arguments[1].position)
    end,
    ["unstuck.showCpp"] = function(_, context)
      require("unstuck.translation").show_cpp(context.bufnr)
    end,
  },
  on_exit = require("unstuck.restart").on_exit,
}
