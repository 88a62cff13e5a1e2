-- Every blow does double damage.

mod:hook_all("Fighter", {
  before_take_damage = function(fighter, amount) return { amount = amount * 2 } end,
})
