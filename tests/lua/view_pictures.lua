-- Pictures and animations, their limits, and the scripts that make them.

local t = require "tests.check"

local function saved(thing, name, options)
  local path = t.temp(name)
  thing:save(path, options)
  return t.read(path)
end

local function png_size(bytes)
  t.equal(bytes:sub(1, 4), "\137PNG")
  local width, height = string.unpack(">I4I4", bytes, 17)
  return { width, height }
end

local function gif_frames(bytes)
  t.equal(bytes:sub(1, 6), "GIF89a")
  local function after_palette(flags, at) return at + (flags > 127 and 3 << (flags & 7) + 1 or 0) end
  local frames, at = 0, after_palette(bytes:byte(11), 14)
  while bytes:byte(at) ~= 0x3b do
    if bytes:byte(at) == 0x2c then
      frames, at = frames + 1, after_palette(bytes:byte(at + 9), at + 10) + 1
    else
      at = at + 2
    end
    repeat
      local length = bytes:byte(at)
      at = at + length + 1
    until length == 0
  end
  return frames
end

local function count(text, pattern) return select(2, text:gsub(pattern, "")) end

local glider = life.parse "bo$2bo$3o!"
local puzzle = iamond.puzzle(iamond.box "rhombus", iamond.polyiamonds(6))
local answer = assert(puzzle:first())
local game = go.parse "(;SZ[9];B[ee];W[cc];B[gc])"
local everything = {
  glider,
  life.new(),
  iamond.box "trefoil",
  iamond.polydrafters(2),
  puzzle,
  answer,
  game,
  game:board(),
  lab.sheet { answer, glider, game },
}
for _, thing in ipairs(everything) do
  local svg = saved(thing, "a.svg")
  local width, height = svg:match 'width="(%d+)" height="(%d+)"'
  t.equal(png_size(saved(thing, "a.PNG")), { tonumber(width), tonumber(height) })
  assert(gif_frames(saved(thing, "a.gif", { scale = 6 })) >= 1)
end

-- What is in them.
t.equal(count(saved(glider, "a.svg"), "z"), 5)
t.equal(count(saved(answer, "a.svg"), "</text>"), 12)
t.equal(count(saved(game, "a.svg"), '<circle[^>]* stroke="#121212"'), 3)
t.equal(png_size(saved(glider, "a.png", { scale = 3, region = { 0, 0, 10, 20 } })), { 30, 60 })
t.equal(png_size(saved(game, "a.png", { scale = 10 })), { 110, 110 })

-- Animations.
t.equal(gif_frames(saved(glider, "a.gif", { generations = 12, step = 4 })), 4)
t.equal(glider:generation(), 0)
t.equal(gif_frames(saved(game, "a.gif")), 4)
t.equal(gif_frames(saved(game:board(), "a.gif")), 4)
t.equal(gif_frames(saved(puzzle, "a.gif", { frames = 7, scale = 10 })), 7)
t.equal(gif_frames(saved(iamond.puzzle("###", iamond.pieces { "#", "##" }), "a.gif")), 3)
t.fails("would work", saved, glider, "a.gif", { generations = 1e6, step = 1 })
t.fails("only a .gif", saved, glider, "a.png", { generations = 4 })

-- Users' text stays text.
local svg = saved(game, "a.svg", { title = "<b> & \27[1m\0", labels = { A1 = "</" } })
t.contains(svg, ">&lt;b&gt; &amp; \\x1B[1m\\x00</text>")
t.contains(svg, ">&lt;/</text>")
lab.plot({ ["a<b"] = { 1, 2 } }, { file = t.temp "plot.svg", x_label = "R&D" })
t.contains(t.read(t.temp "plot.svg"), "a&lt;b")
t.contains(t.read(t.temp "plot.svg"), "R&amp;D")

-- A picture that is too large is refused, leaves the old file, and names a scale that works.
local far = life.new():set(0, 0, true):set(1 << 50, 1 << 40, true)
for _, case in ipairs { { far, 1 }, { glider, 1e9 }, { answer, 1e5 }, { game, 1e300 } } do
  local path = t.temp("kept.svg", "old")
  local message = t.fails("too large", case[1].save, case[1], path, { scale = case[2] })
  t.equal(t.read(path), "old")
  t.contains(saved(case[1], "kept.svg", { scale = tonumber(message:match "scale=(%S+)") }), "</svg>")
end
assert(png_size(saved(far, "a.png"))[1] <= 2050)
t.fails("scale: expected a number above 0", saved, glider, "a.png", { scale = 0 })

-- gridlab view
local function view(...)
  local output, status = t.gridlab("view '" .. table.concat({ ... }, "' '") .. "'")
  return status == 0 and output or "failed: " .. output
end
for _, name in ipairs { "g.rle", "g.cells", "g.MC.gz" } do
  saved(glider, name)
  t.contains(view(t.temp(name)), ".O.\n..O\nOOO")
end
t.contains(view(t.temp("no extension", glider:rle())), ".O.\n..O\nOOO")
t.contains(view "blinker", "OOO")
t.contains(view "xs4_33", "OO\nOO")
t.contains(view "hexiamonds", "sphinx")
t.contains(view(t.temp("two.sgf", "(;SZ[5];B[aa])(;SZ[5];W[aa])"), "--game=2"), "(O)")
t.contains(view(t.temp("game.txt", game:sgf())), "(X)")
saved(iamond.box "rhombus", "r.box")
saved(iamond.polyiamonds(6), "r.inp")
puzzle:solve { output = t.temp "r.ans", limit = 2 }
t.contains(view(t.temp "r.box"), "/__\\/__\\")
t.contains(view(t.temp "r.inp"), "sphinx")
t.contains(view(t.temp "r.ans"), "11")
t.equal(view(t.temp "r.ans", t.temp "r.inp", t.temp "r.box"), view(t.temp "r.ans"))
t.equal(view(t.temp "r.ans", "-o", t.temp "r.gif"), "")
t.equal(gif_frames(t.read(t.temp "r.gif")), 2)
t.contains(view(t.temp("alone.ans", "")), "answers need their box and pieces")
t.contains(view "nothing", "no such file")
t.contains(view(t.temp("bad.rle", "x = 1, y = 1\n3o%!")), "bad.rle:2:")

-- gridlab pictures
t.equal(select(2, t.gridlab(("pictures '%s'"):format(t.temp ""))), 0)
for _, name in ipairs { "life.png", "iamond.png", "go.png" } do
  assert(png_size(t.read(t.temp(name)))[1] > 300)
end
