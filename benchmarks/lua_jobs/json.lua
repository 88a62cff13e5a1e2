-- A small JSON codec, written as modders write them: a pattern for each token.

local json = {}

local ESCAPED = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n" }
local UNESCAPED = { n = "\n", ['"'] = '"', ["\\"] = "\\" }
local LITERALS = { ["true"] = true, ["false"] = false }

function json.encode(value)
  if type(value) == "string" then return '"' .. value:gsub('["\\\n]', ESCAPED) .. '"' end
  if type(value) ~= "table" then return tostring(value) end
  local items = {}
  for key, item in pairs(value) do
    table.insert(items, (value[1] and "" or json.encode(key) .. ":") .. json.encode(item))
  end
  return (value[1] and "[%s]" or "{%s}"):format(table.concat(items, ","))
end

local function read_string(text, at)
  local stop = text:find('["\\]', at + 1)
  while text:sub(stop, stop) == "\\" do
    stop = text:find('["\\]', stop + 2)
  end
  return text:sub(at + 1, stop - 1):gsub("\\(.)", UNESCAPED), stop + 1
end

local function read(text, at)
  at = text:find("%S", at)
  local first = text:sub(at, at)
  if first == '"' then return read_string(text, at) end
  if first ~= "[" and first ~= "{" then
    local word = text:match("^[%w.+-]+", at)
    return tonumber(word) or LITERALS[word], at + #word
  end
  local result = {}
  repeat
    local key = #result + 1
    if first == "{" then
      key, at = read(text, at + 1)
    end
    result[key], at = read(text, at + 1)
    at = text:find("%S", at)
  until text:sub(at, at) ~= ","
  return result, at + 1
end

function json.decode(text) return (read(text, 1)) end

return json
