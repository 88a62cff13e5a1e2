function test_a_fight_counts_towards_two_titles(t)
  t:command("up 5")
  t:contains(t:command("achievements"), "beat 5 enemies (1/5)")
  t:contains(t:command("achievements"), "lose 300 hp (18/300)")
end

function test_any_mod_can_report_a_deed(t)
  mod.events:queue("deed").writer:send { kind = "finds", amount = 10 }
  t:contains(t:command("achievements"), "[x] Magpie")
end

function test_a_restore_takes_back_the_counts_and_not_the_titles(t)
  t:save()
  t:command("up 5")
  mod.events:queue("deed").writer:send { kind = "finds", amount = 10 }
  t:contains(t:command("achievements"), "(1/5)")
  t:restore()
  t:contains(t:command("achievements"), "(0/5)")
  t:contains(t:command("achievements"), "[x] Magpie")
end
