-- A trapdoor in the market leads down to a forge. Open forge.tmx in Tiled and save it to see
-- the floor change, or set `heat` in mods/settings.toml. Down there, type `smith`.

local PRICE = 30

function awake(mod)
  local world = mod.game

  -- Each turn burns more than the one before, so a long fight is a bad one.
  world.specials:define("kindle", function(blows, settings)
    local hit = blows.hero_figures.atk - blows.enemy_figures.defence
    if hit <= 0 then return end
    local turns = math.ceil(blows.enemy_figures.hp / hit)
    blows.opening = blows.opening + settings.heat * turns * (turns - 1) // 2
  end, { settings = { heat = mod.settings.heat } })

  world.enemy_kinds:define("salamander", {
    hp = 90, atk = 45, defence = 18, gold = 15, specials = { "kindle" },
    sprite = "salamander.png", glyph = "S", colour = "red",
  })
  world.items:define("hammer", {
    modifiers = { atk = { percent = 10 } },
    sprite = "hammer.png", glyph = "-#", colour = "cyan",
  })
  local trapdoor = world.blocks:define("trapdoor", {
    leads = "forge", sprite = "trapdoor.png", glyph = "[]", colour = "red",
  })

  -- The map's tiles name the content above, so it comes last. Loading it again applies its edits.
  local forge = world:load_map("forge.tmx")
  -- A conversation in plain code: `say` and `ask` wait for the player.
  mod:command("smith", function()
    local hero = world.hero
    if hero.map ~= forge then return mod:t("smith-away") end
    mod:say(mod:t("smith-greeting"), mod:t("smith"))
    local offer = mod:t("smith-offer", { gold = PRICE })
    if mod:ask(offer, { mod:t("yes"), mod:t("no") }) ~= 1 then return end
    if hero.gold < PRICE then return mod:say(mod:t("smith-poor"), mod:t("smith")) end
    hero.gold, hero.atk = hero.gold - PRICE, hero.atk + 1
  end, mod:t("smith-help"))

  mod:once("dug", function()
    forge:set_background("floor")
    world:get_map("floor-3"):get_layer("ground"):set_block(trapdoor, 11, 4)
  end)
end
