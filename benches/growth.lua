-- How cost grows. Each row does a job at two sizes, each time in a gridlab of its own, and sets ten times
-- the processor time of the small one against that of the large one. Setting up is not timed.

local memory = require "memory"

-- A job is Lua that reads the size `n`, may use the file `path`, calls `start()` once it is set up, and
-- returns how much work it did.
local HARNESS = [[
local n, path, began = %d, %q, nil
local function start() began = os.clock() end
local work = (function() %s end)()
print(work, os.clock() - began)]]

---@param name string
---@param peer_name string
---@param job string
---@param sizes integer[] The large one and the small.
---@param factor integer How many times as much work the large one is.
---@return Row
local function compare(name, peer_name, job, sizes, factor)
  local peaks, large, small = {}, sizes[1], sizes[2]
  ---@param size integer
  ---@return number
  ---@return number
  local function run(size)
    local path = os.tmpname()
    local output, _, peak = memory.shell(memory.gridlab(HARNESS:format(size, path, job)))
    os.remove(path)
    peaks[size] = peak
    local work, seconds = output:match "^(%S+)\t(%S+)"
    return assert(tonumber(work)), assert(tonumber(seconds))
  end
  return {
    name = "growth: " .. name,
    peer_name = peer_name,
    rounds = 3,
    target = 0.8,
    needs = memory.needs,
    ours = function() return run(large) end,
    peer = function()
      local work, seconds = run(small)
      return factor * work, factor * seconds
    end,
    agree = function(ours, peers) return math.abs(ours / peers - 1) < 0.03 end,
    note = function() return ("%.0f MB against %.0f MB"):format(peaks[large], peaks[small]) end,
  }
end

---@param name string
---@param small integer
---@param job string
---@param large? integer The size that gives ten times the work, if that is not ten times the size.
---@return Row
local function row(name, small, job, large)
  return compare(name, "a tenth of it, ten times", job, { large or (10 * small), small }, 10)
end

-- It has 267 million answers, of 75 pieces each.
local LOZENGES = 'local puzzle = iamond.puzzle(iamond.hexagon(5), iamond.pieces { { "##", copies = 75 } }) '

local FILL = [[
start()
local puzzle = iamond.puzzle(iamond.hexagon(n), iamond.pieces { { "##", copies = 3 * n * n } })
return #assert(puzzle:first { threads = 1 }):placements()]]

local COLLECTION = [[
local file, text = assert(io.open(path, "wb")), go.board(19):play_out({ seed = 1 }):game():sgf()
for _ = 1, n do assert(file:write(text)) end
file:close()
start()
local moves = 0
for game in go.games(path) do moves = moves + game:board():move_number() end
return moves]]

-- The moves are random and fill eyes too, so that the captures never end.
local LONG_GAME = [[
local board, moves = go.board(9, { rules = "chinese" }), {}
math.randomseed(1)
for i = 1, n do
  local legal = board:legal_moves()
  moves[i] = legal[math.random(#legal + 1)] or "pass"
  board:play(moves[i])
end
start()
board = go.board(9, { rules = "chinese" })
board:groups()
for _, move in ipairs(moves) do board:play(move) end
local length = go.parse(board:game():sgf()):board():move_number()
for _ = 1, n do board:undo() end
return length]]

---@param setup string
---@param make string
---@return string
local function objects(setup, make)
  return ("%s start() local kept = {} for i = 1, n do kept[i] = %s end return #kept"):format(setup, make)
end

local SOUP = [[
local u = life.random { width = n, height = n, seed = 2 }
start()
u:step(1000, { threads = 1 })
return n * n]]

-- In this rule nothing ever settles.
local BOILING = [[
local u = life.random { width = 512, height = 512, seed = 2, rule = "B2/S:T512,512" }
start()
return u:step(n, { threads = 1 }):generation()]]

local FILES = [[
local u = life.random { width = n, height = n, seed = 2 }
start()
for _, format in ipairs { "rle", "macrocell", "plaintext" } do
  u:save(path, { format = format })
  assert(life.load(path) == u)
end
return n * n]]

local GLIDER = 'start() return life.pattern("glider"):step(n, { engine = "tiles" }):generation()'

-- Eight gliders in convoy, `n` cells apart.
local GLIDERS = [[
local u = life.new()
for i = 1, 8 do u:paste(life.pattern "glider", i * n, -i * n) end
start()
u:step(400000, { engine = "tiles" })
for _ = 1, 1000 do
  local copy = life.parse(u:clone():step(100):rle())
  assert(copy:hash() and copy:stabilize() and copy:census().xq4_153 == #copy:components())
end
return u:step(1 << 40):population()]]

return {
  row("a 4096² soup", 1295, SOUP, 4096),
  row("50,000 generations of a torus", 5000, BOILING),
  row("a glider on tiles for 10 million generations", 1000000, GLIDER),
  row("a 2048² soup saved and read in three formats", 648, FILES, 2048),
  row("a search of 30,000 soups", 3000, "start() return life.search { soups = n, seed = 'k_grow', threads = 1 }.soups"),
  row("100,000 universes kept", 10000, objects("", "life.soup(tostring(i))")),
  compare("gliders a billion cells apart", "the same 40 cells apart", GLIDERS, { 1000000000, 40 }, 1),
  row("200,000 tilings counted", 20000, LOZENGES .. "start() return puzzle:solve { limit = n, threads = 1 }.answers"),
  row(
    "100,000 tilings listed lazily",
    10000,
    LOZENGES .. "start() local seen = 0 for _ in puzzle:answers { limit = n } do seen = seen + 1 end return seen"
  ),
  row(
    "30,000 tilings written to .ans",
    3000,
    LOZENGES .. "start() return puzzle:solve { limit = n, output = path, threads = 1 }.answers"
  ),
  -- Each of these sizes has an engine of its own.
  row("a box of 6,144 cells filled", 10, FILL, 32),
  row("a box of 86,400 cells filled", 38, FILL, 120),
  row("a file of 10,000 games", 1000, COLLECTION),
  row("a game of 50,000 moves played, saved, read and undone", 5000, LONG_GAME),
  row("100,000 playouts", 10000, "start() return go.board(9):playouts(n, { seed = 1, threads = 1 }).playouts"),
  row(
    "a move from 40,000 playouts",
    4000,
    "start() return select(2, go.board(9):genmove { playouts = n, seed = 1, threads = 1 }).visits"
  ),
  -- Fresh memory can cost more in a large job, above all on a virtual machine. Plain strings show how much.
  row("100,000 strings of 2.5 KB kept", 10000, objects("", '("x"):rep(2500)')),
  row("100,000 boards kept", 10000, objects("", "go.board(9)")),
  row("200,000 shapes kept", 20000, objects("", "iamond.hexagon(2)")),
  row("100,000 answers kept", 10000, objects(LOZENGES .. "local answers = puzzle:answers()", "answers()")),
  row("100,000 items in lab.map", 10000, "start() return #lab.map(n, function(i) return { i } end, { threads = 1 })"),
}
