-- Playouts, and a script's weights for them.
local t = require "tests.check"

local settled = go.board(". X O .\nX X O O\n. X O .\nX X O O", { komi = 0.5 })
for _, policy in ipairs { "light", "heavy" } do
  local result = settled:playouts(20, { policy = policy })
  t.equal({ result.black_wins, result.white_wins, result.mean_score, result.mean_moves }, { 0, 20, -0.5, 2 })
  t.equal({ result.ownership.A4, result.ownership.B1, result.ownership.D2 }, { 1, 1, -1 })
end

local b = go.board(9):play "E5"
local function run(options) return b:playouts(2000, options) end
local result = run { seed = 1, threads = 1 }
t.equal(run { seed = 1, threads = 3 }, result)
assert(run({ seed = 2 }).mean_score ~= result.mean_score)
assert(result.ownership.E5 > 0.2 and math.abs(result.mean_moves - 110) < 3)
t.equal(b:move_number(), 1)

-- The heavy policy takes a stone that has just been played into atari, and the light one seldom does.
local atari = go.board(9):setup({ black = { "D5", "F5", "E6" } }):play("white", "E5")
for policy, expected in pairs { light = false, heavy = true } do
  local captures = 0
  for seed = 1, 40 do
    local moves = atari:clone():play_out({ seed = seed, policy = policy }):moves()
    if moves[2].vertex == "E4" then captures = captures + 1 end
  end
  t.equal(captures > 20, expected, policy)
end

-- A function is asked about each shape once, and a table of patterns can say the same.
local asked = {}
local function off_the_edge(shape)
  assert(#shape == 9 and shape:sub(5, 5) == "." and not asked[shape])
  asked[shape] = true
  return shape:find "#" and 0 or 1
end
t.equal(run { seed = 1, weights = off_the_edge }, run { seed = 1, weights = { ["??? ?.? ###"] = 0 } })
for _, move in ipairs(go.board(9):play_out({ seed = 1, weights = { ["???/?.?/###"] = 0 } }):moves()) do
  assert(not move.vertex:find "[AJ19]")
end
t.equal(run({ weights = { default = 0 } }).mean_moves, 2)

-- Of two patterns, the more exact one counts.
local lonely = go.board(9):play_out { seed = 1, weights = { ["??? ?.? ???"] = 0, ["... ... ..."] = 1 } }
assert(lonely:move_number() >= 9 + 2 and lonely:move_number() <= 16 + 2)

t.fails("must be 0 or more", run, { weights = { ["... ... ..."] = -1 } })
t.fails("does not have nine points", run, { weights = { XO = 1 } })
t.fails("expected a number", run, { weights = function() end })
t.fails('expected "light" or "heavy"', run, { policy = "smart" })
t.fails("1 or more", b.playouts, b, 0)
