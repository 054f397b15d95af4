-- GNU Go agrees on every legal move of random games, and it and sgfmill read what we write.
local t = require "tests.check"

local function sorted(words)
  local list = {}
  for word in words:gmatch "%w+" do
    list[#list + 1] = word
  end
  table.sort(list)
  return table.concat(list, " ")
end

-- Each step is a GTP command and the words that it must answer.
local function check_with_gnugo(flags, steps)
  local commands = {}
  for i, step in ipairs(steps) do
    commands[i] = step[1] .. "\n"
  end
  local input = t.temp("gtp", table.concat(commands))
  local output, status = t.shell(("PATH=$PATH:/usr/games gnugo --mode gtp %s < %s"):format(flags, input))
  t.equal(status, 0, output)
  local answered = 0
  for mark, reply in output:gmatch "([=?])(.-)\n\n" do
    answered = answered + 1
    local step = steps[answered]
    t.equal(mark, "=", step[1] .. reply)
    if step[2] then t.equal(sorted(step[2]), sorted(reply), ("%s: step %d, %s"):format(flags, answered, step[1])) end
  end
  t.equal(answered, #steps)
end

local rng, refusals = lab.rng(1), {}
local flags = {
  japanese = "--simple-ko",
  chinese = "--positional-superko",
  aga = "--situational-superko",
  ["new-zealand"] = "--situational-superko --allow-suicide",
  ["tromp-taylor"] = "--positional-superko --allow-suicide",
}
for rules, flag in lab.sorted(flags) do
  local steps = {}
  for _, size in ipairs { 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 7, 9, 19 } do
    local board = go.board(size, { rules = rules })
    steps[#steps + 1] = { "boardsize " .. size }
    for _ = 1, math.min(size * size * 8, 480) do
      local color, legal = board:to_move(), board:legal_moves()
      local allowed = table.concat(legal, " ")
      for i = 0, size * size - 1 do
        local point = board:vertex(i % size + 1, i // size + 1)
        local why = select(2, board:is_legal(point))
        refusals[why or "none"] = true
        -- GNU Go lets a suicide repeat a position, which these rules do not.
        if why == "superko" and not go.board(board:diagram()):is_legal(color, point) then
          allowed = allowed .. " " .. point
        end
      end
      steps[#steps + 1] = { "all_legal " .. color, allowed }
      local vertex = rng:random(30) > 1 and rng:choice(legal) or "pass"
      board:play(vertex)
      steps[#steps + 1] = { ("play %s %s"):format(color, vertex) }
      steps[#steps + 1] = { "captures " .. color, tostring(board:captures(color)) }
    end
  end
  check_with_gnugo(flag, steps)
end
t.equal(refusals, { none = true, occupied = true, ko = true, superko = true, suicide = true })

local steps = {}
for size = 7, 19 do
  for stones = 2, size % 2 == 1 and size > 7 and 9 or 4 do
    local points = go.board(size, { handicap = stones }):stones()
    steps[#steps + 1] = { "boardsize " .. size }
    steps[#steps + 1] = { "fixed_handicap " .. stones, table.concat(points, " ") }
  end
end
check_with_gnugo("", steps)

-- What we write: games of our own on every size, and other people's, variations and all.
local games, expected = {}, {}
for size = 2, 19 do
  local game = go.board(size, { handicap = size >= 7 and size % 4 or 0 }):play_out({ seed = size }):game()
  game:root():set("PB", "古力 [9p] \\"):add_child("white", "pass"):set("C", "a variation")
  games[#games + 1] = game
end
for game in go.games "/usr/share/goban" do
  if not table.concat(game:warnings()):find "occupied" then games[#games + 1] = game end
end
steps = {}
os.execute("mkdir " .. t.temp "written")
for i, game in ipairs(games) do
  local board, path = game:board(), t.temp(("written/%03d.sgf"):format(i))
  game:save(path)
  expected[i] = ("%d %d\n"):format(game:length(), #board:stones())
  steps[#steps + 1] = { "loadsgf " .. path }
  for _, color in ipairs { "black", "white" } do
    steps[#steps + 1] = { "list_stones " .. color, table.concat(board:stones(color), " ") }
  end
end
check_with_gnugo("", steps)

local output, status = t.shell("benches/peers/sgfmill --each " .. t.temp "written")
t.equal(status, 0, output)
t.equal(output, table.concat(expected))
