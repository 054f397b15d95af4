-- Jobs for Life's engines, and running one here or in bgolly.

local bench = require "bench"
local memory = require "memory"

---@return string?
local function needs_golly() return bench.debian("bgolly", "golly") or memory.needs() end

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
---@field target? number
---@field cells? integer The area of a soup.
---@field turns? table<string, {[1]: string, [2]: number}[]> What each side has returned so far.

---A job on a random square, which is written once for both sides to load.
---@param name string
---@param target number?
---@param side integer
---@param options? {rule?: string, density?: number, seed?: integer, generations?: integer}
---@return LifeJob
local function soup(name, target, side, options)
  options = options or {}
  local recipe = { width = side, height = side, rule = options.rule, density = options.density }
  recipe.seed = options.seed or 1
  ---@return string
  local function file()
    if not scratch[name] then life.random(recipe):save(scratch_file(name)) end
    return scratch[name]
  end
  local generations = options.generations or 1000
  return { name = name, file = file, generations = generations, engine = "tiles", target = target, cells = side * side }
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
    assert(seconds > loading, job.name .. ": bgolly's run took no longer than loading, so the machine is too busy")
    local population = job.name:find "torus" and life.load(scratch_file "result"):population { text = true }
    return population or (output:match ".*: ([%d,]+)":gsub(",", "")), seconds - loading
  end
end

return {
  needs_golly = needs_golly,
  scratch_file = scratch_file,
  soup = soup,
  ours = ours,
  golly_command = golly_command,
  golly = golly,
}
