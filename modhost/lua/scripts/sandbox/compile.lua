-- Compiles text a piece at a time: the parser is quadratic on some input, and no hook stops it.

local PIECE = 2048

--- As `load` in text mode. `check` is called before each piece, and raises to give up.
return function(text, name, env, check)
  local at = 1
  return load(function()
    check()
    at = at + PIECE
    return string.sub(text, at - PIECE, at - 1)
  end, name, "t", env)
end
