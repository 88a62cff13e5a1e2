-- Save this file while the game runs, and the mod reloads. Unloading removes its hooks.

function awake(mod)
  -- mod.game is the game: attach hooks to its objects with add_hook.

  mod:every(1, function()
    mod.storage.seconds = (mod.storage.seconds or 0) + 1
  end)

  mod:command("hello", function()
    local seconds = mod.storage.seconds or 0
    return ("%s from %s, after %d s."):format(mod.settings.greeting, mod.id, seconds)
  end, "say hello")
end
