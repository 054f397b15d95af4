-- The first moves of published life-and-death problems, at the default budget, and the standard shapes.
-- Unless the argument is `all`, it asks only a part of the problems.

local accuracy = require "tests.judge_accuracy"
local t = require "tests.check"

t.run "tests/lua/judge_proofs.lua all"

local function words(text)
  local list = {}
  for word in text:gmatch "%S+" do
    list[#list + 1] = word
  end
  return list
end

local wrong_and_sure, seconds = 0, {}

local function is_solved(row)
  local board = go.board(tonumber(row.size))
  board:setup { black = words(row.black), white = words(row.white), to_move = row.to_play }
  local start = os.clock()
  local army = board:group(row.target):army()
  local move, doubt = army[row.goal .. "_move"](army)
  seconds[#seconds + 1] = os.clock() - start
  if move and (" " .. row.answers .. " "):find(" " .. move .. " ", 1, true) then return true end
  print(("missed %s: %s, %s"):format(row.id, move or "no move", doubt or "no doubt"))
  if doubt ~= "unsure" then wrong_and_sure = wrong_and_sure + 1 end
  return false
end

accuracy.check("problems", t.rows(t.shared .. "/go/tsumego.tsv"), { all = 69, step = 5, part = 15 }, is_solved)
table.sort(seconds)
print(("median %.2f s, longest %.1f s"):format(seconds[#seconds // 2 + 1], seconds[#seconds]))
assert(wrong_and_sure <= 1, wrong_and_sure .. " are wrong without a doubt")
