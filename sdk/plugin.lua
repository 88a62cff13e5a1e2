-- Written by `modhost sdk`, which overwrites any edit.

-- A plugin for lua-language-server, which does not carry a global's declared type over to the
-- function that a mod assigns to it. This shows the server an annotation above each entry function.
-- No file is changed.

local ENTRY_TYPES = {
  awake = "fun(mod: Mod)",
  destroy = "fun(mod: Mod)",
  migrate = "fun(mod: Mod, from_version: string)",
  on_game_start = "fun(mod: Mod)",
  on_mod_loaded = "fun(mod: Mod, id: string)",
  on_mod_unloaded = "fun(mod: Mod, id: string)",
  on_save = "fun(mod: Mod)",
  on_tick = "fun(mod: Mod, dt: number)",
}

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
