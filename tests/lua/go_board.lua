-- Boards: rules, set-up, handicaps, symmetries and counting.
local t = require "tests.check"
local play = require "tests.go.play"

-- A ko, taken back move by move.
local b = play(go.board(5), "B1 C1 A2 D2 B3 C3 c2")
local before = b:hash { to_move = true }
b:play "B2"
t.equal({ b:ko(), b:captures "white", b:captures "black", b:at "C2" }, { "C2", 1, 0 })
t.equal({ b:is_legal "C2" }, { false, "ko" })
t.equal({ b:is_legal("white", "C2") }, { true })
t.equal({ go.board(". O\nO ."):is_legal "A2" }, { false, "suicide" })
t.fails("illegal move: black C2: ko", b.play, b, "C2")
t.fails("illegal move: black B1: occupied", b.play, b, "B1")
t.equal({ b:last_move() }, { "white", "B2" })
t.equal(#b:legal_moves(), 25 - 7 - 1)
t.equal(b:undo():hash { to_move = true }, before)
t.equal({ b:move_number(), b:captures "white", b:moves()[7] }, { 7, 0, { color = "black", vertex = "C2" } })
t.fails("no move to undo", b.undo, go.board(9))

-- Users store hashes.
t.equal(go.board(19):play("Q16"):hash(), -394709324001485089)
assert(go.board(9):hash() ~= go.board(19):hash())

-- Vertices, also past 25 columns.
local wide = go.board { 52, 2 }
t.equal({ wide:vertex(25, 1), wide:vertex(26, 2), wide:vertex(52, 1) }, { "Z1", "AA2", "BB1" })
t.equal({ wide:xy "bb2" }, { 52, 2 })
t.equal(wide:neighbors "AA1", { "AA2", "Z1", "AB1" })
t.contains(wide:play("BB1"):game():sgf(), ";B[Zb]")
t.fails("there is no column I", b.at, b, "I1")
t.fails("F1 is off the 5x5 board", b.play, b, "f1")
t.fails("expected a vertex", b.play, b, "black", 3)
t.fails("off the 5x5 board", b.vertex, b, math.mininteger, math.mininteger)
t.fails("1 to 52", go.board, 53)
t.fails("did you mean 'komi'", go.board, 9, { kmoi = 1 })
t.fails("unknown rules", go.board, 9, { rules = "ing" })

-- Handicaps.
t.equal(go.board(19, { handicap = 3 }):stones "black", { "D16", "Q16", "D4" })
local free = go.board(9, { handicap = { "A1", "B2" }, rules = "chinese" })
t.equal({ free:to_move(), free:komi(), free:handicap() }, { "white", 0.5, 2 })
t.equal(free:score({ dead = {} }).result, "B+78.5")
t.fails("2 to 4 stones", go.board, 8, { handicap = 5 })
t.fails("A1 twice", go.board, 9, { handicap = { "A1", "a1" } })

-- Set-ups, from lists and from diagrams as people paste them.
b = go.board(3):setup { black = { "A2", "B1" }, white = { "C3" }, to_move = "white" }
t.equal({ b:diagram(), b:to_move() }, { ". . O\nX . .\n. X .\n", "white" })
t.fails("A1 would have no liberty", b.setup, b, { white = { "A1" }, empty = { "C3" } })
t.fails("both black and white", b.setup, b, { black = { "B2" }, white = { "B2" } })
t.equal(b:stones(), { "C3", "A2", "B1" })
for _, text in ipairs {
  "..O\r\nX..\r\n.X.",
  "   A B C\n 3 . . O 3\n 2 X + . 2\n 1 .(X). 1\n   A B C\n",
  "$$ -------\n$$ | . . O |\n$$ | X , . |\n$$ | . X . |\n$$ -------",
  b:show { text = true },
} do
  t.equal(go.board(text):hash(), b:hash(), text)
end
t.fails("diagram:2:3: expected one of", go.board, "...\n..?")
t.fails("diagram:2: this row has 2 points", go.board, "...\n..")
t.fails("the diagram is 2x1, but the board is 3x3", b.setup, b, "..")

-- A record of a board keeps what was set up between its moves, and its terms.
b = go.board({ 4, 5 }, { rules = "aga", komi = 3.75 })
b:play("A1"):setup({ white = { "D5" }, empty = { "A1" } }):play "B2"
local again = b:game():board()
t.equal({ again:diagram(), again:moves(), again:rules(), again:komi() }, { b:diagram(), b:moves(), "aga", 3.75 })
t.equal(again:undo():undo():stones(), {})
t.equal(lab.map({ b }, function(board) return board:diagram() end), { b:diagram() })

-- The eight symmetries are distinct, and one hash ignores them.
local seen = {}
for symmetry = 0, 7 do
  local turned = b:clone():transform(symmetry)
  assert(not seen[turned:hash()])
  seen[turned:hash()] = true
  t.equal(turned:hash { orientation = false }, b:hash { orientation = false })
  t.equal(turned:size(), symmetry % 2 == 0 and 4 or 5)
end

-- Counting: White's A5 is dead, and C1 is neutral.
local finished = [[
  O . X O .
  . . X O .
  X X X O O
  . X O O .
  . X . O .
]]
for rules, result in pairs { japanese = "B+2.5", korean = "B+2.5", chinese = "B+1.5", aga = "B+1.5" } do
  t.equal(go.board(finished, { rules = rules, komi = 0.5 }):score({ dead = { "A5" } }).result, result, rules)
end
local score = go.board(finished, { komi = 3 }):score { dead = { "a5" } }
t.equal({ score.black, score.white, score.result, score.prisoners }, { 7, 7, "0", { black = 1, white = 0 } })
t.equal(score.territory.white, { "E5", "E4", "E2", "E1" })
t.fails("no stone at B5", b.score, go.board(finished), { dead = { "B5" } })
t.equal(#go.board(finished):pass_alive(), 14)
t.equal(go.board(finished):setup({ empty = { "A5" } }):pass_alive(), { "D5", "D4", "D3", "E3", "C2", "D2", "D1" })

t.equal(t.gridlab "positions 2 3 3x2", table.concat {
  "2x2: 57 legal positions of 81\n",
  "3x3: 12675 legal positions of 19683\n",
  "3x2: 489 legal positions of 729\n",
})
