-- The judge's accuracy on questions with known answers. The searches that take longest are given a
-- fifth of their usual budget, and the floors lie a little below what that measures.

local t = require "tests.check"

local folder = t.shared .. "/go/"
local short = { nodes = 2000 }
local band = { ["very alive"] = "alive", alive = "alive", unsettled = "unsettled", weak = "dead", dead = "dead" }
local right, asked = {}, {}

local function tally(set, is_right)
  right[set], asked[set] = (right[set] or 0) + (is_right and 1 or 0), (asked[set] or 0) + 1
end

local function among(list, vertex) return (" " .. list .. " "):find(" " .. vertex .. " ", 1, true) ~= nil end

local function answer(board, question, v, w)
  local group = board:group(v)
  if question == "status" then return band[select(2, group:aliveness())] end
  if question == "race" then return board:race(v, w, short) end
  if w then return board[question .. "_move"](board, v, w, short) end
  if question == "capture" or question == "save" then return group[question .. "_move"](group, { nodes = 60000 }) end
  local army = group:army()
  return army[question .. "_move"](army, short)
end

for _, row in ipairs(t.rows(folder .. "questions.tsv")) do
  local board = go.load(folder .. row.sgf):board(tonumber(row.after_moves))
  local v, w = row.points:match "(%w+) ?(%w*)"
  local got = answer(board, row.question, v, w ~= "" and w or nil)
  if row.answer == "yes" then
    tally(row.set, got and (row.moves == "-" or among(row.moves, got)))
  else
    tally(row.set, (got or "no") == row.answer)
  end
end

for _, row in ipairs(t.rows(folder .. "finished.tsv")) do
  local board = go.load(folder .. row.sgf):board()
  local dead, agreed = table.concat(board:dead_stones(), " "), true
  for _, stone in ipairs(board:stones()) do
    agreed = agreed and (among(dead, stone) == among(row.dead, stone) or among(row.either, stone))
  end
  tally(row.set, agreed)
end

local floors =
  { tactics = 0.76, connection = 0.75, life = 0.62, race = 0.72, status = 0.82, settled = 1, marked = 0.9, ogs = 0.8 }
for set, floor in lab.sorted(floors) do
  assert(right[set] >= floor * asked[set], ("%s: %d of %d"):format(set, right[set], asked[set]))
end
