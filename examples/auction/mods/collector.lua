-- Wants everything, thinks for a second, and never bids more than 50.

function awake(mod)
  mod:each(mod.game.lots, function(lot)
    lot:add_hook {
      on_bid = function(lot, bidder, price)
        if bidder ~= "the collector" and price + 5 <= 50 then
          mod:wait(1)
          lot:bid("the collector", price + 5)
        end
      end,
    }
  end)
end
