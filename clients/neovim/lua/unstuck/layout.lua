-- Builds the floating window's lines and highlights. No text is interpreted as markup.
local M = {}

local MARGIN = "  "

--- Highlights the code between backticks, and removes them because a beginner may type them.
local function add_text(content, text, highlight_group)
  for marked_line in vim.gsplit(text, "\n", { plain = true }) do
    local row, code_highlights = #content.lines, {}
    local line = marked_line:gsub("()`([^`]+)`", function(index, code)
      local start = index - 1 - 2 * #code_highlights
      table.insert(code_highlights, { row, start, start + #code, "UnstuckCode" })
      return code
    end)
    table.insert(content.lines, line)
    if highlight_group then
      table.insert(content.highlights, { row, 0, #line, highlight_group })
    end
    vim.list_extend(content.highlights, code_highlights)
  end
end

--- `sign` is "-" or "+", which distinguishes before from after without colour.
local function add_code(content, sign, code, spans, highlight_group)
  local prefix, line_offset = MARGIN .. sign .. " ", 0
  for line in vim.gsplit(code:gsub("\n$", ""), "\n", { plain = true }) do
    table.insert(content.lines, prefix .. line)
    table.insert(content.highlights, { #content.lines - 1, 0, #prefix, "UnstuckLabel" })
    for _, span in ipairs(spans) do
      local start, stop = math.max(span[1] - line_offset, 0), math.min(span[2] - line_offset, #line)
      if start < stop then
        table.insert(content.highlights, { #content.lines - 1, #prefix + start, #prefix + stop, highlight_group })
      end
    end
    line_offset = line_offset + #line + 1
  end
end

local function add_section(content, heading, changes)
  add_text(content, "")
  add_text(content, heading, "UnstuckHeading")
  for _, change in ipairs(changes) do
    add_code(content, "-", change.before, change.removed, "UnstuckRemoved")
    add_code(content, "+", change.after, change.added, "UnstuckAdded")
  end
end

---@param examples unstuck.Change[]
---@param fixes { heading: string, changes: unstuck.Change[] }[]
---@return { lines: string[], highlights: [integer, integer, integer, string][] }
function M.build_content(help, examples, fixes)
  local content = { lines = {}, highlights = {} }
  add_text(content, help.message, "UnstuckHeading")
  if help.explanation ~= "" then
    add_text(content, help.explanation)
  end
  for _, compiler_message in ipairs(vim.list_slice(help.compilerMessages, 1, 1)) do
    local label = compiler_message.isFromChecker and "Static check: " or "Compiler: "
    add_text(content, label .. compiler_message.message, "UnstuckLabel")
  end
  for number, example in ipairs(examples) do
    add_section(content, "Example " .. number, { example })
  end
  for _, fix in ipairs(fixes) do
    add_section(content, fix.heading, fix.changes)
  end
  return content
end

return M
