function test_the_aliens_leave_their_row(t)
  t:set_input("keys", { 1, false })
  local rows = {}
  for _ = 1, 40 do
    t:wait(0.05)
    local first = mod.game.aliens[1]
    if first then rows[first.rect.y] = true end
  end
  local count = 0
  for _ in pairs(rows) do count = count + 1 end
  assert(count > 4, "the first alien flew in only " .. count .. " rows")
end
