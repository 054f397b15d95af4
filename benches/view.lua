-- The rows for drawing: what the monitor costs a search.

local bench = require "bench"

local SEARCH = [[
local puzzle = iamond.puzzle(iamond.parallelogram(7, 12), iamond.polyiamonds(7))
print("nodes", puzzle:solve { limit = 3000, threads = 1, monitor = %s }.nodes)]]

---Runs the search in a pseudo-terminal of 160 columns and 50 rows.
---@param monitor boolean
---@return fun(): string, number
local function search(monitor)
  local command = ("stty cols 160 rows 50; %s -e %s"):format(bench.gridlab, bench.quote(SEARCH:format(monitor)))
  return function()
    local in_terminal = "LC_ALL=C.UTF-8 TERM=xterm-256color script -qec %s /dev/null </dev/null"
    local output, seconds = bench.shell(in_terminal:format(bench.quote(command)))
    assert(not monitor or output:find "d drawing off/on", "the monitor was not drawn")
    return output:match "nodes\t(%d+)", seconds
  end
end

return {
  {
    name = "view: a heptiamond search under the monitor",
    peer_name = "without it",
    target = 1 / 1.1,
    needs = function() return bench.debian("script", "bsdutils") end,
    ours = search(true),
    peer = search(false),
  },
}
