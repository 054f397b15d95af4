-- Pattern files and rules: awkward ones that must be read, and bad ones that must be refused.

local t = require "tests.check"

local function runs(u) return u:rle { header = false } end
local function size(u) return { u:population(), select(3, u:bounds()) } end

t.equal(runs(life.parse("x=3,y=1,rule=B3/S23\n3o!"):step()), "o$o$o!")
t.equal(size(life.parse "o12$o!"), { 2, 1, 13 })
t.equal(runs(life.parse("2o!", { rule = "B2/S" }):step()), "2o2$2o!")
t.equal(life.parse("3o$3o$3o!", { rule = "B/S8" }):step():population(), 1)
t.equal(life.parse("x = 1, y = 1\n5o$5o!"):population(), 10)
local torus = life.parse("bo$2bo$3o!", { rule = "B3/S23:T8,8" })
t.equal(torus:clone():step(32), torus)
t.equal(life.parse("#Life 1.06\n5 -7\n6 -7\n7 -7"):cell_list(), { 5, -7, 6, -7, 7, -7 })
t.equal(size(life.parse "o4294967297bo!"), { 2, 4294967299, 1 })
t.equal(life.parse("1\n2o!"):population(), 12)

local glider = life.parse "bo$2bo$3o!"
for _, text in ipairs {
  "\u{feff}#N Glider\r\n\r\nx = 3, y = 3, rule = 23/3\r\nbob$2bo$\r\n3o!\r\n\26",
  "A glider!\nX=3 , Y=3 , RULE = b3/s23\nBO$2BO$3O!\nIt flies.",
  "x = 3, y = 3, rule = LifeHistory\nBA$D.C$AEA2F!",
  "#C no header\n b o $ 2 b o $ 3 o !",
  "bo$2bo$3o",
  "!Name: Glider\n!\n.O\n..O\nOOO\n",
  "Glider\n!Name: Glider\n.*.  \n..*\n***",
  "\n      .#.\n      ..#\n      ###\n    ",
  "#Life 1.05\n#D Glider\n#N\n#P 1 0\n*\n.*\n#P 0 2\n***",
  "Glider\n#life 1.06\n1\t0\n2 1\n\n0 2\n1 2\n2 2",
  "[M2] (golly 2.0)\n.*$..*$***$\n4 0 0 0 1\n#CXRLE ignored",
} do
  local u = life.parse(text)
  t.equal(text:find "M2" and u:shift(0, -1) or u, glider, text)
  t.equal(u:rule(), "B3/S23")
end
t.equal(life.parse("xq4_153"):identify().name, "glider")
t.equal(life.parse("x = 0, y = 0\n!"):population(), 0)
t.equal(life.parse("O\n\n\nO"):cell_list(), { 0, 0, 0, 3 })

-- Every format keeps the name, comments, rule, position and generation.
local original = life.pattern("acorn"):set_rule("B36/S23"):step(77):shift(-1e12, 5)
original:set_info { author = "Someone", comments = { "two", "lines" } }
for _, name in ipairs { "a.rle", "a.RLE.gz", "a.mc", "a.mc.gz", "a.cells", "a.lif", "a.106" } do
  original:save(t.temp(name), { format = name == "a.106" and "life106" or nil })
  local copy = life.load(t.temp(name))
  t.equal({ copy, tostring(copy), copy:info() }, { original, tostring(original), original:info() }, name)
end
life.pattern("pulsar"):save(t.temp "pulsar.apg")
t.equal(life.load(t.temp "pulsar.apg"):identify().name, "pulsar")
local corners = life.new():set(math.mininteger, math.mininteger):set(math.maxinteger, math.maxinteger)
for _, name in ipairs { "far.rle", "far.mc", "far.lif" } do
  corners:save(t.temp(name))
  t.equal(life.load(t.temp(name)), corners, name)
end

for text, message in pairs {
  ["x = 3, y = 3\nbo$2bo$\n3oq!"] = "text:3:3: expected a digit, b, o, $ or !",
  ["x = 3, y = 3\nbo$2bo$3"] = "text:2: the pattern ends without its !",
  ["x = 3, y = 3, rule = B3/S23:K8*,8\no!"] = "text:1: unsupported rule \"B3/S23:K8*,8\": a Klein bottle",
  ["x = 2, y = 1, rule = WireWorld\nAB!"] = "unsupported rule \"WireWorld\"",
  ["x = 2, y = 1\nAB!"] = "more than two states",
  ["x = 9, y = 1, rule = B3/S23:P8,8\n9o!"] = "does not fit",
  ["1000000000000000000o!"] = "memory cap",
  ["99999999999999999999999o!"] = "past 64 bits",
  ["o9223372036854775807bo!"] = "64-bit",
  ["[M2]\n4 1 0 0 0"] = "text:2: node 1 has not been defined",
  ["[M2]\n*$\n5 1 0 0 0"] = "text:3: node 1 is of level 3",
  ["[M2]\n*$\n4 1 0 0 0\n.*$"] = "cut short",
  ["#Life 1.06\n1 2\n3"] = "text:3: expected a cell's x and y",
  [".O\nO?"] = "text:2:2: expected .",
  ["xs5_33"] = "4 cells",
  ["yl144_1_16_afb5"] = "only apgcodes that start with",
  ["Dear diary"] = "text:1: expected a pattern",
  [""] = "expected a pattern",
} do
  t.fails(message, life.parse, text)
end
t.fails("no.rle", life.load, t.temp "no.rle")
t.fails("extension", glider.save, glider, t.temp "glider.doc")
t.fails("did you mean 'acorn'", life.pattern, "acron")
local kept = t.temp("kept.cells", "old")
t.fails("too large for plaintext", corners.save, corners, kept)
t.equal(t.read(kept), "old")

-- A rule from a function or a table counts the north-west cell first.
local entries = {}
for i = 0, 511 do
  entries[i] = i & 1
end
local drift = life.rule(function(north_west) return north_west end)
t.equal({ life.rule(entries), life.rule(table.move(entries, 0, 511, 1, {})) }, { drift, drift })
t.equal(glider:clone():set_rule(drift):step(5), glider:clone():shift(5, 5))
t.fails("512 entries", life.rule, { true })
t.fails("0 or 1", life.rule, function() return 2 end)

t.equal(#life.patterns(), 57)
t.equal({ life.pattern("flipflop"):identify().period, life.pattern("p15"):identify().period }, { 2, 15 })
for _, name in ipairs { "flyingmachineb", "flyingmachinex" } do
  t.equal(life.pattern(name):identify().period, 12, name)
end
