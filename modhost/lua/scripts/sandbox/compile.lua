-- Compiles a piece at a time: the parser is quadratic on some input, and no hook interrupts it.

local PIECE = 2048

--- Like `load`. `check` is called before each piece, and raises an error to abort.
return function(source, name, mode, env, check)
  local has_reader = type(source) == "function"
  local text, at = has_reader and "" or source, 1
  return load(function()
    check()
    if has_reader and at > #text then
      local piece = source()
      if type(piece) ~= "string" then return piece end
      text, at = piece, 1
    end
    at = at + PIECE
    return string.sub(text, at - PIECE, at - 1)
  end, name, mode, env)
end
