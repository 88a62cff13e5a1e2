-- Work that runs both as a mod and in a bare runtime. Each job takes a repeat count.

local json = require "json"

local jobs = {}

local LINE, WORDS = "goblin hits hero for 12 damage", { "goblin", "hits", "hero", "for", "12" }

function jobs.find(times)
  for _ = 1, times do
    string.find(LINE, "%d+")
  end
end

function jobs.match(times)
  for _ = 1, times do
    string.match(LINE, "^(%a+) hits (%a+)")
  end
end

function jobs.gsub(times)
  for _ = 1, times do
    string.gsub(LINE, "(%d+)", "<%1>")
  end
end

function jobs.concat(times)
  for _ = 1, times do
    table.concat(WORDS, " ")
  end
end

function jobs.insert(times)
  for _ = 1, times // 20 do
    local list = {}
    for i = 1, 20 do
      table.insert(list, i)
    end
  end
end

local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end

function jobs.compute(times)
  for _ = 1, times do
    local crossed, sum = {}, fibonacci(14)
    for n = 2, 2000 do
      if not crossed[n] then
        sum = sum + math.sqrt(n)
        for multiple = n * n, 2000, n do
          crossed[multiple] = true
        end
      end
    end
  end
end

local monsters = {}
for id = 1, 1900 do
  monsters[id] = {
    id = id,
    name = 'goblin "' .. id .. '"',
    speed = id / 8,
    awake = id % 2 == 0,
    at = { x = id % 64, y = id // 64 },
    loot = { "coin", "rusty key" },
  }
end

function jobs.json(times)
  for _ = 1, times do
    local text = json.encode(monsters)
    assert(#text >= 200000 and json.decode(text)[1900].name == monsters[1900].name)
  end
end

return jobs
