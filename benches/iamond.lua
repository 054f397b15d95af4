-- The tiling rows. The peer is the `dlx` crate, given the text that `puzzle:dlx()` exports.
--
-- Our side starts from the box and the pieces each time, and uses `solve`, which visits every answer;
-- `count` would save more by symmetry.

local bench = require "bench"

local peer
local nodes = {}

---@return string?
local function build_peer()
  peer = peer or bench.rust_peer "dlx"
  return nil
end

---@param box string
---@param one_sided? boolean
---@return iamond.Puzzle
local function puzzle(box, one_sided)
  return iamond.puzzle(iamond.box(box), iamond.polyiamonds(6, { one_sided = one_sided }))
end

---@param box string
---@param options iamond.SearchOptions
---@param one_sided? boolean
---@return integer
---@return number
local function ours(box, options, one_sided)
  local result, seconds = bench.time(function() return puzzle(box, one_sided):solve(options) end)
  nodes.ours = result.nodes
  return result.answers, seconds
end

---@param text string
---@param flag string
---@return string
---@return number
local function run_peer(text, flag)
  local path = os.tmpname()
  assert(assert(io.open(path, "w")):write(text):close())
  local output, seconds = bench.shell(("%s %s %s"):format(peer, bench.quote(path), flag))
  os.remove(path)
  nodes.peer = tonumber(output:match "(%d+) nodes")
  return output, seconds
end

---@return string
local function node_counts() return ("%d nodes against %d"):format(nodes.ours, nodes.peer) end

---@param box string
---@param target number
---@return Row
local function every_answer(box, target)
  return {
    name = "tiling: every answer of " .. box,
    peer_name = "dlx",
    target = target,
    needs = build_peer,
    note = node_counts,
    ours = function() return ours(box, { threads = 1 }) end,
    peer = function()
      local output, seconds = run_peer(puzzle(box):dlx(), "")
      return tonumber(output:match "(%d+) answers"), seconds
    end,
  }
end

---How many classes the peer's answers fall into. Holding one piece leaves a class several answers
---where that piece lies on a mirror line.
---@param p iamond.Puzzle
---@param text string The problem that the peer was given.
---@param output string Its answers, as lists of option numbers from 0.
---@return integer
local function count_classes(p, text, output)
  local lines, options = {}, {}
  for _, at in ipairs(p:placements()) do
    local items = { "p" .. at.piece }
    for _, cell in ipairs(p:cells(at.piece, at.x, at.y, at.direction)) do
      items[#items + 1] = ("x%dy%d"):format(cell.x, cell.y)
    end
    table.sort(items)
    lines[table.concat(items, " ")] = ("%d (%d %d) %d\n"):format(at.piece, at.x, at.y, at.direction)
  end
  for option in text:gmatch "\n([^\n]+)" do
    local items = {}
    for item in option:gmatch "%S+" do
      items[#items + 1] = item
    end
    table.sort(items)
    options[#options + 1] = lines[table.concat(items, " ")]
  end
  local path = os.tmpname()
  local file = assert(io.open(path, "w"))
  for answer in output:gmatch "%b[]" do
    assert(file:write "***0***\n")
    for number in answer:gmatch "%d+" do
      assert(file:write(options[tonumber(number) + 1]))
    end
  end
  assert(file:close())
  local seen, classes = {}, 0
  for _, answer in ipairs(p:load_answers(path)) do
    local hash = answer:hash { distinct = true }
    if not seen[hash] then classes = classes + 1 end
    seen[hash] = true
  end
  os.remove(path)
  return classes
end

---@param box string
---@param target number
---@param slow? boolean
---@return Row
local function distinct_answers(box, target, slow)
  return {
    name = "tiling: distinct answers of " .. box,
    peer_name = "dlx, reduced by symmetry",
    target = target,
    slow = slow,
    needs = build_peer,
    note = node_counts,
    ours = function() return ours(box, { distinct = true, threads = 1 }, true) end,
    peer = function()
      local p = puzzle(box, true)
      local text = p:dlx { reduced = true }
      local output, seconds = run_peer(text, "list")
      return count_classes(p, text, output), seconds
    end,
  }
end

local HEXAGON = "irregular_hexagon_7x8"
local plain_seconds, pruned_seconds

return {
  every_answer("rhombus", 8),
  every_answer(HEXAGON, 20),
  distinct_answers("obeirne_hexagon", 12, true),
  {
    name = "tiling: a Lua prune that returns false",
    peer_name = "no prune, plus 100 ns a node",
    target = 1,
    ours = function()
      local answers
      answers, pruned_seconds = ours(HEXAGON, {
        prune = function() return false end,
      })
      return answers, pruned_seconds
    end,
    peer = function()
      local answers
      answers, plain_seconds = ours(HEXAGON, { threads = 1 })
      return answers, plain_seconds + 100e-9 * nodes.ours
    end,
    note = function() return ("%.0f ns more a node"):format((pruned_seconds - plain_seconds) / nodes.ours * 1e9) end,
  },
  {
    name = "tiling: two threads",
    peer_name = "one thread",
    target = 1.8,
    ours = function() return ours("knobbed_hexagon", { threads = 2 }, true) end,
    peer = function() return ours("knobbed_hexagon", { threads = 1 }, true) end,
  },
}
