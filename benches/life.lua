-- The rows for Life's engines: each against Golly's, and `auto` against the better of them.

local bench = require "bench"
local life_jobs = require "life_jobs"
local memory = require "memory"
local random_rules = require "random_rules"

local PATTERNS = "/usr/share/golly/Patterns/"

local soup, ours, golly = life_jobs.soup, life_jobs.ours, life_jobs.golly
local needs_golly, golly_command = life_jobs.needs_golly, life_jobs.golly_command

---@param name string
---@return fun(): string
local function golly_pattern(name)
  return function() return PATTERNS .. name end
end

local TORUS = soup("2048² torus", 200, 2048, { rule = "B3/S23:T2048,2048" })

---The torus as a file of plain text, once it has been written.
local torus_cells

---The bare vector loop on the torus.
---@return string
---@return number
local function bare_loop()
  if not torus_cells then
    torus_cells = life_jobs.scratch_file "cells"
    life.load(TORUS.file()):save(torus_cells, { format = "plaintext" })
  end
  local output = bench.shell(("%s %s 2048 1000"):format(bench.rust_peer "bare_life", bench.quote(torus_cells)))
  local population, seconds = output:match "(%d+) (%S+)"
  return population, assert(tonumber(seconds))
end

---@return boolean
local function has_bare_loop() return os.execute "grep -qw avx2 /proc/cpuinfo" == true end

---The bare loop's cells a second, at its best.
local bare_rate

---Peak memory, and for a soup its cells a second, as a share of the bare loop's.
---@param job LifeJob
---@param seconds number
---@return string
local function note(job, seconds)
  local code = ("life.load(%q):step(%d, { engine = %q, threads = 1 })"):format(job.file(), job.generations, job.engine)
  local peaks = memory.note(code, (select(3, memory.shell(golly_command(job, job.generations) .. " 2>&1"))))
  if not (job.cells and has_bare_loop()) then return peaks end
  for _ = 1, bare_rate and 0 or 9 do
    bare_rate = math.max(bare_rate or 0, 2048 * 2048 * 1000 / select(2, bare_loop()))
  end
  local rate = job.cells * job.generations / seconds
  local share = "%s; %.0f G cells/s, %.0f%% of the bare loop's %.0f"
  return share:format(peaks, rate / 1e9, 100 * rate / bare_rate, bare_rate / 1e9)
end

---Keeps each turn of one side of a job, for the mean of several jobs.
---@param job LifeJob
---@param side string
---@return string
---@return number
local function take_turn(job, side)
  job.turns = job.turns or { ours = {}, golly = {} }
  local result, seconds = (side == "ours" and ours(job, job.engine) or golly(job))()
  table.insert(job.turns[side], { result, seconds })
  return result, seconds
end

local breeder = golly_pattern "Life/Breeders/breeder.lif"

---@type LifeJob[]
local jobs = {
  soup("2048² soup", 8, 2048),
  soup("4096² soup", 8, 4096),
  soup("1500² soup in B3/S23", 10, 1500),
  { name = "breeder", file = breeder, generations = 10000, engine = "tiles", best = "hashlife", target = 5 },
  soup("2048² in B36/S23", 5, 2048, { rule = "B36/S23" }),
  soup("2048² in B3/S23-a4i", 2, 2048, { rule = "B3/S23-a4i" }),
  TORUS,
}
local first_hashlife = #jobs + 1
for file, exponent in lab.sorted {
  ["metapixel-galaxy.mc.gz"] = 20,
  ["unlimited-novelty.mc"] = 16,
  ["metacatacryst.mc"] = 32,
  ["demonoid-c512-hashlife-friendly.mc.gz"] = 20,
  ["hexadecimal.mc.gz"] = 20,
} do
  local name, path = ("%s to 2^%d"):format(file:match "[^.]+", exponent), golly_pattern("HashLife/" .. file)
  jobs[#jobs + 1] = { name = name, file = path, generations = 1 << exponent, engine = "hashlife", target = 2 }
end

-- Nothing was tuned on these.
local others = {
  soup("3000² soup of 20%", nil, 3000, { density = 0.2, seed = 7 }),
  soup("1500² soup of 8%", nil, 1500, { density = 0.08, seed = 8 }),
  soup("1500² in B368/S245", nil, 1500, { rule = "B368/S245", density = 0.35, seed = 9 }),
  soup("1500² in B2e3ai4arw5678/S3-an4ar5i678", nil, 1500, { rule = "B2e3ai4arw5678/S3-an4ar5i678", seed = 10 }),
}

local rows = {}
for _, job in ipairs(table.move(others, 1, #others, #jobs + 1, { table.unpack(jobs) })) do
  rows[#rows + 1] = {
    name = "life: " .. job.name,
    peer_name = job.engine == "hashlife" and "bgolly HashLife" or "bgolly QuickLife",
    ours = function() return take_turn(job, "ours") end,
    peer = function() return take_turn(job, "golly") end,
    target = job.target,
    needs = needs_golly,
    note = function(seconds) return note(job, seconds) end,
  }
end

rows[#rows + 1] = {
  name = "life: 2048² torus against the limit",
  peer_name = "a bare AVX2 loop",
  ours = ours(TORUS, "tiles"),
  peer = bare_loop,
  needs = function() return not has_bare_loop() and "it needs a processor with AVX2" or nil end,
}

---Each call gives the results and the geometric mean of the next turns of some jobs. Turns that
---their own rows have taken are not taken again.
---@param group LifeJob[]
---@param side string
---@return fun(): string, number
local function over(group, side)
  local round = 0
  return function()
    round = round + 1
    local results, product = {}, 1
    for _, job in ipairs(group) do
      if not (job.turns and job.turns[side][round]) then take_turn(job, side) end
      local result, seconds = table.unpack(job.turns[side][round])
      results[#results + 1], product = result, product * seconds
      collectgarbage()
    end
    return table.concat(results, " "), product ^ (1 / #results)
  end
end

---The ratio of each job of a group, from each side's best turn.
---@param group LifeJob[]
---@return string
local function each_ratio(group)
  local ratios = {}
  for i, job in ipairs(group) do
    local best = { ours = math.huge, golly = math.huge }
    for side, turns in pairs(job.turns) do
      for _, turn in ipairs(turns) do
        best[side] = math.min(best[side], turn[2])
      end
    end
    ratios[i] = ("%.1f"):format(best.golly / best.ours)
  end
  return "each at its best: " .. table.concat(ratios, ", ")
end

---@param name string
---@param group LifeJob[]
---@param target number
---@return Row
local function mean_row(name, group, target)
  return {
    name = ("life: %s, in the geometric mean"):format(name),
    peer_name = group[1].engine == "hashlife" and "bgolly HashLife" or "bgolly QuickLife",
    ours = over(group, "ours"),
    peer = over(group, "golly"),
    target = target,
    needs = needs_golly,
    rounds = 3,
    note = function() return each_ratio(group) end,
  }
end

rows[#rows + 1] = mean_row("the five HashLife patterns", { table.unpack(jobs, first_hashlife) }, 4)

-- Most random rules fill the plane at the speed of light, so these soups run for only 200 generations.
for _, family in ipairs {
  { name = "outer-totalistic", count = 10, draw = random_rules.totalistic, target = 6 },
  { name = "Hensel", count = 10, draw = random_rules.isotropic, target = 3 },
  { name = "MAP", count = 5, draw = random_rules.map, target = 2 },
} do
  local group = {}
  for seed = 1, family.count do
    local options = { rule = family.draw(seed), seed = seed, generations = 200 }
    group[seed] = soup(("%s %d"):format(family.name, seed), nil, 1500, options)
  end
  rows[#rows + 1] = mean_row(("1500² in %d random %s rules"):format(family.count, family.name), group, family.target)
end

for _, job in ipairs(jobs) do
  rows[#rows + 1] = {
    name = "life: auto on " .. job.name,
    peer_name = "our " .. (job.best or job.engine),
    ours = ours(job, "auto"),
    peer = ours(job, job.best or job.engine),
    target = 1 / 1.3,
    rounds = job.engine == "hashlife" and 3 or 9,
    needs = needs_golly,
  }
end

rows[#rows + 1] = {
  name = "life: 4096² soup on two threads",
  peer_name = "one thread",
  ours = ours(jobs[2], "tiles", 2),
  peer = ours(jobs[2], "tiles", 1),
  target = 1.7,
}

return rows
