-- A plugin for lua-language-server, which does not carry a global's declared type over to the
-- function that a mod assigns to it. This shows the server an annotation above each entry function.
-- No file is changed.

local ENTRY_TYPES = {}

function OnSetText(_, text)
  local insertions = {}
  for start, name in ("\n" .. text):gmatch "\n()function[ \t]+([%w_]+)[ \t]*%(" do
    if ENTRY_TYPES[name] then
      local annotation = "---@type " .. ENTRY_TYPES[name] .. "\n"
      insertions[#insertions + 1] = { start = start - 1, finish = start - 2, text = annotation }
    end
  end
  return insertions[1] and insertions
end
