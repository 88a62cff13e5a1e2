-- The aliens bob up and down as they fly.

mod:hook_all("Alien", {
  after_update = function(alien)
    alien.rect.y = math.max(0, alien.rect.y + (alien.frame // 8 % 2 == 0 and 3 or -3))
  end,
})
