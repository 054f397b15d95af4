-- A short match against GNU Go, which also counts the games.

local t = require "tests.check"

local gnugo = "gnugo --mode gtp --level 1 --chinese-rules --positional-superko --seed 1"
local terms = "match gridlab '%s' --referee '%s' --size 7 --komi 0.5 --games 2 --playouts 1000 -o %s"
local output, status = t.gridlab(terms:format(gnugo, gnugo, t.temp "games"))
t.equal(status, 0, output)
t.contains(output, "GNU Go 3.8")
-- With so small a komi, Black should win on 7x7.
t.equal(go.load(t.temp "games/1.sgf"):info().winner, "black")

-- The two programs put fixed handicaps on the same points.
local theirs <close> = go.engine(gnugo)
local ours <close> = go.engine { arg[-1], "gtp" }
for _, size in ipairs { 9, 13, 19 } do
  for stones = 2, 9 do
    local answers = {}
    for i, engine in ipairs { theirs, ours } do
      engine:send("boardsize " .. size)
      engine:send "clear_board"
      answers[i] = {}
      for vertex in engine:send("fixed_handicap " .. stones):gmatch "%S+" do
        answers[i][vertex] = true
      end
    end
    t.equal(answers[2], answers[1])
  end
end
