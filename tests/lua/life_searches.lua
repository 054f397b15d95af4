-- Growth, rewinding, rule ranges, collisions, catalysts, soups and names.

local t = require "tests.check"

local BLOCK_LAYER = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"
local glider, block = life.pattern "glider", life.pattern "block"

local function class(pattern)
  local found = pattern:classify()
  return { found.kind, found.period }
end
local ten_cells = life.parse "6bo$4bob2o$4bobo$4bo$2bo$obo!"
t.equal(ten_cells:classify(), {
  kind = "puffer", period = 144, apgcode = BLOCK_LAYER, name = "block-laying switch engine",
  cell_period = 288, dx = -24, dy = -24,
})
t.equal(ten_cells:clone():paste(life.pattern "pulsar", 300, -300):classify().apgcode, BLOCK_LAYER)
t.equal(class(life.pattern "glidergun"), { "gun", 30 })
t.equal(class(life.pattern "spacerake"), { "puffer", 20 })
t.equal(class(life.pattern "gpse"), { "puffer", 384 })
t.equal(class(life.pattern("glidergun"):paste(life.pattern("glidergun"):rotate(2), -50, -50)), { "linear growth", 30 })
t.equal(class(life.pattern "tubstretcher")[1], "linear growth")
t.equal(class(life.pattern "acorn"), { "unknown" })
t.equal(class(life.parse("2o$o!", { rule = "B2/S" })), { "unknown" })
t.equal(life.parse("2o$o!", { rule = "/2/3" }):classify { max_period = 9 }, { kind = "unknown" })
t.equal(glider:classify(), glider:identify())
-- A few generations of even gains are not growth.
for limit = 1, 60 do
  t.equal(life.pattern("acorn"):step(limit):classify({ limit = 7, max_period = 1 }).kind, "unknown")
end

-- The Life Lexicon gives these heats and volatilities.
local blinker, pentadecathlon = life.pattern("blinker"):identify(), life.pattern("pentadec"):identify()
t.equal({ blinker.heat, blinker.volatility, glider:identify().heat }, { 4, 0.8, 4 })
t.equal({ pentadecathlon.volatility, pentadecathlon.min_population, pentadecathlon.max_population }, { 1, 12, 40 })
t.equal(life.pattern("pentadec"):identify { max_population = 39 }, nil)
local seeds = life.parse("2o$o!", { rule = "B2/S" })
t.equal(seeds:stabilize { max_population = 1000 }, nil)
assert(seeds:generation() < 200)

t.equal({ glider:envelope(0):population(), glider:envelope(1) }, { 0, glider })
t.equal(glider:envelope(3), glider | glider:clone():step() | glider:clone():step(2))
local salvo = life.glider { timing = -21 } | life.glider { direction = "nw", timing = -30 }
salvo:paste(life.pattern "pulsar", 40, -40)
t.equal(salvo:clone():rewind(1001):step(1001), salvo)
t.equal({ glider:clone():step(9):rewind(7):generation(), glider:clone():rewind(2 ^ 40):generation() }, { 2, 0 })
t.fails("can be rewound", glider.rewind, life.pattern "rpent")
t.fails("would have met", glider.rewind, life.glider():paste(block, -10, -10), 100)

for turns, direction in ipairs { "sw", "nw", "ne", "se" } do
  for timing = -5, 5 do
    local expected = life.parse("bo$2bo$3o!"):shift(3 - 2, -2):step(8 + timing):rotate(turns)
    t.equal(life.glider { direction = direction, lane = 3, timing = timing }, expected)
  end
end
t.fails("does not fly", life.glider, { rule = "B2/S" })
t.fails("Generations", life.glider, { rule = "23/3/3" })

local min, max = glider:rule_range(4)
t.equal({ min, max }, { "B3aijn/S2ae3jnr", "B2ikn34-r5-n678/S0234-k5678" })
for _, rule in ipairs { "B3/S23", "B2-a/S12", "B013/S2", "B0123478/S01234678", "B01245/S0125", "B3/S23:T9,9" } do
  local start = life.random { width = 4, height = 4, seed = 2, rule = rule }
  min, max = start:rule_range(5)
  assert(min ~= max)
  for seed = 1, 10 do
    local other = life.random_rule { min = min, max = max, seed = seed }
    t.equal(start:clone():set_rule(other):step(5), start:clone():step(5), other)
  end
end
t.fails("no rule lies between", life.random_rule, { min = "B36/S23", max = "B3/S23" })
t.fails("no isotropic rule", glider.rule_range, life.random { width = 9, height = 9, seed = 1, rule = "B2/S34H" }, 1)

-- Each recipe makes its object, and shards add up to the whole.
local found = life.collisions { window = 2 }
for apgcode, recipe in pairs(found.recipes) do
  local start = life.new()
  for _, each in ipairs(recipe.gliders) do
    start:paste(life.glider(each))
  end
  t.equal(start, life.parse(recipe.rle))
  start:rewind(500):stabilize()
  t.equal({ start:census()[apgcode] ~= nil, #start:objects() }, { true, recipe.debris + 1 }, apgcode)
end
t.equal({ #found.recipes.xs4_33.gliders, #found.recipes.xs4_252.gliders, found.recipes.xs4_252.debris }, { 2, 3, 0 })
t.equal(select(2, life.collisions { gliders = 2, seconds = 0 }), "unknown")
local shards = { t.temp "pairs1", t.temp "pairs2" }
for i, path in ipairs(shards) do
  life.collisions { gliders = 2, shard = { i, 2 }, checkpoint = path }
end
t.equal(lab.merge(shards), life.collisions { gliders = 2 })
local stored = t.temp("stored pairs", t.read "tests/samples/life-collisions-1.ckpt")
t.equal(life.collisions { gliders = 2, checkpoint = stored }, life.collisions { gliders = 2 })

local function catalysts(options)
  options.pattern, options.catalysts = life.pattern "herschel", { block, "eater" }
  options.region, options.generations, options.count = { -6, -6, 14, 14 }, 40, options.count or 2
  return life.catalysts(options)
end
local sets, shown = catalysts {}, 0
assert(#sets > 0)
for _, set in ipairs(sets) do
  local start, last = life.pattern "herschel", set.pattern:clone():step(40)
  for _, at in ipairs(set.placements) do
    local catalyst = life.pattern(({ "block", "eater" })[at.catalyst]):orient(at.orientation):shift(at.x, at.y)
    t.equal(at.pattern, catalyst)
    assert(last:matches(catalyst, catalyst:clone():grow() - catalyst))
    start:paste(catalyst)
  end
  t.equal(set.pattern, start)
end
local function keep(set)
  shown = shown + 1
  return #set.placements == 1
end
t.equal({ #catalysts { keep = keep, threads = 3 }, shown }, { #catalysts { count = 1 }, #sets })
for _ = 1, 2 do
  t.equal(catalysts { checkpoint = t.temp "catalysts" }, sets)
end
t.equal(catalysts { checkpoint = t.temp("stored sets", t.read "tests/samples/life-catalysts-1.ckpt") }, sets)
t.equal(select(2, catalysts { seconds = 0 }), "unknown")
-- Three gliders reach their eaters in the same generation.
local three = life.glider() | life.glider { lane = 16 } | life.glider { lane = 32 }
local by_size = { 0, 0, 0 }
local eaten = { pattern = three, catalysts = { "eater" }, region = { 4, 4, 38, 4 }, generations = 24, recovery = 5 }
eaten.count = 3
for _, set in ipairs((life.catalysts(eaten))) do
  by_size[#set.placements] = by_size[#set.placements] + 1
end
t.equal(by_size, { 3, 3, 1 })
t.fails("not a still life", life.catalysts, { pattern = glider, catalysts = { "blinker" }, region = { 0, 0, 9, 9 } })

-- The other shapes of soup hold the same bits in reading order.
local function bits(soup, width)
  local list = {}
  for x, y in soup:cells() do
    list[#list + 1] = y * width + x
  end
  return list
end
for _, width in ipairs { 32, 64, 128, 256 } do
  t.equal(bits(life.soup("a", { symmetry = 256 // width .. "x" .. width }), width), bits(life.soup "a", 16))
end
local inflated = life.new()
for x, y in life.soup("a", { symmetry = "D4_+1" }):cells() do
  inflated:paste(block, 2 * x, 2 * y)
end
t.equal(life.soup("a", { symmetry = "iD4_+1" }), inflated)
t.equal(life.soup("a", { symmetry = "iiC1" }):population(), 16 * life.soup("a"):population())

-- A script's own soups, and what a census with growth makes of them.
local function search(options)
  options.seed = ""
  return life.search(options)
end
t.equal(search { soups = 30, soup = function(seed) return life.soup(seed) end }, search { soups = 30 })
local function random_soup() return life.random { width = 8, height = 8, seed = math.random(0) } end
t.equal(search { soups = 30, soup = random_soup, threads = 1 }, search { soups = 30, soup = random_soup, threads = 3 })
local again = life.soup("0", { soup = random_soup })
t.equal(life.soup("0", { soup = random_soup, symmetry = "C1" }), again)
again:stabilize()
t.equal(again:census(), search({ soups = 1, soup = random_soup }).objects)
assert(life.soup("0", { soup = random_soup }) ~= life.soup("1", { soup = random_soup }))
search { soups = 3, soup = random_soup, checkpoint = t.temp "own" }
t.fails("soup", search, { soups = 3, soup = function() return block end, checkpoint = t.temp "own" })
t.fails("another job", search, { soups = 3, soup = random_soup, growth = true, checkpoint = t.temp "own" })

local special = {
  ten_cells:clone():paste(ten_cells:clone():rotate(2), 3000, 3000):paste(life.pattern "pulsar", 500, -500),
  life.pattern "lidka",
}
local function special_soup(seed) return special[seed + 1] end
local haul = search { soups = 2, soup = special_soup, growth = true }
t.equal({ haul.objects[BLOCK_LAYER], haul.objects.methuselah_29k, haul.unsettled_count }, { 2, 1, 0 })
t.equal(haul.objects[life.pattern("pulsar"):identify().apgcode], 1)
t.equal(search({ soups = 2, soup = special_soup, limit = 40000 }).unsettled, { "0" })

-- Every name that we print is a pattern's, and the released names keep their place.
t.equal({ life.patterns()[1], #life.symmetries() }, { "acorn", 16 })
for _, name in ipairs(life.patterns()) do
  local pattern = life.pattern(name)
  local identity = pattern:identify { max_period = 50 }
  t.equal(name, name:lower())
  t.equal(life.pattern(pattern:info().name):population(), pattern:population(), name)
  if identity and identity.name then t.equal(life.pattern(identity.name):identify().apgcode, identity.apgcode, name) end
end
for _, name in ipairs { "lwss", "pentadecathlon", "Kok's galaxy", "eater 1", "twin hat", "tripole", "quadpole" } do
  t.equal(life.open(name):identify().name:lower(), name:lower())
end
t.equal({ life.pattern("rpentomino"), life.pattern("diehard"):stabilize() }, { life.pattern "rpent", 130 })

t.contains(t.run "identify glidergun", "gun of period 30")
t.contains(t.run "syntheses --gliders 2 --clean", "pond")
t.contains(t.run "catalysts glider eater --generations 40", "\n         0          1  ")
local speed, apgcode, rule = t.run("rules --rules 60"):match "c/(%d+) +%d+ +(xq%S+) +(%S+)"
t.equal(life.parse(apgcode, { rule = rule }):identify().period, tonumber(speed))
