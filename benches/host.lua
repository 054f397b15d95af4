-- The rows for the host: starting, stopping, two cores and native garbage.

local bench = require "bench"
local memory = require "memory"

---@param command string
---@return fun(): string, number
local function start_often(command)
  return function() return bench.shell(("for _ in {1..500}; do %s -e ''; done"):format(command)) end
end

---@param n integer
---@return integer
local function collatz_steps(n)
  local steps = 0
  for start = n * 2000, n * 2000 + 1999 do
    local value = start
    while value ~= 1 do
      value, steps = value % 2 == 0 and value // 2 or 3 * value + 1, steps + 1
    end
  end
  return steps
end

---@param threads integer
---@return fun(): string, number
local function pure_lua(threads)
  return function()
    return bench.time(function() return table.concat(lab.map(200, collatz_steps, { threads = threads }), " ") end)
  end
end

---The longest that any of these takes to end after SIGINT, in milliseconds.
---@return number
local function slowest_stop()
  local slowest = 0
  for _, code in ipairs {
    "while true do pcall(coroutine.wrap(function() while true do end end)) end",
    "lab.map(9, function() while true do end end)",
    "life.random { width = 4096, height = 4096, seed = 1 }:step(1e9)",
    "life.random { width = 4096, height = 4096, seed = 1 }:step(2^40, { engine = 'hashlife' })",
    "life.search { soups = 1e9 }",
    "iamond.puzzle(iamond.parallelogram(7, 12), iamond.polyiamonds(7)):count()",
    "go.board(19):playouts(1e9)",
  } do
    local script = "exec 2>/dev/null; %s -e %s & sleep 1; "
      .. "a=$EPOCHREALTIME; kill -INT $!; wait $!; echo $? $a $EPOCHREALTIME"
    local status, from, to = bench.shell(script:format(bench.gridlab, bench.quote(code))):match "(%d+) (%S+) (%S+)"
    assert(status == "130", "this was not interrupted: " .. code)
    slowest = math.max(slowest, 1000 * (to - from))
  end
  return slowest
end

-- Each turn of the loop copies the universe, which is nearly all of its time.
local THROW_AWAY = [[
local u = life.random { width = 2900, height = 2900, seed = 1 }
for _ = 1, 3000 do u:clone():set(0, 0, true) end]]

return {
  {
    name = "host: start 500 times with an empty chunk",
    peer_name = "lua5.4",
    target = 1 / 5,
    needs = function() return bench.debian("lua5.4", "lua5.4") or memory.needs() end,
    ours = start_often(bench.gridlab),
    peer = start_often "lua5.4",
    note = function()
      local peaks = memory.note("", (select(3, memory.shell "lua5.4 -e ''")))
      return ("%s; slowest stop after Ctrl-C: %.0f ms"):format(peaks, slowest_stop())
    end,
  },
  {
    name = "host: pure Lua in lab.map, two threads",
    peer_name = "one thread",
    target = 1.8,
    needs = memory.needs,
    ours = pure_lua(2),
    peer = pure_lua(1),
    note = function() return ("3,000 throw-away universes of 1 MB: %.0f MB"):format(memory.peak(THROW_AWAY)) end,
  },
}
