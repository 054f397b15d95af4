-- The Life rows: both engines against Golly's, `auto` against the better of them, and the soup search.

local bench = require "bench"

local PATTERNS = "/usr/share/golly/Patterns/"
local SEARCH_SOUPS = 7000

---@return string?
local function needs_golly() return bench.debian("bgolly", "golly") or bench.debian("/usr/bin/time", "time") end

local scratch = setmetatable({}, {
  __gc = function(paths)
    for _, path in pairs(paths) do
      os.remove(path)
    end
  end,
})

---@param key string
---@return string
local function scratch_file(key)
  if not scratch[key] then
    scratch[key .. " reserved"] = os.tmpname()
    scratch[key] = scratch[key .. " reserved"] .. ".rle"
  end
  return scratch[key]
end

---@class LifeJob
---@field name string
---@field file fun(): string
---@field generations integer
---@field engine string The engine that stands against bgolly.
---@field best? string Our better engine, if it is the other one.
---@field target number
---@field slow? boolean

---A half-alive square, written once for both sides to load.
---@param side integer
---@param rule string
---@return fun(): string
local function soup(side, rule)
  return function()
    local key = side .. rule
    if not scratch[key] then
      life.random({ width = side, height = side, rule = rule, seed = 1 }):save(scratch_file(key))
    end
    return scratch[key]
  end
end

---@param name string
---@return fun(): string
local function golly_pattern(name)
  return function() return PATTERNS .. name end
end

---@param job LifeJob
---@param engine string
---@param threads? integer
---@return fun(): string, number
local function ours(job, engine, threads)
  return function()
    local u, options = life.load(job.file()), { engine = engine, threads = threads or 1 }
    return bench.time(function() return u:step(job.generations, options):population { text = true } end)
  end
end

---@param job LifeJob
---@param generations integer
---@return string
local function golly_command(job, generations)
  local command = ("bgolly -a %s -m %d"):format(job.engine == "hashlife" and "HashLife" or "QuickLife", generations)
  -- On a bounded grid it would count the population in every generation, so there it saves its result.
  local report = job.name:find "torus" and "-q -q -o " .. bench.quote(scratch_file "result") or "-i " .. job.generations
  return ("%s %s %s"):format(command, report, bench.quote(job.file()))
end

---Runs bgolly, and leaves out the time that it takes to load the pattern.
---@param job LifeJob
---@return fun(): string, number
local function golly(job)
  return function()
    local _, loading = bench.shell(golly_command(job, 0) .. " 2>&1")
    local output, seconds = bench.shell(golly_command(job, job.generations) .. " 2>&1")
    local population = job.name:find "torus" and life.load(scratch_file "result"):population { text = true }
    return population or (output:match ".*: ([%d,]+)":gsub(",", "")), seconds - loading
  end
end

---@param code string
---@return number
local function peak(code) return bench.peak_megabytes(bench.gridlab .. " -e " .. bench.quote(code)) end

---@param job LifeJob
---@return string
local function memory(job)
  local code = ("life.load(%q):step(%d, { engine = %q, threads = 1 })"):format(job.file(), job.generations, job.engine)
  return ("peak %.0f MB, against %.0f MB"):format(peak(code), bench.peak_megabytes(golly_command(job, job.generations)))
end

local breeder = golly_pattern "Life/Breeders/breeder.lif"

---@type LifeJob[]
local jobs = {
  { name = "2048² soup", file = soup(2048, "B3/S23"), generations = 1000, engine = "tiles", target = 8 },
  { name = "4096² soup", file = soup(4096, "B3/S23"), generations = 1000, engine = "tiles", target = 8 },
  { name = "breeder", file = breeder, generations = 10000, engine = "tiles", best = "hashlife", target = 5 },
  { name = "2048² in B36/S23", file = soup(2048, "B36/S23"), generations = 1000, engine = "tiles", target = 5 },
  { name = "2048² in B3/S23-a4i", file = soup(2048, "B3/S23-a4i"), generations = 1000, engine = "tiles", target = 2 },
  { name = "2048² torus", file = soup(2048, "B3/S23:T2048,2048"), generations = 1000, engine = "tiles", target = 200 },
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
  jobs[#jobs + 1] = { name = name, file = path, generations = 1 << exponent, engine = "hashlife", target = 1 }
end

local rows = {}
for _, job in ipairs(jobs) do
  rows[#rows + 1] = {
    name = "life: " .. job.name,
    peer_name = job.engine == "hashlife" and "bgolly HashLife" or "bgolly QuickLife",
    ours = ours(job, job.engine),
    peer = golly(job),
    target = job.target,
    needs = needs_golly,
    note = function() return memory(job) end,
  }
end

---Runs one side of each HashLife job, and returns the results and the geometric mean of the times.
---@param side fun(job: LifeJob): fun(): string, number
---@return fun(): string, number
local function over_hashlife(side)
  return function()
    local results, product = {}, 1
    for i = first_hashlife, #jobs do
      local result, seconds = side(jobs[i])()
      results[#results + 1], product = result, product * seconds
      collectgarbage()
    end
    return table.concat(results, " "), product ^ (1 / #results)
  end
end

rows[#rows + 1] = {
  name = "life: those five, in the geometric mean",
  peer_name = "bgolly HashLife",
  ours = over_hashlife(function(job) return ours(job, "hashlife") end),
  peer = over_hashlife(golly),
  target = 2,
  needs = needs_golly,
  slow = true,
}

for _, job in ipairs(jobs) do
  rows[#rows + 1] = {
    name = "life: auto on " .. job.name,
    peer_name = "our " .. (job.best or job.engine),
    ours = ours(job, "auto"),
    peer = ours(job, job.best or job.engine),
    target = 1 / 1.3,
    needs = needs_golly,
  }
end

---Times a short job many times over.
---@param job fun(): any
---@return fun(): any, number
local function repeated(job)
  return function()
    local result, seconds = bench.time(function()
      for _ = 2, 100 do
        job()
      end
      return job()
    end)
    return result, seconds / 100
  end
end

rows[#rows + 1] = {
  name = "life: a Lua loop of step and population on the acorn",
  peer_name = "one step(5206)",
  ours = repeated(function()
    local u, population = life.pattern "acorn", 0
    for _ = 1, 5206 do
      u:step()
      population = u:population()
    end
    return population
  end),
  peer = repeated(function() return life.pattern("acorn"):step(5206):population() end),
  target = 1 / 4,
}

---Returns how many soups settled.
---@param soups integer
---@param threads integer
---@return fun(): integer, number
local function search(soups, threads)
  return function()
    local options = { soups = soups, seed = "k_bench", threads = threads }
    return bench.time(function() return soups - life.search(options).unsettled_count end)
  end
end

rows[#rows + 1] = {
  name = "life: a Lua loop of soup and stabilize",
  peer_name = "life.search",
  ours = function()
    return bench.time(function()
      local settled = 0
      for i = 0, SEARCH_SOUPS - 1 do
        settled = settled + (life.soup("k_bench" .. i):stabilize() and 1 or 0)
      end
      return settled
    end)
  end,
  peer = search(SEARCH_SOUPS, 1),
  target = 1 / 2,
}

-- apgsearch is not packaged, so QuickLife's time for the first row serves as the yardstick.
rows[#rows + 1] = {
  name = "life: census of 7,000 soups",
  peer_name = "bgolly on the 2048² soup, in which apgsearch does 5,500",
  ours = search(SEARCH_SOUPS, 1),
  peer = golly(jobs[1]),
  agree = function(settled, population)
    return settled > 0.999 * SEARCH_SOUPS and population == ours(jobs[1], "tiles")()
  end,
  target = 1,
  needs = needs_golly,
  note = function()
    local code = "life.search { soups = %d, seed = 'k_bench', threads = 1 }"
    local few, many = peak(code:format(10 * SEARCH_SOUPS)), peak(code:format(30 * SEARCH_SOUPS))
    return ("peak %.0f MB at ten times the soups, and %.0f MB at thirty"):format(few, many)
  end,
}

rows[#rows + 1] = {
  name = "life: census on two threads",
  peer_name = "one thread",
  ours = search(20000, 2),
  peer = search(20000, 1),
  target = 1.8,
}
rows[#rows + 1] = {
  name = "life: 4096² soup on two threads",
  peer_name = "one thread",
  ours = ours(jobs[2], "tiles", 2),
  peer = ours(jobs[2], "tiles", 1),
  target = 1.8,
}

return rows
