-- Callbacks and switches.

local t = require "tests.check"

local pieces = iamond.polyiamonds(6)
local p = iamond.puzzle(iamond.box "ring_offset", pieces)
local plain = p:solve()

local function hashes(puzzle, options, keep)
  local list = {}
  for answer in puzzle:answers(options) do
    if not keep or keep(answer) then list[#list + 1] = answer:hash() end
  end
  return list
end

-- prune sees every node, and is the same as filtering, on any number of threads.
local calls = 0
t.equal(
  p:solve({
    prune = function() calls = calls + 1 end,
  }).by_depth,
  plain.by_depth
)
t.equal(calls, plain.nodes)
local function meet(state) return state:touches("bar", "hook") end
local apart = hashes(p, {}, function(answer) return not answer:touches("bar", "hook") end)
assert(#apart > 0 and #apart < plain.answers)
t.equal(hashes(p, { prune = meet }), apart)
t.equal(hashes(p, { prune = meet, threads = 3 }), apart)
local cut = p:solve {
  prune = function() return true end,
  prune_depth = { 3, 3 },
}
t.equal({ #cut.by_depth, cut.pruned, cut.answers }, { 3, plain.by_depth[3].nodes, 0 })
t.equal(#cut.deepest:placements(), 2)

-- The state agrees with itself and with the puzzle.
local all = p:placements()
local function audit(state, piece, x, y, direction)
  local placed, area = state:placements(), 0
  t.equal(placed[state:depth()], { piece = piece, x = x, y = y, direction = direction })
  for cx, cy in p:cells(piece, x, y, direction) do
    assert(state:piece_at(cx, cy) == piece and not state:is_free(cx, cy))
  end
  for _, region in ipairs(state:regions()) do
    area = area + region
  end
  t.equal(area, 144 - 12 * #placed)
  local fx, fy = state:free_cells()()
  local options = 0
  for _, at in ipairs(all) do
    local fits, covers = not state:is_used(at.piece), false
    for _, cell in ipairs(p:cells(at.piece, at.x, at.y, at.direction)) do
      fits, covers = fits and state:is_free(cell.x, cell.y), covers or (cell.x == fx and cell.y == fy)
    end
    options = options + (fits and covers and 1 or 0)
  end
  t.equal(state:options(fx, fy), options)
  return state:depth() == 2 or piece > 2
end
assert(p:solve({ prune = audit }).nodes > 3)

-- Each way to order the search changes the order, and none the answers.
local mixed = iamond.puzzle("#####/#####", iamond.pieces { "#", "##", "###", "####" })
local function last_cell(state)
  local x, y
  for fx, fy in state:free_cells() do
    x, y = fx, fy
  end
  return x, y
end
local function set(list) return table.sort(list) or list end
local usual = table.concat(hashes(mixed), " ")
for _, options in ipairs {
  { sort = true },
  { choose = last_cell },
  {
    order = function(_, piece) return piece end,
  },
  { seed = 1 },
  { seed = 1, restarts = true },
} do
  assert(table.concat(hashes(mixed, options), " ") ~= usual, next(options))
  t.equal(set(hashes(mixed, options)), set(hashes(mixed)))
end
t.equal(
  table.concat(
    hashes(mixed, {
      order = function() return 0 end,
      choose = function() end,
    }),
    " "
  ),
  usual
)
local chevron = iamond.puzzle(iamond.box "chevron_4x9", pieces)
t.equal(chevron:count { seed = 3, restarts = true }, 284)
t.equal(iamond.puzzle(iamond.box "parallelogram_3x12", pieces):count { seed = 3, restarts = true }, 0)

-- Each check lowers the nodes.
local function lowers(puzzle, off, on)
  local without, with = puzzle:solve(off), puzzle:solve(on)
  assert(with.nodes < without.nodes and with.answers == without.answers and with.answers > 0, next(on))
end
lowers(p, {}, { island = true })
lowers(p, { island = 2 }, { island = true })
lowers(p, { island = false }, { island = 12 })
local drafters = {}
for _, shape in iamond.polydrafters(3):each() do
  drafters[#drafters + 1] = { shape, copies = { 0, 2 } }
end
lowers(iamond.puzzle("###/###", iamond.pieces(drafters)), {}, { angle_check = true })

-- A solver may run inside a callback, even on the same puzzle.
local function cannot_be_finished(state)
  return not iamond.puzzle(mixed:box(), mixed:pieces(), { placed = state:placements() }):first()
end
t.equal(
  mixed:count {
    prune = cannot_be_finished,
    on_answer = function() assert(mixed:first()) end,
  },
  mixed:count()
)

local seen = 0
local function two()
  seen = seen + 1
  return seen < 2
end
local early = p:solve { on_answer = two }
t.equal({ early.answers, early.complete }, { 2, false })

-- Mistakes.
local function boom() error "boom" end
local line = debug.getinfo(boom).linedefined
for _, key in ipairs { "prune", "choose", "order", "on_answer" } do
  for threads = 1, 2 do
    t.fails(("iamond_steering.lua:%d: boom"):format(line), p.solve, p, { [key] = boom, threads = threads })
  end
end
for threads = 1, 2 do
  local function throw() error { code = 7 } end
  t.equal(select(2, pcall(p.solve, p, { prune = throw, threads = threads })), { code = 7 })
  t.equal(select(2, pcall(p.solve, p, { choose = throw, threads = threads })), { code = 7 })
end
t.fails("true, false or nil", p.solve, p, {
  prune = function() return 1 end,
})
t.fails("(0, 0) is not", p.solve, p, {
  choose = function() return 0, 0 end,
})
t.fails("a number", p.solve, p, {
  order = function() return 0 / 0 end,
})
t.fails("calls", p.solve, p, {
  prune = function() calls = 0 end,
  threads = 2,
})
t.fails("did you mean 'distinct'", p.count, p, { distnct = true })
local kept
p:first {
  prune = function(state) kept = state end,
}
t.fails("valid only inside", kept.depth, kept)
