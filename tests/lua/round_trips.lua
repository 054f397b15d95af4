-- Seeded round trips of what is written through Lua. Patterns, boxes and pieces have theirs in Rust.
local t = require "tests.check"

local rng = lab.rng(1)

for soup = 1, 10 do
  local ash = life.soup("trip_" .. soup)
  ash:stabilize()
  for code in pairs(ash:census()) do
    life.parse(code):save(t.temp "a.apg")
    t.equal(life.load(t.temp "a.apg"):identify().apgcode, code)
  end
end

local puzzle = iamond.puzzle(iamond.box "rhombus", iamond.polyiamonds(6))
for seed = 1, 10 do
  local found = {}
  local function keep(answer) found[#found + 1] = answer end
  puzzle:solve { seed = seed, limit = 3, output = t.temp "a.ans", on_answer = keep }
  t.equal(puzzle:load_answers(t.temp "a.ans"), found)
end

for _ = 1, 40 do
  local board = go.board({ rng:random(2, 52), rng:random(2, 12) }, { komi = rng:random(-20, 20) / 2 })
  for _ = 1, rng:random(0, 150) do
    board:play(rng:choice(board:legal_moves()) or "pass")
    if #board:legal_moves() == 0 then break end
  end
  t.equal(go.board(board:diagram()):diagram(), board:diagram())
  local copy = go.parse(board:game():sgf()):board()
  t.equal({ copy:moves(), copy:hash(), copy:komi() }, { board:moves(), board:hash(), board:komi() })
end

local function value(depth)
  local kind = rng:random(depth > 0 and 6 or 4)
  if kind == 1 then return rng:random(0) end
  if kind == 2 then return (rng:random() - 0.5) * 10 ^ rng:random(-300, 300) end
  if kind == 3 then return utf8.char(rng:random(0, 127), rng:random(128, 0xd7ff), rng:random(0x10000, 0x10ffff)) end
  if kind == 4 then return rng:random(2) == 1 end
  local all = {}
  for index = 1, rng:random(0, 5) do
    all[kind == 5 and index or tostring(value(0))] = value(depth - 1)
  end
  return all
end

local values = {}
for index = 1, 200 do
  values[index] = value(4)
end
t.equal(lab.json.decode(lab.json.encode(values)), values)
lab.map(values, function(item) return item end, { checkpoint = t.temp "a.ckpt" })
t.equal(lab.merge { t.temp "a.ckpt" }, values)
