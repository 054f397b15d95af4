-- Groups and armies: their tables, their lifetimes and their attributes.
local t = require "tests.check"
local play = require "tests.go.play"

do -- The tables follow joins, captures and undo.
  local b = play(go.board(9), "C3 D3 E3 G7 D4")
  local prey, id = b:group "D3", b:group("C3"):id()
  t.equal({ prey:color(), prey:size(), prey:liberties(), prey:first_move() }, { "white", 1, { "D2" }, 2 })
  t.equal(#prey:enemies(), 3)
  t.equal(b:group "A1", nil)
  play(b, "G6 D2 G5 C4")
  t.equal(b:group "D3", nil)
  local joined = b:group "D4"
  t.equal({ joined:stones(), joined:id(), joined:first_move() }, { { "C4", "D4", "C3" }, id, 1 })
  t.equal(#b:groups(), 4)
  assert(joined == b:group "C3" and joined ~= b:group "E3" and joined ~= b)

  t.fails("stale", prey.size, prey)
  t.fails("stale", prey.aliveness, prey)
  t.contains(tostring(prey), "another position")
  b:undo():undo():undo():undo()
  t.equal(prey:liberties(), { "D2" })
  t.fails("stale", joined.stones, joined)

  local army = prey:army()
  b:setup { black = { "J9" } }
  t.fails("stale", army.groups, army)
  t.equal(b:group("J9"):first_move(), 0)
end

do -- A link is graded by reading the cut.
  local function grade(black, white)
    local link = go.board(9):setup({ black = black, white = white }):group(black[1]):connections()[1]
    return { link.grade, link.strength, link.points }
  end
  t.equal(grade({ "D4", "D5", "F4", "F5" }, {}), { "firm", 2, { "E5", "E4" } })
  t.equal(grade({ "D5", "F5" }, { "E6", "E7", "E4", "E3" }), { "cuttable", 1, { "E5" } })
  t.equal(grade({ "D5", "E4", "C4", "D3" }, { "E5", "E6" })[1], "firm", "a tiger's mouth")
  t.equal(grade({ "A3", "A5" }, { "A2", "B2", "B3", "B4", "B5", "B6", "A6" })[1], "broken")
end

do -- Armies join over firm links and dead stones, and not over cuts.
  local b = go.board(9):setup { black = { "C5", "C4", "E5", "E4", "G5", "G4" } }
  b:setup { white = { "F7", "F6", "F5", "F4", "F3" } }
  assert(b:group("C5"):army() == b:group("E5"):army() and b:group("E5"):army() ~= b:group("G5"):army())
  t.equal(#b:armies(), 3)
  b = go.board(9):setup { black = { "B2", "C2", "B1", "D3", "E2", "E1", "D4" }, white = { "D2" } }
  t.equal(b:group("D2"):aliveness(), 25)
  assert(b:group("B2"):army() == b:group("E2"):army() and b:group("D2"):holding_army() == b:group("E2"):army())
  t.equal(b:group("E2"):holding_army(), nil)
end

do -- Bad questions are refused.
  local b = play(go.board(9), "C3 G7")
  t.fails("no stone at A1", b.connect_move, b, "C3", "A1")
  t.fails("the same colour", b.cut_move, b, "C3", "G7")
  t.fails("opposite colours", b.race, b, "C3", "C3")
  t.fails("pass", b.group, b, "pass")
  local group = b:group "C3"
  t.fails("nodes", group.capture_move, group, { nodes = 0 })
  t.fails("nodes", group.save_move, group, { node = 5 })
  t.fails("lookahead", group.previous, group, "before")
end

-- Every question has an answer for every group, on the oddest boards too.
for seed, size in ipairs { { 2, 1 }, { 1, 7 }, { 2, 2 }, { 3, 3 }, { 5, 4 }, { 7, 7 }, { 52, 2 } } do
  local b, rng = go.board(size), lab.rng(seed)
  for _ = 1, size[1] * size[2] * 2 // 3 do
    local moves = b:legal_moves()
    b:play(#moves > 0 and moves[rng:random(1, #moves)] or "pass")
  end
  local budget, groups = { nodes = 50 }, b:groups()
  for _, group in ipairs(groups) do
    local army, aliveness = group:army(), group:aliveness()
    assert(aliveness >= 1 and aliveness <= 25 and aliveness ~= 23 and aliveness ~= 24)
    local first, second, now = group:life_chances()
    assert(50 >= first and first >= second and second >= -50 and (now == first or now == second))
    assert(#group:reason() > 0 and army:attack_value() >= army:defend_value() and army:running() <= 100)
    local v, w = group:stones()[1], groups[1]:stones()[1]
    local moves = { group:capture_move(budget) or "pass", group:save_move(budget) or "pass" }
    moves[3], moves[4] = army:kill_move(budget) or "pass", army:live_move(budget) or "pass"
    if b:at(v) == b:at(w) then
      moves[5] = b:connect_move(v, w, budget)
    else
      moves[5] = select(2, b:race(v, w, budget))
    end
    for _, move in ipairs(moves) do
      assert(move == "pass" or not b:at(move))
    end
    group:connections()
    group:previous "move"
  end
  assert(b:score().result)
end
