function test_she_takes_the_cell_that_the_hero_left(t)
  t:command("up 2")
  t:contains(t:command("look"), "10 ##y-. . ##. c . ##")
end

function test_she_answers_to_petting(t)
  t:contains(t:command("pet"), "The cat ")
end
