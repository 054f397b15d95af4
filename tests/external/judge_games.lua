-- The judge on professional games: symmetry, calibration, counting and planted blunders.

local accuracy = require "tests.judge_accuracy"
local t = require "tests.check"

local folder = "/usr/share/goban/"
local games = {}
for game in go.games(folder) do
  if game:length() >= 200 then games[#games + 1] = game end
end

do -- Mirroring the board and swapping the colours changes hardly any threat level.
  local groups, changed = 0, 0
  for i = 1, #games, 8 do
    local board = games[i]:board(150)
    local function mirrored(vertex)
      local x, y = board:xy(vertex)
      return board:vertex(20 - x, y)
    end
    local stones = { black = {}, white = {} }
    for _, stone in ipairs(board:stones()) do
      table.insert(stones[go.opponent(board:at(stone))], mirrored(stone))
    end
    local other = go.board(19):setup(stones)
    for _, group in ipairs(board:ko() and {} or board:groups()) do
      groups = groups + 1
      if group:threat_level() ~= other:group(mirrored(group:stones()[1])):threat_level() then changed = changed + 1 end
      assert(not group:is_pass_alive() or group:aliveness() == 1)
    end
  end
  print(("threat levels changed by symmetry: %d of %d"):format(changed, groups))
  assert(groups > 1000 and changed <= groups / 100)
end

do -- In each fifth of the scale, about as many groups survive as the chances say.
  local fifths = {}
  for i = 2, #games, arg[1] == "all" and 1 or 9 do
    local board, last, dead = games[i]:board(150), games[i]:board(), {}
    for _, stone in ipairs(last:dead_stones()) do
      dead[stone] = true
    end
    for _, group in ipairs(board:groups()) do
      local chance, stone = select(3, group:life_chances()) + 50, group:stones()[1]
      local index = math.min(chance // 20, 4) + 1
      local fifth = fifths[index] or { groups = 0, stated = 0, survived = 0 }
      fifth.groups, fifth.stated, fifths[index] = fifth.groups + 1, fifth.stated + chance, fifth
      if last:at(stone) == group:color() and not dead[stone] then fifth.survived = fifth.survived + 100 end
    end
  end
  for index = 1, 5 do
    local fifth = fifths[index]
    local stated, survived = fifth.stated / fifth.groups, fifth.survived / fifth.groups
    print(("%d groups: stated %.0f%%, survived %.0f%%"):format(fifth.groups, stated, survived))
    -- Ten points, and one standard error of so small a sample.
    assert(math.abs(stated - survived) <= 10 + 50 / math.sqrt(fifth.groups))
  end
end

do -- Counting comes within a point of the recorded result.
  local function is_close(row)
    local game = go.load(folder .. row.sgf)
    game:root():set("KM", row.komi)
    local margin = (tonumber(row.result:sub(3)) or 0) * (row.result:find "^W" and -1 or 1)
    return math.abs(game:board():score().margin - margin) <= 1
  end
  accuracy.check("counted", t.rows(t.shared .. "/go/counted.tsv"), { all = 144, step = 5, part = 26 }, is_close)
end

---A move with which the side to move puts four or more of its safe stones in atari.
local function self_atari(board)
  for _, group in ipairs(board:groups()) do
    local short = group:size() >= 4 and group:liberty_count() == 2
    if short and group:color() == board:to_move() and group:aliveness() <= 7 then
      for _, vertex in ipairs(group:liberties()) do
        local after = board:is_legal(vertex) and board:clone():play(vertex)
        if after and after:group(vertex):liberty_count() == 1 then return vertex end
      end
    end
  end
end

do -- `review` finds a planted blunder.
  local planted, found = 0, 0
  for i = 1, #games do
    local board = games[i]:board(200)
    local vertex = planted < 12 and self_atari(board)
    if vertex then
      local path = t.temp "planted.sgf"
      board:play(vertex):game():save(path)
      local output = t.gridlab(("review %s --from 201 -o %s"):format(path, t.temp "review.sgf"))
      planted, found = planted + 1, found + (output:find "move 201, %a+ %w+: blunder" and 1 or 0)
    end
  end
  print(("planted blunders found: %d of %d"):format(found, planted))
  assert(planted == 12 and found >= 10)
end
