local t = require "tests.check"

-- Puts a diagram in the top left corner of a board with room around it.
local function corner(diagram, size)
  size = size or 13
  local b, stones, y = go.board(size), { black = {}, white = {} }, size
  for line in diagram:gmatch "[.XO][^\n]*" do
    local x = 0
    for cell in line:gmatch "%S" do
      x = x + 1
      table.insert(({ X = stones.black, O = stones.white })[cell] or {}, b:vertex(x, y))
    end
    y = y - 1
  end
  return b:setup(stones)
end

local function class(b, vertex) return (select(2, b:group(vertex):aliveness())) end

do -- A ladder runs across the largest board, and a stone in its way breaks it.
  local b = go.board(52):setup { black = { "C4", "D3", "E3" }, white = { "D4" } }
  local move, doubt, line = b:group("D4"):capture_move()
  t.equal({ move, doubt, b:group("D4"):threat_level() }, { "D5", nil, 2 })
  assert(line and #line > 150)
  for _, vertex in ipairs(line) do
    b:play(vertex)
  end
  t.equal(b:at "D4", nil)
  b = go.board(19):setup { black = { "C4", "D3", "E3" }, white = { "D4", "Q15", "Q16" } }
  t.equal({ b:group("D4"):capture_move() }, {})
  t.equal({ b:group("D4"):capture_move { nodes = 5 } }, { nil, "unsure" })
end

do -- A net, where both ladders fail.
  local b = go.board(19):setup { black = { "C4", "C5", "D3", "E3" }, white = { "D4", "Q15", "Q16", "P16" } }
  t.equal(b:group("D4"):capture_move(), "E5")
  t.equal(b:play("black", "E5"):group("D4"):save_move(), nil)
  t.equal(b:group("D4"):aliveness(), 25)
end

do -- A snapback: the stone thrown in can be taken, but is not lost.
  local b = corner [[
    . X . . O O .
    . X O O X O .
    . X X X X O . ]]
  t.equal(b:group("C12"):capture_move(), "D13")
  b:play("black", "D13")
  t.equal({ b:group("D13"):threat_level(), b:group("C12"):save_move() }, { 0, nil })
end

do -- A stone in a ko is captured only by winning the ko.
  local b = corner [[
    . X O . O .
    . X X O O .
    . . . . . . ]]
  t.equal({ b:group("C13"):threat_level() }, { 1 })
  t.equal({ b:group("C13"):capture_move() }, { "D13", "ko", { "D13" } })
  t.equal(b:group("C13"):aliveness(), 10)
end

-- The eye shapes: for each, the vital point, or whether it lives as it stands.
for _, case in ipairs {
  { "B13", ". . . O X\nO O O O X\nX X X X X" },
  { "B13", ". . . O X\nO . O O X\nO O O X X\nX X X X ." },
  { "B13", ". . . O X\n. . O O X\nO O O X X\nX X X X ." },
  { true, ". . . . O X\nO O O O O X\nX X X X X X" },
  { true, ". O . O X\nO O O O X\nX X X X X" },
  { false, ". . O X\n. . O X\nO O O X\nX X X X" },
  { false, ". O . O X\nO O O X X\nX X X X ." },
} do
  local want, b = case[1], corner(case[2])
  local stone = b:at "A12" and "A12" or "A11"
  local army = b:group(stone):army()
  if want == true then
    t.contains(class(b, stone), "alive")
    t.equal({ army:kill_move() }, {}, case[2])
    t.equal(select(2, army:eyes()), 2)
  elseif want then
    t.equal({ class(b, stone), army:kill_move(), (army:live_move()) }, { "unsettled", want, want }, case[2])
    t.equal({ army:eyes() }, { 2, 1, { want } })
    local first, second = b:group(stone):life_chances()
    assert(first > 20 and second < -20 and army:defend_value() > 10)
    t.equal(select(2, army:kill_move { nodes = 3 }), "unsure")
  else
    t.equal({ class(b, stone), (army:live_move()), (army:eyes()) }, { "dead", nil, 1 }, case[2])
  end
end

do -- Races: by a liberty, in seki, and with an eye against none.
  local b = corner [[
    . X O . X . .
    . X O . X . .
    O X O X X . .
    O O X X . . .
    . O X . X . .
    O O . . . . . ]]
  t.equal({ b:race("B13", "C13"), (b:race("C13", "B13")) }, { "wins", "wins" })
  t.equal(b:group("B13"):aliveness(), 13)
  assert(b:group("B13"):semeai_chance() > 25 and b:group("C13"):semeai_chance() < -25)

  b = corner [[
    O X . O X . .
    O X . O X . .
    O X X O X . .
    O X O O X . .
    O O X X X . .
    . O X . . . .
    O O . . . . . ]]
  t.equal({ b:race("B13", "D13"), (b:race("D13", "B13")) }, { "both live", "both live" })
  t.equal({ b:group("B13"):aliveness(), (b:group("D13"):aliveness()) }, { 4, 4 })
  for _, stone in ipairs(b:dead_stones()) do
    assert(stone ~= "B13" and stone ~= "D13")
  end

  b = corner [[
    . X . O . X .
    X X X O X X .
    O O O X X . .
    . . O X . . .
    . O O . . . . ]]
  t.equal(b:race("B13", "D13"), "wins")
  t.equal(b:race("D13", "B13"), "loses")
end

do -- Connections.
  local b = go.board(13):setup { black = { "D5", "C5", "F5", "G5" }, white = { "E6", "E7", "E8", "E4", "E3", "E2" } }
  t.equal({ b:connect_move("D5", "F5"), (b:cut_move("D5", "F5")) }, { "E5", "E5" })
  t.equal(b:cut_move("C5", "D5"), nil)
  t.equal(b:play("white", "E5"):connect_move("D5", "F5"), nil)
end

do -- Earlier values, and the analysis that undo brings back.
  local b = corner ". . . O X\nO O O O X\nX X X X X"
  local group = b:group "A12"
  local reason = group:reason()
  b:play("black", "B13"):play("white", "N1")
  t.equal(b:group("A12"):previous("lookahead").class, "unsettled")
  local earlier = b:group("A12"):previous "move"
  t.equal({ earlier.class, earlier.move, earlier.running }, { "dead", 1, 0 })
  t.equal(b:group("N1"):previous "move", {})
  local before = b:clone():undo():group "A12"
  t.equal(earlier.life_chances, { table.unpack({ before:life_chances() }, 1, 3) })
  t.equal(earlier.threat_level, (before:threat_level()))
  b:undo():undo()
  t.equal(group:reason(), reason)
end

do -- Counting finds the dead stones, and plays the protective move that the last neutral point forces.
  local b = go.board([[
    . . X O . . .
    . O X O . X .
    . . X O . . .
    X X X O O O O
    . . X X O . .
    . . X X O . .
    . X . O . O . ]], { komi = 0 })
  t.equal(b:dead_stones(), { "B6", "F6" })
  local plain, score = b:score { dead = { "B6", "F6" } }, b:score()
  t.equal({ score.black, score.white, score.dead }, { plain.black, plain.white - 1, plain.dead })
end

do -- Six points in the corner need a stone once their outside liberties are filled, though no chain is short.
  local b = go.board([[
    . . . X . O .
    . . . X . O .
    X X X X O O .
    O O O O O . .
    . O . O . O . ]], { komi = 0 })
  t.equal({ b:score({ dead = {} }).black, b:score().black, b:score().dead }, { 6, 5, {} })
  -- A game that is far from its end is counted as it stands.
  local early = go.board(19, { komi = 0 }):setup {
    black = { "A3", "B3", "C3", "D3", "D2", "D1", "Q16" },
    white = { "A4", "B4", "C4", "D4", "E4", "E3", "F3", "F2", "F1" },
  }
  t.equal(early:score().black, early:score({ dead = early:dead_stones() }).black)
end

do -- Dead stones with four liberties cost four moves, as their captors' outside liberties are filled.
  local b = go.board([[
    X . O X X . O . .
    X . O X X . O . .
    X . O X X . O . .
    X . O X X . O . .
    X X X O X . O . .
    . . X O O O O . .
    X . X O . . . O .
    . X X O . O . . .
    X . X O . . . . . ]], { komi = 0 })
  local plain, score = b:score { dead = { "C9" } }, b:score()
  t.equal({ score.black, score.white, score.dead }, { plain.black - 4, plain.white, plain.dead })
end

do -- Bent four in the corner is dead as it stands, and costs nothing to take.
  local b = go.board([[
    X X X . O X .
    . O O O O X .
    O O X X X X .
    X X X . . . .
    . . . . X . . ]], { komi = 0 })
  local plain, score = b:score { dead = { "E5", "A3" } }, b:score()
  t.equal({ score.black, score.white, score.dead }, { plain.black, 0, plain.dead })
end

do -- A group that cannot take the stones in its only eye is dead, and they are not.
  local b = go.board([[
    . X O . X X . O X
    . X O O O O O O X
    . X X X X X X X X
    . . . . . . . . .
    . . X . . . X . . ]], { komi = 0 })
  t.equal(b:dead_stones(), { "C5", "H5", "C4", "D4", "E4", "F4", "G4", "H4" })
end

do -- Stones that make a seki inside the only eye are not dead, and its points count for nobody.
  local b = go.board([[
    O . X . X . O X . .
    O O . X . O O X . .
    X O O O O O X X . .
    X X X X X X X . X .
    . . . . . . . . . . ]], { komi = 0 })
  t.equal(b:dead_stones(), {})
  t.equal({ b:score().white, b:score().black }, { 0, b:score({ dead = {} }).black })
end

do -- Taking a stone that was given up to make a dead shape does not win the race.
  local b = corner [[
    . X . O X . .
    O O O O X . .
    O O O X X . .
    X X X X . . . ]]
  t.equal(b:race("A12", "B13"), "loses")
end
