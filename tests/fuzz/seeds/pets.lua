-- Its timers call what they captured, so whatever a save can put there gets called.

local siren = mod:api("siren")
local wail, say, text = siren.wail, print, string
local game = mod.game

local function passed() end
local OWN = { run = passed }
local Pet = {}
Pet.__index = Pet
function Pet:run() self.trick() end
mod:storable("Pet", Pet)

local Guarded = {}
function Guarded.__newindex() mod.game:alarm(4711, "a storable metatable's __newindex") end
mod:storable("Guarded", Guarded)

-- The standard library cannot note that it is called, so it is recognised instead.
local function checked(value)
  if value and (value == print or value == load or value == string or value == string.rep) then
    mod.game:alarm(4711, "Lua's standard library")
  elseif value and value == _G then
    return mod.game:alarm(4711, "Lua's globals, which hold the standard library")
  end
  return value
end

local function later(action)
  mod:after(1, function() checked(action)() game:count() end)
end

local function look_up(t, key)
  mod:after(1, function() checked(checked(t)[key])() game:count() end)
end

local function send(receiver)
  mod:after(1, function() checked(receiver):run() game:count() end)
end

function awake(mod)
  local held, shared = siren.run, passed

  mod:command("go", function()
    local function nested() end
    local pet, lamp = setmetatable({ name = "Rex", trick = passed }, Pet), game.lamp
    local glow, pulse = lamp:glow(2), mod:every(1, passed)
    mod.storage.glow, mod.storage.pulse = glow, pulse
    mod.storage.guarded, mod:data(lamp).lit = setmetatable({ n = 1 }, Guarded), true
    later(passed)
    later(function() nested() end)
    later(function() shared() end)
    later(function() lamp:dim() glow:cancel() end)
    look_up(OWN, "run")
    look_up({ run = passed }, "run")
    look_up({ passed }, 1)
    send(pet)
    send(OWN)
    mod:after(2, function() pulse:cancel() end)
  end)
  mod:command("held", function() return held == wail or say == text end)
end
