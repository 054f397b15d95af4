-- Calls every binding with arguments that make no sense. `tests/lua/hostile_arguments.lua` runs this.
--
-- A binding's example supplies one good call, which is then repeated with each argument and each option
-- replaced by each hostile value. By then a callback's state has expired and a group may be stale. Each
-- call is one input at the prompt, so that the timeout ends those that ask for a century's work.

local reference = assert(io.open "reference.md"):read "a"
local loop = {}
loop[1] = loop
local hostile = table.pack(
  nil, true, -1, 0, 1.5, 0 / 0, 1 / 0, 2 ^ 31, math.maxinteger, math.mininteger,
  "", "\0\255é", {}, { -1, 2 ^ 62 }, loop, error, lab.rng(1)
)

-- Examples start this binary by arg[-1], where our own flags have put something else.
local first = -1
while arg[first - 1] do
  first = first - 1
end
rawset(arg, -1, arg[first])

-- Fills `call` with the function and the arguments of the example's first call of something named `name`.
local function watch_example(name, example, call)
  debug.sethook(function()
    local info = debug.getinfo(2, "fnrS")
    if call.fn or info.what ~= "C" or info.name ~= name then return end
    call.fn, call.n = info.func, info.ntransfer
    for index = 1, call.n do
      call[index] = select(2, debug.getlocal(2, info.ftransfer + index - 1))
    end
  end, "c")
  pcall(assert(load(example)))
  debug.sethook()
end

local cases, calls = {}, 0

local function add_case(path, call, position, value, label)
  cases[#cases + 1] = function()
    local arguments = table.move(call, 1, call.n, 1, {})
    local object = path:find ":" and call[1]
    arguments[1] = object and object.clone and object:clone() or call[1]
    arguments[position] = value
    io.stderr:write(("case %s, argument %d = %s\n"):format(path, position, label))
    local before = tostring(arguments[1])
    local ok, message = pcall(call.fn, table.unpack(arguments, 1, math.max(call.n, position)))
    calls = calls + 1
    assert(ok or value == error or label:find "=function" or type(message) == "string", "FAULT: the error is no string")
    assert(ok or tostring(arguments[1]) == before, "FAULT: a call that failed changed its object")
  end
end

local function add_cases(path, signature, call)
  local positions = select(2, signature:match("%b()"):gsub("%b{}", ""):gsub("fun%b()", ""):gsub(":", ""))
  for position = 1, positions + (path:find ":" and 1 or 0) do
    for index = 1, hostile.n do
      add_case(path, call, position, hostile[index], ("%q"):format(tostring(hostile[index])))
    end
    -- An option that is nothing like any other makes the binding list its options.
    cases[#cases + 1] = function()
      local arguments = table.move(call, 1, call.n, 1, {})
      arguments[position] = { qqqqqqqqqq = 1 }
      local _, message = pcall(call.fn, table.unpack(arguments, 1, math.max(call.n, position)))
      for key in (tostring(message):match "the options are (.*)" or ""):gmatch "[%w_]+" do
        for index = 2, hostile.n do
          local options = { [key] = hostile[index] }
          for other, value in pairs(type(call[position]) == "table" and call[position] or {}) do
            if other ~= key then options[other] = value end
          end
          add_case(path, call, position, options, ("{%s=%s}"):format(key, hostile[index]))
        end
      end
    end
  end
end

for path, signature, example in reference:gmatch "\n### (%S+)[^\n]*\n\n`(.-)`.-```lua\n(.-)\n```" do
  if path:find((...), 1, true) == 1 then
    -- Two inputs, so that a slow example that the timeout cuts short still yields its call.
    local call = {}
    cases[#cases + 1] = function() watch_example(path:match "_*([%w_]+)$", example, call) end
    cases[#cases + 1] = function()
      if call.fn then return add_cases(path, signature, call) end
      io.stderr:write(("the example of %s did not reach it in time, or calls it by no name\n"):format(path))
    end
  end
end

local done = 0
rawset(_G, "next_case", function()
  done = done + 1
  if cases[done] then return cases[done]() end
  io.stderr:write(("finished after %d calls\n"):format(calls))
  os.exit(0)
end)
