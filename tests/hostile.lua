-- Calls every binding in ways that make no sense. `tests/lua/hostile_arguments.lua` runs this.
--
-- The reference lists the registry's bindings, and each one's example supplies a good call. That call is
-- repeated with each argument, option and list item replaced by each hostile value, and from inside each
-- kind of callback, where it is given the very objects that are running. Each case is one input at the
-- prompt, so that the timeout ends those that ask for a century's work.

local prefix = ...
local cases, calls = {}, 0

-- A case that must reach its end is given more tries, since a busy machine can make anything late.
local function add(case, must_end)
  cases[#cases + 1] = { run = case, tries = must_end and 100 or 1, must_end = must_end }
end

-- A placement is a table whose methods come from an object.
local function class_of(value)
  if type(value) == "table" then value = (debug.getmetatable(value) or {}).__index end
  return type(value) == "userdata" and (debug.getmetatable(value) or {}).__name
end

-- Examples start this binary by arg[-1], where our own flags have put something else.
local first = -1
while arg[first - 1] do
  first = first - 1
end
rawset(arg, -1, arg[first])

local function new_puzzle() return iamond.puzzle(iamond.hexagon(1), iamond.pieces { { "##", copies = 3 } }) end
local function new_board() return go.board "X O .\n. . .\n. . ." end

-- Objects that have outlived what they stand for, and what each use of them must say.
local spent, complaints = {}, { ["go.Group"] = "stale", ["go.Army"] = "stale", ["iamond.State"] = "only inside" }
complaints["go.Node"] = "removed"
local hostile
add(function()
  local board, loop = new_board(), {}
  spent["go.Group"], spent["go.Army"] = board:group "B3", board:group("B3"):army()
  board:play("black", "C3"):play("black", "B2")
  new_puzzle():count { prune = function(state) spent["iamond.State"] = state end }
  spent["go.Node"] = go.parse("(;B[aa];W[bb])"):node(2)
  spent["go.Node"]:remove()
  loop[1] = loop
  hostile = table.pack(
    nil, true, -1, 0, 1.5, 0 / 0, 1 / 0, -1 / 0, 2 ^ 31, math.maxinteger, math.mininteger,
    "", "\0\255é", {}, { -1, 2 ^ 62 }, loop, error, lab.rng(1), spent["go.Group"], spent["iamond.State"]
  )
end, true)

-- Each runs `inside` in a callback or a loop, with the objects that are in use there.
local contexts = {}
for _, name in ipairs { "prune", "choose", "order", "on_answer" } do
  contexts[name] = function(inside)
    local puzzle = new_puzzle()
    local count = puzzle:count { [name] = function(shown)
      inside(shown, puzzle, puzzle:box(), puzzle:pieces())
      return name == "order" and 0 or nil
    end }
    assert(count == 2, "FAULT: the count changed")
  end
end
function contexts.answers(inside)
  local puzzle = new_puzzle()
  local next_answer, _, _, search = puzzle:answers { on_answer = function(answer) inside(answer, puzzle) end }
  inside(search)
  repeat until not next_answer()
end
function contexts.on_object(inside) life.search { soups = 1, seed = "a", on_object = function() inside() end } end
function contexts.prior(inside)
  local board, player = new_board(), nil
  player = go.player { playouts = 2, prior = function(shown) return inside(shown, player, shown:group "A3") or 1 end }
  player:genmove(board)
end
function contexts.weights(inside)
  local board = new_board()
  board:playouts(1, { weights = function()
    inside(board)
    error "enough"
  end })
end
function contexts.on_error(inside)
  for _ in go.games("reference.md", { on_error = function() inside() end }) do end
end
function contexts.replay(inside)
  local game = go.parse "(;SZ[9];B[aa];W[bb];B[cc])"
  for number, _, _, board in game:replay() do
    inside(game, board, game:node(number))
  end
end
function contexts.cells(inside)
  local universe = life.pattern "glider"
  for _ in universe:cells() do
    inside(universe)
  end
end

-- All that can be seen of a value.
local readings = {
  ["life.Universe"] = function(it) return { it:hash(), it:info() } end,
  ["go.Board"] = function(it) return { it:game():sgf(), it:diagram(), it:to_move() } end,
  ["go.Game"] = function(it) return it:sgf() end,
  ["go.Node"] = function(it) return { it:properties(), #it:children(), (it:move()) } end,
  ["iamond.Shape"] = function(it) return { it:drawing(), it:bounds() } end,
  ["iamond.State"] = function(it) return it:placements() end,
  ["lab.Rng"] = function(it) return it:clone():random(0) end,
}
local function snapshot(value, depth)
  if type(value) ~= "table" then
    local reading = readings[class_of(value)]
    return tostring(value) .. (reading and snapshot(select(2, pcall(reading, value)), 4) or "")
  end
  local parts = {}
  for key, item in pairs(depth > 0 and value or {}) do
    parts[#parts + 1] = tostring(key) .. "=" .. snapshot(item, depth - 1)
  end
  table.sort(parts)
  return table.concat(parts, " ")
end

local function copy(list)
  local new = {}
  for key, value in pairs(type(list) == "table" and list or {}) do
    new[key] = value
  end
  return new
end

-- Makes the call with the arguments that `change` leaves.
local function attempt(call, label, change)
  local arguments = copy(call.arguments)
  local has_clone, clone = pcall(function() return call.class and arguments[1]:clone() end)
  arguments[1] = has_clone and clone or arguments[1]
  change(arguments)
  io.stderr:write(("case %s, %s\n"):format(call.path, label))
  local before = snapshot(arguments, 3)
  local ok, message = pcall(call.fn, table.unpack(arguments, 1, math.max(arguments.n, call.positions)))
  calls = calls + 1
  assert(ok or label:find "function" or type(message) == "string", "FAULT: the error is no string")
  assert(ok or snapshot(arguments, 3) == before, "FAULT: a call that failed changed its arguments")
  return ok, message
end

local function add_attempt(call, label, change, context)
  add(function()
    if not context then return attempt(call, label, change) end
    local is_first = true
    local ok, message = pcall(contexts[context], function(...)
      if not is_first then return end
      is_first = false
      local running = {}
      for _, object in ipairs { ... } do
        running[class_of(object)] = object
      end
      attempt(call, label, function(arguments)
        for position = 1, arguments.n do
          arguments[position] = running[class_of(arguments[position])] or arguments[position]
        end
        change(arguments)
      end)
    end)
    assert(ok or not message:find "FAULT", message)
    assert(not is_first, "FAULT: the callback did not run: " .. tostring(message))
  end)
end

local function add_hostile(call, where, put)
  for index = 1, hostile.n do
    local label = ("%s = %q"):format(where, tostring(hostile[index]))
    -- A state answers only while its callback runs.
    local context = call.class == "iamond.State" and "prune"
    add_attempt(call, label, function(arguments) put(arguments, hostile[index]) end, context)
  end
end

local function add_position(call, position)
  add_hostile(call, "argument " .. position, function(arguments, value) arguments[position] = value end)
  local function add_field(key)
    add_hostile(call, ("argument %d[%s]"):format(position, key), function(arguments, value)
      arguments[position] = copy(arguments[position])
      arguments[position][key] = value
    end)
  end
  -- A bad item after good ones is what finds a change that is made before all is checked.
  for key, item in pairs(copy(call.arguments[position])) do
    if key == #call.arguments[position] then add_field(key) end
    if type(item) == "table" and #item > 0 then
      add_hostile(call, ("the end of argument %d[%s]"):format(position, key), function(arguments, value)
        arguments[position] = copy(arguments[position])
        arguments[position][key] = copy(item)
        arguments[position][key][#item + 1] = value
      end)
    end
  end
  -- An option that is nothing like any other makes the binding list its options.
  add(function()
    local _, message = attempt(call, "options", function(arguments) arguments[position] = { qqqqqqqqqq = 1 } end)
    for key in (tostring(message):match "the options are (.*)" or ""):gmatch "[%w_]+" do
      add_field(key)
    end
  end)
end

local function add_cases(call)
  for position = 1, call.positions do
    add_position(call, position)
  end
  add_hostile(call, "every number", function(arguments, value)
    for position = 1, call.positions do
      if type(arguments[position]) == "number" then arguments[position] = value end
    end
  end)
  for context in lab.sorted(contexts) do
    add_attempt(call, "inside " .. context, function() end, context)
  end
  add(function()
    io.stderr:write(("case %s, inside lab.map\n"):format(call.path))
    local ok, message = pcall(lab.map, { call.example }, function(code) assert(load(code))() end)
    assert(ok or type(message) == "string", "FAULT: the error is no string")
  end)
  if not spent[call.class] or call.path:find "__eq" then return end
  add(function()
    local ok, message = attempt(call, "spent", function(arguments) arguments[1] = spent[call.class] end)
    assert(not ok and message:find(complaints[call.class]), "FAULT: a spent object answered")
  end, true)
end

-- Runs an example as far as its first call of the binding, and keeps the function and the arguments.
local function watch_example(call)
  local name = call.path:match "_*([%w_]+)$"
  -- With no terminal the viewer refuses, but the examples must get as far as asking.
  local hopeful = setmetatable({ can_view = function() return lab.can_view() or true end }, { __index = lab })
  local chunk = assert(load(call.example, "=example", "t", setmetatable({ lab = hopeful }, { __index = _G })))
  debug.sethook(function()
    local info = debug.getinfo(2, "fnrS")
    if call.fn or info.what ~= "C" or info.name ~= name then return end
    local arguments = { n = info.ntransfer }
    for index = 1, arguments.n do
      arguments[index] = select(2, debug.getlocal(2, info.ftransfer + index - 1))
    end
    if call.class and class_of(arguments[1]) ~= call.class then return end
    call.fn, call.arguments = info.func, arguments
    error "found"
  end, "c")
  local _, message = pcall(chunk)
  -- Stopping a search's threads takes the hook away.
  local was_cut_short = type(debug.gethook()) ~= "function" or select(2, debug.gethook()) ~= "c"
  debug.sethook()
  was_cut_short = was_cut_short or tostring(message):find "out of time"
  assert(call.fn or was_cut_short, "FAULT: the example does not call " .. call.path .. ": " .. tostring(message))
end

add(function()
  local reference, found = assert(io.open "reference.md"):read "a", {}
  for path, signature, example in reference:gmatch "\n### (%S+)[^\n]*\n\n`(.-)`.-```lua\n(.-)\n```" do
    local _, parameters = signature:match("%b()"):gsub("%b{}", ""):gsub("fun%b()", ""):gsub(":", "")
    local call = { path = path, class = path:match "(.*):", example = example }
    call.positions = parameters + (call.class and 1 or 0)
    if path:find(prefix, 1, true) == 1 then found[#found + 1] = call end
  end
  local receivers = {}
  for _, call in ipairs(found) do
    for _ = 1, 3 do
      add(function()
        if not call.fn then watch_example(call) end
        if call.fn and call.class then receivers[call.class] = call.arguments[1] end
      end)
    end
  end
  for _, call in ipairs(found) do
    add(function()
      -- An example that is too slow to reach its call leaves us a call with no other argument.
      local receiver = receivers[call.class]
      call.arguments = call.arguments or { receiver, n = call.class and 1 or 0 }
      call.fn = call.fn or receiver and receiver[call.path:match "%w[%w_]*$"]
      if call.fn then add_cases(call) end
    end, true)
  end
end, true)

local at = 1
rawset(_G, "next_case", function()
  debug.sethook()
  local case = cases[at]
  if not case then
    io.stderr:write(("finished after %d calls\n"):format(calls))
    os.exit(0)
  elseif case.tries == 0 then
    at = at + 1
    return assert(not case.must_end, "FAULT: a case never reached its end")
  end
  case.tries = case.tries - 1
  local ok, message = pcall(case.run)
  at = at + 1
  assert(ok, "FAULT: " .. tostring(message))
end)
