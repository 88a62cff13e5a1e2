-- The player takes one less from each blow, after `brutal` has doubled it, but is too stiff to
-- move diagonally.

function on_game_start(mod)
  local player = mod.game.engine.player
  player.fighter:add_hook {
    before_take_damage = function(fighter, amount) return { amount = math.max(0, amount - 1) } end,
  }
  player:add_hook {
    before_move = function(entity, dx, dy)
      if dx ~= 0 and dy ~= 0 then return false end
    end,
  }
end
