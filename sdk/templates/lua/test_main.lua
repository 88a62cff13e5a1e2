-- Run these with `modhost test`. Each gets a fresh game, with the mod loaded.

function test_hello_counts_game_time(t)
  t:wait(2.5)
  t:equal(t:command("hello"), "Hello from " .. mod.id .. ", after 2 s.")
end

function test_the_greeting_is_a_setting(t)
  t:given { settings = { greeting = "Ahoy" } }
  t:contains(t:command("hello"), "Ahoy")
end
