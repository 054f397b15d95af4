-- Shapes, pieces, their files, and the scripts that use them.

local t = require "tests.check"

-- Answer files depend on the order and the drawing of generated pieces.
local first = iamond.polyiamonds(6):get(0)
local function stored(pieces)
  pieces:save(t.temp "set.pie")
  return t.read(t.temp "set.pie")
end
t.equal(stored(iamond.polyiamonds(6, { one_sided = true })), t.read "tests/samples/hexiamonds-1.pie")
t.equal(stored(iamond.polydrafters(3)), t.read "tests/samples/tridrafters-1.pie")
t.equal(#iamond.load_pieces "tests/samples/hexiamonds-1.pie", 19)
t.equal({ first:name(), first:drawing() }, { "bar", "######" })
t.equal(#iamond.pieces "One-sided heptiamonds", 43)

local hexagon = iamond.parse_box [[
    ###
    ###
]]
t.equal({ hexagon:name(), hexagon:area(), hexagon:bounds() }, { "hexagon", 12, 0, 0, 3, 2 })
assert(hexagon:clone():rotate(1) == hexagon and hexagon - "#" == iamond.parse_box ".##/###")
t.fails("must be even", hexagon.shift, hexagon, 1, 0)
t.fails("at most", hexagon.scale, hexagon, 4000)
t.equal(hexagon:area(), 12)
t.equal(iamond.neighbors(1, 0), { { x = 0, y = 0 }, { x = 2, y = 0 }, { x = 1, y = -1 } })

local p = iamond.puzzle(iamond.box "ring_offset", iamond.polyiamonds(6))
local box, inp, ans = t.temp "ring.box", t.temp "six.inp", t.temp "ring.ans"
p:box():save(box)
p:pieces():save(inp)
p:solve { output = ans }

local function edited(path, number, from, to)
  local lines = {}
  for line in io.lines(path) do
    lines[#lines + 1] = line
  end
  lines[number] = lines[number]:gsub(from, to, 1)
  return t.temp("bad." .. path:sub(-3), table.concat(lines, "\n"))
end
t.fails("bad.box:3:1: 4 is not a cell code", iamond.load_box, edited(box, 3, "8", "4"))
t.fails("bad.box:1: the row is too short", iamond.load_box, edited(box, 1, "8", ""))
t.fails("bad.box:2:4: expected a digit", iamond.load_box, edited(box, 2, "8888", "888x"))
t.fails("bad.inp:1: iNumPie is 13, but the file has 12", iamond.load_pieces, edited(inp, 1, "12", "13"))
t.fails("bad.inp:2: piece 0 is empty", iamond.load_pieces, edited(inp, 6, ".+", ("0 "):rep(13)))
t.fails("bad.inp:7: the row is too short", iamond.load_pieces, edited(inp, 7, "0 ", ""))
t.fails("bad.inp:7: the row is too long", iamond.load_pieces, edited(inp, 7, "0 ", "0 0 "))
t.fails("bad.ans:3: the answer does not fit", p.load_answers, p, edited(ans, 3, "%(..", "(50"))
t.fails("bad.ans:1: the answer does not fit: piece 1 is missing", p.load_answers, p, edited(ans, 3, ".+", ""))
t.fails("text:1:3: expected #", iamond.parse_box, "##x\n###")
assert(iamond.parse_box "# Two rows\n8888 the frame\n8008\n8888" == iamond.parse_box "./.##")
t.fails("load the .inp", iamond.load_pieces, t.temp("original.pie", "12\n0 3 1 4 1 5\n"))
t.fails("text:2:2: expected #", iamond.pieces, { "##\n#x" })
t.fails("overlaps piece 0", iamond.puzzle, "###", iamond.pieces { "#", "##" }, {
  placed = { { piece = 0, x = 0, y = 0 }, { piece = 1, x = 0, y = 0 } },
})

local function as_people_save(path, remark)
  return t.temp(
    "UNTIDY." .. path:sub(-3):upper(),
    "\u{feff}My puzzle\r\n\r\n" .. t.read(path):gsub("\n", remark .. "\r\n") .. "\r\n\26"
  )
end
local untidy =
  iamond.puzzle(iamond.load_box(as_people_save(box, " ")), iamond.load_pieces(as_people_save(inp, " 2nd try")))
t.equal(#untidy:load_answers(as_people_save(ans, "\t")), 22)

local optional = iamond.pieces { { "##", copies = { 0, 1 } }, { "#", copies = { 1, 3 } } }
t.equal(iamond.puzzle("##", optional):dlx():gsub("\n.*", ""), "x0y0 x1y0 1:3|p1 | p0")

local run = t.run
t.contains(
  run("solve %s %s -o %s --sort --island 24 --angle-check --stats --show", box, inp, t.temp "out.ans"),
  "22 answers"
)
t.contains(run("answers %s %s %s", box, inp, t.temp "out.ans"), "22 answers fit: 0 repeated, 11 distinct")
t.contains(run("inp2pie %s", inp), "six.pie: 12 pieces in 94 directions")
t.contains(run("solve ring_offset %s --distinct", t.temp "six.pie"), "11 distinct answers")
t.contains(run "solve ring_offset pentiamonds", "the areas differ")
t.contains(run "solve ring_offset hexiamonds --estimate", "nodes and")
assert(run("hexiamonds ring_offset"):match "22 answers.*saved [1-9]")
t.contains(run "heuristics --answers 1 --seconds 0.2", "choose: the top left cell")
t.contains(t.gridlab(("solve %s %s"):format(box, edited(inp, 4, "1$", "0"))), "bad.inp:4: piece 0 has sym.180deg 0")
