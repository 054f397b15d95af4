-- The rows for searching rule space. Each side gives the seconds for one rule.

local bench = require "bench"
local random_rules = require "random_rules"

local NAMINGS, NEW_RULES = 200000, 3000

local rows = {}

rows[#rows + 1] = {
  name = "life: naming a rule that was used before",
  peer_name = "1 µs",
  ours = function()
    local rules, u = {}, life.pattern "glider"
    for seed = 1, 100 do
      rules[seed] = random_rules.isotropic(seed)
    end
    local name, seconds = bench.time(function()
      for i = 0, NAMINGS - 1 do
        u:set_rule(rules[i % 100 + 1])
      end
      return u:rule()
    end)
    return name, seconds / NAMINGS
  end,
  peer = function() return random_rules.isotropic(100), 1e-6 end,
  target = 1,
}

---Runs the R-pentomino for 100 generations in each of some rules, and adds up the populations.
---@param rules string[]
---@param engine? string
---@return integer
local function try_rules(rules, engine)
  local start, options, total = life.pattern "rpent", { engine = engine }, 0
  for _, rule in ipairs(rules) do
    total = total + start:clone():set_rule(rule):step(100, options):population()
  end
  return total
end

-- A thread remembers fewer rules than a turn has, so each is new in every turn. One row has no B1 or B2a, as a
-- search for spaceships would not. In the other, most patterns grow at the speed of light.
for name, widest in lab.sorted { ["without B1 or B2a"] = "B2-a345678/S012345678", ["of any kind"] = false } do
  local rules = {}
  rows[#rows + 1] = {
    name = ("life: a new isotropic rule %s, and 100 steps"):format(name),
    peer_name = "50 µs",
    ours = function()
      for seed = #rules + 1, NEW_RULES do
        rules[seed] = random_rules.isotropic(seed, widest or nil)
      end
      local _, seconds = bench.time(function() return try_rules(rules) end)
      return try_rules { table.unpack(rules, 1, 5) }, seconds / NEW_RULES
    end,
    peer = function() return try_rules({ table.unpack(rules, 1, 5) }, "naive"), 50e-6 end,
    target = 1,
    rounds = 3,
  }
end

return rows
