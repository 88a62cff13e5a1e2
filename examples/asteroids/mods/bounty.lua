-- Smaller asteroids are worth more, and a panel counts the extra points.

local ui, storage = mod.ui, mod.storage

mod:hook_all("GameView", {
  after_start_new_game = function() storage.earned = 0 end,
  after_split_asteroid = function(game, _, asteroid)
    local bounty = 5 * (4 - asteroid.type)
    game.score = game.score + bounty
    storage.earned = (storage.earned or 0) + bounty
  end,
})

ui:panel("bounty", function()
  return ui.text("Bounty: " .. (storage.earned or 0), { colour = "yellow" })
end, { anchor = "top_left" })
