local t = require "tests.check"

local function chinese(size, komi) return go.board(size, { rules = "chinese", komi = komi }) end

local function search(board, options)
  options = options or {}
  options.playouts, options.seed, options.threads = options.playouts or 500, options.seed or 1, options.threads or 1
  return board:genmove(options)
end

do -- One thread with a seed repeats exactly, and the board is left alone.
  local b = chinese(7):play "D4"
  local once = { search(b) }
  t.equal({ search(b) }, once)
  assert(lab.json.encode { search(b, { seed = 2 }) } ~= lab.json.encode(once))
  t.equal({ b:move_number(), once[2].visits, once[2].line[1] }, { 1, 500, once[1] })
  t.equal(b:play(search(b)):move_number(), 2)
end

do -- A prior changes the search, on one thread or several.
  local b = chinese(7)
  local function corner(_, vertex) return vertex == "B2" and 1000 or 1 end
  assert(search(b) ~= "B2")
  t.equal(search(b, { prior = corner }), "B2")
  t.equal(search(b, { prior = corner, threads = 3 }), "B2")
  t.equal(search(b, { prior = function(_, vertex) return vertex == "A1" and 1 or 0 end, resign = 0 }), "A1")
  t.equal(search(b, { prior = function() return 0 end, resign = 0 }), "pass")
end

do -- A prior is asked about each legal move of each node, and what it rules out is played nowhere in the tree.
  local asked, deepest = {}, 0
  local function no_middle(board, vertex)
    asked[board] = asked[board] or {}
    asked[board][vertex], deepest = true, math.max(deepest, board:move_number())
    for _, move in ipairs(board:moves()) do
      assert(not move.vertex:find "^C")
    end
    return vertex:find "^C" and 0 or 1
  end
  local _, found = search(chinese(5), { prior = no_middle })
  assert(deepest >= 3)
  for _, move in ipairs(found.moves) do
    assert(not move.vertex:find "^C")
  end
  for board, vertices in pairs(asked) do
    local legal = {}
    for _, vertex in ipairs(board:legal_moves()) do
      legal[vertex] = true
    end
    t.equal(vertices, legal)
  end
end

do -- Weights reach the playouts: if no shape may be played, a single playout ends with the tree's one stone.
  local b = chinese(5, 0)
  t.equal(select(2, search(b, { playouts = 1, weights = { default = 0 } })).mean_score, 25)
  t.equal(select(2, search(b:play "C3", { playouts = 1, weights = { default = 0 } })).mean_score, 0)
end

do -- A prior's mistakes.
  local b = chinese(5)
  local function with(prior, threads) return search(b, { prior = prior, threads = threads }) end
  t.fails("must be 0 or more", with, function() return -1 end)
  t.fails("must be 0 or more", with, function() return math.huge end)
  t.fails("expected a number, got nil", with, function() end)
  t.fails("expected a number, got nan", with, function() return math.abs(0 / 0) end)
  t.fails("left the board changed", with, function(board, vertex) return board:play(vertex) and 1 end)
  t.fails("deep down", with, function(board) return board:move_number() < 2 and 1 or error "deep down" end, 2)
  assert(with(function(board, vertex) return board:play(vertex):undo() and 1 end))
  t.equal(b:move_number(), 0)
end

do -- It takes the vital point, for either side.
  local b = go.board([[
    . . . O X . .
    O O O O X . .
    X X X X X X X
    X X X X X X X
    O O O O O O O
    . O . O . O .
    . O . O . O .]], { rules = "chinese", komi = 0.5 })
  t.equal(search(b), "B7")
  t.equal(search(b, { color = "white" }), "B7")
end

local FINISHED = [[
  . X . X O . .
  . X . X O . .
  . X . X O O O
  . . . X O . .
  . X . X O O O
  . X . X O . .
  . X . X O . .]]

for _, rules in ipairs { "japanese", "chinese", "tromp-taylor" } do -- Passing and resigning.
  local function finished() return go.board(FINISHED, { rules = rules, komi = 0.5 }) end
  t.equal(search(finished()), "pass", rules)
  t.equal(search(finished(), { color = "white" }), "resign", rules)
  t.equal(search(finished(), { color = "white", resign = 0 }), "pass", rules)
  t.equal(search(finished():play "pass"), "pass", rules)
  -- Dead stones are left to the count, unless the rules take none off.
  local move = search(finished():play("white", "C4"):play("black", "B4"):play("white", "pass"))
  t.equal(move == "pass", rules ~= "tromp-taylor", rules)
  assert(search(go.board(7, { rules = rules }):play("D4"):play "pass") ~= "pass")
end

for _, size in ipairs { 1, 2, 3, { 1, 5 }, { 6, 4 } } do -- Whole games are legal under superko, and end.
  local b, player = chinese(size), go.player { playouts = 60, seed = 3, threads = 1, resign = 0 }
  while not b:is_over() do
    assert(b:play(player:genmove(b)):move_number() < 300)
  end
end

do -- With no time it still moves, and a slow prior is cut short without being overruled.
  local b, asked = chinese(19), 0
  assert(b:is_legal((b:genmove { seconds = 0 })))
  t.equal(select(2, b:genmove { clock = { seconds = 0.1 } }).visits, 1)
  local function third_only()
    asked = asked + 1
    return asked == 3 and 1 or 0
  end
  assert(b:genmove { seconds = 0, prior = third_only } ~= "pass")
  t.equal(asked, 3)
end

do -- Heuristics in files.
  local function load(text) return go.player { heuristic = t.temp("idea.lua", text), playouts = 50, resign = 0 } end
  t.equal(load("\u{FEFF}return function(_, v)\r\n return v == 'A2' and 1 or 0 end\r\n"):genmove(chinese(5)), "A2")
  t.equal(select(2, load("return { playouts = 7 }"):genmove(chinese(5))).visits, 7)
  t.fails("idea.lua: expected it to return a prior", load, "local x = 1")
  t.fails("unknown option 'priors'", load, "return { priors = print }")
  t.fails("idea.lua:1:", load, "return return")
end
