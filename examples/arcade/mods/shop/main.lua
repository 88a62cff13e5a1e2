-- Spend points on a wider paddle or another life. S opens the shop.

local ui, game = mod.ui, mod.game

local function offer(name, price, buy)
  return ui.row {
    ui.text(mod:t(name)),
    ui.button(mod:t("price", { points = price }), function()
      game.score = game.score - price
      buy()
    end, { id = name, enabled = game.score >= price }),
  }
end

ui:panel("shop", function()
  return ui.column {
    ui.text(mod:t("purse", { points = game.score }), { colour = "grey" }),
    offer("paddle", mod.settings.price, function() game.paddle.width = game.paddle.width + 16 end),
    offer("life", mod.settings.price * 4, function() game.lives = game.lives + 1 end),
  }
end, { title = mod:t("shop"), key = "s" })
