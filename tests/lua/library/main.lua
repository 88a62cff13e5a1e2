local kit = require "kit"

function awake(mod)
  mod.game.paddle:add_hook { on_ask = function(_, question) return kit.run(question) end }
end
