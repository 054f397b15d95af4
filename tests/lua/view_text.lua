-- Drawings as text: what `show` and `lab.plot` print.

local t = require "tests.check"

local function drawn(thing, options)
  options = options or {}
  options.text, options.caption = true, false
  return thing:show(options)
end

local function size(text)
  local columns, rows = 0, 0
  for line in text:gsub("\27%[[%d;]*m", ""):gmatch "[^\n]+" do
    columns, rows = math.max(columns, utf8.len(line) or 0), rows + 1
  end
  return columns, rows
end

-- Life
local glider = life.parse "bo$2bo$3o!"
t.equal(drawn(glider), ".O.\n..O\nOOO")
t.equal(drawn(glider, { region = { 1, 1, 3, 2 } }), ".O.\nOO.")
t.equal(drawn(glider, { color = true, width = 4 }), " ▀▄\n▀▀▀")
t.equal(drawn(life.new()), "")
t.contains(glider:show { text = true }, "generation 0")
t.equal(select("#", glider:show()), 0)

local soup = life.random { width = 900, height = 700, seed = 1 }
local corners = life.new():set(math.mininteger, math.mininteger, true):set(math.maxinteger, math.maxinteger, true)
local puzzle = iamond.puzzle(iamond.box "rhombus", iamond.polyiamonds(6))
local answer = assert(puzzle:first())
for _, thing in ipairs { soup, corners, answer, puzzle, iamond.hexagon(40, 40, 40), go.board(19) } do
  for _, color in ipairs { false, true } do
    local text = thing:show { text = true, color = color, width = 60, height = 24 }
    assert(size(text) <= 60, text)
    assert(color or not text:find "[^\n -~]", text)
  end
end
assert(select(2, size(soup:show { text = true, height = 24 })) <= 24)
t.equal(select(2, drawn(corners):gsub("%S", "")), 2)
t.contains(soup:show { text = true }, "drawn at 1:16")

-- Iamonds
t.equal(drawn(iamond.triangle(2)), "\n   /\\\n  /__\\\n /\\  /\\\n/__\\/__\\")
local numbers = {}
for number in drawn(answer):gmatch "%d+" do
  numbers[#numbers + 1] = tonumber(number)
end
table.sort(numbers)
t.equal(numbers, { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 })
for symbol in ("0123456789AB"):gmatch "." do
  t.equal(select(2, drawn(answer, { width = 20 }):gsub(symbol, "")), 6, "cells of piece " .. symbol)
end
t.contains(drawn(iamond.polyiamonds(6)), "sphinx")
t.contains(drawn(iamond.polyiamonds(10), { height = 10 }), " more")
t.contains(drawn(iamond.pieces { { "##", name = "a\27[2J", copies = 3 } }), "0 a\\x1B[2J x3")

-- Go
local board = go.board(5):play("C3"):play "B2"
t.equal(
  drawn(board, { marks = { "E5" }, labels = { A5 = "z" } }),
  [[
    A B C D E
  5 z . . . ^ 5
  4 . . . . . 4
  3 . . X . . 3
  2 .(O). . . 2
  1 . . . . . 1
    A B C D E]]
)
t.equal(select(2, drawn(go.board(19)):gsub("%+", "")), 9)
t.equal(select(2, drawn(go.board(13)):gsub("%+", "")), 5)
t.contains(drawn(board, { numbers = true }), "(O2)")
t.contains(drawn(board, { overlay = "liberties" }), "X4")
t.contains(drawn(board, { overlay = "armies" }), "Ob")
t.contains(drawn(board, { overlay = "aliveness" }), "X" .. board:group("C3"):aliveness())
t.contains(drawn(board, { ownership = { A1 = -1, B1 = 1 } }), "1 w b .")
t.contains(drawn(go.parse "(;SZ[5];B[aa];W[bb]SQ[ca]LB[da:q])"), "X . # q")
t.contains(drawn(go.parse "(;SZ[5];B[aa];W[bb])", { move = 1 }), "(X)")
t.fails("marks: ", board.show, board, { marks = { "Z9" } })
t.fails('expected one of "liberties"', board.show, board, { overlay = "eyes" })
t.fails("did you mean 'numbers'", board.show, board, { number = true })

-- Sheets
t.equal(drawn(lab.sheet({ glider, glider }, { captions = { "a", "b" } })), ".O.  .O.\n..O  ..O\nOOO  OOO\n a    b")
t.fails("item 2: expected something that can be drawn", lab.sheet, { glider, lab.rng(1) })

-- Plots
local function plotted(series, options)
  options = options or {}
  options.text, options.width, options.height = true, 40, 12
  return lab.plot(series, options)
end
t.equal(plotted { 5, 7, 6 }, plotted { { 1, 5 }, { 2, 7 }, { 3, 6 } })
t.equal(plotted { [10] = 1, [30] = 2 }, plotted { { 10, 1 }, { 30, 2 } })
t.contains(plotted { up = { 1, 2 }, down = { 2, 1 } }, "* down   o up")
t.contains(plotted({ 1, 2, 2, 3 }, { kind = "histogram" }), "####")
t.equal(select(2, plotted({ 1, 5, 2 }, { kind = "points" }):gsub("%*", "")), 3)
for _, values in ipairs { { 0 }, { -1e300, 1e300 }, { 1e-300, 2e-300 }, { 2 ^ 62, 2 ^ 62 + 1024 }, { 5e-324, 0 } } do
  for _, options in ipairs { {}, { bins = 3 }, { kind = "histogram", log_y = true }, { log_y = true } } do
    assert(size(plotted(values, options)) <= 40)
  end
end
t.fails("there are no values to plot", lab.plot, {})
t.fails("item 2: expected a number, got nan", lab.plot, { 1, 0 / 0 })
t.fails("item 1: expected a number between", lab.plot, { math.huge })
