-- Stepping: known answers with each engine, far generations, and runs that fail.

local t = require "tests.check"

local ENGINES = { "auto", "tiles", "hashlife", "naive" }
for _, engine in ipairs(ENGINES) do
  local u = life.pattern("rpent"):step(1103, { engine = engine })
  t.equal({ u:population(), u:generation() }, { 116, 1103 }, engine)
end
t.equal(life.pattern("acorn"):step(5206):population(), 633)

-- A population history is the same as stepping by hand.
local u, by_hand = life.pattern "acorn", {}
for i = 1, 50 do
  by_hand[i] = u:step(3):population()
end
t.equal(life.pattern("acorn"):history(50, { every = 3 }), by_hand)

-- A glider goes a quarter of a cell a generation, however far.
local glider = life.parse "bo$2bo$3o!"
t.equal(glider:clone():step(2 ^ 62), glider:clone():shift(1 << 60, 1 << 60))
t.equal(life.pattern("blinker"):step(math.maxinteger, { engine = "tiles" }):generation(), math.maxinteger)
local fleet = glider:clone():paste(glider, 10 ^ 9, -10 ^ 15)
t.equal(fleet:clone():step(400, { engine = "tiles" }), fleet:clone():shift(100, 100))

-- Clones of a tree share its store, and yet go their own ways, on any thread and in any rule.
local gun = life.pattern("glidergun"):step(30000, { engine = "hashlife" })
local other = gun:clone():set_rule("B36/S23"):step(64, { engine = "hashlife" })
t.equal(other, gun:clone():set_rule("B36/S23"):step(64, { engine = "tiles" }))
local function later(i) return gun:clone():step(3e6 * i):population() end
t.equal(lab.map(3, later, { threads = 2 }), { 505036, 1005036, 1505036 })
t.equal(lab.map(1, function() return gun end)[1]:generation(), 30000)

-- Universes come back from a checkpoint whole.
local function late(i) return life.pattern("glidergun"):step(i == 1 and 31 or 2 ^ 30) end
local job = { checkpoint = t.temp "universes" }
local first, again = lab.map(2, late, job), lab.map(2, late, job)
t.equal({ again, tostring(again[2]) }, { first, tostring(first[2]) })

-- A run that fails leaves the universe at a whole generation, and usable.
u = life.pattern("block"):step(math.maxinteger - 1)
t.fails("64-bit", u.step, u, 2)
t.equal(u:step():generation(), math.maxinteger)
for _, engine in ipairs(ENGINES) do
  u = glider:clone():shift(math.maxinteger - 100, 0)
  t.fails("64-bit", u.step, u, 1000, { engine = engine })
  t.equal(u:shift(-math.maxinteger, 0):step(4, { engine = engine }):identify().name, "glider")
end
for _, engine in ipairs { "auto", "tiles", "hashlife" } do
  local seeds = life.parse("2o$obo$3bo!", { rule = "B2/S" })
  u = seeds:clone()
  t.fails("memory cap", u.step, u, 1e6, { engine = engine, max_memory = 2e5 })
  t.equal(u:step(), seeds:step(u:generation(), { engine = "tiles" }), engine)
end
t.fails("bounded grid", glider.step, life.new { rule = "B3/S23:T8,8" }, 1, { engine = "hashlife" })
t.fails("did you mean 'tiles'", glider.step, glider, 1, { engine = "tile" })
t.fails("0 or more", glider.step, glider, -1)

-- A population past 2^63.
local lines = { "[M2]", ("********$"):rep(8) }
for level = 4, 40 do
  lines[#lines + 1] = level .. (" " .. level - 3):rep(4)
end
local solid = life.parse(table.concat(lines, "\n"))
t.equal({ solid:population(), solid:population { text = true } }, { 2.0 ^ 80, "1208925819614629174706176" })
t.equal({ solid:bounds() }, { -(1 << 39), 1 - (1 << 39), 1 << 40, 1 << 40 })
t.equal(solid:clone():crop(5, 5, 1000, 1e9):population(), 1e12)
solid:save(t.temp "solid.mc")
t.equal(life.load(t.temp "solid.mc"), solid)
t.fails("memory cap", solid.step, solid, 1, { engine = "tiles" })
t.fails("memory cap", solid.components, solid)
t.fails("macrocell", solid.rle, solid)
t.equal({ solid:get(0, 0), solid:step():population() }, { true, 4 * (1 << 40) - 4 })
