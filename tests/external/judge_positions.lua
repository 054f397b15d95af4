-- The judge's accuracy on questions with known answers, at the default budgets. Only a part of the slow
-- sets is asked, unless the argument is `all`.

local accuracy = require "tests.judge_accuracy"
local t = require "tests.check"

local folder = t.shared .. "/go/"
local band = { ["very alive"] = "alive", alive = "alive", unsettled = "unsettled", weak = "dead", dead = "dead" }

---@type table<string, Figures>
local sets = {
  tactics = { all = 93, step = 2, part = 47 },
  connection = { all = 54, step = 6, part = 10 },
  life = { all = 124, step = 20, part = 8 },
  race = { all = 54, step = 6, part = 10 },
  status = { all = 58, step = 2, part = 29 },
  settled = { all = 48, step = 1, part = 48, is_exact = true },
  marked = { all = 31, step = 2, part = 16 },
  ogs = { all = 25, step = 2, part = 15 },
}

local function among(list, vertex) return (" " .. list .. " "):find(" " .. vertex .. " ", 1, true) ~= nil end

local function answer(board, question, v, w)
  local group = board:group(v)
  if question == "status" then return band[select(2, group:aliveness())] end
  if question == "race" then return board:race(v, w) end
  if w then return board[question .. "_move"](board, v, w) end
  if question == "capture" or question == "save" then return group[question .. "_move"](group) end
  local army = group:army()
  return army[question .. "_move"](army)
end

local function answers_question(row)
  local board = go.load(folder .. row.sgf):board(tonumber(row.after_moves))
  local v, w = row.points:match "(%w+) ?(%w*)"
  local got = answer(board, row.question, v, w ~= "" and w or nil)
  if row.answer ~= "yes" then return (got or "no") == row.answer end
  return got and (row.moves == "-" or among(row.moves, got))
end

local function finds_dead_stones(row)
  local board = go.load(folder .. row.sgf):board()
  local dead = table.concat(board:dead_stones { seed = 1 }, " ")
  for _, stone in ipairs(board:stones()) do
    if among(dead, stone) ~= among(row.dead, stone) and not among(row.either, stone) then return false end
  end
  return true
end

local rows = {}
for _, file in ipairs { "questions.tsv", "finished.tsv" } do
  for _, row in ipairs(t.rows(folder .. file)) do
    rows[row.set] = rows[row.set] or {}
    table.insert(rows[row.set], row)
  end
end

for name, figures in lab.sorted(sets) do
  accuracy.check(name, rows[name], figures, rows[name][1].question and answers_question or finds_dead_stones)
end
