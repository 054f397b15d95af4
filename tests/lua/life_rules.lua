-- Rules of every family: their files, where they are found, and what is refused.

local t = require("tests.check")

local function runs(u) return u:rle { header = false } end

-- This comes first, while the sample's rule is unknown.
local fallen, with_history = table.unpack(lab.merge { "tests/samples/life-rules-1.ckpt" })
t.equal({ fallen:rule(), runs(fallen) }, { "Fall", "AB!" })
t.equal({ with_history:rule(), runs(with_history) }, { "LifeHistory", "ACD!" })

-- Generations, and the states of cells.
local brain = life.parse("2o!", { rule = "Brian's Brain" })
t.equal({ brain:rule(), brain:states(), runs(brain:step()) }, { "/2/3", 3, "2A$2B$2A!" })
t.equal({ brain:state(0, 0), brain:get(0, 0), brain:population(), #brain:cell_list() }, { 2, true, 6, 12 })
t.equal(brain:in_state(2), life.parse "2o!")
t.fails("there is no state 3 in /2/3", brain.set_state, brain, 0, 0, 3)
t.fails("there is no state 2 in B3/S23", brain.set_rule, brain, "Life")
t.fails("there is no state 2 in B3/S23", function() return life.new() | brain end)
t.fails("only two states", brain.save, brain, t.temp "brain.cells")

-- Every state survives each format that has states.
local all = life.new { rule = "/2/256" }
for state = 1, 255 do
  all:set_state(state % 16 - 5, state // 16 - 9, state):set_state(40, state, 217)
end
for _, name in ipairs { "all.rle", "all.mc.gz" } do
  all:save(t.temp(name))
  local copy = life.load(t.temp(name))
  t.equal({ copy, copy:rule(), copy:hash() }, { all, "/2/256", all:hash() }, name)
end
t.equal(life.parse(runs(all), { rule = "/2/256" }):shift(-5, -9), all)

-- History reads as Life, unless its states are asked for or one is a boundary.
local marked = "x = 3, y = 2, rule = LifeHistory\n.D$ACE!"
t.equal({ life.parse(marked):rule(), runs(life.parse(marked)) }, { "B3/S23", "3o!" })
t.equal(runs(life.parse(marked, { history = true }):step()), ".C$BCD$.A!")
local bounded = life.parse("x = 3, y = 2, rule = LifeHistory\n.F$3A!"):step()
t.equal({ bounded:rule(), runs(bounded), bounded:in_state(1):population() }, { "LifeHistory", ".F$3B$.A!", 1 })
t.equal(bounded:set_rule("B36/S23History"):states(), 7)
t.equal(life.parse("x = 1, y = 1, rule = B36/S23History\nBC!"):rule(), "B36/S23")
t.equal(life.parse(marked, { rule = "B2/S" }), life.parse "$3o!")

-- The rest of the two-state world.
t.equal(runs(life.parse("o!", { rule = "W110" }):step(3)), "3bo$2b2o$b3o$2obo!")
for letter, picture in pairs { o = "2o!", m = "bo$o!", p = "obo!" } do
  for other in ("omp"):gmatch "." do
    local u = life.parse(picture, { rule = "B2" .. other .. "/SH" }):step()
    t.equal(u:population() > 0, letter == other, letter .. other)
  end
end
local hexagonal = life.parse("o!", { rule = "B2o/S2m34H" })
t.contains(hexagonal:rle(), "rule = MAP")
t.equal({ life.parse(hexagonal:rle()):rule(), life.parse(hexagonal:rle()):info().comments }, { "B2o/S2m34H", {} })
for _, grid in ipairs { "T64,64", "T1000,999" } do
  local glider = life.pattern("glider"):set_rule("B3/S23:" .. grid)
  local width, height = grid:match "(%d+),(%d+)"
  local moved = glider:clone():step(4)
  local dx, dy = moved:bounds()
  t.equal(glider:clone():step(2 ^ 40), glider:shift((dx << 38) % tonumber(width), (dy << 38) % tonumber(height)))
end
local twisted = life.pattern("glider"):set_rule "B3/S23:K16*,16"
t.equal(twisted:clone():step(2 ^ 40), twisted)

-- A rule file is found beside its pattern, and an edited one is another rule.
local function fall(output)
  return "@RULE Fall\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n010001\n10000" .. output .. "\n"
end
local pattern = t.temp("fall.rle", "x = 1, y = 1, rule = Fall\nA!")
t.fails("there is no Rise.rule in " .. pattern:match "(.*)/", life.load, t.temp("rise.rle", "x=1,y=1,rule=Rise\nA!"))
t.temp("Fall.rule", fall(0))
local first = life.load(pattern):step(64, { engine = "hashlife" })
t.equal({ first:population(), first:bounds() }, { 1, 0, 64, 1, 1 })
t.temp("Fall.rule", fall(2))
t.equal(life.load(pattern):step(64, { engine = "hashlife" }):population(), 65)
t.equal(first:step(64):population(), 1)
t.equal(life.new({ rule = "Fall", rules = pattern:match "(.*)/" }):states(), 3)
t.fails("unsupported rule", life.parse, "x = 1, y = 1, rule = " .. t.temp "Fall" .. "\nA!")
t.fails("this is a rule file", life.load, t.temp "Fall.rule")

-- A file's rule is not taken from another folder that was opened earlier, though a bare name is.
assert(os.execute("mkdir -p " .. t.temp "other" .. " " .. t.temp "config/gridlab/rules"))
t.fails("there is no Fall.rule in", life.load, t.temp("other/fall.rle", t.read(pattern)))
t.equal(life.new({ rule = "Fall" }):states(), 3)

-- An older table is saved as a whole rule file, whatever its comments say.
t.temp("Old.table", "# Its num_states is 3.\n" .. fall(0):match "n_states.*")
life.load(t.temp("old.rle", "x = 1, y = 1, rule = Old\nA!")):save(t.temp "other/old.rle")
t.equal(t.read(t.temp "other/Old.rule"):match "^.-#", "@RULE Old\n\n@TABLE\n#")
t.equal(life.load(t.temp "other/old.rle"):step(5):cell_list(), { 0, 5 })

-- The user's own folder comes before the rules that are built in.
if not t.is_windows and t.shell "uname" == "Linux\n" then
  for _, name in ipairs { "Maze", "WireWorld" } do
    t.temp("config/gridlab/rules/" .. name .. ".rule", (fall(0):gsub("Fall", name)))
    local command = "XDG_CONFIG_HOME='%s' %s -e 'print(life.rule_info(%q).states)'"
    t.equal(t.shell(command:format(t.temp "config", t.binary, name)), "3\n")
  end
end
t.fails("von Neumann's rules only as code", life.new, { rule = "Nobili32" })

local head = "@RULE Bad\n@TABLE\nn_states:200\nneighborhood:Moore\nsymmetries:permute\n"
local many = {}
for state = 0, 199 do
  many[#many + 1] = state
end
local any = "var a={" .. table.concat(many, ",") .. "}\n"
for text, message in pairs {
  [head .. "0,1,0,0,0,0,0,0,0,200"] = "Bad.rule:6: there is no state 200",
  [head .. "0,1,0,0,0,0,0,0,1"] = "Bad.rule:6: expected a transition of 10",
  [head .. "var a={0,1}\n0,1,0,0,0,0,0,0,0,a"] = 'Bad.rule:7: the output "a"',
  [head .. "0,1,0,0,0,0,0,0,q,1"] = 'Bad.rule:6: "q" is neither',
  [head .. any .. "var b=a\nvar c{a}\n1,a,a,b,b,c,c,1,2,0"] = "Bad.rule:9: with its",
  [head:gsub("permute", "rotate6")] = "Bad.rule:5: this neighborhood has no symmetry",
  ["@RULE Bad\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=2\n1 0 1\n2 0 1"] = "Bad.rule:7: node 1 has not been",
  ["@RULE Bad\n@COLORS\n1 2 3 4"] = "no @TABLE or @TREE",
} do
  t.fails(message, life.load_rule, t.temp("Bad.rule", text))
end

-- A rule from Lua is given its neighbours clockwise from the north, and is saved with its patterns.
for neighborhood, offsets in pairs {
  Moore = { 0, -1, 1, -1, 1, 0, 1, 1, 0, 1, -1, 1, -1, 0, -1, -1 },
  vonNeumann = { 0, -1, 1, 0, 0, 1, -1, 0 },
  hexagonal = { 0, -1, 1, 0, 1, 1, 0, 1, -1, 0, -1, -1 },
  oneDimensional = { -1, 0, 1, 0 },
} do
  for i = 1, #offsets // 2 do
    local function copy(_, ...) return (select(i, ...)) end
    life.define_rule { name = "Copy", states = 2, neighborhood = neighborhood, next = copy }
    t.equal(life.new({ rule = "Copy" }):set(0, 0):step():cell_list(), { -offsets[2 * i - 1], -offsets[2 * i] })
  end
end
life.define_rule {
  name = "Wires",
  states = 4,
  next = function(center, ...)
    if center ~= 3 then return center == 0 and 0 or center + 1 end
    local heads = 0
    for _, state in ipairs { ... } do
      heads = heads + (state == 1 and 1 or 0)
    end
    return (heads == 1 or heads == 2) and 1 or 3
  end,
}
local clock = life.parse(".BAC$C3.9C$.3C!", { rule = "Wires" })
t.equal(clock:clone():step(1001), clock:clone():set_rule("WireWorld"):step(1001))
clock:save(t.temp "clock.rle")
t.contains(t.gridlab(("-e 'print(life.load(%q):step(8):rule())'"):format(t.temp "clock.rle")), "Wires")
t.equal(lab.map({ clock }, function(u) return u:step(8):population() end), { 16 })
t.fails("too large", life.define_rule, { name = "Huge", states = 7, next = error })
t.fails("returned 2, not a state", life.define_rule, { name = "Off", states = 2, next = function() return 2 end })
t.fails("already stands for", life.define_rule, { name = "Life", states = 2, next = function() return 0 end })

-- A checkpoint holds the rule's file, so it opens where the rule is not known.
local stored = t.temp "rule.ckpt"
lab.map({ 1 }, function() return life.parse("CBA!", { rule = "Wires" }) end, { checkpoint = stored })
local opened = t.gridlab(("-e 'print(lab.merge({ %q })[1]:step():rle())'"):format(stored))
t.contains(opened, "rule = Wires\n2CB!")

-- MCell, zips and files of many patterns.
local mcell = life.parse "#MCell 4.00\n#RULE 345/2/30\n#BOARD 11x11\n#WRAP 1\n#D Hi\n#L .AB$C$2\n#L aA"
t.equal({ mcell:rule(), runs(mcell), mcell:info().comments }, { "345/2/30:T11,11", ".AB$C$2pA!", { "Hi" } })
t.fails('game "Weighted Life" is not supported', life.parse, "#MCell 4.00\n#GAME Weighted Life\n#RULE NW1\n#L A")
t.fails("text:2: this game needs a #RULE", life.parse, "#MCell 4.00\n#GAME Generations\n#L A")
local zip = "tests/samples/life-with-rule.zip"
t.equal(life.load(zip, { member = "block" }), life.pattern "block")
local members = life.load_all(zip)
t.equal({ #members, members[1]:rule(), members[2]:rule(), runs(members[1]) }, { 3, "Fall", "B3/S23", "AB!" })
t.fails("two.rle:4:2", life.load_all, t.temp("two.rle", "x = 1, y = 1\no!\nx = 1, y = 1\no?!"))
t.equal(#life.load_all(t.temp("codes.txt", "xs4_33\n#C next\nxp2_7\nxq4_153\n")), 3)

-- What a pattern is, and what it settles into.
local ship = life.parse("2A$2B!", { rule = "/2/3" })
local identity = ship:identify()
t.equal({ identity.kind, identity.period, identity.dx, identity.dy }, { "spaceship", 1, 0, -1 })
t.equal(life.parse(identity.apgcode, { rule = "/2/3" }):identify().apgcode, identity.apgcode)
local fleet = ship:clone():paste(ship:clone():rotate(2), 0, 20):paste(ship, 30, 0)
t.equal({ fleet:clone():stabilize(), fleet:census() }, { 0, { [identity.apgcode] = 3 } })
t.equal(#fleet:find(ship), 3)
t.equal(#fleet:find(ship, { any_orientation = false }), 2)
t.equal(fleet:clone():replace(ship, life.parse "o!"):population(), 3)
t.fails("has not settled", function() return ship:clone():paste(ship:clone():rotate(2), 0, -200):census() end)

-- An object that lies across the edges of a torus is the same object.
for _, object in ipairs { ship, life.parse("2A$2A!", { rule = "23/3/3" }) } do
  local across = object:clone():set_rule(object:rule() .. ":T20,20"):shift(9, 9)
  t.equal(across:identify(), object:identify())
end

local walled = life.parse("2A3.2A$2A3.2A!", { rule = "23/3/3:P20,20" })
t.equal(walled:census(), { xs4_33 = 2 })
t.fails("no joined edges", walled.census, walled:clone():set_rule "23/3/3:T20,20")

-- Life is also a rule of Larger than Life, in which the slow way must agree with the quick one.
for seed = 1, 6 do
  local soup = life.soup("rules" .. seed):crop(0, 0, 8, 8)
  local larger = soup:clone():set_rule "1,3,3,3,4"
  t.equal({ larger:stabilize(), larger:census() }, { soup:stabilize(), soup:census() }, "soup " .. seed)
end
local search = { soups = 20, seed = "g", rule = "23/3/3", threads = 1 }
local haul, total = life.search(search), {}
for number = 0, 19 do
  local soup = life.soup("g" .. number, { rule = "23/3/3" })
  assert(soup:stabilize())
  for code, count in pairs(soup:census()) do
    total[code] = (total[code] or 0) + count
  end
end
assert(next(total))
t.equal(haul.objects, total)

-- What needs two states says so, and names the rule.
for _, refused in ipairs {
  function() return ship:envelope(3) end,
  function() return ship:rule_range(3) end,
  function() return ship:predecessor() end,
  function() return life.solve { width = 3, height = 3, period = 1, rule = "/2/3" } end,
  function() return life.search { soups = 1, rule = "/2/3", growth = true } end,
} do
  t.fails("/2/3 is a rule of Generations", refused)
end
local bosco = life.new { rule = "R5,C2,S33-57,B34-45" }
t.fails("HashLife cannot run Larger than Life", bosco.step, bosco, 1, { engine = "hashlife" })

-- The scripts take every family.
t.contains(t.gridlab "identify 2o! --rule /2/3 --limit 5", "has not settled")
t.contains(t.gridlab "identify 2o2b2o\\$o3b2o! --rule 23/3/3:T20,20", "settles at generation")
local history = t.temp("marked.rle", marked)
t.contains(t.gridlab(("evolve %s 1 --history -o -"):format(history)), ".C$BCD$.A!")
t.contains(t.gridlab(("evolve %s 1 --rules %s"):format(t.temp "other/fall.rle", t.temp "")), "population 2")
t.contains(t.gridlab(("view %s --history"):format(history)), "ACE")
t.contains(t.gridlab("view " .. zip), "AB\n")
t.contains(t.gridlab("view " .. t.temp("bad.mcl", "#MCell 4.00\n#L A?")), "bad.mcl:2:5")

-- States are drawn as their letters, and in their colours.
t.equal(life.parse("AB.C!", { rule = "WireWorld" }):show { text = true, caption = false }, "AB.C")
clock:set_rule("WireWorld"):save(t.temp "clock.svg")
t.contains(t.read(t.temp "clock.svg"), "#ff8000")
