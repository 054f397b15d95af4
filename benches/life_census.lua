-- The rows for the soup search.

local bench = require "bench"
local life_jobs = require "life_jobs"
local memory = require "memory"

local SEARCH_SOUPS = 9000
local YARDSTICK = life_jobs.soup("2048² soup", nil, 2048)

local rows = {}

---Returns how many soups settled.
---@param soups integer
---@param threads integer
---@param seed? string
---@param rule? string
---@return fun(): integer, number
local function search(soups, threads, seed, rule)
  return function()
    local options = { soups = soups, seed = seed or "k_bench", threads = threads, rule = rule }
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

-- apgsearch is not packaged, so QuickLife's time for a large soup serves as the yardstick.
for _, seed in ipairs { "k_bench", "k_untuned" } do
  rows[#rows + 1] = {
    name = "life: census of 9,000 soups of " .. seed,
    peer_name = "bgolly on the 2048² soup",
    ours = search(SEARCH_SOUPS, 1, seed),
    peer = life_jobs.golly(YARDSTICK),
    agree = function(settled, population)
      return settled > 0.999 * SEARCH_SOUPS and population == life_jobs.ours(YARDSTICK, "tiles")()
    end,
    target = 1,
    needs = life_jobs.needs_golly,
    note = function()
      local code = "life.search { soups = %d, seed = %q, threads = 1 }"
      local soups = seed == "k_bench" and 200000 or 400000
      return ("%.0f MB after %d soups"):format(memory.peak(code:format(soups, seed)), soups)
    end,
  }
end

for _, rule in ipairs { "B36/S23", "B3/S23-a4i" } do
  rows[#rows + 1] = {
    name = "life: census in " .. rule,
    peer_name = "our census in Life",
    ours = search(4000, 1, "k_rules", rule),
    peer = search(4000, 1, "k_rules"),
    -- Three soups in ten of B3/S23-a4i leave a puffer.
    agree = function(settled, in_life) return settled > (rule == "B36/S23" and 0.99 or 0.65) * in_life end,
    target = 1 / 3,
    rounds = 3,
  }
end

rows[#rows + 1] = {
  name = "life: census on two threads",
  peer_name = "one thread",
  ours = search(20000, 2),
  peer = search(20000, 1),
  target = 1.8,
}

return rows
