-- The rows for small universes that a loop in Lua steps and reads.

local bench = require "bench"

local rows = {}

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

-- Small universes, as a search for catalysts uses them. Each trial is a Herschel with a block near it.
local herschel, block, TRIALS = life.pattern "herschel", life.pattern "block", 4000

---@param trial integer
---@return integer x
---@return integer y
local function block_position(trial) return trial % 20 - 10, trial // 20 % 20 + 5 end

---Returns in how many trials the block is there after 100 generations.
---@param is_stepwise boolean Whether to look for it after each.
---@return fun(): integer, number
local function trials(is_stepwise)
  return function()
    return bench.time(function()
      local kept = 0
      for trial = 1, TRIALS do
        local x, y = block_position(trial)
        local u, is_there = herschel:clone():paste(block, x, y), false
        if is_stepwise then
          for _ = 1, 100 do
            u:step()
            is_there = u:contains(block, x, y)
          end
        else
          is_there = u:step(100):contains(block, x, y)
        end
        kept = kept + (is_there and 1 or 0)
      end
      return kept
    end)
  end
end

---Times only the stepping of the same trials, in batches that stay in the cache.
---@return integer
---@return number
local function steps_alone()
  local kept, seconds, batch = 0, 0, {}
  for first = 0, TRIALS - 1, 50 do
    for i = 1, 50 do
      batch[i] = herschel:clone():paste(block, block_position(first + i))
    end
    seconds = seconds + select(2, bench.time(function()
      for i = 1, 50 do
        batch[i]:step(100)
      end
    end))
    for i = 1, 50 do
      kept = kept + (batch[i]:contains(block, block_position(first + i)) and 1 or 0)
    end
  end
  return kept, seconds
end

rows[#rows + 1] = {
  name = "life: clone, paste, then 100 times step() and contains",
  peer_name = "one step(100) and one contains",
  ours = trials(true),
  peer = trials(false),
  target = 1 / 2.5,
}
rows[#rows + 1] = {
  name = "life: clone, paste, step(100) and contains",
  peer_name = "that step(100) alone",
  ours = trials(false),
  peer = steps_alone,
  target = 1 / 1.15,
}
rows[#rows + 1] = {
  name = "life: u:get from Lua",
  peer_name = "math.abs",
  ours = function()
    return bench.time(function()
      local u, count = life.pattern "block", 0
      for i = 1, 5000000 do
        if u:get(i & 3, 1) then count = count + 1 end
      end
      return count
    end)
  end,
  peer = function()
    return bench.time(function()
      local count = 0
      for i = 1, 5000000 do
        if math.abs(i & 3) < 2 then count = count + 1 end
      end
      return count
    end)
  end,
  target = 1 / 2,
}

return rows
