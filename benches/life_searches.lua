-- The SAT search against rlifesrc, and the search for catalysts against a loop over all pairs.

local bench = require "bench"

-- The width, height, period, dx and dy of each search. The last two have no answer. The peer finishes each within
-- a second, which leaves out the roomy boxes in which our narrower problems win by far more.
local SEARCHES = {
  { 12, 12, 2, 0, 0 },
  { 6, 6, 4, 0, 0 },
  { 17, 6, 3, 0, 1 },
  { 9, 9, 4, 1, 1 },
  { 8, 8, 3, 1, 0 },
  { 12, 7, 3, 0, 1 },
}

---@param search integer[]
---@return string
---@return number
local function solve(search)
  local options = { width = search[1], height = search[2], period = search[3], dx = search[4], dy = search[5] }
  return bench.time(function() return select(2, life.solve(options)) or "found" end)
end

---@param search integer[]
---@return string
---@return number
local function rlifesrc(search)
  local output = bench.shell(bench.rust_peer "rlifesrc" .. " " .. table.concat(search, " "))
  local answer, seconds = output:match "(%S+) (%S+)"
  return answer, assert(tonumber(seconds))
end

---@param run fun(search: integer[]): string, number
---@return fun(): string, number
local function geometric_mean(run)
  return function()
    local answers, product = {}, 1
    for i, search in ipairs(SEARCHES) do
      local answer, seconds = run(search)
      answers[i], product = answer, product * seconds
    end
    return table.concat(answers, " "), product ^ (1 / #SEARCHES)
  end
end

local rows = {
  {
    name = "life: six searches by SAT, in the geometric mean",
    peer_name = "rlifesrc-lib",
    ours = geometric_mean(solve),
    peer = geometric_mean(rlifesrc),
    target = 1,
  },
}

local CATALYSTS, LEFT, TOP, SIDE, GENERATIONS, STABLE = { "block", "eater" }, -7, -7, 18, 100, 10

---@class BenchPlacement
---@field cells life.Universe
---@field border life.Universe
---@field near life.Universe

---Every placement in the region that is clear of a pattern.
---@param pattern life.Universe
---@return BenchPlacement[]
local function placements(pattern)
  local list, seen = {}, {}
  for _, name in ipairs(CATALYSTS) do
    for orientation = 0, 7 do
      local shape = life.pattern(name):orient(orientation)
      local left, top, width, height = shape:bounds()
      for y = TOP, TOP + SIDE - height do
        for x = LEFT, LEFT + SIDE - width do
          local cells = shape:clone():shift(x - left, y - top)
          local near = cells:clone():grow(2)
          if not seen[cells:hash()] and (near & pattern):population() == 0 then
            list[#list + 1] = { cells = cells, border = cells:clone():grow() - cells, near = near }
          end
          seen[cells:hash()] = true
        end
      end
    end
  end
  return list
end

---@param u life.Universe
---@param placement BenchPlacement
---@return boolean
local function is_whole(u, placement)
  return u:contains(placement.cells) and (u & placement.border):population() == 0
end

---Whether both catalysts are disturbed, and recover. They may be the same one.
---@param pattern life.Universe
---@param a BenchPlacement
---@param b BenchPlacement
---@param recovery? integer
---@return boolean
local function works(pattern, a, b, recovery)
  local u = pattern:clone():paste(a.cells):paste(b.cells)
  -- With no limit on recovery, one leap to the end rules out nearly every pair.
  local late = not recovery and u:clone():step(GENERATIONS)
  if late and not (is_whole(late, a) and is_whole(late, b)) then return false end
  local a_absent, b_absent, a_disturbed, b_disturbed = 0, 0, false, false
  for generation = 1, GENERATIONS do
    u:step()
    a_absent, b_absent = is_whole(u, a) and 0 or a_absent + 1, is_whole(u, b) and 0 or b_absent + 1
    a_disturbed, b_disturbed = a_disturbed or a_absent > 0, b_disturbed or b_absent > 0
    local allowed = generation > GENERATIONS - STABLE and 0 or recovery or GENERATIONS
    if math.max(a_absent, b_absent) > allowed then return false end
  end
  return a_disturbed and b_disturbed
end

---The loop uses only what the first release has. It runs on this build, where those calls are quicker, so the ratio
---to that release is higher than the row says.
---@param recovery? integer
---@return integer
local function all_pairs(recovery)
  local herschel, count = life.pattern "herschel", 0
  local list = placements(herschel)
  for i, a in ipairs(list) do
    for j = i, #list do
      local is_clear = j == i or (a.near & list[j].cells):population() == 0
      if is_clear and works(herschel, a, list[j], recovery) then count = count + 1 end
    end
  end
  return count
end

for _, recovery in ipairs { false, 16 } do
  local options = { pattern = "herschel", catalysts = CATALYSTS, region = { LEFT, TOP, SIDE, SIDE }, count = 2 }
  options.generations, options.stable, options.recovery, options.threads = GENERATIONS, STABLE, recovery or nil, 1
  rows[#rows + 1] = {
    name = "life: two catalysts around a Herschel" .. (recovery and ", recovering in " .. recovery or ""),
    peer_name = "a Lua loop over all pairs",
    ours = function()
      return bench.time(function() return #life.catalysts(options) end)
    end,
    peer = function()
      return bench.time(function() return all_pairs(options.recovery) end)
    end,
    target = 100,
    slow = true,
  }
end

return rows
