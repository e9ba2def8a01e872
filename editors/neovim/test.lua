-- Drives Neovim through diagnostics, definition, rename and completion, with the set-up that the manual gives.
--
-- Run it in an empty folder, with `shadewright` on the PATH: nvim --clean --headless -l test.lua docs/editors.md

local PATIENCE_MS = 30000

---@class Case
---@field file string
---@field lines string[] The last but one has the mistake `power_`, and uses `Light` and `shade`.
---@field header string[]? Saved as light.glsl.
---@field definition string Where `shade` is defined.

---@type Case[]
local cases = {
  {
    file = "a.frag",
    header = { "struct Light { vec3 color; float power; };", "float shade(Light light) { return light.power; }" },
    lines = {
      "#version 450",
      '#include "light.glsl"',
      "void main() {",
      "  Light sun; /* 😀 é */ shade(sun); sun.power_;",
      "}",
    },
    definition = "light.glsl:2:6",
  },
  {
    file = "a.hlsl",
    lines = {
      "struct Light { float3 color; float power; };",
      "float shade(Light light) { return light.power; }",
      "float4 main() : SV_Target {",
      "  Light sun = (Light)0; /* 😀 é */ return shade(sun) * sun.power_;",
      "}",
    },
    definition = "a.hlsl:2:6",
  },
  {
    file = "a.wgsl",
    lines = {
      "fn shade(light: Light) -> f32 { return light.power; }",
      "struct Light { color: vec3f, power: f32 }",
      "fn main() {",
      "  let sun = Light(); /* 😀 é */ _ = shade(sun) * sun.power_;",
      "}",
    },
    definition = "a.wgsl:1:3",
  },
}

---@param what string
---@param expected any
---@param find fun(): any
local function await(what, expected, find)
  local is_there = vim.wait(PATIENCE_MS, function()
    return vim.deep_equal(find(), expected)
  end, 10)
  assert(is_there, ("%s: expected %s, found %s"):format(what, vim.inspect(expected), vim.inspect(find())))
end

---@param buffer integer
---@return string[] marked The text under each diagnostic.
local function mistakes(buffer)
  return vim.tbl_map(function(it)
    return vim.api.nvim_buf_get_text(buffer, it.lnum, it.col, it.end_lnum, it.end_col, {})[1]
  end, vim.diagnostic.get(buffer))
end

---@return string
local function place()
  local cursor = vim.api.nvim_win_get_cursor(0)
  return ("%s:%d:%d"):format(vim.fn.expand("%:t"), cursor[1], cursor[2])
end

---@return string[]
local function completions()
  local client = assert(vim.lsp.get_clients({ bufnr = 0 })[1])
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local response = assert(client:request_sync("textDocument/completion", params, PATIENCE_MS, 0))
  return vim.tbl_map(function(item)
    return item.label
  end, response.result)
end

---@param case Case
local function run(case)
  vim.fn.writefile(case.header or {}, "light.glsl")
  vim.fn.writefile(case.lines, case.file)
  vim.cmd.edit(case.file)
  local buffer, row = vim.api.nvim_get_current_buf(), #case.lines - 1
  ---@param word string
  local function go_to(word)
    vim.api.nvim_set_current_buf(buffer)
    vim.api.nvim_win_set_cursor(0, { row, assert(vim.fn.getline(row):find(word, 1, true)) - 1 })
  end
  local function marked()
    return mistakes(buffer)
  end

  await("a diagnostic", { "power_" }, marked)
  go_to("power_")
  await("the members", { "color", "power" }, completions)
  vim.lsp.buf.code_action({ apply = true, context = { only = { "quickfix" }, diagnostics = {} } })
  await("diagnostics after the fix", {}, marked)

  go_to("shade")
  vim.lsp.buf.definition()
  await("the definition", case.definition, place)

  go_to("power")
  vim.lsp.buf.rename("watts")
  for name, lines in pairs({ [case.file] = case.lines, ["light.glsl"] = case.header }) do
    await(name .. " after the rename", (table.concat(lines, "\n"):gsub("power_?", "watts")), function()
      return table.concat(vim.api.nvim_buf_get_lines(vim.fn.bufadd(name), 0, -1, true), "\n")
    end)
  end

  -- A line that is half typed, with the rename still unsaved.
  vim.api.nvim_buf_set_lines(buffer, row, -1, true, { "  if (sun. " })
  vim.api.nvim_win_set_cursor(0, { row + 1, #"  if (sun." })
  await("the members in a half-typed line", { "color", "watts" }, completions)
  vim.cmd("silent %bwipeout!")
  io.write(case.file, " passed\n")
end

local manual = table.concat(vim.fn.readfile(arg[1]), "\n")
assert(loadstring(manual:match("```lua\n(.-)```")))()
vim.cmd("filetype on")
for _, case in ipairs(cases) do
  run(case)
end
